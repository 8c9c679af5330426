"""The best threshold that meets a goal with 95% confidence, or else the best guess and what it lacks."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import ROUND_FLOOR, Context, Decimal
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from edgeghost.classes import Classes
from edgeghost.errors import InputError
from edgeghost.evaluation import Metric
from edgeghost.evaluation.arrays import Bools, Floats
from edgeghost.evaluation.metric import TAIL
from edgeghost.field.curves import Items
from edgeghost.field.estimate import Cells
from edgeghost.field.figures import NOTHING_TIMED, Evidence, Figures
from edgeghost.field.goals import Goal
from edgeghost.field.ratios import Outcomes, Ratio
from edgeghost.field.sample import Sample

Status = Literal["certified", "least_cost", "needs_labels", "unsure", "unreachable", "unknown"]

GRID = 64
"""How many thresholds are tried at once. The search then narrows to the gap beside the best of them."""
GROWTH = (1.1, 1.25, 1.5, 2, 3, 4, 6, 10, 20, 50, 100)
"""The multiples of today's labels that are tried when saying how many more are needed."""


@dataclass(frozen=True, kw_only=True)
class Advice:
    """A threshold for a goal. Unless it is `certified` it is a guess, or None if there isn't even that."""

    goal: Goal
    classes: Classes
    status: Status
    threshold: float | None = None
    reason: str | None = None
    """Why the status is `unknown`."""
    bound: float | None = None
    """The limit on the goal's metric that the labels do certify at this threshold."""
    labels: int = 0
    unlabelled: int = 0
    more_labels: int | None = None
    metrics: Mapping[str, Metric] = field(default_factory=dict)
    fpr_among: Mapping[str, Metric] = field(default_factory=dict)
    current: float | None = None
    """The threshold that this one would replace."""
    change: Mapping[str, float] = field(default_factory=dict)
    """For each label, how many more captures would raise an alarm than at `current`."""
    hours: float = 0.0
    """How much video `change` was counted over."""
    notes: tuple[str, ...] = ()
    model: str | None = None
    through: Mapping[str, int] = field(default_factory=dict)
    """For each site's id, its newest capture when the advice was given."""

    @property
    def certified(self) -> bool:
        return self.status == "certified"

    def may_apply(self, *, uncertified: bool = False) -> bool:
        """Whether this may be put in force. Asking for the least cost is already asking for an estimate."""
        return self.threshold is not None and (uncertified or self.status in ("certified", "least_cost"))

    @property
    def refusal(self) -> str:
        """What to say when it may not."""
        if self.threshold is None:
            return f"There is no threshold to apply for {self.goal}, so nothing was changed."
        return (
            f"Threshold {self.threshold} is only a guess for {self.goal}, so nothing was changed. "
            "Label more with `edgeghost label`, or accept the guess with --apply --uncertified."
        )

    def sentences(self) -> list[str]:
        """The advice in words."""
        from edgeghost.field.wording import explain

        return [*explain(self), *self.notes]

    def to_json(self) -> dict[str, Any]:
        return {
            "threshold": self.threshold,
            "certified": self.certified,
            "status": self.status,
            "goal": self.goal.to_json(),
            "bound": self.bound,
            "labels": self.labels,
            "more_labels": self.more_labels,
            "metrics": {name: metric.to_json() for name, metric in self.metrics.items()},
            "fpr_among": {name: metric.to_json() for name, metric in self.fpr_among.items()},
            "current": self.current,
            "change": dict(self.change),
            "hours": self.hours,
            "message": " ".join(self.sentences()),
        }


def advise(
    labels: Sequence[str] | ArrayLike, scores: ArrayLike, classes: Classes, goal: Goal, *, current: float | None = None
) -> Advice:
    """Advice from items that are all labelled, by name or by index into `classes.labels`. Scores are any numbers."""
    given = np.asarray(labels)
    if given.dtype.kind not in "iu":
        names, inverse = np.unique(given, return_inverse=True)
        given = np.array([classes.labels.index(name) for name in names], np.intp)[inverse]
    sample = Sample.complete(given.astype(np.intp), np.asarray(scores, np.float64), classes)
    return advise_on(Evidence([sample]), goal, current=current)


def advise_on(evidence: Evidence, goal: Goal, *, current: float | None = None) -> Advice:
    """Advice from the samples of one or more logs."""
    search = Search(evidence, goal.resolved(evidence.classes))
    advice = replace(search.advice(), current=current)
    if advice.threshold is None:
        return advice
    classes, figures = evidence.classes, Figures(evidence, advice.threshold)
    metrics = figures.shares(("recall", "fpr", "precision"))
    if evidence.hours:
        metrics["false_alarms_per_hour"] = figures.false_alarms_per_hour()
    advice = replace(advice, metrics=metrics, fpr_among={name: figures.fpr_among(name) for name in classes.negative})
    if current is None:
        return advice
    compared = Evidence(evidence.timed) if evidence.hours else evidence
    new, old = Figures(compared, advice.threshold), Figures(compared, current)
    if any((each.cells.unknown & each.cells.alarm).any() for each in (new, old)):
        return advice
    change = {name: new.alarms_on(name) - old.alarms_on(name) for name in (*classes.positive, *classes.negative)}
    return replace(advice, change=change, hours=evidence.hours)


