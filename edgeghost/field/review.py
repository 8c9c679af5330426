"""A site's review queue."""

from edgeghost.errors import InputError
from edgeghost.field.drift import drift, remember
from edgeghost.field.goals import site_goal
from edgeghost.field.queue import review_order
from edgeghost.site import Site


def next_captures(site: Site, count: int = 1, model_id: str | None = None) -> list[int]:
    """The ids of the captures whose labels would teach the most, best first.

    Nothing is reserved: until something is labelled or skipped, every caller gets the same answer.
    """
    if count < 0:
        raise InputError(f"The number of captures can't be negative; got {count}.")
    model_id = site.models.get(model_id).id
    log = site.log(model_id)
    found = drift(site, model_id, log=log)
    remember(site, model_id, found)
    threshold, goal = site.thresholds.current(model_id), site_goal(site, model_id)
    order = review_order(log, count, threshold=threshold, goal=goal, breaks=found.breaks, since=found.since)
    return [int(capture) for capture in log.id[order]]


def nothing_waiting(site: Site) -> str:
    """That the queue is empty, and why, if there are captures without labels."""
    log, text = site.log(), "Nothing is waiting for a label."
    if lost := int((~log.has_picture & (log.label < 0)).sum()):
        text += f" Captures whose pictures there was no room for: {lost:,}. Raise max_site_mb, or free some space."
    return text
