"""Two or more models on the same items: DeLong's paired test, and a verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from edgeghost.classes import listed
from edgeghost.errors import InputError
from edgeghost.evaluation.arrays import Floats, checked
from edgeghost.evaluation.confusion import missing_class
from edgeghost.evaluation.metric import TAIL, Metric
from edgeghost.evaluation.standing import Sample, Standing, stand
from edgeghost.evaluation.sweep import dot

RECALLS = (0.9, 0.95, 0.99)
FPRS = (0.01, 0.05, 0.1)
FEWEST = 10
"""With fewer items of either class, the test's normal approximation names no winner."""


@dataclass(frozen=True)
class Pair:
    """The AUC of `first` less that of `second`. Without any variance there is no `z`."""

    first: str
    second: str
    difference: Metric
    z: float | None
    p: float

    def to_json(self) -> dict[str, Any]:
        difference = self.difference.to_json()
        return {"models": [self.first, self.second], "auc_difference": difference, "z": self.z, "p": self.p}


@dataclass(frozen=True)
class Comparison:
    """Each model's standing, each pair's test, and the model that beats all the others, if one does."""

    models: tuple[Standing, ...]
    pairs: tuple[Pair, ...]
    positives: int
    negatives: int
    best: str | None
    verdict: str

    def to_json(self) -> dict[str, Any]:
        return {
            "best": self.best,
            "verdict": self.verdict,
            "positives": self.positives,
            "negatives": self.negatives,
            "models": [model.to_json() for model in self.models],
            "pairs": [pair.to_json() for pair in self.pairs],
        }


def compare_scores(
    truth: ArrayLike,
    scores: Mapping[str, ArrayLike],
    *,
    weights: ArrayLike | None = None,
    recalls: Sequence[float] = RECALLS,
    fprs: Sequence[float] = FPRS,
    positive: str = "positive",
    negative: str = "negative",
) -> Comparison:
    """Compare named arrays of scores. `weights` are sampling weights: they never add to the evidence."""
    if len(scores) < 2:
        raise InputError("A comparison needs at least two different models.")
    if wrong := [level for level in (*recalls, *fprs) if not 0 <= level <= 1]:
        raise InputError(f"A recall or an FPR is a share from 0 to 1, such as 0.9, not {wrong[0]:g}.")
    sample, columns = _sample(truth, scores, weights)
    sizes = sample.count(positive=True), sample.count(positive=False)
    missing = missing_class(*sizes, positive=positive, negative=negative)
    stood = [
        stand(name, sample, column, recalls=recalls, fprs=fprs, missing=missing or "")
        for name, column in columns.items()
    ]
    models = tuple(standing for standing, _ in stood)
    if missing:
        return Comparison(models, (), *sizes, None, f"Can't tell yet: {missing}.")
    pairs = tuple(_pair(sample, *first, *second) for first, second in combinations(stood, 2))
    if min(sizes) < FEWEST:
        few = f"it takes at least {FEWEST} labelled {positive} and {FEWEST} {negative}"
        return Comparison(models, pairs, *sizes, None, f"Can't tell yet: {few}, not {sizes[0]} and {sizes[1]}.")
    return Comparison(models, pairs, *sizes, *_verdict(models, pairs))


def _sample(
    truth: ArrayLike, scores: Mapping[str, ArrayLike], weights: ArrayLike | None
) -> tuple[Sample, dict[str, Floats]]:
    columns = {}
    for name, each in scores.items():
        truth, columns[name], weights = checked(truth, each, weights)
    truth = np.asarray(truth)
    if weights is None:
        return Sample(truth), columns
    kept = np.asarray(weights) > 0
    weights = np.asarray(weights)[kept]
    sample = Sample(truth[kept], weights if (weights != weights[:1]).any() else None)
    return sample, {name: column[kept] for name, column in columns.items()}


def _pair(sample: Sample, first: Standing, first_parts: Floats, second: Standing, second_parts: Floats) -> Pair:
    from scipy.special import stdtr, stdtrit

    gap = (first.roc_auc.value or 0) - (second.roc_auc.value or 0)
    parts = first_parts - second_parts
    variance = dot(parts, parts)
    if variance < 1e-24:
        # No item tells the models apart, but one that is too rare to have come up still could.
        unseen = 1 - TAIL ** (1 / sample.smaller)
        difference = Metric(gap, max(-1.0, gap - unseen), min(1.0, gap + unseen), variance=0.0)
        return Pair(first.name, second.name, difference, None, min(1.0, 2 * (1 - abs(gap)) ** sample.smaller))
    # Where a few heavy items decide the variance, it is itself uncertain: Student's t allows for that.
    freedom = np.inf if sample.weights is None else max(1.0, sample.smaller - 1)
    # A review that follows one model's scores seldom finds the positives that this model misses, and
    # the variance can't show what wasn't found. So a lead of that model must also survive one more.
    aucs = [model.roc_auc.value or 0 for model in (first, second)]
    guarded = variance + sample.unseen**2 * max(auc * (1 - auc) for auc in aucs)
    down, up = (
        each**0.5 for each in ((guarded, variance) if first.steering > second.steering else (variance, guarded))
    )
    z, reach = gap / (down if gap > 0 else up), float(stdtrit(freedom, 1 - TAIL))
    difference = Metric(gap, max(-1.0, gap - reach * down), min(1.0, gap + reach * up), variance=variance)
    return Pair(first.name, second.name, difference, z, 2 * float(stdtr(freedom, -abs(z))))


def _verdict(models: Sequence[Standing], pairs: Sequence[Pair]) -> tuple[str | None, str]:
    leader = max(models, key=lambda model: model.roc_auc.value or 0)
    rivals = {
        pair.second if pair.first == leader.name else pair.first: pair
        for pair in pairs
        if leader.name in (pair.first, pair.second)
    }
    # The leader was picked after looking at every pair, so they share the 5% between them.
    close = [name for name, pair in rivals.items() if pair.p >= 2 * TAIL / len(pairs)]
    lead = min(abs(pair.difference.value or 0) for pair in rivals.values())
    if not close:
        word, least = ("better", "") if len(rivals) == 1 else ("best", "at least ")
        claim = f"{leader.name} is {word}: its ROC AUC is higher by {least}{lead:.2g}, which is more than chance."
        return leader.name, claim + _exception(leader, models)
    if lead < 1e-12:
        return None, f"Can't tell yet: {leader.name} and {listed(close)} do equally well on these items."
    return None, (
        f"Can't tell yet: {leader.name} leads {listed(close)} by {lead:.2g} in ROC AUC, "
        "which could be chance. Label more items, of the rarer class above all."
    )


def _exception(leader: Standing, models: Sequence[Standing]) -> str:
    """A warning, if the curves cross so that another model clearly does better at a level that was asked."""
    for other in models:
        for ours, theirs in zip(leader.fpr_at_recall, other.fpr_at_recall, strict=True):
            if (theirs.metric.high or 0) < (ours.metric.value or 0):
                return f" But the curves cross: at recall {ours.level:g}, {other.name} has the lower FPR."
        for ours, theirs in zip(leader.recall_at_fpr, other.recall_at_fpr, strict=True):
            if (theirs.metric.low or 0) > (ours.metric.value or 0):
                return f" But the curves cross: at FPR {ours.level:g}, {other.name} has the higher recall."
    return ""
