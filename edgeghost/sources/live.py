"""A live source's newest frame, through stalls, freezes and reconnections."""

import threading
import time
from contextlib import closing
from dataclasses import replace

from edgeghost.errors import SourceError
from edgeghost.parallel import Worker
from edgeghost.sources.frames import Frame, Source

STALL = 3.0
"""Seconds without a new picture after which a feed is lost."""
FIRST_FRAME = 15.0
"""Seconds to wait for the first frame; a stream shows none until its next key frame."""
LONGEST_RETRY = 4.0


class LiveFeed:
    """Reads a source on a thread of its own. Frame numbers and offsets run on across reconnections."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._changed = threading.Condition()
        self._stop = threading.Event()
        self._newest: tuple[Frame, float] | None = None
        self._freeze = _FreezeDetector()
        self._received = 0
        self._began = self._arrived = self._interrupted = time.monotonic()
        self._failure: str | None = None
        self._finished = False
        self.dropped = 0
        """Frames that a newer one replaced before they were taken."""
        self._reader = Worker(self._read, "feed")

    def first(self) -> Frame:
        """Wait for a frame, without taking it. A source that gives none is an error."""
        with self._changed:
            self._changed.wait_for(lambda: self._newest or self._finished, FIRST_FRAME)
            if self._newest:
                return self._newest[0]
        self._reader.join(0.5)
        self._reader.check()
        raise SourceError(f"{self._source.name} gave no picture in {FIRST_FRAME:g} s. Check that it is sending.")

    def take(self, timeout: float) -> tuple[Frame, float] | None:
        """The newest frame and the monotonic time of its arrival, or None if none comes in time."""
        with self._changed:
            self._changed.wait_for(lambda: self._newest or self._finished, timeout)
            newest, self._newest = self._newest, None
        if newest is None:
            if self._finished:
                self._reader.join()
                self._reader.check()
            elif time.monotonic() - max(self._arrived, self._interrupted) > 2 * STALL:
                self._interrupted = time.monotonic()
                self._source.interrupt()
        return newest

    @property
    def ended(self) -> bool:
        """Whether the source has come to its natural end, and its last frame is taken."""
        return self._finished and self._newest is None

    @property
    def problem(self) -> str | None:
        """Why no frames are coming, if they aren't."""
        stalled = self._source.endless and time.monotonic() - self._arrived > STALL
        return self._failure or (f"{self._source.name} has stopped sending pictures." if stalled else None)

    def close(self) -> None:
        """Stop reading. A read that hangs is left behind."""
        self._stop.set()
        self._source.interrupt()
        self._reader.join(0.5)

    def _read(self) -> None:
        try:
            delay = 0.25
            while not self._stop.is_set():
                began = time.monotonic()
                try:
                    self._read_connection()
                    if not self._source.endless:
                        return
                    self._failure = f"{self._source.name} has ended."
                except SourceError as error:
                    if not (self._source.endless and self._received):
                        raise
                    self._failure = str(error)
                delay = 0.25 if self._arrived - began > STALL else min(2 * delay, LONGEST_RETRY)
                self._stop.wait(delay)
        finally:
            with self._changed:
                self._finished = True
                self._changed.notify()

    def _read_connection(self) -> None:
        connected = time.monotonic()
        with closing(self._source.frames()) as frames:
            for frame in frames:
                now = time.monotonic()
                if self._stop.is_set():
                    return
                if self._freeze.is_frozen(frame.checksum, now):
                    self._failure = f"{self._source.name} repeats one picture: it is frozen, or its lens is covered."
                    if now - connected > STALL:
                        raise SourceError(self._failure)
                    continue
                if not self._received:
                    self._began = now
                if self._source.endless:
                    frame = replace(frame, number=self._received, offset=round(now - self._began, 6))
                with self._changed:
                    self.dropped += self._newest is not None
                    self._newest, self._arrived, self._failure = (frame, now), now, None
                    self._received += 1
                    self._changed.notify()


class _FreezeDetector:
    """A source whose every picture used to differ, as a sensor's do, and that now repeats one."""

    def __init__(self) -> None:
        self._checksum: int | None = None
        self._since = 0.0
        self._changes = 0

    def is_frozen(self, checksum: int | None, now: float) -> bool:
        if checksum != self._checksum:
            self._changes = self._changes + 1 if now - self._since < STALL or self._changes >= 10 else 0
            self._checksum, self._since = checksum, now
        return self._changes >= 10 and now - self._since > STALL
