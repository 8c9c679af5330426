"""Finding captures by label, outcome, score and time."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from edgeghost.classes import resolve
from edgeghost.evaluation.arrays import Bools
from edgeghost.field.ratios import Outcomes
from edgeghost.site import Capture, Site
from edgeghost.site.log import Log

Outcome = Literal["tp", "fn", "fp", "tn", "alarm", "quiet", "flips"]
"""A cell of the matrix, a side of the threshold, or the captures on which it and the one in force disagree."""


@dataclass(frozen=True, kw_only=True)
class Search:
    """Which captures are wanted. What is None doesn't narrow them."""

    label: str | None = None
    labelled: bool | None = None
    outcome: Outcome | None = None
    threshold: float | None = None
    """At which the outcome is judged, if not the one in force."""
    min_score: float | None = None
    max_score: float | None = None
    since: float | None = None
    until: float | None = None


@dataclass(frozen=True)
class Found:
    """One page of captures, newest first, and how many match in all."""

    total: int
    captures: list[Capture]
    before: int | None
    """What to pass for the next page, if there is one."""


def find_captures(site: Site, search: Search, *, count: int = 24, before: int | None = None) -> Found:
    """The closed captures of the model in use that match, `count` at a time."""
    model = site.models.get()
    log = site.log(model.id)
    ids = log.id[_matches(log, search, site.thresholds.current(model.id))]
    left = (ids if before is None else ids[ids < before])[::-1]
    page = left[:count].tolist()
    return Found(len(ids), [site.captures.get(each) for each in page], page[-1] if len(left) > count else None)


def _matches(log: Log, search: Search, in_force: float) -> Bools:
    kept = np.ones(len(log), np.bool_)
    if search.label is not None:
        kept &= log.label == log.classes.labels.index(resolve(search.label, log.classes.labels, what="label"))
    if search.labelled is not None:
        kept &= (log.label >= 0) == search.labelled
    if search.outcome is not None:
        kept &= _has_outcome(log, search.outcome, in_force if search.threshold is None else search.threshold, in_force)
    for column, least, most in (log.score, search.min_score, search.max_score), (log.time, search.since, search.until):
        kept &= (column >= (-np.inf if least is None else least)) & (column <= (np.inf if most is None else most))
    return kept


def _has_outcome(log: Log, outcome: Outcome, threshold: float, in_force: float) -> Bools:
    fires = log.score >= threshold
    if outcome == "flips":
        return np.asarray(fires != (log.score >= in_force))
    if outcome in ("alarm", "quiet"):
        return np.asarray(fires == (outcome == "alarm"))
    cell = getattr(Outcomes.of(log.classes), outcome)
    return np.asarray((log.label >= 0) & (cell[fires.astype(np.intp), log.label] > 0))
