"""Reading captures and finding their pictures."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from edgeghost.errors import InputError
from edgeghost.site.database import Database

PictureKind = Literal["peak", "plain"]
"""`peak` is the frame that gave the capture its score; `plain` was chosen without the score."""

_SELECT = """
    SELECT captures.id, run, model, coalesce(photo, source), captures.time, offset, duration,
           first_frame, last_frame, score, alarm, closed,
           (SELECT label FROM labels WHERE capture = captures.id ORDER BY id DESC LIMIT 1),
           origin, where_x, where_y, plain, peak
    FROM captures JOIN runs ON runs.id = run LEFT JOIN pictures ON capture = captures.id
"""


@dataclass(frozen=True)
class Capture:
    """One photo, or one stretch of feed that shows the same thing."""

    id: int
    run: int
    model: str
    source: str
    time: float
    offset: float
    duration: float
    first_frame: int
    last_frame: int
    score: float
    alarm: bool
    closed: bool
    label: str | None
    origin: str | None
    """Identifies the content of its photo or video file. A live feed has none."""
    where: tuple[float, float] | None
    """Where the model saw the most evidence in the peak picture, as fractions of its width and height."""
    folder: Path
    picture_names: dict[PictureKind, str]

    def picture(self, kind: PictureKind = "peak") -> Path | None:
        """A picture's file, or None if it was evicted. For a photo both kinds are one file."""
        return self.folder / self.picture_names[kind] if self.picture_names else None


class Captures:
    """The captures of every run and model."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, capture: int) -> Capture:
        """One capture."""
        return self._build(self._find(f"{_SELECT} WHERE captures.id = ?", capture))

    def model_of(self, capture: int) -> str:
        """The id of the model that scored a capture."""
        return str(self._find("SELECT model FROM captures WHERE id = ?", capture)[0])

    def place_of(self, capture: int) -> tuple[str, int]:
        """A capture's source and first frame, which tell it from any other that has had its id."""
        select = "SELECT coalesce(photo, source), first_frame FROM captures JOIN runs ON runs.id = run"
        source, frame = self._find(f"{select} WHERE captures.id = ?", capture)
        return source, frame

    def recent(self, count: int, *, run: int | None = None) -> list[Capture]:
        """The newest captures, open ones too, newest first."""
        rows = self._db.rows(f"{_SELECT} WHERE ?1 IS NULL OR run = ?1 ORDER BY captures.id DESC LIMIT ?2", run, count)
        return [self._build(row) for row in rows]

    def at(self, run: int, frame: int) -> Capture | None:
        """The capture that holds a frame, once that is logged."""
        held = f"{_SELECT} WHERE run = ?1 AND first_frame <= ?2 ORDER BY captures.id DESC LIMIT 1"
        found = [self._build(row) for row in self._db.rows(held, run, frame)]
        return found[0] if found and (frame <= found[0].last_frame or not found[0].closed) else None

    def all(self) -> Iterator[Capture]:
        """Every closed capture, by run and frame."""
        with self._db.cursor(f"{_SELECT} WHERE closed ORDER BY run, first_frame") as rows:
            yield from map(self._build, rows)

    def _find(self, sql: str, capture: int) -> Any:
        if not (0 < capture < 1 << 63 and (rows := self._db.rows(sql, capture))):
            raise InputError(f"There is no capture {capture}. `edgeghost export captures` lists them.")
        return rows[0]

    def _build(self, row: Any) -> Capture:
        head, (alarm, closed, label, origin, x, y, plain, peak) = row[:10], row[10:]
        where = None if x is None else (x, y)
        names: dict[PictureKind, str] = {"plain": plain, "peak": peak} if plain else {}
        fields: tuple[Any, ...] = (*head, bool(alarm), bool(closed), label, origin, where, self._db.path.parent, names)
        return Capture(*fields)
