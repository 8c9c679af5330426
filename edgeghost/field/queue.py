"""Which captures to review next.

Each stratum is reviewed in the order of its captures' draws. The strata take turns, each as often as its labels
are expected to teach. The score decides only how often, so no turn biases the estimates.
"""

from collections.abc import Sequence

import numpy as np

from edgeghost.evaluation.arrays import Bools, Floats
from edgeghost.field import aim
from edgeghost.field.goals import Goal
from edgeghost.field.sample import Sampling
from edgeghost.field.strata import Ints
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
    rates = np.concatenate([aim.rates(sampling, period, threshold, goal) for period in strata.periods])
    turn = (rank + 0.5) / rates[stratum]
    # Nothing can be estimated until each band has a label.
    first = (rank == 0) & (stratum >= strata.first[-2])
    turn[first] = -rates[stratum[first]]
    return turn
