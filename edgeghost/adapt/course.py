"""Learning from labelled examples, and scoring each one with a head that never saw its encounter."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, softmax

from edgeghost.adapt.anchors import Anchors, Matrix
from edgeghost.adapt.encounters import deal, find_encounters, find_recurring, peculiarities
from edgeghost.adapt.examples import Example
from edgeghost.adapt.fitting import Change, Fitter, log_odds
from edgeghost.adapt.network import Head
from edgeghost.classes import NEITHER, Classes, fold
from edgeghost.evaluation.arrays import Bools, Floats

FOLDS = 5
HOLD, LONE_HOLD = 150, 1350
"""The anchors count as this many labels, and as up to this many more where they alone speak for one side."""
MOST_OF_ONE = 5
"""One encounter counts as no more than this many labels."""
MOST_ODDS = 5
"""One side counts as no more than this many times the other. Labels with no cats would teach that there are none."""
MARGIN = 1.5
"""A mended mistake lies this far, in logits, beyond the threshold, so that its next appearance is right too."""
INSISTENCE = 6
"""How often the weight of a recurring mistake may be tripled."""


@dataclass(frozen=True, eq=False)
class Scores:
    """For each example, the score of its plain picture, and the highest of its pictures'."""

    plain: Floats
    highest: Floats


class Course:
    """Examples with their features, which are indexed by picture, then by variant. The first is the picture itself.

    Without an old head, the classes are learnt from nothing.
    """

    def __init__(
        self,
        examples: Sequence[Example],
        features: Matrix,
        classes: Classes,
        *,
        old: Head | None = None,
        anchors: Anchors | None = None,
        threshold: float = 0.5,
    ) -> None:
        self.examples, self.classes, self.anchors, self.threshold = examples, classes, anchors, threshold
        self.positive = np.isin(classes.names, classes.positive)
        self.truth = np.array([each.label in classes.positive for each in examples])
        self._sizes = np.array([len(each.pictures) for each in examples])
        self._owner, self._last = np.repeat(np.arange(len(examples)), self._sizes), self._sizes.cumsum() - 1
        self._first = self._last + 1 - self._sizes

        self.features, width = features[:, 0], features.shape[2]
        nothing = np.zeros((len(classes.names), width), np.float32)
        self.head = old or Head(nothing, nothing[:, 0])
        self._old_logits = self.head.logits(self.features)
        self.old = self.scores(self._old_logits) if old else None
        centre = nothing[0] if old else self.features.mean(axis=0)
        if anchors:
            centre = anchors.centre
        self._variants = features.shape[1]
        rows = features.reshape(-1, width)
        self._fitter = Fitter(rows, self.head.logits(rows), anchors, centre)
        # Where a label leaves several classes open, they keep their old proportions.
        allowed = np.array([self._may_be(each) for each in examples])[self._owner]
        self._targets = softmax(np.where(allowed, self._old_logits, -np.inf), axis=1)
        self._peculiar = peculiarities(self.features[self._last], centre)
        self.encounters = find_encounters(examples, self.features[self._last], self._peculiar)

    @cached_property
    def mistakes(self) -> Bools:
        """The examples whose pictures the old head gets wrong."""
        return (self.old.highest >= self.threshold) != self.truth if self.old else np.zeros_like(self.truth)

    @cached_property
    def complaints(self) -> Bools:
        """The mistakes, and the examples that the old model got wrong in the feed though not in their stills."""
        logged = np.array([each.logged for each in self.examples], np.float64)
        return np.asarray(self.mistakes | np.where(self.truth, logged < self.threshold, logged >= self.threshold))

    @cached_property
    def testable(self) -> Bools:
        """The examples of encounters that the old head never learnt from."""
        return ~np.isin(self.encounters, self.encounters[[each.known for each in self.examples]])

    def recurring(self, among: Bools) -> Bools:
        """Those of some examples that are mistakes which were made again and again."""
        recurring = among.copy()
        peculiar, encounters = self._peculiar[among], self.encounters[among]
        recurring[among] = find_recurring(peculiar, encounters, self.truth[among], self.complaints[among])
        return recurring

    def learn(self, among: Bools, caution: float = 1) -> Change:
        """What some of the examples teach. Their recurring mistakes are weighted up until they are mended."""
        weights = self._weights(among)
        insisted, truth = self.recurring(among)[self._owner] & (weights > 0), self.truth[self._owner]
        low, high = sorted([0.5, self.threshold])
        for _ in range(1 + INSISTENCE):
            change = self._fit(weights, caution)
            odds = log_odds(self.logits(change), self.positive)
            short = insisted & np.where(truth, expit(odds - MARGIN) < high, expit(odds + MARGIN) > low)
            if not short.any():
                break
            weights = np.where(short, np.maximum(3 * weights, 0.2), weights)
        return change

    def held_out(self, caution: float = 1) -> Matrix:
        """The logits of each picture from a head that learnt from the other folds. Untestable ones get NaN."""
        labels = np.array([self.classes.labels.index(each.label) for each in self.examples])
        folds = np.full(len(labels), -1)
        folds[self.testable] = deal(self.encounters[self.testable], labels[self.testable], FOLDS)
        logits = np.full_like(self._old_logits, np.nan)
        for number in np.unique(folds[self.testable]):
            out = (folds == number)[self._owner]
            logits[out] = self.logits(self.learn(folds != number, caution))[out]
        return logits

    def logits(self, change: Change) -> Matrix:
        """The pictures' logits after a change."""
        return change.logits(self._old_logits, self.features)

    def scores(self, logits: Matrix) -> Scores:
        """The examples' scores, from their pictures' logits."""
        scores = expit(log_odds(logits, self.positive))
        return Scores(scores[self._first], np.maximum(scores[self._first], scores[self._last]))

    def _may_be(self, example: Example) -> Bools:
        """The classes that an example's pictures may be. Of two, the one without the dog is only known to be no cat."""
        exact = np.array(self.classes.names) == example.label
        certain = len(example.pictures) == 1 or example.label in self.classes.positive or fold(example.label) == NEITHER
        return np.asarray(exact if certain and exact.any() else ~self.positive)

    def _weights(self, among: Bools) -> Floats:
        """A positive label promises the animal in only one of two pictures, so only the likelier one is learnt."""
        shares = np.minimum(1, MOST_OF_ONE / np.bincount(self.encounters)[self.encounters]) * among
        for side in (self.truth, ~self.truth):
            shares[side] *= min(1, (MOST_ODDS * shares[~side].sum() + 1) / max(1, shares[side].sum()))
        weights: Floats = (shares / self._sizes)[self._owner]
        doubtful = among & self.truth & (self._sizes > 1)
        if doubtful.any():
            weights[doubtful[self._owner]] = 0
            # Learning the rest first lowers the site's empty views, which may have outscored a missed animal.
            odds = log_odds(self.logits(self._fit(weights)), self.positive)
            likelier = np.where(odds[self._first] > odds[self._last], self._first, self._last)
            weights[likelier[doubtful]] = shares[doubtful]
        return weights

    def _fit(self, weights: Floats, caution: float = 1) -> Change:
        count, truth = self._variants, self.truth[self._owner]
        hold = caution * (HOLD + LONE_HOLD / (1 + min(weights @ truth, weights @ ~truth)))
        return self._fitter.fit(self._targets.repeat(count, axis=0), weights.repeat(count) / count, hold=hold)
