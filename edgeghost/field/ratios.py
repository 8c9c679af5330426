"""A metric as data: which captures count toward it, and among which."""

from dataclasses import dataclass

import numpy as np

from edgeghost.classes import UNSURE, Classes
from edgeghost.evaluation.arrays import Floats

QUIET, ALARM = 0, 1
"""The two sides of a threshold."""


@dataclass(frozen=True, eq=False)
class Ratio:
    """What a capture adds to the numerator and to the denominator, by side and label."""

    top: Floats
    bottom: Floats

    def needs(self, side: int) -> bool:
        """Whether the labels on one side of the threshold matter."""
        return bool(np.ptp(self.top[side]) or np.ptp(self.bottom[side]))


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Which sides and labels make up each cell of the confusion matrix."""

    tp: Floats
    fn: Floats
    fp: Floats
    tn: Floats

    @classmethod
    def of(cls, classes: Classes, *, among: str | None = None, unsure_as_errors: bool = False) -> "Outcomes":
        """`among` narrows the negatives to one class. Unsure captures are left out, or else count as errors."""
        labels = np.array(classes.labels)
        positive = np.isin(labels, classes.positive)
        negative = np.isin(labels, classes.negative if among is None else among)
        unsure = (labels == UNSURE) & unsure_as_errors
        quiet, alarm = np.eye(2)[:, :, None]
        return cls(alarm * positive, quiet * (positive | unsure), alarm * (negative | unsure), quiet * negative)

    def ratios(self) -> dict[str, Ratio]:
        """The shares by name. `false_alarms` is their share of all captures."""
        tp, fn, fp, tn = self.tp, self.fn, self.fp, self.tn
        return {
            "recall": Ratio(tp, tp + fn),
            "fpr": Ratio(fp, fp + tn),
            "specificity": Ratio(tn, fp + tn),
            "precision": Ratio(tp, tp + fp),
            "accuracy": Ratio(tp + tn, tp + fn + fp + tn),
            "f1": Ratio(2 * tp, 2 * tp + fn + fp),
            "false_alarms": Ratio(fp, np.ones_like(fp)),
        }
