"""All that is known about one model at one threshold, whether from a test set or from a site."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from edgeghost.classes import NEITHER, Classes
from edgeghost.evaluation.confusion import Confusion
from edgeghost.evaluation.distribution import Calibration, Histogram
from edgeghost.evaluation.metric import Metric
from edgeghost.evaluation.sweep import Sweep


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """What the terminal tables, the charts and the HTML report show."""

    threshold: float
    classes: Classes
    confusion: Confusion
    """The labelled items, counted as they are."""
    metrics: Mapping[str, Metric]
    """recall, fpr, specificity, precision, accuracy, f1, roc_auc, average_precision and any others."""
    fpr_among: Mapping[str, Metric] = field(default_factory=dict)
    """The false positive rate within each negative class."""
    estimated: Confusion | None = None
    """The matrix of a whole log, where the labels are only a sample. `metrics` then describe this one."""
    sweep: Sweep | None = None
    """The source of the curves and of the threshold table."""
    histogram: Histogram | None = None
    calibration: Calibration | None = None
    prevalence: float | None = None
    """The share of positives that `metrics["precision_at_prevalence"]` assumes."""
    left_out: Mapping[str, int] = field(default_factory=dict)
    """How many items are in no figure, by cause."""
    notes: tuple[str, ...] = ()
    """Whole sentences that a reader must see before trusting the figures."""

    def to_json(self) -> dict[str, Any]:
        optional = {
            "estimated": self.estimated and self.estimated.to_json(),
            "calibration": self.calibration and self.calibration.to_json(),
            "prevalence": self.prevalence,
        }
        return {
            "threshold": self.threshold,
            "positive": list(self.classes.positive),
            "confusion": self.confusion.to_json(),
            "metrics": {name: metric.to_json() for name, metric in self.metrics.items()},
            "fpr_among": {name: metric.to_json() for name, metric in self.fpr_among.items()},
            **{key: value for key, value in optional.items() if value},
            "left_out": dict(self.left_out),
            "notes": list(self.notes),
        }


def swap_warning(auc: Metric, classes: Classes) -> tuple[str, ...]:
    """A note for `Evaluation.notes`, if the model ranks far worse than a coin would."""
    if auc.value is None or (auc.value > 0.3 and (auc.high is None or auc.high >= 0.5)):
        return ()
    return (
        f"ROC AUC is {auc.value:.2f}, below the 0.5 of a coin toss: the positive class is probably swapped. "
        f"Check that a high score means {classes.target}, or name the other class with --positive.",
    )


def negative_name(classes: Classes) -> str:
    """The negative classes, as one name for display."""
    named = [name for name in classes.negative if name != NEITHER]
    return " or ".join(named) if 1 <= len(named) <= 2 else f"other than {classes.target}"
