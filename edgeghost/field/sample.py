"""Which labels are a fair sample of a log, and how many captures each of them stands for.

Every capture has a permanent random `draw`. A label is in the sample if every capture of its stratum with a
smaller draw is labelled too, whoever chose them. Captures logged later take nothing out of the sample.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from edgeghost.classes import Classes
from edgeghost.evaluation.arrays import Bools, Floats
from edgeghost.field.strata import Ints, Period, Strata, horizons
from edgeghost.site.log import Log

SAME_RATE = 1.5
"""Stretches of a stratum that were reviewed at rates within this factor share one weight."""


@dataclass(frozen=True, eq=False)
class Sample:
    """The scores of some captures, and the labels that stand for them. All are in order of score."""

    classes: Classes
    logged: Floats
    edges: Floats
    scores: Floats
    labels: Ints
    weights: Floats

    @classmethod
    def complete(cls, labels: Ints, scores: Floats, classes: Classes) -> "Sample":
        """Items that are all labelled. `labels` index `classes.labels`."""
        order = scores.argsort()
        return cls(classes, scores[order], np.empty(0), scores[order], labels[order], np.ones(len(order)))

    @property
    def is_complete(self) -> bool:
        """Whether every capture is in the sample."""
        return len(self.scores) == len(self.logged)

    def reaching(self, threshold: float) -> int:
        """How many of the captures reach a threshold."""
        return len(self.logged) - int(self.logged.searchsorted(threshold))

    def calibrated(self, scores: Floats, weights: Floats) -> Floats:
        """The sample's weights, given in any order, scaled to add up to the number of captures in each band."""
        band, bands = self.edges.searchsorted(scores, "right"), len(self.edges) + 1
        size = np.diff(self.logged.searchsorted(self.edges), prepend=0, append=len(self.logged))
        return np.asarray(weights * size[band] / np.bincount(band, weights, bands)[band])

    @cached_property
    def running(self) -> Floats:
        """After 0, 1, 2... labels: the weight of each class so far, and last the sum of squared weights."""
        steps = np.zeros((len(self.scores) + 1, len(self.classes.labels) + 1))
        steps[np.arange(1, len(steps)), self.labels] = self.weights
        steps[1:, -1] = self.weights**2
        return steps.cumsum(axis=0)


@dataclass(frozen=True, eq=False)
class Sampling:
    """A log with the weight of each capture, which is 0 outside the sample."""

    log: Log
    strata: Strata
    weights: Floats

    @classmethod
    def of(cls, log: Log, *, breaks: Sequence[int] = (), cuts: Sequence[float] = ()) -> "Sampling":
        """Find the sample. `cuts` are thresholds that have been in force: a crew may have labelled every alarm."""
        strata = Strata.of(log, breaks)
        plain = cls(log, strata, _weights(log, strata))
        if not len(cuts) or plain.size == np.count_nonzero(log.label >= 0):
            return plain
        finer = strata.cut(cuts)
        cut = cls(log, finer, _weights(log, finer))
        return cut if cut.size > plain.size else plain

    @property
    def size(self) -> int:
        return int(np.count_nonzero(self.weights))

    def weights_among(self, among: Bools) -> Floats:
        """The weights of the marked captures, and 0 for the rest. If all are labelled, each stands for itself."""
        return self.weights * among if (among & (self.log.label < 0)).any() else among.astype(np.float64)

    def sample(self, among: Bools | None = None) -> Sample:
        """The sample of the whole log, or of the captures marked by `among`."""
        log = self.log
        among = np.ones(len(log), np.bool_) if among is None else among
        chosen = np.flatnonzero(self.weights_among(among))
        labels, scores = log.label[chosen].astype(np.intp), log.score[chosen]
        if len(chosen) == np.count_nonzero(among):
            return Sample.complete(labels, scores, log.classes)

        def merit(period: Period) -> tuple[bool, int]:
            span = slice(period.start, period.stop)
            return bool(self.weights[span].any()), int(np.count_nonzero(among[span]))

        # The bands are those of the fullest period that has been reviewed, since the queue has reached each of them.
        main, order = max(self.strata.periods, key=merit), scores.argsort()
        weights = self.weights[chosen][order]
        return Sample(log.classes, np.sort(log.score[among]), main.edges, scores[order], labels[order], weights)


def _weights(log: Log, strata: Strata) -> Floats:
    """Captures per sampled label, in each stretch of each stratum.

    The horizons cut the log into stretches. A stretch has been reviewed up to the smallest draw that is
    unlabelled in it or before it, so older stretches may have been reviewed at a higher rate than newer ones.
    """
    weights = np.zeros(len(log))
    labelled = log.label >= 0
    if not labelled.any():
        return weights
    lengths = horizons(log)
    reach, shape = lengths[-1], (len(strata), len(lengths))
    labelled, draw = labelled[:reach], log.draw[:reach]
    place = strata.number[:reach] * len(lengths) + np.repeat(np.arange(len(lengths)), np.diff(lengths, prepend=0))

    waiting = np.full(shape, np.inf)
    np.minimum.at(waiting.ravel(), place, np.where(labelled, np.inf, draw))
    rate = np.minimum.accumulate(waiting, axis=1).ravel()
    sampled = np.flatnonzero(labelled & (draw < rate[place]))

    step = np.ceil(np.log(rate.clip(1e-12, 1)) / np.log(SAME_RATE)).reshape(shape)
    block = _blocks(step, np.bincount(place[sampled], minlength=rate.size).reshape(shape))[place]
    own = block[sampled]
    weights[sampled] = np.bincount(block)[own] / np.bincount(own)[own]
    return weights


def _blocks(step: Floats, labels: Ints) -> Ints:
    """Number the runs of stretches that share a step. A run without labels joins the next of its stratum."""
    opens = np.ones(step.shape, np.bool_)
    opens[:, 1:] = step[:, 1:] != step[:, :-1]
    starts = np.flatnonzero(opens)
    after_empty = starts[1:][np.add.reduceat(labels.ravel(), starts)[:-1] == 0]
    opens.ravel()[after_empty] = False
    opens[:, 0] = True
    return opens.cumsum()
