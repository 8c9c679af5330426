"""How one model does on items that may carry sampling weights, in figures that don't depend on its scale."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import hypot
from typing import Any

import numpy as np

from edgeghost.evaluation.areas import auc_metric, placements, precision_influence
from edgeghost.evaluation.arrays import Bools, Floats
from edgeghost.evaluation.metric import TAIL, Metric, bounded, exact_interval
from edgeghost.evaluation.sweep import RocCurve, Sweep, dot

SLACK = 1e-12
"""Sums of weights round, and a recall of 0.8999999999999999 is 0.9."""


@dataclass(frozen=True, eq=False)
class Sample:
    """Which items are positive, and how many each stands for."""

    truth: Bools
    weights: Floats | None = None

    def count(self, *, positive: bool) -> int:
        return int(np.count_nonzero(self.truth == positive))

    def effective(self, *, positive: bool) -> float:
        """Kish's effective size of a class, with one more of the heaviest items, which may have gone unseen."""
        if self.weights is None:
            return self.count(positive=positive)
        weights = np.append(self.weights[self.truth == positive], self.weights.max())
        return min(self.count(positive=positive), float(weights.sum()) ** 2 / dot(weights, weights))

    @property
    def unseen(self) -> float:
        """The share of all positives that one more would be, if found where the fewest items were labelled."""
        if self.weights is None:
            return 0.0
        heaviest = float(self.weights.max())
        return (heaviest - float(self.weights.min())) / (heaviest + float(self.weights[self.truth].sum()))

    @property
    def smaller(self) -> float:
        """The effective size of the smaller class."""
        return min(self.effective(positive=True), self.effective(positive=False))

    def spread(self, of_positive: Floats, of_negative: Floats, places: Any) -> Floats:
        """Each item's part in a statistic's error, scaled so that the squares add up to its variance."""
        sizes = self.count(positive=True), self.count(positive=False)
        positive, negative = ((size / max(size - 1, 1)) ** 0.5 for size in sizes)
        parts: Floats = np.where(self.truth, of_positive[places] * positive, of_negative[places] * negative)
        return parts if self.weights is None else parts * self.weights


@dataclass(frozen=True)
class Matched:
    """A model's best at a level that all are held to. With no threshold, it can only stay silent."""

    level: float
    threshold: float | None
    metric: Metric

    def to_json(self, held: str, read: str) -> dict[str, Any]:
        return {held: self.level, "threshold": self.threshold, read: self.metric.to_json()}


@dataclass(frozen=True, eq=False)
class Standing:
    """One model's figures in a comparison."""

    name: str
    sweep: Sweep
    roc_auc: Metric
    average_precision: Metric
    fpr_at_recall: tuple[Matched, ...] = ()
    recall_at_fpr: tuple[Matched, ...] = ()
    steering: float = 0.0
    """How far the items that got labelled lean toward this model's high scores, in rank."""

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "metrics": {
                "roc_auc": self.roc_auc.to_json(),
                "average_precision": self.average_precision.to_json(),
            },
            "fpr_at_recall": [each.to_json("recall", "fpr") for each in self.fpr_at_recall],
            "recall_at_fpr": [each.to_json("fpr", "recall") for each in self.recall_at_fpr],
        }


def stand(
    name: str, sample: Sample, scores: Floats, *, recalls: Sequence[float], fprs: Sequence[float], missing: str
) -> tuple[Standing, Floats]:
    """A model's standing, and each item's part in the error of its AUC, from which pairs are tested."""
    sweep = Sweep.of(sample.truth, scores, weights=sample.weights)
    auc, average, roc = sweep.roc_auc(), sweep.average_precision(), sweep.roc()
    if auc is None or average is None or roc is None:
        return Standing(name, sweep, Metric.undefined(missing), Metric.undefined(missing)), np.zeros(0)
    places = sweep.reached(scores) - 1
    beats, beaten = placements(sweep)
    auc_parts = sample.spread((beats - auc) / sweep.positives, (beaten - auc) / sweep.negatives, places)
    precision_parts = sample.spread(*precision_influence(sweep, average), places)
    sizes = sample.effective(positive=True), sample.effective(positive=False)

    def variance(value: float, parts: Floats) -> float:
        return dot(parts, parts) + sample.unseen**2 * value * (1 - value)

    standing = Standing(
        name,
        sweep,
        auc_metric(auc, variance(auc, auc_parts), items=min(sizes)),
        bounded(average, variance(average, precision_parts), items=min(sizes)),
        tuple(_matched(roc, level, *sizes, hold_recall=True) for level in recalls),
        tuple(_matched(roc, level, *sizes[::-1], hold_recall=False) for level in fprs),
        float(beats[places].mean() - np.average(beats[places], weights=sample.weights)),
    )
    return standing, auc_parts


def _matched(roc: RocCurve, level: float, held: float, read: float, *, hold_recall: bool) -> Matched:
    """One rate where the other is held to a level. `held` and `read` are the sizes of their classes."""

    def point(at: float) -> int:
        if hold_recall:
            return int(np.searchsorted(roc.recall, at - SLACK))
        return int(np.searchsorted(roc.fpr, at + SLACK)) - 1

    rates = roc.fpr if hold_recall else roc.recall
    value, threshold = float(rates[point(level)]), float(roc.thresholds[point(level)])
    # The threshold that gives the level is itself an estimate, so both errors count, added as squares.
    counted = exact_interval(value * read, read)
    moved = [float(rates[point(end)]) for end in exact_interval(level * held, held)]
    down, up = (hypot(one - value, other - value) for one, other in zip(counted, moved, strict=True))
    low, high = max(0.0, value - down), min(1.0, value + up)
    if (level if hold_recall else 1 - level) ** held > TAIL:
        # So few items may all lie on one side of the true threshold, and then nothing bounds it.
        low, high = (low, 1.0) if hold_recall else (0.0, high)
    metric = Metric(value, low, high)
    return Matched(level, threshold if np.isfinite(threshold) else None, metric)
