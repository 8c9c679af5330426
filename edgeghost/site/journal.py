"""Writing one run into the log."""

import os
import random
from collections.abc import Iterable
from dataclasses import dataclass, replace

from edgeghost.site.database import hold_lock
from edgeghost.site.store import Site


@dataclass(frozen=True)
class Still:
    """One frame as a JPEG file."""

    frame: int
    jpeg: bytes


@dataclass(frozen=True)
class CaptureEntry:
    """A capture as it now stands, with the frames (packed as `scores.FRAME`) that it has gained."""

    model: str
    first_frame: int
    last_frame: int
    time: float
    offset: float
    duration: float
    score: float
    frames: bytes
    alarm: bool = False
    closed: bool = True
    plain: Still | None = None
    peak: Still | None = None
    where: tuple[float, float] | None = None
    look: bytes | None = None
    photo: str | None = None
    origin: str | None = None


@dataclass(frozen=True)
class _Logged:
    """What the database holds of a capture."""

    id: int
    state: object = None
    block: int | None = None
    repeat: bool = False


class Journal:
    """A run in progress. Pictures are whole on the disk before any row points to them."""

    def __init__(self, site: Site, source: str, *, live: bool, seed: int | None = None) -> None:
        self._site, self._db, self._live = site, site.db, live
        self._token = os.urandom(6).hex()
        self._random = random.Random(seed)
        self._open: dict[int, _Logged] = {}  # By first frame.
        self._new_files: list[str] = []
        self._old_files: list[str] = []
        self._lock = hold_lock(site.folder, self._token)
        with self._db.writing():
            self.run = self._db.change(
                "INSERT INTO runs (token, source, live, time) VALUES (?, ?, ?, ?)",
                *(self._token, _storable(source), live, site.clock.now()),
            )
        self._pictures = site.runs.get(self.run).picture_folder
        self.repeats = 0
        """Captures of a file that the model had scored before. Their frames are logged; they count once."""

    def write(self, entries: Iterable[CaptureEntry], events: Iterable[tuple[str, str, float]] = ()) -> None:
        """Log captures, and events as (kind, detail, time): all or none."""
        before = dict(self._open), self.repeats
        self._new_files, self._old_files = [], []
        try:
            with self._db.writing(durable=False):
                for entry in entries:
                    self._write_entry(entry)
                rows = [
                    (self.run, kind, _storable(detail), time + self._site.clock.correction())
                    for kind, detail, time in events
                ]
                self._db.change_many("INSERT INTO events VALUES (NULL, ?, ?, ?, ?)", rows)
        except BaseException:
            self._open, self.repeats = before
            self._site.folder.remove(self._new_files)
            raise
        self._site.folder.remove(self._old_files)

    def finish(self, *, frames: int | None = None, dropped: int = 0) -> None:
        """End the run."""
        try:
            self._site.runs.finish(self.run, frames=frames, dropped=dropped)
        finally:
            self._lock.close()

    def _write_entry(self, entry: CaptureEntry) -> None:
        logged = self._open.pop(entry.first_frame, None) or self._scored_before(entry)
        # While a capture is open its row changes only when it must: each page touched is a write to the card.
        state = (entry.score, entry.alarm, entry.closed, entry.plain, entry.peak)
        if logged is None:
            logged = _Logged(self._insert(entry))
        if logged.repeat:
            self._complete(logged.id, entry)
        elif state != logged.state:
            self._update(logged.id, entry)
        block = self._site.scores.append(self.run, logged.id, entry.time - entry.offset, entry.frames, logged.block)
        if entry.closed:
            self.repeats += logged.repeat
        else:
            self._open[entry.first_frame] = replace(logged, state=state, block=block)

    def _scored_before(self, entry: CaptureEntry) -> _Logged | None:
        earlier = entry.origin and self._db.value(
            "SELECT id FROM captures WHERE origin = ?1 AND model = ?2 AND offset <= ?3 AND last_frame >= ?4"
            " AND run != ?5 ORDER BY offset DESC LIMIT 1",
            *(entry.origin, entry.model, entry.offset, entry.first_frame * (entry.photo is None), self.run),
        )
        return _Logged(earlier, repeat=True) if earlier else None

    def _complete(self, capture: int, entry: CaptureEntry) -> None:
        """Take over a capture that an interrupted run cut short, or whose pictures are gone."""
        if entry.closed and self._db.value(
            "SELECT 1 FROM captures WHERE id = ?1 AND closed AND offset = ?2"
            " AND (duration < ?3 OR duration = ?3 AND id NOT IN (SELECT capture FROM pictures))",
            *(capture, entry.offset, entry.duration),
        ):
            self._update(capture, entry)
            self._site.revise()

    def _insert(self, entry: CaptureEntry) -> int:
        return self._db.change(
            "INSERT INTO captures (run, model, closed, time, duration, score, draw, alarm, offset, first_frame,"
            " last_frame, photo, origin) VALUES (?, ?, false, ?, 0, 0, ?, false, ?, ?, ?, ?, ?)",
            *(self.run, entry.model, entry.time, self._random.random(), entry.offset, entry.first_frame),
            *(entry.first_frame, entry.photo and _storable(entry.photo), entry.origin),
        )

    def _update(self, capture: int, entry: CaptureEntry) -> None:
        pictured = self._save_pictures(capture, entry)
        self._db.change(
            "UPDATE captures SET closed = ?, duration = ?, score = ?, alarm = ?, last_frame = first_frame + ?,"
            " where_x = ?, where_y = ?, look = ?, draw = iif(?, 1, draw) WHERE id = ?",
            *(entry.closed, entry.duration, entry.score, entry.alarm, entry.last_frame - entry.first_frame),
            *(*(entry.where or (None, None)), entry.look, entry.closed and not pictured, capture),
        )
        if entry.closed and entry.origin:
            self._site.labels.inherit(capture)

    def _save_pictures(self, capture: int, entry: CaptureEntry) -> bool:
        rows = self._db.rows("SELECT plain, peak FROM pictures WHERE capture = ?", capture)
        old = set(rows[0]) if rows else set()
        if entry.plain is None:
            return bool(old)
        plain, peak = entry.plain, entry.peak or entry.plain
        stills = {self._name(still): still for still in (plain, peak)}
        for name in stills.keys() - old:
            # A live picture can't be made again, so it must outlast a power cut if its row does.
            self._site.folder.write(name, stills[name].jpeg, sync=self._live)
            self._new_files.append(name)
        self._old_files.extend(old - stills.keys())
        self._db.change(
            "INSERT OR REPLACE INTO pictures VALUES (?, ?, ?, ?)",
            *(
                capture,
                self._name(plain),
                self._name(peak),
                sum(len(still.jpeg) for still in stills.values()),
            ),
        )
        return True

    def _name(self, still: Still) -> str:
        return f"{self._pictures}/{still.frame // 10_000}/{still.frame}.jpg"


def _storable(text: str) -> str:
    """File names may hold bytes that aren't text."""
    return text.encode(errors="backslashreplace").decode()
