"""Learning a head from examples, and scoring each example with a head that never saw its encounter."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from edgeghost.adapt.anchors import Anchors, Matrix
from edgeghost.adapt.encounters import deal, find_encounters, find_kinds, peculiarities
from edgeghost.adapt.examples import Example
from edgeghost.adapt.fitting import Fitter, Lesson, log_odds, log_total
from edgeghost.adapt.network import Head
from edgeghost.classes import NEITHER, Classes, fold
from edgeghost.evaluation.arrays import Bools, Floats

FOLDS = 5
INNER_FOLDS = 3
PENALTIES = tuple(0.4 / 4**step for step in range(6))
"""Tried in turn, for as long as labels that were held out gain by it."""
NOISE = 1.0
"""A smaller gain in the summed loss of held-out labels is no reason to stray further from the old model."""
HOLD = 300
"""The anchors count as this many labels, or as all of the site's if it has more."""
MOST_OF_ONE = 5
"""One encounter counts as no more than this many labels."""
MOST_ODDS = 5
"""One side counts as no more than this many times the other. Labels with no cats would teach that there are none."""
RECURRING = 3
"""This many mistakes of one kind must be mended, whatever the other labels say."""
MARGIN = 2.0
"""A mended mistake lies this far, in logits, beyond the threshold, so that its next appearance is right too."""
INSISTENCE = 6


@dataclass(frozen=True, eq=False)
class Scores:
    """For each example, the score of its plain picture, and the highest of its pictures'."""

    plain: Floats
    highest: Floats


@dataclass(frozen=True, eq=False)
class Fit:
    """A change to the head, on one view."""

    view: int
    fitter: Fitter
    change: Floats


