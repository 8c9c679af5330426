#!/bin/sh
# Installs or upgrades EdgeGhost from the bundle that this file lies in. It needs no network, and keeps the site.
set -eu
umask 022

SITE=/var/lib/edgeghost
PROGRAM=/opt/edgeghost
UNITS=/etc/systemd/system
PYTHON=/usr/bin/python3

usage() {
    cat <<'END'
Usage: sudo sh install.sh [--source SOURCE] [--lan] [--kiosk] [--user NAME]

  --source SOURCE  a camera's number or path, picam, or a stream (at first: the first camera found)
  --lan            let paired phones on the network use the console
  --kiosk          show the console on the device's own screen (needs cage and chromium)
  --user NAME      who may use the site from a terminal (default: whoever ran sudo)
END
}

fail() {
    printf 'Error: %s\n' "$*" >&2
    exit 1
}

read_options() {
    source='' lan='' kiosk='' person=${SUDO_USER:-root}
    while [ $# -gt 0 ]; do
        case $1 in
            --source) [ $# -gt 1 ] || fail "--source needs a value."; source=$2; shift ;;
            --user) [ $# -gt 1 ] || fail "--user needs a value."; person=$2; shift ;;
            --lan) lan=--lan ;;
            --kiosk) kiosk=yes ;;
            -h | --help) usage; exit ;;
            *) fail "The options are --source SOURCE, --lan, --kiosk and --user NAME." ;;
        esac
        shift
    done
}

check_bundle() {
    [ -f SHA256SUMS ] || fail "This folder isn't a bundle. Build one with: python3 deploy/bundle.py"
    sha256sum --check --quiet SHA256SUMS >&2 || fail "The bundle is damaged. Copy it again, and eject the stick properly."
    [ -x $PYTHON ] || fail "Python is missing. Install it: sudo apt install python3"
    # A 32-bit system may have a 64-bit kernel, so ask Python and not uname.
    arch=$($PYTHON -c 'import sysconfig; print(sysconfig.get_config_var("MULTIARCH").split("-")[0])')
    [ "$arch" = "$(cat ARCHITECTURE)" ] ||
        fail "This bundle is for $(cat ARCHITECTURE), and this system is $arch. Use a 64-bit system and its own bundle."
    python=$($PYTHON -c 'import sys; print("%d.%d" % sys.version_info[:2])')
    [ -f "requirements-$python.txt" ] ||
        fail "This bundle has nothing for Python $python. From 3.11 on, build one with: --python $python"
}

check_system() {
    [ "$(id -u)" = 0 ] || fail "Installing needs root: sudo sh install.sh"
    command -v systemctl >/dev/null || fail "This system has no systemd. Use the container file, or pip."
    id -- "$person" >/dev/null 2>&1 || fail "There is no user $person."
    if [ -n "$kiosk" ]; then
        { command -v cage && { command -v chromium || command -v chromium-browser; }; } >/dev/null ||
            fail "The kiosk needs two packages that the bundle lacks: sudo apt install cage chromium"
    fi
}

# Each release gets a folder of its own, so a failure here leaves the old one running.
unpack() {
    echo "Installing. On a Raspberry Pi this takes a few minutes."
    mkdir -p $PROGRAM
    release=$(mktemp -d $PROGRAM/release-XXXXXX)
    trap 'rm -rf "$release"' EXIT
    trap 'exit 1' INT TERM HUP
    chmod 755 "$release"
    $PYTHON -m venv --without-pip "$release"
    PIP_CONFIG_FILE=/dev/null "$release/bin/python" -I "$(echo wheels/pip-*.whl)/pip" --isolated install --quiet \
        --no-index --no-deps --no-compile --no-cache-dir --find-links wheels \
        --requirement "requirements-$python.txt" wheels/edgeghost-*.whl ||
        fail "Installing failed, as shown above. What was installed before is unchanged."
    # The service can't write here, and would compile at every start.
    "$release/bin/python" -m compileall -qq -j 0 -x /tests/ "$release/lib" || true
    "$release/bin/python" -I -c 'import edgeghost.model; edgeghost.model.Classifier.load()' ||
        fail "The program doesn't run on this system. What was installed before is unchanged."
    install -m 644 configure.py kiosk.py "$release"
    install -m 755 hotspot.sh uninstall.sh "$release"
    cp -R --no-preserve=mode docs "$release"
}

make_site() {
    getent group edgeghost >/dev/null || groupadd --system edgeghost
    id edgeghost >/dev/null 2>&1 ||
        useradd --system --gid edgeghost --home-dir /var/cache/edgeghost --shell /usr/sbin/nologin edgeghost
    for group in video gpio audio; do  # The camera, a buzzer, a loudspeaker.
        if getent group $group >/dev/null; then usermod --append --groups $group edgeghost; fi
    done
    [ "$person" = root ] || usermod --append --groups edgeghost "$person"
    mkdir -p $SITE
    # This also adopts a backup that was put there. With the set-group-id bit, new files are the group's too.
    chown -R --no-dereference edgeghost:edgeghost $SITE/
    as_service chmod -R u+rwX,g+rwX,o= $SITE/
    as_service find $SITE/ -type d -exec chmod g+s {} +
    as_service "$release/bin/python" -I "$release/configure.py" $SITE --source="$source" $lan
}

as_service() {
    (cd / && runuser --user edgeghost -- "$@")
}

switch_over() {
    sync
    ln -sfn "$release" $PROGRAM/next
    trap - EXIT
    mv -T $PROGRAM/next $PROGRAM/current
    install -m 755 edgeghost /usr/local/bin/edgeghost
    install -m 644 edgeghost.service edgeghost-kiosk.service $UNITS
    systemctl enable --quiet edgeghost.service
    [ -z "$kiosk" ] || systemctl enable --quiet edgeghost-kiosk.service
}

start() {
    if [ ! -d /run/systemd/system ]; then
        echo "systemd isn't running here. EdgeGhost starts at the next boot."
        return
    fi
    systemctl daemon-reload
    if systemctl restart edgeghost.service 2>/dev/null; then
        echo "EdgeGhost is watching, and starts at every boot."
    else
        echo "EdgeGhost is installed but ISN'T WATCHING yet. It tries again every 10 seconds. It said:"
        journalctl --quiet --identifier edgeghost --lines 2 --output cat
    fi
    [ -z "$kiosk" ] || systemctl restart --no-block edgeghost-kiosk.service
}

tidy() {
    for old in "$PROGRAM"/release-*; do
        [ "$old" = "$release" ] || rm -rf "$old"
    done
    sync
}

read_options "$@"
cd "$(dirname "$0")"
check_bundle
check_system
unpack
make_site
switch_over
start
tidy
echo "The settings are in $SITE/settings.toml. Log in again, and try: edgeghost doctor"
[ -z "$lan" ] || echo "To pair a phone: edgeghost pair"
