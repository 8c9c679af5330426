"""ROC AUC and average precision of independent items, with their intervals."""

import numpy as np

from edgeghost.evaluation.arrays import Floats
from edgeghost.evaluation.metric import Metric, Z, bounded
from edgeghost.evaluation.sweep import Sweep, dot

ENOUGH_ERRORS = 10
"""The normal interval holds once the smaller class has about this many items' worth of misranking."""


def placements(sweep: Sweep) -> tuple[Floats, Floats]:
    """DeLong's values at each distinct score: the share of the negatives that a positive there beats,
    and the share of the positives that beat a negative there."""
    return (
        1 - (sweep.fp - sweep.negative / 2) / sweep.negatives,
        (sweep.tp - sweep.positive / 2) / sweep.positives,
    )


def auc_metric(auc: float, variance: float, *, items: float) -> Metric:
    """An AUC with DeLong's interval, or a wider one near 0 and 1. `items` counts the smaller class."""
    if items * min(auc, 1 - auc) < ENOUGH_ERRORS or variance == 0:
        return bounded(auc, variance, items=items)
    reach = Z * variance**0.5
    return Metric(auc, max(0.0, auc - reach), min(1.0, auc + reach), variance=variance)


def areas(sweep: Sweep, *, missing: str = "both classes are needed") -> dict[str, Metric]:
    """`roc_auc` and `average_precision` of a sweep of plain counts."""
    auc, average = sweep.roc_auc(), sweep.average_precision()
    if auc is None or average is None:
        return dict.fromkeys(("roc_auc", "average_precision"), Metric.undefined(missing))
    items = min(sweep.positives, sweep.negatives)
    return {
        "roc_auc": auc_metric(auc, _delong_variance(sweep, auc), items=items),
        "average_precision": bounded(average, _precision_variance(sweep, average), items=items),
    }


def _delong_variance(sweep: Sweep, auc: float) -> float:
    sides = zip(placements(sweep), (sweep.positive, sweep.negative), (sweep.positives, sweep.negatives), strict=True)
    return sum(dot(counts, (values - auc) ** 2) / (size * max(size - 1, 1)) for values, counts, size in sides)


def precision_influence(sweep: Sweep, average: float) -> tuple[Floats, Floats]:
    """How far one more positive, or negative, at each distinct score moves the average precision."""
    # The delta method. One more item at a score changes the precision of every positive at or below it.
    alarms = sweep.tp + sweep.fp
    pull = sweep.positive / alarms**2
    of_positive = sweep.tp / alarms - average + np.cumsum((pull * sweep.fp)[::-1])[::-1]
    of_negative = -np.cumsum((pull * sweep.tp)[::-1])[::-1]
    return of_positive / sweep.positives, of_negative / sweep.positives


def _precision_variance(sweep: Sweep, average: float) -> float:
    of_positive, of_negative = precision_influence(sweep, average)
    return dot(sweep.positive, of_positive**2) + dot(sweep.negative, of_negative**2)