@dataclass(frozen=True, eq=False)
class Search:
    """The search for one goal's threshold."""

    evidence: Evidence
    goal: Goal

    def __post_init__(self) -> None:
        if self.goal.kind == "false_alarms_per_hour" and self.evidence.captures and not self.evidence.hours:
            raise InputError(f"{self.goal.option} needs a camera or a video: {NOTHING_TIMED}. Use --fpr instead.")

    def certified(self) -> float | None:
        """The best threshold whose interval clears the goal, even if every unsure capture is an error."""
        return self._best(lambda cells: self._clears(cells, self._worst))

    def advice(self) -> Advice:
        """The threshold and its standing."""
        evidence = self.evidence
        advice = Advice(
            goal=self.goal,
            classes=evidence.classes,
            status="unknown",
            labels=evidence.labels,
            unlabelled=evidence.captures - evidence.labels,
        )
        if not evidence.captures:
            return replace(advice, reason="nothing has been logged")
        if self.goal.kind != "cost" and not self._one_class and (threshold := self.certified()) is not None:
            return replace(advice, status="certified", threshold=threshold, bound=self._bound(threshold))
        if reason := self._obstacle():
            return replace(advice, reason=reason)
        if self.goal.kind == "cost":
            return replace(advice, status="least_cost", threshold=self._cheapest())
        guess = self._best(lambda cells: cells.supports(self._plain) & self._meets(cells.value(self._plain)))
        if guess is None:
            return replace(advice, status="needs_labels" if self._may_be_met() else "unreachable")
        advice = replace(advice, threshold=guess, bound=self._bound(guess))
        if self._clears(self._grid, self._plain).any():
            return replace(advice, status="unsure")
        return replace(advice, status="needs_labels", more_labels=self._more_labels())

    @cached_property
    def _samples(self) -> Sequence[Sample]:
        return self.evidence.timed if self.goal.kind == "false_alarms_per_hour" else self.evidence.samples

    @cached_property
    def _scale(self) -> float:
        return self.evidence.captures_per_hour if self.goal.kind == "false_alarms_per_hour" else 1.0

    @cached_property
    def _plain(self) -> Ratio:
        return Outcomes.of(self.evidence.classes, among=self.goal.among).ratios()[self.goal.ratio]

    @cached_property
    def _worst(self) -> Ratio:
        outcomes = Outcomes.of(self.evidence.classes, among=self.goal.among, unsure_as_errors=True)
        return outcomes.ratios()[self.goal.ratio]

    @cached_property
    def _scores(self) -> Floats:
        """Every threshold that differs on the log, lowest first."""
        return np.unique(np.concatenate([sample.logged for sample in self._samples]))

    @cached_property
    def _tried(self) -> Any:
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
        known = self._overall.matrix is not None
        return self.goal.kind in ("recall", "precision") and known and self._overall.missing is not None

    def _obstacle(self) -> str | None:
        """Why not even a guess can be made."""
        if self.goal.kind == "cost" or self._one_class:
            return self._overall.missing
        if self._grid.supports(self._plain).any():
            return None
        middle = Figures(self.evidence, float(np.median(self._scores)))
        return (self.goal.among and middle.fpr_among(self.goal.among).reason) or middle.missing or "labels are too few"

    def _meets(self, value: Floats) -> Bools:
        return value * self._scale <= self.goal.value if self.goal.is_ceiling else value >= self.goal.value

    def _clears(self, cells: Cells, ratio: Ratio) -> Bools:
        return cells.supports(ratio) & self._meets(cells.bound(ratio, upper=self.goal.is_ceiling, tail=TAIL))

    def _may_be_met(self) -> bool:
        """Whether the hopeful end of the interval meets the goal anywhere."""
        return bool(self._meets(self._grid.bound(self._plain, upper=not self.goal.is_ceiling)).any())

    def _bound(self, threshold: float) -> float:
        cells = Cells.of(self._samples, threshold)
        return self._scale * float(cells.bound(self._worst, upper=self.goal.is_ceiling, tail=TAIL)[0])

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

    def _cheapest(self) -> float:
        sweep = Items.of(self._samples).sweep()
        cost = self.goal.value * (sweep.positives - sweep.tp) + sweep.fp
        if cost.min() > self.goal.value * sweep.positives and (never := self._above_all()) is not None:
            return never
        return self._rounded(int(self._scores.searchsorted(sweep.thresholds[cost.argmin()])))

    def _above_all(self) -> float | None:
        """A threshold at which nothing fires. Where scores are probabilities, it can't pass 1."""
        low, high = self._scores[[0, -1]]
        if low >= 0 and high <= 1:
            return 1.0 if high < 1 else None
        return float(math.floor(high) + 1)

    def _more_labels(self) -> int | None:
        for factor in GROWTH:
            if self._clears(self._grid.with_more_labels(factor), self._plain).any():
                return int(float(f"{max(10, self.evidence.labels * (factor - 1)):.2g}"))
        return None

    def _rounded(self, place: int) -> float:
        """The shortest number that fires on the same captures as a score does, so that it can be typed."""
        score = float(self._scores[place])
        below = self._scores[place - 1] if place else -np.inf
        shorter = (float(Context(digits, ROUND_FLOOR).plus(Decimal(repr(score)))) for digits in range(3, 17))
        return next((each for each in shorter if each > below), score)
