"""Where one capture ends and the next begins. The threshold has no part in it."""

import math

import cv2
import numpy as np

from edgeghost.monitor.scene import CELLS, COLUMNS, ROWS, Mask, View
from edgeghost.monitor.smoothing import Moment

LONGEST = 300.0
"""Seconds that a capture may last."""
WALKING = 2.5
"""Seconds that a capture lasts, at least, while the view keeps changing."""
FOLLOWING = 30.0
"""Seconds for which a moving camera may stay on one subject."""
SETTLING = 1.0
"""Seconds in which a capture takes in whatever started it."""
RESTING = 5.0
"""Seconds without movement after which a thing is part of the scene."""
GLANCE = 0.12
"""Seconds between comparisons with the view, which are costly, unless the picture jumps or the score peaks."""
LEAP = 0.3
"""A change in score that means the model sees something else."""
SMALLEST = 3 / CELLS
"""The least area that counts as something arriving before a fixed camera."""
SMALLEST_IN_HAND = 0.008


class Boundaries:
    """Follows a feed moment by moment, and says when it shows something else."""

    _now: float
    """When the picture was last compared with the view."""
    _view: View
    """The scene, without what has come into it."""
    _largest: float
    """The greatest area that what has come has covered."""
    _rested: bool
    """Whether it has come to rest."""
    _peak: float
    _peak_view: View

    def __init__(self, first: Moment) -> None:
        self._cuts = _Cuts(first)
        self._shaken = -math.inf  # When the camera last moved.
        self._look_afresh(first)
        self._begin(first)

    @property
    def covered(self) -> float:
        """The share of a fixed camera's view that something covers; 0 while the camera moves."""
        return 0.0 if self._in_hand else self._change.area

    def starts_capture(self, moment: Moment) -> bool:
        """Take in the next moment."""
        cut = self._cuts.is_cut(moment)
        if not (cut or moment.score > self._peak or moment.offset - self._now >= GLANCE):
            self._follow_score(moment)
            return False
        self._now, self._change = moment.offset, self._view.change(moment.thumbnail)
        if self._change.panned > 0.5 / COLUMNS or self._change.elsewhere:
            self._shaken = self._now
        if cut and self._change.elsewhere:  # Behind a subject that is being followed, the scenery may lurch.
            cut = not self._peak_view.has_middle_of(moment.thumbnail)
        if (cut and self._change.elsewhere) or self._age >= LONGEST or self._moved_on(moment) or self._went():
            self._look_afresh(moment)
        elif not ((cut and self._age >= SETTLING / 4) or self._came() or self._score_leapt(moment)):
            self._follow(moment)
            return False
        self._begin(moment)
        return True

    def _moved_on(self, moment: Moment) -> bool:
        """The camera has been carried to something else, and isn't following one subject."""
        if self._age < WALKING or not self._change.elsewhere:
            return False
        return not (self._age < FOLLOWING and self._same_subject(moment))

    def _same_subject(self, moment: Moment) -> bool:
        if self._in_sight:
            return self._peak_view.has_colours_of(moment.thumbnail) or self._peak_view.has_middle_of(moment.thumbnail)
        return self._peak < LEAP and self._peak_view.has_middle_of(moment.thumbnail)

    def _came(self) -> bool:
        """Something has appeared, away from all that was stirring already."""
        least, patience = (SMALLEST_IN_HAND, 0.25) if self._in_hand else (SMALLEST, 0)
        # In the hand, a wobble can pass for an arrival: it has to last, and not repeat what the model sees.
        excused = self._age < (WALKING if self._in_hand else SETTLING) or (self._in_hand and self._in_sight)
        woke = self._rested and self._change.area > self._largest / 3 and not self._in_sight
        if (
            excused
            or self._change.area < least
            or not (woke or self._stirring.apart(self._change.cells, self._now) >= least)
        ):
            self._calm = self._now
        return self._now - self._calm > patience

    def _went(self) -> bool:
        """What had come has left. The flick of a tail comes and goes too, so small things must stay away longer."""
        patience = SETTLING if self._largest > (0.02 if self._in_hand else 0.005) else 60
        gone = self._largest >= SMALLEST and self._now - self._present > patience
        return gone and not (self._in_sight or self._rested)

    def _score_leapt(self, moment: Moment) -> bool:
        """The model has begun to see something; or it has stopped, and the picture agrees."""
        if moment.score >= self._peak + LEAP:
            arriving = self._largest >= SMALLEST and not self._in_hand
            return self._age >= SETTLING / 4 and not arriving
        unseen = self._peak >= LEAP and self._now - self._seen > (SETTLING / 2 if self._in_hand else 5)
        return unseen and self._peak_view.change(moment.thumbnail).area >= SMALLEST

    def _look_afresh(self, moment: Moment) -> None:
        self._view, self._stirring = View(moment.thumbnail), _Stirring()
        self._now, self._change = moment.offset, self._view.change(moment.thumbnail)

    def _begin(self, moment: Moment) -> None:
        self._began = self._present = self._seen = self._calm = self._now
        self._peak, self._largest = -1.0, self._change.area
        self._rest_view, self._moved, self._rested = View(moment.thumbnail), self._now, False
        self._follow(moment)

    def _follow(self, moment: Moment) -> None:
        area = self._change.area
        if area >= SMALLEST:
            stirred = self._stirring.spread(self._change.cells, self._now, anywhere=self._age < SETTLING)
            if stirred and not (self._in_hand and self._largest < SMALLEST_IN_HAND):
                self._largest = max(self._largest, area)
            self._settle(moment)
        if area > self._largest / 5:
            self._present = self._now
        self._follow_score(moment)

    def _follow_score(self, moment: Moment) -> None:
        if moment.score > self._peak:
            self._peak, self._peak_view = moment.score, View(moment.thumbnail)
        if moment.score >= self._peak / 4:
            self._seen = moment.offset

    def _settle(self, moment: Moment) -> None:
        """What has come to rest joins the view. Otherwise a moved chair would hide all that later came near it."""
        if self._rest_view.change_in_place(moment.thumbnail).area >= SMALLEST:
            self._rest_view, self._moved = View(moment.thumbnail), self._now
        elif self._now - self._moved > RESTING and not self._in_sight:
            self._view, self._rested = self._rest_view, True

    @property
    def _age(self) -> float:
        return self._now - self._began

    @property
    def _in_hand(self) -> bool:
        return self._now - self._shaken < WALKING

    @property
    def _in_sight(self) -> bool:
        """Whether the model still sees what gave the capture its score."""
        return self._peak >= LEAP and self._now - self._seen <= SETTLING / 2


