"""Where one capture ends and the next begins. The threshold has no part in it."""

import cv2
import numpy as np

from edgeghost.monitor.scene import CELLS, COLUMNS, View
from edgeghost.monitor.smoothing import Moment

LONGEST = 300.0
"""Seconds that a capture may last."""
WALKING = 2.5
"""Seconds that a capture lasts, at least, while the view keeps changing."""
FOLLOWING = 30.0
"""Seconds for which a moving camera may stay on one thing that the model sees."""
SHORTEST = 1.0
"""Seconds in which a capture takes in what started it. Only a cut ends it sooner."""
LEAP = 0.3
"""A change in score that means the model sees something else."""
SMALLEST = 3 / CELLS
"""The least area that counts as something arriving before a steady camera."""
SMALLEST_IN_HAND = 0.01
_REACH = np.ones((9, 9), np.uint8)


class Boundaries:
    """Follows a feed moment by moment, and says when it shows something else."""

    def __init__(self, first: Moment) -> None:
        self._view = self._previous = View(first.thumbnail)
        self._motion = 0.0  # The usual change from one frame to the next.
        self._last = first
        self.change = self._view.change(first.thumbnail)
        """How the latest moment differs from the view on which the scene began."""
        self._begin(first)

    def starts_capture(self, moment: Moment) -> bool:
        """Take in the next moment."""
        self.change = self._view.change(moment.thumbnail)
        age, cut = moment.offset - self._began, self._is_cut(moment)
        self._last = moment
        if (cut and self.change.elsewhere) or age >= LONGEST or self._moved_on(moment, age):
            self._view = View(moment.thumbnail)
            self.change = self._view.change(moment.thumbnail)
        elif not ((cut and age >= SHORTEST / 4) or self._came_or_went(moment, age) or self._score_leapt(moment, age)):
            self._follow(moment)
            return False
        self._begin(moment)
        return True

    @property
    def covered(self) -> float:
        """The share of a steady view that something covers; 0 while the camera moves."""
        return 0.0 if self._in_hand or self.change.panned > 1 / COLUMNS else self.change.area

    def _begin(self, moment: Moment) -> None:
        self._began = self._present = self._seen = moment.offset
        self._peak = moment.score
        self._peak_view = View(moment.thumbnail)
        self._largest = self.change.area
        self._visited = np.where(self.change.cells, moment.offset, -np.inf)  # When each cell last differed.
        self._in_hand = False

    def _follow(self, moment: Moment) -> None:
        change = self.change
        self._in_hand |= change.panned > 1 / COLUMNS or change.elsewhere
        if change.area >= SMALLEST:
            settling = moment.offset - self._began < SHORTEST and self._largest >= SMALLEST
            self._visited[(change.cells if settling else change.cells & self._nearby(moment)) > 0] = moment.offset
            self._largest = max(self._largest, change.area) if self._visited.max() > -np.inf else 0
        if change.area > self._largest / 5:
            self._present = moment.offset
        if moment.score > self._peak:
            self._peak, self._peak_view = moment.score, View(moment.thumbnail)
        if moment.score >= self._peak / 4:
            self._seen = moment.offset

    def _is_cut(self, moment: Moment) -> bool:
        """A change from one frame to the next that is far beyond what has been usual."""
        previous, self._previous = self._previous, View(moment.thumbnail)
        step, limit = previous.change_in_place(moment.thumbnail).area, 0.02 + 3 * self._motion
        cut = step > limit and previous.change(moment.thumbnail).area > limit
        # Motion that sets in is soon usual, so it makes one cut and not many.
        self._motion = max(min(step, limit), self._motion * 0.02 ** (moment.offset - self._last.offset))
        return cut

    def _moved_on(self, moment: Moment, age: float) -> bool:
        """The camera has been carried to something else, and isn't following what the model sees."""
        if age < WALKING or not self.change.elsewhere:
            return False
        in_sight = self._peak >= LEAP and moment.offset - self._seen < SHORTEST / 2
        return not (in_sight and age < FOLLOWING and self._peak_view.unlike(moment.thumbnail) < 0.45)

    def _came_or_went(self, moment: Moment, age: float) -> bool:
        """Something has appeared away from all that was already stirring, or what had come has left."""
        change = self.change
        in_hand = self._in_hand or change.panned > 1 / COLUMNS
        if change.elsewhere or age < (WALKING if in_hand else SHORTEST if self._largest else 0):
            return False
        least = SMALLEST_IN_HAND if in_hand else SMALLEST
        if change.area >= least and cv2.countNonZero(change.cells & ~self._nearby(moment)) / CELLS >= least:
            return True
        # The flick of a tail comes and goes too, so a small change has to stay away for longer.
        return self._largest >= least and moment.offset - self._present > (SHORTEST if self._largest > 0.005 else 60)

    def _score_leapt(self, moment: Moment, age: float) -> bool:
        """The model has begun to see something, or has stopped seeing it and the picture agrees."""
        if moment.score >= self._peak + LEAP:
            arriving = self._largest >= SMALLEST and not self._in_hand
            return age >= SHORTEST and not arriving
        unseen = moment.offset - self._seen > (SHORTEST if self._in_hand else 5)
        return unseen and self._peak >= LEAP and self._peak_view.change(moment.thumbnail).area >= SMALLEST

    def _nearby(self, moment: Moment) -> np.ndarray:
        return cv2.dilate((self._visited > moment.offset - 60).view(np.uint8) * 255, _REACH)
