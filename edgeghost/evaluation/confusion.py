"""The 2×2 matrix at one threshold, and the shares that are read from it."""

from dataclasses import asdict, dataclass

from edgeghost.errors import InputError
from edgeghost.evaluation.metric import Metric, proportion

NO_ALARMS = "no score reaches the threshold"


@dataclass(frozen=True)
class Confusion:
    """Counts, or sums of weights. Positive means `score >= threshold`."""

    tp: float
    fn: float
    fp: float
    tn: float

    @property
    def positives(self) -> float:
        return self.tp + self.fn

    @property
    def negatives(self) -> float:
        return self.fp + self.tn

    @property
    def alarms(self) -> float:
        return self.tp + self.fp

    @property
    def total(self) -> float:
        return self.positives + self.negatives

    def to_json(self) -> dict[str, float]:
        return asdict(self)


def missing_class(
    positives: float, negatives: float, *, positive: str = "positive", negative: str = "negative"
) -> str | None:
    """Why a figure that needs both classes is undefined, or None if both are there."""
    if positives and negatives:
        return None
    if not positives and not negatives:
        return "nothing is labelled"
    return f"nothing labelled {negative if positives else positive} was tested"


def shares(matrix: Confusion, *, positive: str = "positive", negative: str = "negative") -> dict[str, Metric]:
    """Recall, FPR, specificity, precision, accuracy and F1 of a matrix of plain counts."""
    missing = missing_class(matrix.positives, matrix.negatives, positive=positive, negative=negative)

    def of(count: float, total: float, *, needs_both: bool = False) -> Metric:
        if total and not (needs_both and missing):
            return proportion(count, total)
        return Metric.undefined(missing or NO_ALARMS)

    return {
        "recall": of(matrix.tp, matrix.positives),
        "fpr": of(matrix.fp, matrix.negatives),
        "specificity": of(matrix.tn, matrix.negatives),
        "precision": of(matrix.tp, matrix.alarms, needs_both=True),
        "accuracy": of(matrix.tp + matrix.tn, matrix.total, needs_both=True),
        "f1": _f1(of(matrix.tp, matrix.positives + matrix.fp, needs_both=True)),
    }


def _f1(overlap: Metric) -> Metric:
    # F1 is no binomial share, but it rises with TP / (TP + FN + FP), which is one.
    if overlap.value is None or overlap.low is None or overlap.high is None:
        return overlap
    value, low, high = (2 * each / (1 + each) for each in (overlap.value, overlap.low, overlap.high))
    return Metric(value, low, high)


def precision_at(prevalence: float, *, recall: Metric, fpr: Metric) -> Metric:
    """Precision where that share of all items is positive. Each end takes the worse end of both rates."""
    if not 0 < prevalence < 1:
        raise InputError(f"Prevalence is a share between 0 and 1, such as 0.02 for 2%, not {prevalence:g}.")
    if reason := recall.reason or fpr.reason:
        return Metric.undefined(reason)
    if not recall.value and not fpr.value:
        return Metric.undefined(NO_ALARMS)

    def precision(caught: float | None, false: float | None) -> float:
        hits = prevalence * (caught or 0)
        return hits and hits / (hits + (1 - prevalence) * (false or 0))

    pairs = (recall.value, fpr.value), (recall.low, fpr.high), (recall.high, fpr.low)
    value, low, high = (precision(*pair) for pair in pairs)
    return Metric(value, low, high)