class _Cuts:
    """Finds changes from one frame to the next that are far beyond what has been usual."""

    def __init__(self, first: Moment) -> None:
        self._view, self._offset = View(first.thumbnail), first.offset
        self._usual = 0.0

    def is_cut(self, moment: Moment) -> bool:
        step, limit = self._view.change_in_place(moment.thumbnail).area, 0.012 + 3 * self._usual
        cut = step > limit and self._view.change(moment.thumbnail).area > limit
        # Motion that sets in is soon usual, so it makes one cut and not many.
        self._usual = max(min(step, limit), self._usual * 0.05 ** (moment.offset - self._offset))
        self._view, self._offset = View(moment.thumbnail), moment.offset
        return cut


class _Stirring:
    """The parts of a view that have differed from it in the last minute, and what lies near them."""

    _REACH = np.ones((13, 13), np.uint8)

    def __init__(self) -> None:
        self._last = np.full((ROWS, COLUMNS), -np.inf)

    def apart(self, cells: Mask, now: float) -> float:
        """The area of the changed cells that lie elsewhere."""
        return np.count_nonzero(cells[self._last < now - 60]) / CELLS

    def spread(self, cells: Mask, now: float, *, anywhere: bool) -> bool:
        """Take in the changed cells that adjoin these parts, and say whether there were any."""
        adjoining = cells if anywhere else cells * (self._last >= now - 60)
        reached = cv2.dilate(adjoining, self._REACH) > 0
        self._last[reached] = now
        return bool(reached.any())
