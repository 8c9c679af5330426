"""A running median, so that one odd frame raises no alarm and starts no capture."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from edgeghost.monitor.scoring import Scored
from edgeghost.picture import Pixels


@dataclass(frozen=True, slots=True)
class Moment:
    """A frame, with the median of its score and thumbnail and those of its two neighbours."""

    scored: Scored
    score: float
    thumbnail: Pixels

    @property
    def offset(self) -> float:
        return self.scored.frame.offset


class RunningMedian:
    """Centred, and so one frame late: a trailing median would spill a cat's score into the next capture."""

    def __init__(self) -> None:
        self._window: deque[Scored] = deque(maxlen=3)
        self._last: Moment | None = None

    def add(self, scored: Scored) -> list[Moment]:
        """The moments that this frame completes. The first frame of a feed shares the second's median."""
        self._window.append(scored)
        if len(self._window) < 3:
            return []
        before, middle, after = self._window
        low, high = np.minimum(before.thumbnail, after.thumbnail), np.maximum(before.thumbnail, after.thumbnail)
        small = np.minimum(np.maximum(middle.thumbnail, low), high)
        score = sorted([before.score, middle.score, after.score])[1]
        first = [] if self._last else [Moment(before, score, small)]
        self._last = Moment(middle, score, small)
        return [*first, self._last]

    def flush(self) -> list[Moment]:
        """The moments still held back when a feed ends or breaks off."""
        window, last = list(self._window), self._last
        self._window.clear()
        self._last = None
        if last:
            return [Moment(window[-1], last.score, last.thumbnail)]
        return [Moment(scored, min(each.score for each in window), scored.thumbnail) for scored in window]
