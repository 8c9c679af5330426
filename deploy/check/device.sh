#!/bin/sh
# Installs a bundle, does the main job as a member of the crew, upgrades, and removes it. For a scratch system only.
#
# Usage, as root: sh device.sh BUNDLE
set -eu
bundle=$1 site=/var/lib/edgeghost work=/home/crew/check
if [ -e $site ] && [ ! -e $site/SCRATCH ]; then
    echo "$site is a real site, and this check would delete it." >&2
    exit 1
fi

step() { printf '\n== %s (%s)\n' "$1" "$(date +%T)"; }
crew() { runuser --user crew -- "$@"; }
figures() { crew edgeghost report --json | python3 -c 'import json, sys; r = json.load(sys.stdin); print(r["threshold"], r["confusion"])'; }

id crew >/dev/null 2>&1 || useradd --create-home crew
rm -rf $site $work
mkdir $site && touch $site/SCRATCH
crew mkdir $work
cd $work

step "Install on $(uname -m), $(python3 --version)"
sh "$bundle/install.sh" --user crew
systemctl is-enabled edgeghost.service

step "Run, as the service's user"
crew /opt/edgeghost/current/bin/python - <<'END'
from PIL import Image
from edgeghost.sources.patrol import Patrol

patrol = Patrol(0, 90)
for each in patrol.encounters:
    picture = patrol.draw(each.frames[len(each.frames) // 2])
    Image.fromarray(picture).save(f"{patrol.truth(each.frames[0], each.frames[-1])}-{each.number}.jpg")
END
chmod 755 /home/crew
runuser --user edgeghost -- edgeghost run $work

step "Label, report and tune, as a person"
crew edgeghost export captures | python3 -c '
import csv, pathlib, sys
print("capture,label")
for row in csv.DictReader(sys.stdin):
    print(row["capture"], pathlib.Path(row["source"]).name.split("-")[0], sep=",")' >labels.csv
crew edgeghost label import labels.csv
crew edgeghost report --html report.html
crew edgeghost tune --recall 0.6 --apply
before=$(figures)
echo "$before"

step "Upgrade"
sh "$bundle/install.sh" --user crew
[ "$(figures)" = "$before" ]
[ "$(find /opt/edgeghost -maxdepth 1 -name 'release-*' | wc -l)" = 1 ]

step "Remove"
sh /opt/edgeghost/current/uninstall.sh
[ -z "$(find /opt /usr/local/bin /etc/systemd -name 'edgeghost*')" ]
python3 -c "
import sqlite3
count, = sqlite3.connect('$site/site.db').execute('SELECT count(*) FROM labels').fetchone()
assert count == $(wc -l <labels.csv) - 1, count"

step "Passed"
