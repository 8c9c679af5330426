"""From a frame to its score."""

import time
from dataclasses import dataclass

import cv2
import numpy as np

from edgeghost.model import Classifier, Prediction
from edgeghost.monitor.scene import thumbnail
from edgeghost.picture import Filter, Picture, Pixels, Size
from edgeghost.sources.frames import Frame


@dataclass(frozen=True, slots=True)
class Scored:
    """A frame and what the model made of it."""

    frame: Frame
    score: float
    where: tuple[float, float] | None
    thumbnail: Pixels
    arrived: float
    """By the monotonic clock."""
    carried: bool = False
    """Whether the score is an earlier frame's, kept because the picture hasn't changed."""


class StillnessGate:
    """Spares the model, and the battery, while a live picture doesn't change."""

    LEVELS = 6
    """How far any one cell of the thumbnail may stray before that is a change, out of 255."""
    SETTLE = 1.0
    """Seconds for which every frame is scored after a change, so that a slow mover is never left waiting."""
    REFRESH = 0.9
    """Seconds between fresh scores, at most."""

    def __init__(self) -> None:
        self._scored: Scored | None = None
        self._anchor: Pixels | None = None
        self._changed = self._previous = 0.0

    def carry(self, small: Pixels, offset: float) -> Prediction | None:
        """The last prediction, if it still holds for this picture."""
        period, self._previous = offset - self._previous, offset
        if self._anchor is None or cv2.norm(small, self._anchor, cv2.NORM_INF) > self.LEVELS:
            self._anchor, self._changed = small, offset
        last = self._scored
        if last is None or offset - self._changed < self.SETTLE or offset + period - last.frame.offset > self.REFRESH:
            return None
        return Prediction(last.score, last.where)

    def note(self, scored: Scored) -> None:
        """Take in a fresh score. One that jumps is never carried: repeated, an odd frame would raise an alarm."""
        if self._scored and abs(scored.score - self._scored.score) > 0.05:
            self._changed = scored.frame.offset
        self._scored = scored


def score(
    classifier: Classifier, frame: Frame, arrived: float | None = None, gate: StillnessGate | None = None
) -> Scored:
    """Score one frame. Without a gate, any thread may call this."""
    watched = _Watched(frame.picture)
    prepared = classifier.prepare(watched)
    small = thumbnail(watched.pixels)
    carried = gate.carry(small, frame.offset) if gate else None
    prediction = carried or classifier.predict(prepared)
    # The log keeps 32 bits. Rounding here makes the alarm and every later recount agree to the last digit.
    value = float(np.float32(prediction.score))
    scored = Scored(frame, value, prediction.where, small, arrived or time.monotonic(), carried is not None)
    if gate and not carried:
        gate.note(scored)
    return scored


class _Watched(Picture):
    """Keeps what the model was given, from which a thumbnail is cheap."""

    pixels: Pixels

    def __init__(self, picture: Picture) -> None:
        self._picture = picture

    @property
    def size(self) -> Size:
        return self._picture.size

    def scaled(self, size: Size, method: Filter = "area") -> Pixels:
        self.pixels = self._picture.scaled(size, method)
        return self.pixels
