"""Every command as a whole process, on a tiny site and on a large one.

Run: python -m benchmarks.commands [--captures 100000] [--frames 100]    (frames in each capture)
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.table import Table

from benchmarks.field_world import CLASSES, Population
from benchmarks.processes import EDGEGHOST, measure
from edgeghost.field.review import next_captures
from edgeghost.model import Classifier
from edgeghost.picture import encode_jpeg
from edgeghost.site import Site
from edgeghost.site.journal import CaptureEntry, Journal, Still
from edgeghost.site.scores import FRAME
from edgeghost.sources.patrol import Patrol


def build(folder, captures, frames):
    """A site, a hundredth of it labelled; a table that labels all of it; and the same as a table of scores."""
    truth, scores = Population.normal(0.1, 0.95).draw(np.random.default_rng(0), captures)
    names, picture = [CLASSES.labels[each] for each in truth], Still(0, encode_jpeg(Patrol(0, 1).draw(0)))
    with Site(folder / "site", create=True) as site:
        model = site.models.add(Classifier.load()).id
        site.models.use(model)
        journal = Journal(site, "camera 0", live=False, seed=0)
        journal.write(
            CaptureEntry(
                model, n, n, 1.7e9 + 5 * n, 5 * n, 5, score, FRAME.pack(n, 5 * n, score, 0) * frames, plain=picture
            )
            for n, score in enumerate(scores.tolist())
        )
        journal.finish()
        site.labels.add([(each, names[each - 1]) for each in next_captures(site, max(50, captures // 100))])
    rows = "".join(f"{n},{name},{score}\n" for n, (name, score) in enumerate(zip(names, scores, strict=True), 1))
    (folder / "table.csv").write_text(f"capture,label,score\n{rows}")


def timings(folder):
    commands = {
        "--help": [],
        "label set 1 cat": [],
        "label next": [],
        "tune --set 0.6": [],
        "tune --fpr 0.05": [],
        "report": [],
        "report --html": [folder / "report.html"],
        "export captures": [],
        "export frames": [],
        "evaluate": [folder / "table.csv"],
        "label import": [folder / "table.csv"],
        "doctor": [],
        "forget --yes --capture 2": [],
    }
    yield "(Python alone)", measure(sys.executable, "-c", "")
    for name, more in commands.items():
        yield name, measure(EDGEGHOST, *name.split(), *more, site=folder / "site")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--captures", type=int, default=100_000)
    parser.add_argument("--frames", type=int, default=100)
    options, columns = parser.parse_args(), []
    for captures in (100, options.captures):
        with tempfile.TemporaryDirectory() as scratch:
            build(Path(scratch), captures, options.frames)
            columns.append(dict(timings(Path(scratch))))
    table = Table("command", "100 captures", f"{options.captures:,} captures")
    for name in columns[0]:
        table.add_row(name, *(f"{column[name].seconds:.2f} s, {column[name].megabytes:.0f} MB" for column in columns))
    Console().print(table)


if __name__ == "__main__":
    main()
