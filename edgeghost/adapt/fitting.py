"""Logistic regression for a change to the head, held back by its own size and by the anchors."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, logsumexp, softmax

from edgeghost.adapt.anchors import Anchors, Matrix
from edgeghost.adapt.network import Head
from edgeghost.evaluation.arrays import Bools, Floats

PENALTY = 0.1
"""On the squared size of the change, for features that are scaled to length 1."""
BIAS = 0.3
"""How freely the bias moves, beside such features."""
SPREAD = 1.6
"""In fitting, the old logits are scaled to this deviation, so that one penalty suits timid heads and bold ones."""
STEPS = 100


@dataclass(frozen=True, eq=False)
class Change:
    """The new logits are `gain` times the old ones, plus those of `extra`."""

    gain: float
    extra: Head

    def logits(self, old: Matrix, features: Matrix) -> Matrix:
        return np.asarray(self.gain * old + self.extra.logits(features))

    def head(self, old: Head) -> Head:
        return Head(self.gain * old.weight + self.extra.weight, self.gain * old.bias + self.extra.bias)

    def scaled(self, factor: float, shift: Matrix | float = 0) -> "Change":
        """The change whose logits are `factor` times these, plus `shift`."""
        return Change(factor * self.gain, Head(factor * self.extra.weight, factor * self.extra.bias + shift))


class Fitter:
    """Fits changes to one head from one set of pictures. `centre` is the features of an ordinary picture."""

    def __init__(self, features: Matrix, old: Matrix, anchors: Anchors | None, centre: Matrix) -> None:
        self._anchors, self._centre = anchors, centre
        typical = anchors.features if anchors else features
        squares = ((typical - centre) ** 2).mean(axis=0) + 1e-12
        # Half-way to equal deviations: faint features get a say, and mere noise doesn't get a full one.
        scale = (squares + squares.mean() / 10) ** -0.25
        self._scale = scale / np.sqrt(squares @ scale**2)
        self._places = (features - centre) * self._scale
        logits = anchors.logits.astype(np.float32) if anchors else old
        self._temperature = float(logits.std(axis=1).mean()) / SPREAD or 1.0
        self._old = old / self._temperature

    def fit(self, targets: Matrix, weights: Floats, *, hold: float) -> Change:
        """The change that best gives each picture its `targets`, a probability for each class.

        The anchors, which count as `hold` labels in all, ask for the probabilities that they had.
        """
        used, classes = weights > 0, targets.shape[1]
        places, old, targets, weights = self._places[used], self._old[used], targets[used], weights[used]
        directions, among = np.zeros((0, places.shape[1]), np.float32), np.zeros((0, 0), np.float32)
        if anchors := self._anchors:
            directions, among = anchors.directions * self._scale, anchors.places.astype(np.float32)
            logits = anchors.logits.astype(np.float32) / self._temperature
            old, targets = np.vstack([old, logits]), np.vstack([targets, softmax(logits, axis=1)])
            weights = np.append(weights, np.full(len(logits), hold / len(logits)))

        def loss(vector: Floats) -> tuple[float, Floats]:
            bias, matrix = vector[:classes], vector[classes:].reshape(-1, classes).astype(np.float32)
            logs = log_softmax(old + np.vstack([places @ matrix, among @ (directions @ matrix)]) + BIAS * bias, axis=1)
            pulls = (weights[:, None] * (np.exp(logs) - targets)).astype(np.float32)
            own, anchored = np.split(pulls, [len(places)])
            slope = np.append(BIAS * pulls.sum(axis=0), places.T @ own + directions.T @ (among.T @ anchored))
            size = PENALTY * vector
            return size @ vector / 2 - weights @ (targets * logs).sum(axis=1), slope + size

        start = np.zeros((1 + places.shape[1]) * classes)
        best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": STEPS, "ftol": 1e-5}).x
        weight = (best[classes:].reshape(-1, classes).T * self._scale).astype(np.float32)
        extra = Head(weight, (BIAS * best[:classes] - weight @ self._centre).astype(np.float32))
        return Change(1 / self._temperature, extra).scaled(self._temperature)


def log_odds(logits: Matrix, positive: Bools) -> Floats:
    """The logit of each row's score."""
    exact = logits.astype(np.float64)
    return np.asarray(logsumexp(exact[:, positive], axis=1) - logsumexp(exact[:, ~positive], axis=1))
