"""From a sample to the matrix of the whole log, and to the interval of any ratio of its cells.

A threshold cuts its band in two. A cell of N captures, of whose sampled labels a share p are of some class,
holds Np of that class. Arrays are indexed by threshold, cell and label.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
from numpy.typing import ArrayLike

from edgeghost.evaluation.arrays import Bools, Floats, share
from edgeghost.evaluation.metric import TAIL
from edgeghost.field.ratios import ALARM, QUIET, Ratio
from edgeghost.field.sample import Sample

MOST_UNSEEN = 0.1
"""A side of the threshold is unknown while more than this share of it lies in bands without a sampled label."""


@dataclass(frozen=True, eq=False)
class Cells:
    """The cells of one or more sites at each of some thresholds."""

    size: Floats
    labels: Floats
    """The number of equally weighted labels that would tell as much as the cell's own."""
    shares: Floats
    alarm: Bools
    unseen: Bools
    """Whether the cell holds captures of a band that has no sampled label."""
    unknown: Bools
    """Whether the cell is on a side of the threshold that its site's sample can't speak for."""

    @classmethod
    def of(cls, samples: Sequence[Sample], thresholds: ArrayLike) -> "Cells":
        """Cut each site's bands at each threshold, and put the sites side by side."""
        parts = [_cells(sample, np.atleast_1d(np.asarray(thresholds, np.float64))) for sample in samples]
        return cls(*(np.concatenate([getattr(part, each.name) for part in parts], axis=1) for each in fields(cls)))

    def total(self, counted: Floats) -> Floats:
        """The estimated number of captures with the sides and labels that `counted` marks."""
        return np.asarray(np.einsum("tk,tkc,tkc->t", self.size, self.shares, self._by_cell(counted)))

    def value(self, ratio: Ratio) -> Floats:
        """A ratio's estimate, or NaN where its denominator is empty."""
        return share(self.total(ratio.top), self.total(ratio.bottom))

    def lacks(self, side: int) -> Bools:
        """Whether a side of the threshold is unknown."""
        return np.asarray((self.unknown & (self.alarm == side)).any(axis=1))

    def supports(self, ratio: Ratio) -> Bools:
        """Whether every side that a ratio needs is known, and it has a denominator."""
        lacking = (self.lacks(QUIET) & ratio.needs(QUIET)) | (self.lacks(ALARM) & ratio.needs(ALARM))
        return ~lacking & (self.total(ratio.bottom) > 0)

    def bound(self, ratio: Ratio, *, upper: bool, tail: float = TAIL) -> Floats:
        """One end of a ratio's interval. With everything labelled it is Clopper and Pearson's."""
        worst = self._with_worst_label(ratio, upper=upper)
        top, bottom = worst._by_cell(ratio.top), worst._by_cell(ratio.bottom)
        value = np.nan_to_num(worst.value(ratio), nan=float(upper))
        influence = share(top - value[:, None, None] * bottom, worst.total(ratio.bottom)[:, None, None])
        mean = (worst.shares * influence).sum(axis=2)
        spread = (worst.shares * (influence - mean[..., None]) ** 2).sum(axis=2)
        return beta_bound(value, variance(worst.size, worst.labels, mean, spread), upper=upper, tail=tail)

    def with_labels(self, total: float, side: int, aimed: float) -> "Cells":
        """What these cells would be if more labels, and if need be more captures, told the same story.

        The share `aimed` of the new labels goes to one side of the threshold while that has room.
        """
        size, labels = self.size * max(1.0, total / self.size[0].sum()), self.labels
        for open_to, part in ((self.alarm == side, aimed), (True, 1.0)):
            room = (size - labels).clip(0) * open_to
            extra = part * (total - labels.sum(axis=1, keepdims=True))
            labels = labels + room * np.nan_to_num(share(extra, room.sum(axis=1, keepdims=True))).clip(0, 1)
        return replace(self, size=size, labels=labels, unseen=np.zeros_like(self.unseen))

    def _by_cell(self, counted: Floats) -> Floats:
        return counted[self.alarm.astype(np.intp)]

    def _with_worst_label(self, ratio: Ratio, *, upper: bool) -> "Cells":
        """Add an imaginary capture, labelled as moves the ratio most: what no label has shown may still be there.

        Each unseen cell gets one, which then speaks for all of it. The other cells get one between them.
        """
        size, labels = self.size[..., None], self.labels[..., None]

        def total_after(counted: Floats) -> Floats:
            each = self._by_cell(counted)
            mean = (self.shares * each).sum(axis=2, keepdims=True)
            change = (size + 1) * (labels * mean + each) / (labels + 1) - size * mean
            return np.asarray((size * mean).sum(axis=1, keepdims=True) + change)

        after = share(total_after(ratio.top), total_after(ratio.bottom)) * (1 if upper else -1)
        after[~np.isfinite(after)] = -np.inf
        extra = self.unseen.astype(np.float64)
        extra[np.arange(len(after)), np.where(self.unseen, -np.inf, after.max(axis=2)).argmax(axis=1)] = 1
        added = np.eye(after.shape[2])[after.argmax(axis=2)] * extra[..., None]
        shares = self.shares + (added - self.shares * extra[..., None]) / (labels + 1)
        return replace(self, size=self.size + extra, labels=self.labels + extra, shares=shares)


