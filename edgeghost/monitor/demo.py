"""A simulated patrol: drawn frames for the real model, and a reviewer who knows what was drawn."""

import itertools
import shutil
import time
from collections.abc import Generator
from pathlib import Path

import platformdirs

from edgeghost.errors import InputError
from edgeghost.field.review import next_captures
from edgeghost.picture import ArrayPicture
from edgeghost.site import Site
from edgeghost.sources.frames import Frame, Source
from edgeghost.sources.patrol import Patrol

NAME = "simulated patrol"
REVIEWER = "simulated reviewer"


class PatrolSource(Source):
    """A patrol as a video or, if `live`, as a camera that goes on to new corridors for ever."""

    name = NAME

    def __init__(self, *, seed: int = 0, seconds: float = 240, fps: float = 5, live: bool = False) -> None:
        self._seed, self._seconds = seed, seconds
        self.patrol = Patrol(seed, seconds, fps)
        self.live = live
        self.total = None if live else len(self.patrol)

    def frames(self) -> Generator[Frame, None, None]:
        patrol = self.patrol
        for number in itertools.count() if self.live else range(len(patrol)):
            lap, step = divmod(number, len(patrol))
            if lap and not step:
                patrol = Patrol(self._seed + lap, self._seconds, patrol.fps)
            due = time.monotonic() + 1 / patrol.fps
            yield Frame(number, number / patrol.fps, ArrayPicture(patrol.draw(step)))
            if self.live:
                time.sleep(max(0, due - time.monotonic()))


def fresh_demo_site(path: Path | None = None) -> Path:
    """The demo's folder, emptied of an earlier demo. A site that holds anything else is never touched."""
    path = (path or platformdirs.user_data_path("edgeghost") / "demo").expanduser().absolute()
    if Site.exists(path):
        with Site(path) as site:
            if site.runs.running():
                raise InputError(f"{path} is in use. Stop the other run, or name another folder with --site.")
            if not site.note("demo") or any(run.source != NAME for run in site.runs.all()):
                raise InputError(f"{path} is a real site. The demo needs its own: name a new folder with --site.")
        for name in ("pictures", "models", "locks"):
            shutil.rmtree(path / name, ignore_errors=True)
        for file in path.glob("site.db*"):
            file.unlink()
    with Site(path, create=True) as site:
        site.set_note("demo", True)
    return path


def review(site: Site, patrol: Patrol) -> int:
    """Label all that the queue offers with what was drawn. Returns how many captures that was."""
    captures = [site.captures.get(capture) for capture in next_captures(site, len(site.log()))]
    truths = [(capture.id, patrol.truth(capture.first_frame, capture.last_frame)) for capture in captures]
    return len(site.labels.add(truths, author=REVIEWER))
