"""The best threshold that meets a goal with 95% confidence, or else the best guess and what it lacks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from edgeghost.classes import UNSURE, Classes, resolve
from edgeghost.evaluation import Metric
from edgeghost.evaluation.arrays import checked
from edgeghost.field.figures import Evidence, Figures
from edgeghost.field.goals import Goal
from edgeghost.field.ratios import ALARM
from edgeghost.field.sample import Sample
from edgeghost.field.search import Search

Status = Literal["certified", "least_cost", "needs_labels", "unsure", "unreachable", "unknown"]


@dataclass(frozen=True, kw_only=True)
class Advice:
    """A threshold for a goal. Unless it is `certified` it is a guess, or None if there isn't even that."""

    goal: Goal
    classes: Classes
    status: Status
    threshold: float | None = None
    guess: float | None = None
    """The threshold at which the estimate just meets the goal. More labels move a certified one toward it."""
    premature: bool = False
    """Whether it is certified, but far from the guess while captures still wait for labels."""
    reason: str | None = None
    """Why the status is `unknown`."""
    bound: float | None = None
    """The limit on the goal's metric that the labels do certify at this threshold."""
    labels: int = 0
    unsure: bool = False
    """Whether any of those labels is `unsure`."""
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
            "guess": self.guess,
            "premature": self.premature,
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
    given, known = np.asarray(labels), classes.labels
    if given.dtype.kind not in "iu":
        names, inverse = np.unique(given, return_inverse=True)
        given = np.array([known.index(resolve(str(name), known, what="label")) for name in names], np.intp)[inverse]
    _, scores, _ = checked(given < len(classes.positive), scores)
    sample = Sample.complete(given.astype(np.intp), scores, classes)
    return advise_on(Evidence([sample]), goal, current=current)


def advise_on(evidence: Evidence, goal: Goal, *, current: float | None = None) -> Advice:
    """Advice from the samples of one or more logs. `current` is the threshold that it would replace."""
    classes = evidence.classes
    advice = Advice(
        goal=goal.resolved(classes),
        classes=classes,
        status="unknown",
        labels=evidence.labels,
        unsure=evidence.has(UNSURE),
        unlabelled=evidence.captures - evidence.labels,
        current=current,
    )
    if not evidence.captures:
        return replace(advice, reason="nothing has been logged")
    advice = _decided(advice, Search(evidence, advice.goal))
    if (threshold := advice.threshold) is None:
        return advice
    figures = Figures(evidence, threshold)
    metrics = figures.shares(("recall", "fpr", "precision"))
    if evidence.hours:
        metrics["false_alarms_per_hour"] = figures.false_alarms_per_hour()
    return replace(
        advice,
        metrics=metrics,
        fpr_among={name: figures.fpr_among(name) for name in classes.negative if evidence.has(name)},
        change={} if current is None else _change(evidence, current, threshold),
        hours=evidence.hours,
    )


def _decided(advice: Advice, search: Search) -> Advice:
    if advice.goal.kind != "cost" and (threshold := search.certified()) is not None:
        guess = search.guess()
        premature = advice.unlabelled > 0 and guess is not None and _far_apart(search.evidence, threshold, guess)
        advice = replace(advice, status="certified", threshold=threshold, guess=guess, premature=premature)
        return replace(advice, bound=search.bound(threshold))
    if reason := search.obstacle():
        return replace(advice, reason=reason)
    if advice.goal.kind == "cost":
        return replace(advice, status="least_cost", threshold=search.cheapest())
    if (guess := search.guess()) is None:
        if search.may_be_met():
            return replace(advice, status="needs_labels")
        # Positives that no label has shown yet may score above everything in the log.
        return replace(advice, reason=search.missing) if search.missing else replace(advice, status="unreachable")
    advice = replace(advice, threshold=guess, guess=guess, bound=search.bound(guess))
    if search.certified(unsure_as_errors=False) is not None:
        return replace(advice, status="unsure")
    return replace(advice, status="needs_labels", more_labels=search.more_labels())


def _far_apart(evidence: Evidence, *thresholds: float) -> bool:
    """Whether one threshold raises over twice the alarms of the other."""
    alarms = [sum(sample.reaching(threshold) for sample in evidence.samples) for threshold in thresholds]
    return max(alarms) > 2 * min(alarms)


def _change(evidence: Evidence, current: float, threshold: float) -> dict[str, float]:
    """How many more alarms each label would raise. Where there is video, photos are left out."""
    compared, classes = Evidence(evidence.timed) if evidence.hours else evidence, evidence.classes
    new, old = Figures(compared, threshold), Figures(compared, current)
    if new.cells.lacks(ALARM)[0] or old.cells.lacks(ALARM)[0]:
        return {}
    return {
        name: round(new.alarms_on(name) - old.alarms_on(name), 6) for name in (*classes.positive, *classes.negative)
    }
