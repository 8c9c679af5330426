"""ROC and PR curves of a sampled log, and the intervals of their areas."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from edgeghost.evaluation import Metric, Sweep
from edgeghost.evaluation.areas import placements, precision_influence
from edgeghost.evaluation.arrays import Bools, Floats, share
from edgeghost.field.estimate import Cells, beta_bound, variance
from edgeghost.field.ratios import Outcomes
from edgeghost.field.sample import Sample
from edgeghost.field.strata import Ints

TRACE = 1e-9
"""The weight of an item that is there only so that its influence can be read."""


@dataclass(frozen=True, eq=False)
class Items:
    """Positives and negatives whose weights, cell by cell, add up to the estimates for the log."""

    scores: Floats
    positive: Bools
    weights: Floats
    cell: Ints
    labels: Floats
    """Each cell's effective number of labels."""
    stand_in: Bools
    """Each cell has an imaginary positive and negative at its middle score. They carry it if no label does."""

    @classmethod
    def of(cls, samples: Sequence[Sample], threshold: float = -np.inf) -> "Items":
        """Weigh the sampled labels, so that the curves pass through the estimated matrix at `threshold`."""
        parts, labels = [], np.empty(0)
        for sample in samples:
            cells = Cells.of([sample], threshold)
            scores, positive, weights, cell, stand_in = _weighed(sample, cells, threshold)
            parts.append((scores, positive, weights, cell + len(labels), stand_in))
            labels = np.append(labels, cells.labels[0])
        scores, positive, weights, cell, stand_in = map(np.concatenate, zip(*parts, strict=True))
        return cls(scores, positive, weights, cell, labels, stand_in)

    def sweep(self) -> Sweep:
        """The sweep, without the items that weigh next to nothing."""
        return Sweep.of(self.positive, self.scores, weights=self.weights * (self.weights > TRACE))

    def areas(self) -> dict[str, Metric]:
        """`roc_auc` and `average_precision`. Both classes must be there."""
        sweep = self.sweep()
        return {
            name: Metric(value, min(value, self._bound(area, False)), max(value, self._bound(area, True)))
            for name, area in (("roc_auc", _roc_auc), ("average_precision", _average_precision))
            for value in [area(sweep)[0]]
        }

    def _bound(self, area: "Area", upper: bool) -> float:
        """As for a ratio: add the imaginary label that hurts most, and take a tail of the Beta distribution."""
        _, influence, size, mean = self._influence(area)
        pull = ((size + 1) / (self.labels + 1))[self.cell]
        change = pull * influence - (pull - 1) * mean[self.cell]
        item = np.where(self.stand_in, change if upper else -change, -np.inf).argmax()
        cell = self.cell[item]
        weights = self.weights * np.where(self.cell == cell, (size[cell] + 1 - pull[item]) / size[cell], 1) + TRACE
        weights[item] += pull[item]
        worst = replace(self, weights=weights, labels=self.labels + (np.arange(len(size)) == cell))

        value, influence, size, mean = worst._influence(area)
        spread = worst._mean((influence - mean[self.cell]) ** 2, size)
        return float(beta_bound(np.array(value), variance(size, worst.labels, mean, spread), upper=upper))

    def _influence(self, area: "Area") -> tuple[float, Floats, Floats, Floats]:
        """The area, each item's influence on it, and each cell's size and mean influence."""
        sweep = Sweep.of(self.positive, self.scores, weights=self.weights)
        value, of_positive, of_negative = area(sweep)
        place = sweep.reached(self.scores) - 1
        influence = np.where(self.positive, of_positive[place], of_negative[place])
        size = np.bincount(self.cell, self.weights, len(self.labels)).astype(np.float64)
        return value, influence, size, self._mean(influence, size)

    def _mean(self, values: Floats, size: Floats) -> Floats:
        return np.nan_to_num(share(np.bincount(self.cell, self.weights * values, len(size)).astype(np.float64), size))


Area = Callable[[Sweep], tuple[float, Floats, Floats]]
"""An area under a curve, and the influence on it of one more positive, or negative, at each distinct score."""


def _roc_auc(sweep: Sweep) -> tuple[float, Floats, Floats]:
    auc = sweep.roc_auc() or 0.0
    of_positive, of_negative = placements(sweep)
    return auc, (of_positive - auc) / sweep.positives, (of_negative - auc) / sweep.negatives


def _average_precision(sweep: Sweep) -> tuple[float, Floats, Floats]:
    average = sweep.average_precision() or 0.0
    return average, *precision_influence(sweep, average)


def _weighed(sample: Sample, cells: Cells, threshold: float) -> tuple[Floats, Bools, Floats, Ints, Bools]:
    outcomes = Outcomes.of(sample.classes)
    kinds = np.stack([outcomes.tp.any(axis=0), outcomes.fp.any(axis=0)])
    size, shares = cells.size[0], cells.shares[0]

    cell = np.sort(np.append(sample.edges, threshold)).searchsorted(sample.scores, "right")
    weights = sample.weights * size[cell] / np.bincount(cell, sample.weights, len(size))[cell]
    sure = kinds[0, sample.labels] | kinds[1, sample.labels]

    filled = np.flatnonzero(size)
    middle = sample.logged[(size.cumsum() - size / 2).astype(np.intp)[filled]]
    borrowed = (size * (cells.labels[0] == 0) * (kinds @ shares.T))[:, filled]
    return (
        np.concatenate([sample.scores[sure], middle, middle]),
        np.concatenate([kinds[0, sample.labels[sure]], np.repeat([True, False], len(filled))]),
        np.concatenate([weights[sure], np.maximum(borrowed, TRACE).ravel()]),
        np.concatenate([cell[sure], filled, filled]),
        np.repeat([False, True], [sure.sum(), 2 * len(filled)]),
    )