def variance(size: Floats, labels: Floats, mean: Floats, spread: Floats) -> Floats:
    """The variance of a statistic, from the mean and spread of one capture's influence on it in each cell.

    The first term is for labelling only a sample. The second is for the log being a sample itself, and makes the
    interval a statement about future captures of similar scenes.
    """
    square = spread + mean**2
    # One label shows no spread, which is not to say that there is none.
    per_label = np.where(labels < 1.5, square, spread / np.maximum(labels - 1, 1))
    return np.asarray((size * np.maximum(size - labels, 0) * per_label + size * square).sum(axis=-1))


def beta_bound(value: Floats, variance: Floats, *, upper: bool, tail: float = TAIL) -> Floats:
    """A tail of the Beta distribution with that mean and about that variance."""
    from scipy.special import betaincinv

    value = value.clip(0, 1)
    inside = (value * (1 - value) > 1e-12) & (variance > 0)
    size = np.divide(value * (1 - value), variance, out=np.ones_like(value), where=inside)
    return np.where(inside, betaincinv(value * size, (1 - value) * size, 1 - tail if upper else tail), value)


def _cells(sample: Sample, thresholds: Floats) -> Cells:
    bounds = np.concatenate([[-np.inf], sample.edges, [np.inf]])
    band_labels, band_shares = _tally(sample, bounds)
    seen = np.flatnonzero(band_labels)
    if len(seen):
        nearest = seen[np.abs(np.arange(len(band_labels))[:, None] - seen).argmin(axis=1)]
        band_shares = band_shares[nearest]

    cut = np.sort(np.column_stack([np.tile(bounds, (len(thresholds), 1)), thresholds]))
    band = sample.edges.searchsorted(cut[:, :-1], "right")
    size = np.diff(sample.logged.searchsorted(cut)).astype(np.float64)
    labels, shares = _tally(sample, cut)
    # A cell without labels borrows its band's shares, or the nearest band's. Its interval trusts neither.
    shares = np.where(labels[..., None] > 0, shares, band_shares[band])
    alarm = cut[:, :-1] >= thresholds[:, None]

    unseen, unknown = (band_labels[band] == 0) & (size > 0), np.zeros_like(alarm)
    for side in (alarm, ~alarm):
        captures, blind = (size * side).sum(axis=1), (size * side * unseen).sum(axis=1)
        lacking = (blind > MOST_UNSEEN * captures) | (((labels * side).sum(axis=1) == 0) & (captures > 0))
        unknown |= side & lacking[:, None]
    return Cells(size, labels, shares, alarm, unseen, unknown)


def _tally(sample: Sample, bounds: Floats) -> tuple[Floats, Floats]:
    """Kish's effective number of labels between each pair of bounds, and the share of each class there."""
    sums = np.diff(sample.running[sample.scores.searchsorted(bounds)], axis=-2)
    weight = sums[..., :-1].sum(axis=-1)
    return np.nan_to_num(share(weight**2, sums[..., -1])), np.nan_to_num(share(sums[..., :-1], weight[..., None]))
