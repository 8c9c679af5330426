"""`report`, the queue and `tune` on a large site, beside the bare read of its captures from SQLite.

Run: python -m benchmarks.field_speed [--captures 100000] [--keep FOLDER]
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.table import Table

from benchmarks.field_world import CLASSES, Population
from edgeghost.field.goals import Goal
from edgeghost.field.reporting import HEADLINES, report
from edgeghost.field.review import next_captures
from edgeghost.field.tuning import tune
from edgeghost.model import Classifier
from edgeghost.picture import LOOK, encode_jpeg
from edgeghost.site import Site
from edgeghost.site.journal import CaptureEntry, Journal, Still
from edgeghost.site.scores import FRAME

FRAMES = 100
LABELS = 1000


def build(path, captures):
    """Log captures of 100 frames each. Label the first half and then the whole, by the queue."""
    random = np.random.default_rng(0)
    truth, scores = Population.normal(0.1, 0.95).draw(random, captures)
    looks = random.uniform(0.1, 0.5, (captures, len(LOOK))).astype(np.float32)
    jpeg = encode_jpeg(np.zeros((8, 8, 3), np.uint8))
    with Site(path, create=True) as site:
        model = site.models.add(Classifier.load())
        site.models.use(model.id)
        journal = Journal(site, "camera 0", live=True, seed=0)

        def entry(number):
            first, offset, score = number * FRAMES, number * 10.0, float(scores[number])
            frames = FRAME.pack(first, offset, score, False) * FRAMES
            more = {"plain": Still(first, jpeg), "look": looks[number].tobytes()}
            return CaptureEntry(model.id, first, first + FRAMES - 1, 1.8e9 + offset, offset, 10, score, frames, **more)

        for numbers in np.array_split(np.arange(captures), 2):
            for batch in np.array_split(numbers, 50):
                journal.write(map(entry, batch.tolist()))
            site.labels.add([(each, CLASSES.labels[truth[each - 1]]) for each in next_captures(site, LABELS // 2)])
        journal.finish()


def milliseconds(function, repeats=7):
    """The least CPU time of a few calls."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        function()
        times.append(time.process_time() - start)
    return 1000 * min(times)


def measure(path):
    def afresh(work):
        with Site(path) as site:
            work(site)

    with Site(path) as site:
        shown = report(site)
        return {
            "read the log from SQLite": milliseconds(lambda: afresh(Site.log)),
            "report, with that read": milliseconds(lambda: afresh(lambda fresh: report(fresh).to_json())),
            "report again, as the console does": milliseconds(lambda: report(site).to_json()),
            "another threshold": milliseconds(lambda: shown.at(0.7).figures.shares(HEADLINES)),
            "the next capture": milliseconds(lambda: next_captures(site)),
            "advice": milliseconds(lambda: tune(site, Goal("recall", 0.9))),
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--captures", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="build the site here, or use the one that is here")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        path = options.keep or Path(scratch)
        if not Site.exists(path):
            build(path, options.captures)
        times = measure(path)
    title = f"{options.captures:,} captures, {FRAMES * options.captures:,} frames, {LABELS:,} labels"
    table = Table("", "CPU ms", "× the read", title=title)
    for name, each in times.items():
        table.add_row(name, f"{each:.1f}", f"{each / next(iter(times.values())):.2f}")
    Console().print(table)


if __name__ == "__main__":
    main()
