"""The arithmetic of a yes/no classifier: one weighted sweep, and all that follows from it. No I/O."""

from edgeghost.evaluation.areas import areas
from edgeghost.evaluation.comparison import Comparison, compare_scores
from edgeghost.evaluation.confusion import Confusion, precision_at, shares
from edgeghost.evaluation.counting import evaluate_scores
from edgeghost.evaluation.distribution import Calibration, Histogram
from edgeghost.evaluation.metric import Metric, proportion
from edgeghost.evaluation.result import Evaluation, swap_warning
from edgeghost.evaluation.sweep import PrCurve, RocCurve, Sweep

__all__ = [
    "Calibration",
    "Comparison",
    "Confusion",
    "Evaluation",
    "Histogram",
    "Metric",
    "PrCurve",
    "RocCurve",
    "Sweep",
    "areas",
    "compare_scores",
    "evaluate_scores",
    "precision_at",
    "proportion",
    "shares",
    "swap_warning",
]
