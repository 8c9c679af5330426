"""Old against new, on labels that the new model didn't learn from, and whether it is worth having."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy.special import stdtrit

from edgeghost.adapt.calibration import calibrate, starting_threshold, surprise
from edgeghost.adapt.course import Course, Scores
from edgeghost.adapt.encounters import RECURRING
from edgeghost.adapt.fitting import Change, log_odds
from edgeghost.evaluation import Comparison, Confusion, Metric, Sweep, compare_scores
from edgeghost.evaluation.arrays import Bools, Floats
from edgeghost.evaluation.comparison import FEWEST
from edgeghost.evaluation.result import negative_name
from edgeghost.field.strata import Ints

Verdict = Literal["better", "fix", "new", "keep"]

TOLERANCE = 0.01
"""Errors that rise by less than this share of the captures, or by one capture, are no worse."""
FORGIVEN, FORGOTTEN = 0.005, 0.02
"""Rises in the errors on the anchors: the most that is aimed for, and the most that is offered."""
FEWEST_FIXED = 2
CLEAR_AUC = 0.8
"""Beyond chance, even where one heavy encounter stretches the interval down to it."""
CAUTIONS = (1, 4, 16)
"""Factors on the weight of the anchors, tried in turn until ordinary pictures are not forgotten."""


@dataclass(frozen=True)
class Showing:
    """How one model did on the held-out labels. `counted` is as they are, and the rest is weighted."""

    threshold: float
    counted: Confusion
    error_rate: float
    roc_auc: Metric

    def to_json(self) -> dict[str, Any]:
        return {
            "threshold": self.threshold,
            "confusion": self.counted.to_json(),
            "misses": self.counted.fn,
            "false_alarms": self.counted.fp,
            "error_rate": self.error_rate,
            "roc_auc": self.roc_auc.to_json(),
        }


@dataclass(frozen=True)
class Trial:
    """The models on the same held-out labels. For new classes there is no old one."""

    captures: int
    encounters: int
    fair: bool
    """Whether the labels are a fair sample, with their weights. If not, they are counted as they are."""
    old: Showing | None
    new: Showing
    comparison: Comparison
    fewer_errors: bool
    """By more than chance."""

    @property
    def large_enough(self) -> bool:
        """Whether each side has encounters enough to show a model to be useless."""
        return min(self.comparison.positives, self.comparison.negatives) >= FEWEST

    @property
    def beats_chance(self) -> bool:
        auc = self.new.roc_auc
        return (auc.low or 0) > 0.5 or (self.large_enough and (auc.value or 0) >= CLEAR_AUC)

    @property
    def worse(self) -> bool:
        rise = self.new.error_rate - self.old.error_rate if self.old else 0
        return self.comparison.best == "old" or rise > max(TOLERANCE, 1 / self.captures) + 1e-9

    @property
    def better(self) -> bool:
        if not (self.old and self.fair):
            return False
        return self.fewer_errors or (self.comparison.best == "new" and self.new.error_rate < self.old.error_rate)

    def to_json(self) -> dict[str, Any]:
        return {
            "captures": self.captures,
            "encounters": self.encounters,
            "weighted": self.fair,
            "old": self.old and self.old.to_json(),
            "new": self.new.to_json(),
            "comparison": self.old and self.comparison.to_json(),
        }


@dataclass(frozen=True)
class Judgement:
    """A change to the head, whether to offer it, and the evidence."""

    change: Change
    verdict: Verdict
    reason: str
    threshold: float
    trial: Trial | None
    held_out: Floats
    """The score of each example's plain picture from a head that hadn't seen it, or NaN."""
    surprise: float
    """The loss on the held-out labels."""
    mended: int
    """Labelled mistakes that kept recurring, and that the new model, having learnt from them, gets right."""
    fixed: int
    """Those, and the mistakes that it gets right when they are held out."""


def judge(course: Course, noun: str) -> Judgement:
    """Learn from all of a course's examples, and judge that by learning again without each fold of them."""
    truth, recurring = course.truth, course.recurring(np.ones_like(course.truth))
    weights, fair = _weights(course)
    # A mistake that recurs in one encounter is held out whole, and still made. The new head won't make it.
    telling = weights * ~(recurring & (np.bincount(course.encounters)[course.encounters] >= RECURRING))
    change, held = _learn(course, telling)
    threshold = starting_threshold(course, held, telling)
    trial = _trial(course, held, weights, threshold, fair=fair)
    right = (course.scores(course.logits(change)).highest >= threshold) == truth
    mended = recurring & right
    held_right = course.testable & ((held.highest >= threshold) == truth)
    fixed = int((course.mistakes & held_right | mended).sum())
    broken = int((course.testable & ~course.complaints & ~held_right).sum())
    loss = surprise(course, held, weights)

    def judged(verdict: Verdict, reason: str) -> Judgement:
        return Judgement(change, verdict, reason, threshold, trial, held.plain, loss, int(mended.sum()), fixed)

    if trial and trial.large_enough and not trial.beats_chance:
        advice = "Check the labels, and that the pictures are clear"
        return judged("keep", f"on {noun} that it didn't learn from it does no better than chance. {advice}")
    if course.old is None:
        if trial and trial.beats_chance:
            return judged("new", "it has learnt the new classes")
        return judged("new", f"it has the new classes, but may be no good. Add more {noun}, each unlike the others")
    if forgetting(course, change) > FORGOTTEN:
        return judged("keep", "it would get ordinary pictures wrong. Check the labels")
    if trial and trial.worse:
        return judged("keep", f"it does worse on {noun} that it didn't learn from")
    if trial and trial.better:
        return judged("better", f"it is better on {noun} that it didn't learn from, by more than chance")
    if fixed >= FEWEST_FIXED and fixed > broken:
        return judged("fix", f"it puts {fixed:,} labelled mistakes right, and is no worse elsewhere")
    if not course.complaints.any():
        return judged("keep", f"the old one gets all the labelled {noun} right, so there is nothing to mend")
    return judged("keep", f"it is no better on {noun} that it didn't learn from. More labels may change that")


