"""Whether a site's captures have moved away from those that its labels cover."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from edgeghost.errors import SiteError
from edgeghost.evaluation.arrays import Floats
from edgeghost.field.scenes import MEASURED, WINDOW, Cause, Departure, Scenes
from edgeghost.site import Site
from edgeghost.site.log import Log

FRESH_LABELS = 30
"""A scene is covered once this many labels have been given since it was logged."""

CHANGES: dict[Cause, str] = {
    "covered": "The pictures are blank, as if the lens were covered or the lights out",
    "dark": "The pictures are darker than any that the labels cover",
    "blurred": "The pictures are more blurred than any that the labels cover",
    "scene": "The pictures look unlike any that the labels cover, as in a new place or new light",
    "scores": "The scores are unlike any that the labels cover",
}

_scenes: WeakKeyDictionary[Site, dict[str, Scenes]] = WeakKeyDictionary()
"""By site and model."""


@dataclass(frozen=True)
class Drift:
    """A change of scene that still lasts, or none."""

    cause: Cause | None = None
    since: int = 0
    """The id of the first capture of the new scene. Advice and the queue start there."""
    captures: int = 0
    labels: int = 0
    breaks: tuple[int, ...] = ()
    """The first capture of every new scene so far."""

    @property
    def drifting(self) -> bool:
        """Whether there is a new scene with too few labels of its own."""
        return self.cause is not None and self.labels < FRESH_LABELS

    @property
    def message(self) -> str | None:
        """The warning, while there is drift."""
        if self.cause is None or not self.drifting:
            return None
        return (
            f"{CHANGES[self.cause]}, since capture {self.since}. Earlier advice is no longer certified. "
            "Check the camera, or label the new captures with `edgeghost label` and tune again."
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "drifting": self.drifting,
            "cause": self.cause,
            "since": self.since or None,
            "captures": self.captures,
            "labels": self.labels,
            "message": self.message,
        }


def drift(site: Site, model_id: str | None = None, *, log: Log | None = None) -> Drift:
    """Compare a site's newest captures with those that its labels cover."""
    model_id = site.models.get(model_id).id
    log = site.log(model_id) if log is None else log
    breaks = _breaks(site, model_id)
    latest = int(log.id.searchsorted(breaks[-1])) if breaks else 0
    # A label's horizon is the newest capture at the time when it was given.
    horizons = np.sort(log.horizon[log.label >= 0])[-FRESH_LABELS:]
    found = departure(site, model_id, log, through=int(horizons[0])) if len(horizons) else None
    if found and (not breaks or found.start > latest + 2 * WINDOW):  # Any nearer, it is the last break found again.
        breaks, latest = (*breaks, int(log.id[found.start])), found.start
    elif breaks and not found:  # Labels now cover the new scene, which lasts while it is unlike what came before.
        found = departure(site, model_id, log, through=breaks[-1] - 1 - WINDOW // 2)
    if not found:
        return Drift(breaks=breaks)
    return Drift(found.cause, breaks[-1], len(log) - latest, int(np.count_nonzero(log.label[latest:] >= 0)), breaks)


def remember(site: Site, model_id: str, found: Drift) -> None:
    """Keep a new break. The queue is about to favour what follows it, and the weights must allow for that."""
    if found.breaks != _breaks(site, model_id):
        with suppress(SiteError):  # Nothing can be labelled on a site that can't be written.
            site.set_note(_key(model_id), found.breaks)


def departure(site: Site, model_id: str, log: Log, *, through: int) -> Departure | None:
    """How the newest captures differ from those up to the id `through`, if they do."""

    def read(start: int, stop: int) -> Floats:
        ids = log.id[start:stop]
        rows = np.full((len(ids), len(MEASURED)), np.nan)
        rows[:, 0] = log.score[start:stop]
        found, looks = site.looks(model_id, first=int(ids[0]), last=int(ids[-1]))
        if (logged := np.isin(found, ids)).any():
            rows[ids.searchsorted(found[logged]), 1:] = looks[logged]
        return rows

    kept, revision = _scenes.setdefault(site, {}), site.note("revision")
    if (scenes := kept.get(model_id)) is None or scenes.revision != revision:
        scenes = kept[model_id] = Scenes(revision)
    return scenes.departure(read, covered=int(log.id.searchsorted(through, "right")), length=len(log))


def _breaks(site: Site, model_id: str) -> tuple[int, ...]:
    return tuple(site.note(_key(model_id)) or ())


def _key(model_id: str) -> str:
    return f"breaks of {model_id}"
