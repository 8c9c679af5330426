"""How the scores are spread, and whether they can be read as probabilities."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from edgeghost.evaluation.arrays import Floats
from edgeghost.evaluation.metric import Metric, bounded, proportion
from edgeghost.evaluation.sweep import Sweep, dot


def score_range(scores: Floats) -> tuple[float, float]:
    """0 to 1 if the scores could be probabilities, and otherwise from the least to the greatest."""
    low, high = (float(scores.min()), float(scores.max())) if len(scores) else (0.0, 1.0)
    if low >= 0 and high <= 1:
        return 0.0, 1.0
    return (low, high) if low < high else (low - 1, high + 1)


def steps(low: float, high: float, count: int) -> Floats:
    """`count` equal steps. Dividing last makes step 7 of 100 the very number 0.07."""
    return np.append(low + (high - low) * np.arange(count) / count, high)


@dataclass(frozen=True, eq=False)
class Histogram:
    """For each label, the number of items between each pair of `edges`."""

    edges: Floats
    counts: Mapping[str, Floats]

    @classmethod
    def of(cls, scores: Mapping[str, Floats], *, bins: int = 20) -> "Histogram":
        """Bin the scores of each label on one scale."""
        edges = steps(*score_range(np.concatenate([[], *scores.values()])), bins)
        counts = {label: np.histogram(each, edges)[0] for label, each in scores.items() if len(each)}
        return cls(edges, {label: each.astype(np.float64) for label, each in counts.items()})


@dataclass(frozen=True)
class CalibrationBin:
    """Items with similar scores: their mean score, and the share of them that is positive."""

    score: float
    positive: Metric


@dataclass(frozen=True)
class Calibration:
    """The Brier score, and the bins of a reliability plot."""

    brier: Metric
    bins: tuple[CalibrationBin, ...] = ()

    @classmethod
    def of(cls, sweep: Sweep, *, bins: int = 10, missing: str = "both classes are needed") -> "Calibration":
        """The calibration of a sweep of plain counts."""
        scores, items = sweep.thresholds, sweep.positive + sweep.negative
        if not sweep.complete:
            return cls(Metric.undefined(missing))
        if score_range(scores) != (0, 1):
            return cls(Metric.undefined("the scores are not probabilities, from 0 to 1"))
        total = sweep.positives + sweep.negatives
        missed, false = (1 - scores) ** 2, scores**2
        brier = (dot(sweep.positive, missed) + dot(sweep.negative, false)) / total
        spread = dot(sweep.positive, (missed - brier) ** 2) + dot(sweep.negative, (false - brier) ** 2)
        place = np.searchsorted(steps(0, 1, bins)[1:-1], scores, side="right")
        sums = (np.bincount(place, each, bins).tolist() for each in (items, sweep.positive, items * scores))
        filled = tuple(
            CalibrationBin(score / size, proportion(round(positives), round(size)))
            for size, positives, score in zip(*sums, strict=True)
            if size
        )
        return cls(bounded(brier, spread / total**2, items=total), filled)

    def to_json(self) -> list[dict[str, Any]]:
        return [{"score": each.score, "positive": each.positive.to_json()} for each in self.bins]
