"""The search among a log's thresholds for those that meet a goal."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Context, Decimal
from functools import cached_property

import numpy as np

from edgeghost.errors import InputError
from edgeghost.evaluation.arrays import Bools, Floats
from edgeghost.evaluation.metric import TAIL
from edgeghost.field.curves import Items
from edgeghost.field.estimate import Cells
from edgeghost.field.figures import NOTHING_TIMED, Evidence, Figures
from edgeghost.field.goals import Goal
from edgeghost.field.ratios import ALARM, QUIET, Outcomes, Ratio
from edgeghost.field.sample import Sample
from edgeghost.field.strata import Ints

GRID = 64
"""How many thresholds are tried at once. The search then narrows to the gap beside the best of them."""
GROWTH = (1.1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 14, 20, 30, 50, 100)
"""The multiples of today's labels that are tried when saying how many more are needed."""
WELL_AIMED = 0.1
"""The share of those labels that is taken to fall just where they help. The queue aims more, but at a guess."""
REPEATED_TAIL = 0.01
"""While labelling goes on, people ask again and again and stop when they like, so each answer spends only this
much of the 5%."""
USELESS_FPR = 0.9
"""Firing on everything meets any recall. While labels can still find better, that is no advice."""


@dataclass(frozen=True, eq=False)
class Search:
    """One goal, and the evidence for it. There must be a capture."""

    evidence: Evidence
    goal: Goal

    def __post_init__(self) -> None:
        if self._hourly and not self.evidence.hours:
            raise InputError(f"{self.goal.option} needs a camera or a video: {NOTHING_TIMED}. Use --fpr instead.")

    def certified(self, *, unsure_as_errors: bool = True) -> float | None:
        """The best threshold whose interval clears the goal."""
        ratio = self._ratio(unsure_as_errors)
        return None if self._one_class else self._best(lambda cells: self._clears(cells, ratio))

    def guess(self) -> float | None:
        """The best threshold whose estimate meets the goal. It misses on new captures about half the time."""
        ratio = self._ratio()
        return self._best(lambda cells: cells.supports(ratio) & self._meets(cells.value(ratio)))

    def cheapest(self) -> float:
        """The threshold with the least estimated cost."""
        sweep = Items.of(self._samples).sweep()
        cost = self.goal.value * (sweep.positives - sweep.tp) + sweep.fp
        if cost.min() > self.goal.value * sweep.positives and (never := self._above_all()) is not None:
            return never
        return self._rounded(int(self._scores.searchsorted(sweep.thresholds[cost.argmin()])))

    def bound(self, threshold: float) -> float:
        """The limit on the goal's metric that is certified at a threshold."""
        cells = Cells.of(self._samples, threshold)
        return self._scale * float(cells.bound(self._ratio(True), upper=self.goal.is_ceiling, tail=self._tail)[0])

    def obstacle(self) -> str | None:
        """Why not even a guess can be made."""
        if self._one_class:
            return self.missing
        if self.missing is None if self.goal.kind == "cost" else self._grid.supports(self._ratio()).any():
            return None
        # The reason is clearest at the lowest threshold whose alarms have been reviewed, if there is one.
        reviewed = self._scores[self._tried][~self._grid.lacks(ALARM)]
        there = Figures(self.evidence, float(reviewed[0] if len(reviewed) else np.median(self._scores)))
        return (self.goal.among and there.fpr_among(self.goal.among).reason) or there.missing or "labels are too few"

    @property
    def missing(self) -> str | None:
        """Why the labels don't stand for both classes, if they don't."""
        return self._overall.missing

    def may_be_met(self) -> bool:
        """Whether the hopeful end of the interval meets the goal, at a threshold where something may be caught."""
        return bool(self._meets(self._grid.bound(self._ratio(), upper=not self.goal.is_ceiling)).any())

    def more_labels(self) -> int | None:
        """About how many more labels would certify a threshold, if they told the same story."""
        side, labels = QUIET if self.goal.kind == "recall" else ALARM, self._grid.labels[0].sum()
        for factor in GROWTH:
            if self._clears(self._grid.with_labels(factor * labels, side, WELL_AIMED), self._ratio()).any():
                return int(float(f"{max(10, labels * (factor - 1)):.2g}"))
        return None

    @property
    def _hourly(self) -> bool:
        return self.goal.kind == "false_alarms_per_hour"

    @property
    def _samples(self) -> Sequence[Sample]:
        return self.evidence.timed if self._hourly else self.evidence.samples

    @property
    def _scale(self) -> float:
        return self.evidence.captures_per_hour if self._hourly else 1.0

    @property
    def _tail(self) -> float:
        return TAIL if self.evidence.is_complete else REPEATED_TAIL

    def _ratio(self, unsure_as_errors: bool = False) -> Ratio:
        outcomes = Outcomes.of(self.evidence.classes, among=self.goal.among, unsure_as_errors=unsure_as_errors)
        return outcomes.ratios()[self.goal.ratio]

    @cached_property
    def _scores(self) -> Floats:
        """Every threshold that differs on the log, lowest first."""
        return np.unique(np.concatenate([sample.logged for sample in self._samples]))

    @cached_property
    def _tried(self) -> Ints:
        """Places in `_scores`, spread evenly over the log and over the labels, and close together at the top."""
        last = len(self._scores) - 1
        labelled = np.sort(np.concatenate([sample.scores for sample in self._samples]))
        over_labels = self._scores.searchsorted(labelled[:: 1 + len(labelled) // GRID])
        from_top = last + 1 - np.geomspace(1, last + 1, GRID // 2).round()
        return np.unique(np.concatenate([np.linspace(0, last, GRID // 2), over_labels, from_top]).astype(np.intp))

    @cached_property
    def _grid(self) -> Cells:
        return Cells.of(self._samples, self._scores[self._tried])

    @cached_property
    def _overall(self) -> Figures:
        return Figures(self.evidence, -np.inf)

    @property
    def _one_class(self) -> bool:
        """Whether the goal would be met only because the other class was never tested."""
        return not self.goal.is_ceiling and self._overall.matrix is not None and self.missing is not None

    def _meets(self, value: Floats) -> Bools:
        return value * self._scale <= self.goal.value if self.goal.is_ceiling else value >= self.goal.value

    def _clears(self, cells: Cells, ratio: Ratio) -> Bools:
        clears = cells.supports(ratio) & self._meets(cells.bound(ratio, upper=self.goal.is_ceiling, tail=self._tail))
        if self.goal.kind == "recall" and not self.evidence.is_complete:
            clears &= cells.value(Outcomes.of(self.evidence.classes).ratios()["fpr"]) < USELESS_FPR
        return clears

    def _best(self, passes: Callable[[Cells], Bools]) -> float | None:
        """The highest threshold that passes for a recall goal, and the lowest for the others."""
        direction = -1 if self.goal.kind == "recall" else 1
        tried, passed = self._tried[::direction], passes(self._grid)[::direction]
        if not passed.any():
            return None
        while (first := passed.argmax()) and abs(tried[first] - tried[first - 1]) > 1:
            tried = np.unique(np.linspace(tried[first - 1], tried[first], GRID).round().astype(np.intp))[::direction]
            passed = passes(Cells.of(self._samples, self._scores[tried]))
        return self._rounded(int(tried[first]))

    def _above_all(self) -> float | None:
        """A threshold at which nothing fires. Where scores are probabilities, it can't pass 1."""
        low, high = self._scores[[0, -1]]
        if low >= 0 and high <= 1:
            return 1.0 if high < 1 else None
        return float(math.floor(high) + 1)

    def _rounded(self, place: int) -> float:
        """A short number that fires on the same captures as a score does, so that it can be typed."""
        score = float(self._scores[place])
        below = self._scores[place - 1] if place else -np.inf
        shorter = (float(Context(digits, ROUND_FLOOR).plus(Decimal(repr(score)))) for digits in range(3, 17))
        return next((each for each in shorter if each > below), score)
