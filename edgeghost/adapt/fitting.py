"""Logistic regression for a change to the head, held back by its own size and by the anchors."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from edgeghost.adapt.anchors import Anchors, Matrix
from edgeghost.adapt.network import Head
from edgeghost.evaluation.arrays import Bools, Floats

Ints = NDArray[np.intp]

BIAS = 0.3
GAIN = 0.5
"""How freely the bias and the scale of the old logits move, beside features that are scaled to length 1."""
STEPS = 80


@dataclass(frozen=True, eq=False)
class Lesson:
    """What to learn from each row of the features: the classes that it may be, and how much it counts."""

    allowed: Bools
    weights: Floats


class Fitter:
    """Fits changes to one head from one set of pictures, many times over and quickly.

    A change is a vector: a gain on the old logits, then a matrix from the pictures' places to new logits.
    """

    def __init__(self, head: Head, features: Matrix, anchors: Anchors | None, *, centre: Matrix) -> None:
        self._head, self._anchors, self._centre = head, anchors, centre
        moved = features - centre
        typical = anchors.features() - centre if anchors else moved
        self._scale = float(np.sqrt((typical**2).sum(axis=1).mean())) or 1.0
        # The best change lies in the span of its rows, which with few labels is far narrower than the features.
        spanned = np.vstack([moved, anchors.directions]) if anchors else moved
        self._axes = np.linalg.qr(spanned.T)[0] if len(spanned) < len(centre) else np.eye(len(centre), dtype="f4")
        self._places, self._old = self._placed(moved), head.logits(features)
        self._anchor_places = self._placed(anchors.places @ anchors.directions) if anchors else None

    def fit(self, lesson: Lesson, *, penalty: float, hold: float, start: Floats | None = None) -> Floats:
        """The best change. `penalty` weighs its squared size, and the anchors count as `hold` labels."""
        used = lesson.weights > 0
        parts = [(self._places[used], self._old[used], lesson.allowed[used], lesson.weights[used])]
        if self._anchors and self._anchor_places is not None:
            kinds, logits = self._anchors.kinds, self._anchors.logits.astype(np.float32)
            allowed = kinds[:, None] == np.arange(logits.shape[1])
            parts.append((self._anchor_places, logits, allowed, np.full(len(kinds), hold / len(kinds))))
        places, old, allowed, weights = map(np.concatenate, zip(*parts, strict=True))

        def loss(change: Floats) -> tuple[float, Floats]:
            logits = _logits(change, places, old)
            every, right = log_total(logits), log_total(logits, allowed)
            pulls = np.exp(logits - every[:, None]) - np.exp(np.where(allowed, logits - right[:, None], -np.inf))
            pulls *= weights[:, None]
            slope = np.append(GAIN * np.vdot(pulls, old), pulls.astype(np.float32).T @ places)
            return weights @ (every - right) + penalty / 2 * change @ change, slope + penalty * change

        start = np.zeros(1 + old.shape[1] * places.shape[1]) if start is None else start
        options = {"maxiter": STEPS, "ftol": 1e-5}
        return np.asarray(minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x)

    def logits(self, change: Floats) -> Floats:
        """The logits of every picture after a change."""
        return _logits(change, self._places, self._old)

    def head(self, change: Floats) -> Head:
        """The head after a change."""
        gain, matrix = _split(change, len(self._head.bias))
        weight = matrix[:, 1:] @ self._axes.T / self._scale
        bias = BIAS * matrix[:, 0] - weight @ self._centre
        return Head(gain * self._head.weight + weight, gain * self._head.bias + bias)

    def anchor_logits(self, change: Floats, *, noisy: bool) -> Floats:
        """The anchors' logits after a change. `noisy` adds what the change does outside their axes."""
        assert self._anchors
        assert self._anchor_places is not None
        places = self._placed(self._anchors.features() - self._centre) if noisy else self._anchor_places
        return _logits(change, places, self._anchors.logits.astype(np.float32))

    def _placed(self, moved: Matrix) -> Matrix:
        return np.column_stack([np.full(len(moved), BIAS, np.float32), moved @ self._axes / self._scale])


def log_total(logits: Floats, among: Bools | None = None) -> Floats:
    """For each row, the logarithm of the sum of the exponentials of its logits, or of those marked."""
    columns = np.ascontiguousarray((logits if among is None else np.where(among, logits, -np.inf)).T)
    top = columns.max(axis=0)
    return np.asarray(top + np.log(np.exp(columns - top).sum(axis=0)))


def log_odds(logits: Floats, positive: Bools) -> Floats:
    """The logit of each row's score."""
    return log_total(logits, positive) - log_total(logits, ~positive)


def _split(change: Floats, classes: int) -> tuple[float, Matrix]:
    return 1 + GAIN * float(change[0]), change[1:].reshape(classes, -1).astype(np.float32)


def _logits(change: Floats, places: Matrix, old: Matrix) -> Floats:
    gain, matrix = _split(change, old.shape[1])
    return np.asarray(gain * old + places @ matrix.T, np.float64)
