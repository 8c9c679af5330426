"""The live picture. Viewers ask for each frame, so one that is slow or gone holds nothing here."""

import threading
import time
from dataclasses import dataclass

from edgeghost.monitor.status import Status
from edgeghost.picture import encode_jpeg

SIDE = 640
QUALITY = 72
PERIOD = 0.1
"""Seconds between encodings, at least."""
SHARE = 0.03
"""The most of one core's time that encoding may take. On a slow device the picture slows, not the feed."""


@dataclass(frozen=True)
class Shot:
    frame: int
    jpeg: bytes
    where: tuple[float, float] | None


class Preview:
    """Encodes the newest frame when someone asks, and gives every viewer the same bytes."""

    def __init__(self, status: Status | None) -> None:
        self._status = status
        self._lock = threading.Lock()
        self._shot: Shot | None = None
        self._due = 0.0

    def latest(self) -> Shot | None:
        """The newest frame that the rate allows, or None before the first."""
        with self._lock:
            scored = self._status.latest if self._status else None
            if (
                scored
                and time.monotonic() >= self._due
                and not (self._shot and self._shot.frame == scored.frame.number)
            ):
                began, spent = time.monotonic(), time.thread_time()
                jpeg = encode_jpeg(scored.frame.picture.within(SIDE), quality=QUALITY)
                self._shot = Shot(scored.frame.number, jpeg, scored.where)
                self._due = began + max(PERIOD, (time.thread_time() - spent) / SHARE)
            return self._shot

    def wait(self) -> float:
        """Seconds until asking again may give a newer frame."""
        return max(self._due - time.monotonic(), PERIOD / 2)
