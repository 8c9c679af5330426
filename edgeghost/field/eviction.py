"""The order in which unlabelled pictures may be deleted: from the far end of each stratum's queue."""

from collections.abc import Sequence

import numpy as np

from edgeghost.field.drift import drift
from edgeghost.field.strata import Ints, Strata
from edgeghost.site import Site
from edgeghost.site.log import Log

RECENT_ALARMS = 200
"""Up to this many of the newest alarms go last, whatever the queue needs: people want to see them."""


def eviction_order(site: Site) -> list[int]:
    """The ids of the unlabelled captures that have pictures, other models' first. Delete from the front."""
    order: list[int] = []
    active = site.models.active_id()
    for model in sorted(site.models.all(), key=lambda model: model.id == active):
        log = site.log(model.id)
        breaks = drift(site, model.id, log=log).breaks
        order += log.id[spare_order(log, threshold=site.thresholds.current(model.id), breaks=breaks)].tolist()
    return order


def spare_order(log: Log, *, threshold: float, breaks: Sequence[int] = ()) -> Ints:
    """The same, as positions in one log."""
    strata = Strata.of(log, breaks)
    order, rank = strata.by(log.draw)
    # Half of what is kept follows the size of the bands and half is equal among them, to serve any later goal.
    size = np.bincount(strata.number, minlength=len(strata))
    kept = np.concatenate([[], *(each + each.mean() for each in np.split(size, strata.first[1:-1]) if len(each))])
    last = order[np.argsort(-(rank + 0.5) / kept[strata.number[order]])]
    last = last[(log.label[last] < 0) & log.has_picture[last]]
    recent = np.isin(last, np.flatnonzero(log.score >= threshold)[-min(RECENT_ALARMS, 1 + len(last) // 4) :])
    return np.concatenate([last[~recent], last[recent]])
