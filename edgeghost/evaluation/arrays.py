"""The arrays that every function here takes, checked in one place."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from edgeghost.errors import InputError

Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]


def checked(
    truth: ArrayLike, scores: ArrayLike, weights: ArrayLike | None = None
) -> tuple[Bools, Floats, Floats | None]:
    """Truth as booleans, and scores and weights as finite numbers, all of one length."""
    truth, scores = np.asarray(truth), np.asarray(scores, dtype=np.float64)
    if scores.ndim != 1 or truth.shape != scores.shape:
        raise InputError(f"Give one truth for each score, not shapes {truth.shape} and {scores.shape}.")
    if truth.dtype != np.bool_ and not ((truth == 0) | (truth == 1)).all():
        raise InputError("Truth must be True or 1 for a positive, and False or 0 for a negative.")
    if not np.isfinite(scores).all():
        raise InputError(f"Score {np.argmin(np.isfinite(scores))} is not a finite number.")
    if weights is not None:
        weights = np.asarray(weights, dtype=np.float64)
        if weights.shape != scores.shape:
            raise InputError(f"Give one weight for each score, not shapes {weights.shape} and {scores.shape}.")
        if not (np.isfinite(weights) & (weights >= 0)).all():
            raise InputError("Weights must be finite, and none may be negative.")
    return truth.astype(np.bool_, copy=False), scores, weights


def share(part: Floats, whole: Floats | float) -> Floats:
    """`part / whole`, and NaN where there is no whole."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return part / whole
