"""Figures as text: their names, their digits, and a plain sentence for each."""

from dataclasses import dataclass
from decimal import ROUND_FLOOR, Context, Decimal

from edgeghost.evaluation import Evaluation, Metric

NAMES = {
    "recall": "Recall",
    "fpr": "False positive rate",
    "specificity": "Specificity",
    "precision": "Precision",
    "precision_at_prevalence": "Precision at {prevalence} {positive}",
    "accuracy": "Accuracy",
    "f1": "F1",
    "roc_auc": "ROC AUC",
    "average_precision": "Average precision",
    "brier": "Brier score",
}
SENTENCES = {
    "recall": "Of the {noun} that really are {positive}, {value} raise an alarm and {rest} are missed.",
    "fpr": "Of the {noun} that are not {positive}, {value} raise a false alarm.",
    "among": "Of the {noun} that are {among}, {value} raise a false alarm.",
    "specificity": "Of the {noun} that are not {positive}, {value} are rightly left alone.",
    "precision": "Of the alarms, {value} really are {positive}. Where {positive} is rarer, fewer will be.",
    "precision_at_prevalence": "Where {prevalence} of the {noun} are {positive}, {value} of alarms are right.",
    "accuracy": "Of all the {noun}, {value} are called correctly. This depends on the mix of classes.",
    "f1": "Recall and precision in one figure, from 0 to 1. It is high only if both are.",
    "roc_auc": "In {percent} of mixed pairs, {positive} has the higher score. Chance gives 50%.",
    "average_precision": "Precision, averaged over every level of recall. No threshold changes it.",
    "brier": "The scores' mean squared error as probabilities. Lower is better.",
}
DECIMALS = frozenset({"f1", "roc_auc", "average_precision", "brier"})
"""By custom these are written as decimals, and the rest as percentages."""


def decimal(value: float, places: int = 3) -> str:
    """A figure from 0 to 1, with more places where rounding would make it look perfect."""
    while places < 8 and value not in (0, 1) and abs(round(value, places)) in (0, 1) and abs(value) > 1e-12:
        places += 1
    return f"{value:.{places}f}"


def percent(value: float) -> str:
    """A share as a percentage, which reads 0.0% or 100.0% only if it is."""
    places = len(decimal(value).partition(".")[2]) - 2
    return f"{value:.{places}%}"


def count(value: float) -> str:
    """A number of items. A small estimate keeps a decimal, so that 0.4 isn't read as none."""
    return f"{value:,.0f}" if value >= 10 or value == int(value) else f"{value:.1f}"


def threshold_text(value: float) -> str:
    """A threshold in at most eight digits. It rounds down, so that the score it came from still fires."""
    return f"{float(Context(8, ROUND_FLOOR).plus(Decimal(repr(float(value))))):.8g}"


def interval(metric: Metric, *, as_percent: bool = True) -> str:
    """`93.0% to 99.8%`, or nothing where there is no interval."""
    if metric.low is None or metric.high is None:
        return ""
    return " to ".join(map(percent if as_percent else decimal, (metric.low, metric.high)))


def estimate(metric: Metric, *, as_percent: bool = True) -> str:
    """`98.0% (93.0% to 99.8%)`, or `undefined`."""
    if metric.value is None:
        return "undefined"
    value, ends = (percent if as_percent else decimal)(metric.value), interval(metric, as_percent=as_percent)
    return f"{value} ({ends})" if ends else value


@dataclass(frozen=True)
class Line:
    """One metric, ready to show."""

    key: str
    name: str
    metric: Metric
    value: str
    interval: str
    counts: str
    sentence: str
    part: bool = False
    """Whether it breaks down the line above."""


def metric_lines(evaluation: Evaluation, *, noun: str = "items") -> list[Line]:
    """The known metrics in reading order, with the rate among each negative class under the FPR."""
    words = {
        "noun": noun,
        "positive": evaluation.classes.target,
        "prevalence": f"{100 * (evaluation.prevalence or 0):g}%",
    }
    lines = []
    for key, name in NAMES.items():
        if key in evaluation.metrics:
            lines.append(_line(key, name.format(**words), evaluation.metrics[key], words))
        if key == "fpr":
            lines += [
                _line("among", f"among {among}", metric, words | {"among": among})
                for among, metric in evaluation.fpr_among.items()
            ]
    return lines


def _line(key: str, name: str, metric: Metric, words: dict[str, str]) -> Line:
    value, part = metric.value, key == "among"
    if value is None:
        return Line(key, name, metric, "undefined", "", "", f"Undefined: {metric.reason}.", part)
    shown = decimal(value) if key in DECIMALS else percent(value)
    counts = f"{count(metric.count or 0)} of {count(metric.total)}" if metric.total else ""
    sentence = SENTENCES[key].format(value=shown, percent=percent(value), rest=percent(1 - value), **words)
    return Line(key, name, metric, shown, interval(metric, as_percent=key not in DECIMALS), counts, sentence, part)
