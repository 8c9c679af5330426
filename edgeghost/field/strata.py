"""Strata: a log cut into periods, and each period into bands of scores.

Nothing here is stored. Every label remembers how long the log was when it was given (its horizon), so any
process that reads the log arrives at the same strata.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from edgeghost.evaluation.arrays import Floats
from edgeghost.site.log import Log

Ints = NDArray[np.intp]

SHARES_ABOVE = (0.75, 0.58, 0.44, 0.32, 0.22, 0.14, 0.08, 0.04, 0.02, 0.01, 0.004, 0.001)
"""The share of the scores above each edge. Ranks make a model's calibration irrelevant."""
SMALLEST_BAND = 12
SMALLEST_PERIOD = 50


def band_edges(scores: Floats) -> Floats:
    """The lowest score of each band but the first. Tied scores share a band, and no band is tiny."""
    ordered = np.sort(scores)
    starts = [len(ordered)]
    for share in reversed(SHARES_ABOVE if len(ordered) else ()):
        score = ordered[int(len(ordered) * (1 - share))]
        # A pile of tied scores gets an edge on both sides.
        for start in (int(ordered.searchsorted(score, "right")), int(ordered.searchsorted(score))):
            if min(starts[-1] - start, start) >= SMALLEST_BAND:
                starts.append(start)
    return ordered[starts[:0:-1]]


def horizons(log: Log) -> Ints:
    """Each length that the log had when a label was given, shortest first."""
    return np.unique(log.id.searchsorted(np.unique(log.horizon[log.horizon > 0]), "right"))


@dataclass(frozen=True, eq=False)
class Period:
    """The captures from position `start` up to `stop`, and the edges of their bands."""

    start: int
    stop: int
    edges: Floats


@dataclass(frozen=True, eq=False)
class Strata:
    """Every capture's stratum: bands are numbered from the lowest scores up, one period after another."""

    scores: Floats
    periods: tuple[Period, ...]

    @classmethod
    def of(cls, log: Log, breaks: Sequence[int] = ()) -> "Strata":
        """Divide a log. `breaks` are the ids of the captures at which the scene was found to have changed."""
        lengths = horizons(log)
        bounds = np.unique([0, *log.id.searchsorted(breaks), len(log)]).tolist()
        periods = [period for start, stop in pairwise(bounds) for period in _periods(log.score, lengths, start, stop)]
        return cls(log.score, tuple(periods))

    def cut(self, scores: Sequence[float]) -> "Strata":
        """These strata, with further edges in every period."""
        periods = (Period(each.start, each.stop, np.union1d(each.edges, scores)) for each in self.periods)
        return Strata(self.scores, tuple(periods))

    @cached_property
    def first(self) -> Ints:
        """The number of each period's first stratum, and last the number of strata."""
        return np.cumsum([0, *(len(period.edges) + 1 for period in self.periods)])

    @cached_property
    def number(self) -> Ints:
        """The stratum of each capture."""
        number = np.empty(len(self.scores), np.intp)
        for first, period in zip(self.first, self.periods, strict=False):
            span = slice(period.start, period.stop)
            number[span] = first + period.edges.searchsorted(self.scores[span], "right")
        return number

    def by(self, draw: Floats) -> tuple[Ints, Ints]:
        """Positions in the log by stratum and then by draw, and the rank of each within its stratum."""
        size = np.bincount(self.number, minlength=len(self))
        return (2 * self.number + draw).argsort(), np.arange(len(draw)) - np.repeat(size.cumsum() - size, size)

    def __len__(self) -> int:
        return int(self.first[-1])


def _periods(scores: Floats, lengths: Ints, origin: int, end: int) -> Iterator[Period]:
    """Edges are drawn at the first label, and afresh at the first label after the log has doubled."""
    lengths = np.append(lengths[(lengths > origin) & (lengths < end)], end)
    start, drawn = origin, 0
    while start < end:
        seen = int(lengths[drawn])
        drawn = int(lengths.searchsorted(seen + max(seen - origin, SMALLEST_PERIOD)))
        stop = end if drawn == len(lengths) else int(lengths[drawn - 1])
        yield Period(start, stop, band_edges(scores[origin:seen]))
        start = stop
