"""Which captures to review next.

Each stratum is reviewed in the order of its captures' draws. The strata take turns, each as often as its labels
are expected to teach. The score decides only how often, so no turn biases the estimates.
"""

from collections.abc import Sequence

import numpy as np

from edgeghost.evaluation.arrays import Bools, Floats, share
from edgeghost.field.goals import Goal
from edgeghost.field.ratios import ALARM, QUIET, Outcomes
from edgeghost.field.sample import Sampling
from edgeghost.field.strata import Ints, Period
from edgeghost.site.log import Log

SKIP_FOR = 15
"""A skipped capture comes back after this many other answers."""
EVERYWHERE = 0.15
"""The share of the labels that is spread over the whole log, wherever the rest are aimed."""
PRIOR_LABELS = 6
"""In aiming, a band's score counts for as much as this many labels."""


def review_order(
    log: Log, count: int, *, threshold: float, goal: Goal | None = None, breaks: Sequence[int] = (), since: int = 0
) -> Ints:
    """The positions in the log of the next captures to review. Those with ids below `since` can wait."""
    if not len(log):
        return np.empty(0, np.intp)
    sampling = Sampling.of(log, breaks=breaks)
    order, rank = sampling.strata.by(log.draw)
    stratum = sampling.strata.number[order]
    turn = _turns(sampling, stratum, rank, threshold, goal)

    # Later come: captures from before the scene changed, those that stand behind a missing picture, and skips.
    waiting = log.label[order] < 0
    gap = np.full(len(sampling.strata), len(log))
    missing = waiting & log.evicted[order]
    np.minimum.at(gap, stratum[missing], rank[missing])
    delay = np.where(rank > gap[stratum], 2, log.id[order] < since)
    resting = _resting(log)[order]
    delay[resting], turn[resting] = 3, log.answered[order[resting]]

    offered = np.empty(0, np.intp)
    waiting &= log.has_picture[order]
    for tier in range(4):
        due = np.flatnonzero(waiting & (delay == tier))
        if len(due) > (room := count - len(offered)):
            due = due[turn[due].argpartition(room)[:room]]
        offered = np.append(offered, order[due[turn[due].argsort(kind="stable")]])
    return offered


def _resting(log: Log) -> Bools:
    """Whether each capture was skipped so lately that it shouldn't come back yet."""
    answers = np.sort(log.answered[log.answered > 0])
    return log.skipped & (log.answered >= (answers[-SKIP_FOR:][0] if len(answers) else 0))


def _turns(sampling: Sampling, stratum: Ints, rank: Ints, threshold: float, goal: Goal | None) -> Floats:
    """When each capture is due: a stratum with twice the rate has twice the turns."""
    strata = sampling.strata
    rates = np.concatenate([_rates(sampling, period, threshold, goal) for period in strata.periods])
    turn = (rank + 0.5) / rates[stratum]
    # Nothing can be estimated until each band has a label.
    first = (rank == 0) & (stratum >= strata.first[-2])
    turn[first] = -rates[stratum[first]]
    return turn


def _rates(sampling: Sampling, period: Period, threshold: float, goal: Goal | None) -> Floats:
    """How many labels each band of a period deserves. They add up to the period's length."""
    log = sampling.log
    scores = np.sort(log.score[period.start : period.stop])
    bounds = np.concatenate([[0], scores.searchsorted(period.edges), [len(scores)]])
    size = np.diff(bounds).astype(np.float64)
    shares = _shares(sampling, period, scores[((bounds[:-1] + bounds[1:]) // 2).clip(max=len(scores) - 1)])

    if goal is None or goal.kind == "cost":
        positive = shares[:, : len(log.classes.positive)].sum(axis=1)
        doubt = size * np.sqrt(positive * (1 - positive))
        alarm = np.nan_to_num(share(bounds[1:] - scores.searchsorted(threshold), size)).clip(0, 1)
        # Alarms settle precision and FPR, and quiet captures recall. Few alarms are soon exhausted.
        on_alarms = 0.52 * np.average(alarm, weights=size) ** 0.1
        aimed = on_alarms * _unit(doubt * alarm) + (1 - on_alarms) * _unit(doubt * (1 - alarm))
    else:
        # A bound turns on what a band could hide, which its size alone decides. Recall also needs the catch.
        aimed = size * np.where(_side(log, size, shares, goal), 1, 0.4 if goal.kind == "recall" else 0)
    return np.asarray(len(scores) * (EVERYWHERE * _unit(size) + (1 - EVERYWHERE) * _unit(aimed)) + 1e-9)


def _shares(sampling: Sampling, period: Period, middle: Floats) -> Floats:
    """A guess at each band's share of each label, from its middle score and from its neighbours' labels.

    Its own labels are left out. If finding a positive earned a band more labels, each find would be diluted and
    each blank would stand, and recall would read one to four points too high.
    """
    log, sampled = sampling.log, np.flatnonzero(sampling.weights)
    labels, positives = len(log.classes.labels), len(log.classes.positive)
    place = period.edges.searchsorted(log.score[sampled], "right") * labels + log.label[sampled]
    counts = np.bincount(place, minlength=len(middle) * labels).reshape(-1, labels)
    apart = np.abs(np.subtract.outer(*[np.arange(len(middle))] * 2))
    chance = middle.clip(0.02, 0.98)[:, None]
    prior = np.where(np.arange(labels) < positives, chance / positives, (1 - chance) / (labels - positives))
    pooled = ((apart == 1) + (apart == 2) / 2) @ counts + PRIOR_LABELS * prior
    return np.asarray(pooled / pooled.sum(axis=1, keepdims=True))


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
