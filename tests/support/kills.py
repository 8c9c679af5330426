"""`kill -9` for a process that is logging a feed, labelling and retuning, and a check of what it leaves."""

import itertools
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from edgeghost.site import Site


@dataclass
class Survived:
    labels: int
    seconds_lost: float


def kill_and_check(site_path, video, model, delay):
    """Kill the victim `delay` seconds after its first label, and assert every promise."""
    command = [sys.executable, "-m", "support.kills", site_path, video, model]
    with subprocess.Popen(command, cwd=Path(__file__).parents[1], stdout=subprocess.PIPE, text=True) as victim:
        said = victim.stdout.readline()
        time.sleep(delay)
        victim.kill()
        acknowledged = [line.split() for line in (said + victim.stdout.read()).splitlines()]
    with Site(site_path) as site:
        assert site.db.damage() is None
        labels = {entry.id: entry.label for entry in site.labels.history()}
        thresholds = {change.id: change.value for change in site.thresholds.history(site.models.get().id)}
        for label_id, label, change_id, value, _ in acknowledged:
            assert (labels[int(label_id)], thresholds[int(change_id)]) == (label, float(value))
        run = site.runs.all()[-1]
        assert run.finished
        for capture in site.captures.recent(1000, run=run.id):
            assert capture.closed
            for picture in filter(None, map(capture.picture, ["plain", "peak"])):
                assert picture.read_bytes().endswith(b"\xff\xd9")
        return Survived(len(acknowledged), float(acknowledged[-1][-1]) - site.scores.recent(run.id, 1)[0].offset)


def _be_killed(site_path, video, model):
    from support.feeds import monitoring

    from edgeghost.sources.opening import open_source

    source = open_source(video, realtime=True)
    source._origin = None  # Each run adds captures, as a camera's would.
    with monitoring(source, model, site_path) as monitor:
        site, status = monitor.site, monitor.status
        for turn in itertools.count():
            time.sleep(0.005)
            for capture in site.captures.recent(1, run=status.run):
                (entry,) = site.labels.add([(capture.id, ["cat", "dog"][turn % 2])])
                change = site.thresholds.set(status.model, 0.3 + turn % 40 / 100)
                os.write(1, f"{entry.id} {entry.label} {change.id} {change.value} {status.trace[-1][0]}\n".encode())


if __name__ == "__main__":
    _be_killed(*sys.argv[1:])
