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
    """How many labels each band of a period deserves, relative to the others."""
    log = sampling.log
    scores = np.sort(log.score[period.start : period.stop])
    bounds = np.concatenate([[0], scores.searchsorted(period.edges), [len(scores)]])
    size = np.diff(bounds).astype(np.float64)
    middle = scores[((bounds[:-1] + bounds[1:]) // 2).clip(max=len(scores) - 1)]
    shares, found = _shares(sampling, period, middle)

    if goal is None or goal.kind == "cost":
        alarm = np.nan_to_num(share(bounds[1:] - scores.searchsorted(threshold), size)).clip(0, 1)
        positive = shares[:, : len(log.classes.positive)].sum(axis=1)
        doubt = size * np.sqrt(positive * (1 - positive))
        rates = 0.2 * _unit(size) + 0.5 * _unit(doubt * (1 - alarm)) + 0.3 * _unit(doubt * alarm)
    else:
        side = np.ones(len(size)) if goal.kind == "recall" and found < 5 else _side(log, size, shares, goal)
        rates = 0.3 * _unit(size) + 0.7 * _unit(size * side)
    return np.asarray(len(scores) * _unit(rates) + 1e-9)


def _shares(sampling: Sampling, period: Period, middle: Floats) -> tuple[Floats, float]:
    """A smooth guess at each band's share of each label, and how many positives have been sampled."""
    log, sampled = sampling.log, np.flatnonzero(sampling.weights)
    labels, positives = len(log.classes.labels), len(log.classes.positive)
    place = period.edges.searchsorted(log.score[sampled], "right") * labels + log.label[sampled]
    counts = np.bincount(place, minlength=len(middle) * labels).reshape(-1, labels)
    padded = np.pad(counts, [(1, 1), (0, 0)])
    prior = np.where(np.arange(labels) < positives, 0.5 / positives, 0.5 / (labels - positives))
    pooled = padded[:-2] + counts + padded[2:] + prior
    return pooled / pooled.sum(axis=1, keepdims=True), float(counts[:, :positives].sum())


def _side(log: Log, size: Floats, shares: Floats, goal: Goal) -> Floats:
    """1 for the band that probably holds the goal's threshold, and for those where its errors lie."""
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
        return (band <= band[meets].max(initial=0)).astype(np.float64)
    return (band >= band[meets].min(initial=len(size)) - 1).astype(np.float64)


def _unit(values: Floats) -> Floats:
    return values / total if (total := values.sum()) else values
