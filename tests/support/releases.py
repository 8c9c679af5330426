"""A small site of today's format, for every later version to open.

Once for each new format: cd tests && python -m support.releases
"""

import json
import shutil
import tempfile
from dataclasses import asdict
from pathlib import Path

import cv2
from support.models import redness_model
from support.videos import red

from edgeghost.field.export import TABLES, records
from edgeghost.field.review import next_captures
from edgeghost.model import Classifier
from edgeghost.monitor.loop import Monitor
from edgeghost.picture import ArrayPicture
from edgeghost.site import Site
from edgeghost.site.database import MIGRATIONS
from edgeghost.sources.frames import Frame, Source

RELEASED = Path(__file__).parents[1] / "site" / "released"
REVIEWER = "simulated reviewer"


class Discs(Source):
    """A disc that jumps every two seconds, on a red that the redness model scores."""

    name = "drawn frames"

    def frames(self):
        for number in range(120):
            scene = number // 10
            pixels = cv2.circle(red([0.1, 0.9, 0.3, 0.7][scene % 4]), (8 + 4 * scene, 32), 6, (0, 200, 200), -1)
            yield Frame(number, number / 5, ArrayPicture(pixels))


def contents(site):
    """All that a site holds, as JSON would keep it, with its pictures' paths made relative."""
    tables = {table: list(records(site, table)) for table in TABLES}
    tables["thresholds"] = [asdict(change) for change in site.thresholds.history(tables["captures"][0]["model"])]
    return json.loads(json.dumps(tables).replace(f"{site.path}/", ""))


def make(folder):
    redness_model(folder / "redness.onnx")
    classifier, path = Classifier.load(folder / "redness.onnx"), folder / "archive" / "site"
    for _ in range(2):
        with Monitor(Discs(), classifier, path) as monitor:
            monitor.run()
    with Site(path) as site:
        for capture in map(site.captures.get, next_captures(site, 12)):
            site.labels.add([(capture.id, "cat" if capture.score > 0.8 else "dog")], author=REVIEWER)
        site.labels.add([(1, "unsure"), (2, "neither")], author=REVIEWER)
        site.labels.add([(2, "cat")], author=REVIEWER)
        for value in (0.75, 0.2):
            site.thresholds.set(classifier.id, value, author=REVIEWER)
        site.thresholds.undo(classifier.id, author=REVIEWER)
        path.with_name("contents.json").write_text(json.dumps(contents(site)))
    shutil.make_archive(RELEASED / f"format-{len(MIGRATIONS)}", "zip", path.parent)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        make(Path(scratch))
