"""How many labels each band of scores deserves. A bad aim costs labels, and never makes a figure wrong."""

from statistics import NormalDist

import numpy as np

from edgeghost.evaluation.arrays import Bools, Floats, share
from edgeghost.field.goals import Goal
from edgeghost.field.ratios import ALARM, QUIET, Outcomes
from edgeghost.field.sample import Sampling
from edgeghost.field.strata import Period
from edgeghost.site.log import Log

AIMED = 0.75
"""The share of the labels that follows a goal. The rest are spread over the whole log."""
HIDDEN = 0.06
"""With no goal, every band is taken to hide positives at this share of the log's rate, whatever the curve says."""
PRIOR, PRIOR_WEIGHT = np.array([-3.0, 2.5]), np.array([0.15, 1.0])
"""Before any label: the log odds of a positive at the median score, and their slope. The weights are 1 / variance."""


def rates(sampling: Sampling, period: Period, threshold: float, goal: Goal | None) -> Floats:
    """Each band's part of a period's labels. They add up to the period's length."""
    log = sampling.log
    scores = np.sort(log.score[period.start : period.stop])
    bounds = np.concatenate([[0], scores.searchsorted(period.edges), [len(scores)]])
    size = np.diff(bounds).astype(np.float64)
    shares = _shares(sampling, period, size)

    if goal is None or goal.kind == "cost":
        positive = shares[:, : len(log.classes.positive)].sum(axis=1)
        doubt = size * np.sqrt(positive * (1 - positive) + HIDDEN * np.average(positive, weights=size))
        alarm = np.nan_to_num(share(bounds[1:] - scores.searchsorted(threshold), size)).clip(0, 1)
        # Alarms settle precision and FPR, and quiet captures recall. Few alarms are soon exhausted.
        on_alarms = 0.48 * np.average(alarm, weights=size) ** 0.1
        parts = on_alarms * _unit(doubt * alarm) + (1 - on_alarms) * _unit(doubt * (1 - alarm))
    else:
        # A bound turns on what a band could hide, which its size alone decides.
        parts = AIMED * _unit(size * _side(log, size, shares, goal)) + (1 - AIMED) * _unit(size)
    return np.asarray(len(scores) * _unit(parts) + 1e-9)


def _shares(sampling: Sampling, period: Period, size: Floats) -> Floats:
    """A guess at each band's share of each label, from the labels of the other bands.

    Its own are left out. If finding a positive earned a band more labels, each find would be diluted and each blank
    would stand, and recall would read too high.
    """
    log, sampled = sampling.log, np.flatnonzero(sampling.weights)
    labels, positives = len(log.classes.labels), len(log.classes.positive)
    place = period.edges.searchsorted(log.score[sampled], "right") * labels + log.label[sampled]
    counts = np.bincount(place, minlength=len(size) * labels).reshape(-1, labels)
    apart = np.abs(np.subtract.outer(*[np.arange(len(size))] * 2))
    others = apart > 0
    chance = _chance(size, others * counts[:, :positives].sum(axis=1), others * counts.sum(axis=1))[:, None]
    near = others * 0.5**apart @ counts + 1 / labels
    positive, negative = (each / each.sum(axis=1, keepdims=True) for each in np.split(near, [positives], axis=1))
    return np.hstack([chance * positive, (1 - chance) * negative])


def _chance(size: Floats, found: Floats, tried: Floats) -> Floats:
    """Each band's chance of a positive, by a logistic curve through its row of counts.

    The curve is over the normal scores of the bands' ranks, so a model's calibration doesn't matter.
    """
    ranks = (size.cumsum() - size / 2 + 0.5) / (size.sum() + 1)
    x = np.array([(1, NormalDist().inv_cdf(rank)) for rank in ranks])
    # Newton's method, from the counts' own log odds: from the prior it could overshoot.
    odds = np.log((found + 0.5) / (tried - found + 0.5))
    for _ in range(6):
        chance = 1 / (1 + np.exp(-odds.clip(-30, 30)))
        weight = tried * chance * (1 - chance)
        curvature = (x.T * weight[:, None]) @ x + np.diag(PRIOR_WEIGHT)
        pull = (weight * odds + found - tried * chance) @ x + PRIOR_WEIGHT * PRIOR
        odds = np.linalg.solve(curvature, pull[..., None])[..., 0] @ x.T
    return np.asarray(1 / (1 + np.exp(-odds.diagonal().clip(-30, 30))))


def _side(log: Log, size: Floats, shares: Floats, goal: Goal) -> Bools:
    """The band that probably holds the goal's threshold, and those where its errors lie."""
    ratio = Outcomes.of(log.classes, among=goal.among).ratios()[goal.ratio]
    counts = size[:, None] * shares
    above = counts[::-1].cumsum(axis=0)[::-1]
    below = above[0] - above
    value = share(
        above @ ratio.top[ALARM] + below @ ratio.top[QUIET], above @ ratio.bottom[ALARM] + below @ ratio.bottom[QUIET]
    )
    if goal.kind == "false_alarms_per_hour":
        value = value * len(log) * 3600 / max(float(log.duration.sum()), 1e-9)
    meets = value <= goal.value if goal.is_ceiling else value >= goal.value
    band = np.arange(len(size))
    if goal.kind == "recall":
        return np.asarray(band <= band[meets].max(initial=0))
    return np.asarray(band >= band[meets].min(initial=len(size)) - 1)


def _unit(values: Floats) -> Floats:
    return values / total if (total := values.sum()) else values