class Course:
    """Examples with their features, a row for each picture. Without an old head, all starts from zero.

    There may be several `views`: the features from each version of the backbone, the old one first.
    """

    def __init__(
        self,
        examples: Sequence[Example],
        views: Sequence[Matrix],
        classes: Classes,
        *,
        old: Head | None = None,
        anchors: Anchors | None = None,
        threshold: float = 0.5,
    ) -> None:
        self.examples, self.classes, self.anchors, self.threshold = examples, classes, anchors, threshold
        self.positive = np.isin(classes.names, classes.positive)
        self.truth = np.array([each.label in classes.positive for each in examples])
        self._labels = np.array([classes.labels.index(each.label) for each in examples])
        sizes = np.array([len(each.pictures) for each in examples])
        self._owner, self._last = np.repeat(np.arange(len(examples)), sizes), sizes.cumsum() - 1
        self._first = self._last + 1 - sizes
        self._allowed = np.array([self._may_be(each) for each in examples])[self._owner]

        features = views[0]
        nothing = np.zeros((len(classes.names), features.shape[1]), np.float32)
        centre = anchors.centre if anchors else nothing[0] if old else features.mean(axis=0)
        self._fitters = [
            Fitter(old or Head(nothing, nothing[:, 0]), each, anchors, centre=centre if old else each.mean(axis=0))
            for each in views
        ]
        self._peculiar = peculiarities(features[self._last], centre)
        self.encounters = find_encounters(examples, features[self._last], self._peculiar)
        self.old = self._scores(old.logits(features).astype(np.float64)) if old else None
        self.hold = float(max(HOLD, len(examples)))

    @cached_property
    def mistakes(self) -> Bools:
        """The examples that the old head gets wrong."""
        return (self.old.highest >= self.threshold) != self.truth if self.old else np.zeros_like(self.truth)

    @cached_property
    def testable(self) -> Bools:
        """The examples of encounters that the old head never learnt from."""
        return ~np.isin(self.encounters, self.encounters[[each.known for each in self.examples]])

    def recurring(self, among: Bools) -> Bools:
        """The mistakes that were made again and again, on things that look alike."""
        recurring = among & self.mistakes
        kinds = find_kinds(self._peculiar[recurring], self.encounters[recurring], self.truth[recurring])
        recurring[recurring] = np.bincount(kinds)[kinds] >= RECURRING
        return recurring

    def learn(self, among: Bools) -> Fit:
        """What some of the examples teach. No label of the others is used, not even to choose a view or a penalty."""
        lesson = self._lesson(among)
        trials = [self._choose_penalty(fitter, lesson, among) for fitter in self._fitters]
        view = int(np.argmin([loss + NOISE * (view > 0) for view, (loss, _) in enumerate(trials)]))
        fitter, penalty = self._fitters[view], trials[view][1]
        change = fitter.fit(lesson, penalty=penalty, hold=self.hold)
        insisted = self.recurring(among)[self._owner] & (lesson.weights > 0)
        low, high = sorted([0.5, self.threshold])
        for _ in range(INSISTENCE):
            odds = log_odds(fitter.logits(change), self.positive)
            short = insisted & np.where(
                self.truth[self._owner], expit(odds - MARGIN) < high, expit(odds + MARGIN) > low
            )
            if not short.any():
                break
            lesson = Lesson(lesson.allowed, np.where(short, np.maximum(3 * lesson.weights, 0.2), lesson.weights))
            change = fitter.fit(lesson, penalty=penalty, hold=self.hold, start=change)
        return Fit(view, fitter, change)

    def scores(self, fit: Fit) -> Scores:
        """The examples' scores after a change."""
        return self._scores(fit.fitter.logits(fit.change))

    def held_out(self) -> Scores:
        """Each testable example's scores from a head that learnt from the other folds. The rest are NaN."""
        plain, highest = np.full((2, len(self.examples)), np.nan)
        for out in self._folds(self.testable, FOLDS):
            # With nothing to learn from, the old model stands.
            scores = self.old if self.old and out.all() else self.scores(self.learn(~out))
            plain[out], highest[out] = scores.plain[out], scores.highest[out]
        return Scores(plain, highest)

    def _may_be(self, example: Example) -> Bools:
        """The classes that an example's pictures may be. Of two, the one without the dog is only known to be no cat."""
        exact = np.array(self.classes.names) == example.label
        certain = len(example.pictures) == 1 or example.label in self.classes.positive or fold(example.label) == NEITHER
        return np.asarray(exact if certain and exact.any() else ~self.positive)

    def _lesson(self, among: Bools) -> Lesson:
        """A positive label promises the animal in only one of two pictures, so only the likelier one is learnt."""
        shares = np.minimum(1, MOST_OF_ONE / np.bincount(self.encounters)[self.encounters]) * among
        for side in (self.truth, ~self.truth):
            shares[side] *= min(1, (MOST_ODDS * shares[~side].sum() + 1) / max(1, shares[side].sum()))
        weights = (shares / (self._last + 1 - self._first))[self._owner]
        doubtful = among & self.truth & (self._first < self._last)
        if doubtful.any():
            weights[doubtful[self._owner]] = 0
            # Learning the rest first lowers the site's empty views, which may have outscored a missed animal.
            fitter = self._fitters[0]
            change = fitter.fit(Lesson(self._allowed, weights), penalty=PENALTIES[0], hold=self.hold)
            odds = log_odds(fitter.logits(change), self.positive)
            likelier = np.where(odds[self._first] > odds[self._last], self._first, self._last)
            weights[likelier[doubtful]] = shares[doubtful]
        return Lesson(self._allowed, weights)

    def _choose_penalty(self, fitter: Fitter, lesson: Lesson, among: Bools) -> tuple[float, float]:
        """The least loss on labels that were held out, and the penalty that gave it."""
        folds = [out[self._owner] for out in self._folds(among & self.testable, INNER_FOLDS)]
        if len(folds) < INNER_FOLDS:
            return 0.0, PENALTIES[0 if self.old else 2]
        changes: list[Floats | None] = [None] * len(folds)
        best, least = PENALTIES[0], np.inf
        for penalty in PENALTIES:
            loss = 0.0
            for index, out in enumerate(folds):
                rest = Lesson(lesson.allowed, lesson.weights * ~out)
                changes[index] = change = fitter.fit(rest, penalty=penalty, hold=self.hold, start=changes[index])
                logits = fitter.logits(change)[out]
                loss += float(lesson.weights[out] @ (log_total(logits) - log_total(logits, lesson.allowed[out])))
            if loss > least - NOISE:
                break
            best, least = penalty, loss
        return least, best

    def _folds(self, among: Bools, count: int) -> list[Bools]:
        numbers = np.full(len(among), -1)
        numbers[among] = deal(self.encounters[among], self._labels[among], count)
        return [numbers == number for number in np.unique(numbers[among])]

    def _scores(self, logits: Floats) -> Scores:
        scores = expit(log_odds(logits, self.positive))
        return Scores(scores[self._first], np.maximum(scores[self._first], scores[self._last]))
