"""What held-out scores say about how sure a new head should be, and where its threshold should start."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from edgeghost.adapt.anchors import Matrix
from edgeghost.adapt.course import Course, Scores
from edgeghost.evaluation import Sweep
from edgeghost.evaluation.arrays import Floats

FEWEST = 5
"""With fewer held-out labels of either side, nothing is calibrated."""
SHARPNESSES = (1.0, 1.25, 1.5, 2.0, 3.0)
STEADINESS = 8
"""The precision of a prior on the shift, which keeps a few labels from moving it far."""


def calibrate(course: Course, held_out: Matrix, weights: Floats) -> tuple[float, float]:
    """A factor on all logits, then a shift of the positive ones, after which a score of 0.5 means even odds."""
    if not _enough(course, weights):
        return 1.0, 0.0
    factor = min(SHARPNESSES, key=lambda factor: surprise(course, course.scores(factor * held_out), weights))
    used = weights > 0
    odds, truth = logit(course.scores(factor * held_out).highest[used].clip(1e-9, 1 - 1e-9)), course.truth[used]
    shares = weights[used] * weights.sum() / (weights @ weights)
    limit = len(shares) / STEADINESS
    return factor, brentq(lambda shift: shares @ (truth - expit(odds + shift)) - STEADINESS * shift, -limit, limit)


def surprise(course: Course, scores: Scores, weights: Floats) -> float:
    """The weighted log loss of the labels."""
    used = weights > 0
    return float(weights[used] @ -np.log(np.where(course.truth, scores.highest, 1 - scores.highest)[used] + 1e-3))


def starting_threshold(course: Course, held_out: Scores, weights: Floats) -> float:
    """Even odds, unless the old threshold had been moved: then what keeps the recall or the FPR that this bought."""
    if course.old is None or course.threshold == 0.5 or not _enough(course, weights):
        return course.threshold
    used = weights > 0
    scores, truth, weights = held_out.highest[used], course.truth[used], weights[used]
    old = Sweep.of(truth, course.old.highest[used], weights=weights).at(course.threshold)
    candidates = np.unique(np.r_[0, np.floor(scores * 1e4) / 1e4, 0.5])
    caught, false = Sweep.of(truth, scores, weights=weights).above(candidates)
    if course.threshold < 0.5:
        return float(candidates[(caught >= old.tp - 1e-9) & (candidates <= 0.5)].max())
    return float(candidates[(false <= old.fp + 1e-9) & (candidates >= 0.5)].min(initial=1))


def _enough(course: Course, weights: Floats) -> bool:
    truth = course.truth[weights > 0]
    return bool(min(truth.sum(), (~truth).sum()) >= FEWEST)