def _learn(course: Course, weights: Floats) -> tuple[Change, Scores]:
    """A calibrated change that forgets as little as it must, and the held-out scores that go with it."""
    for caution in CAUTIONS:
        if forgetting(course, change := course.learn(np.ones_like(course.truth), caution)) <= FORGIVEN:
            break
    logits = course.held_out(caution)
    factor, shift = calibrate(course, logits, weights)
    for share in (1, 0.5, 0):
        shifts = course.positive * np.float32(share * shift)
        if forgetting(course, change.scaled(factor, shifts)) <= FORGIVEN:
            break
    return change.scaled(factor, shifts), course.scores(factor * logits + shifts)


def forgetting(course: Course, change: Change) -> float:
    """How much the share of errors on the model's own training pictures rises.

    Both sides count equally, and fewer errors on one make up for none on the other.
    """
    if course.anchors is None:
        return 0.0
    truth, old = course.positive[course.anchors.kinds], course.anchors.logits.astype(np.float32)
    logits = change.gain * old, change.logits(old, course.anchors.features)
    before, after = ((log_odds(each, course.positive) >= 0) != truth for each in logits)
    rises = [after[side].mean() - before[side].mean() for side in (truth, ~truth) if side.any()]
    return float(np.maximum(rises, 0).mean())


def _weights(course: Course) -> tuple[Floats, bool]:
    """The sampling weights of the testable examples or, if the fair sample is too small a part of them, ones."""
    weights = np.array([each.weight for each in course.examples]) * course.testable
    sampled = weights > 0
    sides = min((sampled & course.truth).sum(), (sampled & ~course.truth).sum())
    fair = bool(sides >= FEWEST or 2 * sampled.sum() > course.testable.sum())
    return weights if fair else course.testable.astype(np.float64), fair


def _trial(course: Course, held: Scores, weights: Floats, threshold: float, *, fair: bool) -> Trial | None:
    used = weights > 0
    encounters = np.unique(course.encounters[used], return_inverse=True)[1]
    if not used.any() or np.ptp(course.encounters) == 0:
        return None
    truth, weights = course.truth[used], weights[used]
    scores = {"old": course.old.plain[used] if course.old else np.zeros(len(truth)), "new": held.plain[used]}
    # An encounter is one piece of evidence, however many captures it has: its first of each side stands for it.
    _, first, which = np.unique(2 * encounters + truth, return_index=True, return_inverse=True)
    comparison = compare_scores(
        truth[first],
        {name: column[first] for name, column in scores.items()},
        weights=np.bincount(which, weights),
        positive=course.classes.target,
        negative=negative_name(course.classes),
    )
    limits = course.threshold, threshold
    wrong = [(column >= limit) != truth for column, limit in zip(scores.values(), limits, strict=True)]
    old, new = (
        Showing(limit, Sweep.of(truth, column).at(limit), float(weights @ errors / weights.sum()), model.roc_auc)
        for limit, column, errors, model in zip(limits, scores.values(), wrong, comparison.models, strict=True)
    )
    fewer = _fewer_errors(wrong[0], wrong[1], weights, encounters)
    return Trial(len(truth), int(encounters.max()) + 1, fair, old if course.old else None, new, comparison, fewer)


def _fewer_errors(old: Bools, new: Bools, weights: Floats, encounters: Ints) -> bool:
    """A one-sided test at 5%, on the encounters in which the models differ."""
    gains = np.bincount(encounters, weights * (old.astype(np.float64) - new))
    differing = np.count_nonzero(gains)
    return bool(differing > 1 and gains.sum() > stdtrit(differing - 1, 0.95) * np.sqrt(gains @ gains))
