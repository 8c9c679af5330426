"""One weighted pass over the distinct scores. The curves, their areas and every matrix follow from it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from edgeghost.evaluation.arrays import Bools, Floats, checked, share
from edgeghost.evaluation.confusion import Confusion


@dataclass(frozen=True, eq=False)
class RocCurve:
    """One point for each distinct score, after the one at an infinite threshold, where nothing fires."""

    thresholds: Floats
    fpr: Floats
    recall: Floats


@dataclass(frozen=True, eq=False)
class PrCurve:
    """One point for each distinct score. Where nothing fires there is no precision, and so no point."""

    thresholds: Floats
    recall: Floats
    precision: Floats


@dataclass(frozen=True, eq=False)
class Sweep:
    """The distinct scores, highest first, with the weight of the positives and negatives at each."""

    thresholds: Floats
    positive: Floats
    negative: Floats

    @classmethod
    def of(cls, truth: ArrayLike, scores: ArrayLike, *, weights: ArrayLike | None = None) -> "Sweep":
        """Sweep items that are each positive (True) or negative. A weight of 2 counts an item twice."""
        truth, scores, weights = checked(truth, scores, weights)
        if weights is not None:
            return cls.of_shares(scores, positive=weights * truth, negative=weights * ~truth)
        # Sorting values is several times quicker than sorting indices, and a stable sort of two
        # sorted runs is a single merge.
        runs = [scores.compress(truth), scores.compress(~truth)]
        for run in runs:
            run.sort()
        joined = np.concatenate(runs)
        order = joined.argsort(kind="stable")[::-1]
        positive = (order < len(runs[0])).astype(np.float64)
        return cls._merging_ties(joined[order], positive, 1 - positive)

    @classmethod
    def of_shares(cls, scores: Floats, *, positive: Floats, negative: Floats) -> "Sweep":
        """Sweep items that each stand for some positives and some negatives, as estimated ones do."""
        kept = np.flatnonzero(positive + negative)
        order = kept[scores[kept].argsort()[::-1]]
        return cls._merging_ties(scores[order], positive[order], negative[order])

    @classmethod
    def _merging_ties(cls, scores: Floats, positive: Floats, negative: Floats) -> "Sweep":
        first: Bools = np.ones(len(scores), dtype=np.bool_)
        np.not_equal(scores[1:], scores[:-1], out=first[1:])
        if first.all():
            return cls(scores, positive, negative)
        starts = np.flatnonzero(first)
        return cls(scores[starts], np.add.reduceat(positive, starts), np.add.reduceat(negative, starts))

    @cached_property
    def _running(self) -> Floats:
        """TP and FP after 0, 1, 2... of the distinct scores have fired."""
        running = np.zeros((2, len(self.thresholds) + 1))
        np.cumsum(self.positive, out=running[0, 1:])
        np.cumsum(self.negative, out=running[1, 1:])
        return running

    @property
    def tp(self) -> Floats:
        """The positives that score at least each of `thresholds`."""
        return self._running[0, 1:]

    @property
    def fp(self) -> Floats:
        """The negatives that score at least each of `thresholds`."""
        return self._running[1, 1:]

    @property
    def positives(self) -> float:
        return float(self._running[0, -1])

    @property
    def negatives(self) -> float:
        return float(self._running[1, -1])

    @property
    def complete(self) -> bool:
        """Whether both classes are there. The curves and their areas need that."""
        return self.positives > 0 and self.negatives > 0

    def reached(self, thresholds: ArrayLike) -> NDArray[np.intp]:
        """How many of the distinct scores are at least each of any thresholds."""
        return len(self.thresholds) - np.searchsorted(self.thresholds[::-1], np.asarray(thresholds))

    def above(self, thresholds: ArrayLike) -> tuple[Floats, Floats]:
        """TP and FP at each of any thresholds."""
        tp, fp = self._running[:, self.reached(thresholds)]
        return tp, fp

    def at(self, threshold: float) -> Confusion:
        """The matrix at one threshold. Whole counts are integers."""
        tp, fp = map(float, self.above(threshold))
        cells = (tp, self.positives - tp, fp, self.negatives - fp)
        return Confusion(*(int(cell) if cell.is_integer() else cell for cell in cells))

    @cached_property
    def _recall(self) -> Floats:
        return share(self._running[0], self.positives)

    @cached_property
    def _precision(self) -> Floats:
        return self.tp / (self.tp + self.fp)

    def roc(self) -> RocCurve | None:
        """Recall against FPR, or None without both classes."""
        if not self.complete:
            return None
        return RocCurve(np.append(np.inf, self.thresholds), self._running[1] / self.negatives, self._recall)

    def pr(self) -> PrCurve | None:
        """Precision against recall, or None without both classes."""
        return PrCurve(self.thresholds, self._recall[1:], self._precision) if self.complete else None

    def roc_auc(self) -> float | None:
        """The chance that a positive outscores a negative, with a tie as half."""
        if not self.complete:
            return None
        pairs = dot(self.negative, self.tp) - dot(self.negative, self.positive) / 2
        return min(1.0, pairs / (self.positives * self.negatives))

    def average_precision(self) -> float | None:
        """The mean, over the positives, of the precision at each one's score. Nothing is interpolated."""
        return min(1.0, dot(self.positive, self._precision) / self.positives) if self.complete else None


def dot(left: Floats, right: Floats) -> float:
    """The sum of products, without waking BLAS's threads, which cost more than they save here."""
    return float(np.einsum("i,i", left, right))
