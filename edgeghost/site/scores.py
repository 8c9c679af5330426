"""Every frame's score. Frames are packed into blocks, at 17 bytes each, where a row each would take twice that."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from edgeghost.site.database import Database

FRAME = struct.Struct("<Idf?")
"""Frame number, seconds into the source, score, and whether that was carried over from the frame before."""
FRAMES_PER_BLOCK = 46
"""Five full blocks fill a page."""


class FrameScore(NamedTuple):
    """One frame of the log."""

    run: int
    frame: int
    time: float
    offset: float
    source: str
    capture: int
    model: str
    score: float
    carried: bool


class Block(NamedTuple):
    """Some frames of one capture. A frame's time is `epoch` plus its offset."""

    run: int
    epoch: float
    source: str
    capture: int
    model: str
    packed: bytes
    """A `FRAME` for each."""


_SELECT = """
    SELECT scores.run, epoch, coalesce(photo, source), capture, model, scores.frames
    FROM scores JOIN captures ON captures.id = capture JOIN runs ON runs.id = scores.run
"""


class Scores:
    """The log of frames."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def all(self) -> Iterator[FrameScore]:
        """Every frame, by run and frame number."""
        return _unpacked(self.blocks())

    def blocks(self) -> Iterator[Block]:
        """The same as it is stored, which is quicker to read."""
        return self._read(f"{_SELECT} ORDER BY scores.run, scores.id")

    def recent(self, run: int, count: int) -> list[FrameScore]:
        """A run's last frames, oldest first."""
        blocks = 2 + count // 8
        newest = f"{_SELECT} WHERE scores.run = ? ORDER BY scores.id DESC LIMIT ?"
        return sorted(_unpacked(self._read(newest, run, blocks)))[-count:]

    def evicted(self) -> int:
        """How many of the oldest frame scores have been removed to make room."""
        return int(self._db.note("evicted frames") or 0)

    def append(self, run: int, capture: int, epoch: float, frames: bytes, block: int | None) -> int:
        """Add packed frames to a capture, topping up its last `block`. Returns the block that is now last."""
        size = FRAMES_PER_BLOCK * FRAME.size
        held = self._db.value("SELECT frames FROM scores WHERE id = ?", block) if block else None
        if held is not None and (room := size - len(held)):
            self._db.change("UPDATE scores SET frames = ? WHERE id = ?", held + frames[:room], block)
            frames = frames[room:]
        for start in range(0, len(frames), size):
            values = (run, capture, epoch, frames[start : start + size])
            block = self._db.change("INSERT INTO scores VALUES (NULL, ?, ?, ?, ?)", *values)
        return block or 0

    def _read(self, sql: str, *values: object) -> Iterator[Block]:
        with self._db.cursor(sql, *values) as rows:
            yield from map(Block._make, rows)


def _unpacked(blocks: Iterator[Block]) -> Iterator[FrameScore]:
    for run, epoch, source, capture, model, packed in blocks:
        for frame, offset, score, carried in FRAME.iter_unpack(packed):
            yield FrameScore(run, frame, epoch + offset, offset, source, capture, model, score, carried)
