"""Runs, what befell them, and tidying up after one that was killed."""

from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from edgeghost.errors import InputError, SiteError
from edgeghost.site.database import Database, is_locked, lock_path
from edgeghost.site.folder import Folder
from edgeghost.site.scores import FRAME


@dataclass(frozen=True)
class Run:
    """One start of `edgeghost run`. `frames` and `dropped` are filled in when it ends."""

    id: int
    token: str
    source: str
    live: bool
    time: float
    frames: int
    dropped: int
    finished: bool

    @property
    def picture_folder(self) -> str:
        """Relative to the site. The token keeps a restored database from writing over newer pictures."""
        return f"pictures/{self.id}-{self.token}"


class Event(NamedTuple):
    """A change in a run's state, such as a lost feed or its return."""

    run: int
    kind: str
    detail: str
    time: float


class Runs:
    """The runs of a site."""

    def __init__(self, db: Database, folder: Folder) -> None:
        self._db, self._folder = db, folder

    def all(self) -> list[Run]:
        """Every run, oldest first."""
        return self._select("true")

    def get(self, run: int) -> Run:
        """One run."""
        if not (0 < run < 1 << 63 and (found := self._select("id = ?", run))):
            raise InputError(f"There is no run {run}. `edgeghost export runs` lists them.")
        return found[0]

    def running(self) -> list[Run]:
        """The runs whose process is alive."""
        return [run for run in self._select("NOT finished") if is_locked(self._folder, run.token)]

    def events(self, run: int | None = None) -> list[Event]:
        """What befell one run, or all, in order."""
        select = "SELECT run, kind, detail, time FROM events WHERE ?1 IS NULL OR run = ?1 ORDER BY id"
        return [Event(*row) for row in self._db.rows(select, run)]

    def recover(self) -> None:
        """Finish the runs whose process died. A site that can't be written can still be read."""
        for run in self._select("NOT finished"):
            if not is_locked(self._folder, run.token):
                with suppress(SiteError):
                    self.finish(run.id)

    def finish(self, run: int, *, frames: int | None = None, dropped: int = 0) -> None:
        """Close a run's open capture at its last logged frame, and count its frames."""
        with self._db.writing():
            for capture, start in self._db.rows("SELECT id, offset FROM captures WHERE NOT closed AND run = ?", run):
                self._close(capture, start)
            if frames is None:
                frames = (
                    int(self._db.value("SELECT total(length(frames)) FROM scores WHERE run = ?", run)) // FRAME.size
                )
            self._db.change(
                "UPDATE runs SET finished = true, frames = ?, dropped = ? WHERE id = ? AND NOT finished",
                *(frames, dropped, run),
            )
            token = self._db.value("SELECT token FROM runs WHERE id = ?", run)
        with suppress(PermissionError):  # Windows won't delete an open file.
            lock_path(self._folder, str(token)).unlink(missing_ok=True)

    def _close(self, capture: int, start: float) -> None:
        if block := self._db.value("SELECT frames FROM scores WHERE capture = ? ORDER BY id DESC LIMIT 1", capture):
            frame, offset, *_ = FRAME.unpack(block[-FRAME.size :])
            self._db.change(
                "UPDATE captures SET last_frame = ?, duration = ? WHERE id = ?",
                frame,
                offset - start,
                capture,
            )
        self._db.change(
            "UPDATE captures SET closed = true, draw = iif(id IN (SELECT capture FROM pictures), draw, 1) WHERE id = ?",
            capture,
        )

    def _select(self, condition: str, *values: object) -> list[Run]:
        rows = self._db.rows(f"SELECT * FROM runs WHERE {condition} ORDER BY id", *values)
        return [
            Run(id_, token, source, bool(live), time, frames, dropped, bool(finished))
            for id_, token, source, live, time, frames, dropped, finished in rows
        ]
