"""The photos and stretches of video that a model learnt from, which must not count in its figures when run again."""

import json
import re
from collections.abc import Mapping

from edgeghost.errors import ModelError
from edgeghost.site.database import Database

TRAINED_ON = "edgeghost.trained_on"
"""A model's metadata: a JSON object from the ids of sites to the ids of captures."""
TRAINED_FILES = "edgeghost.trained_files"
"""A model's metadata: a JSON object from each `file_of` an origin to pairs of first and last second."""
HELD_OUT = "edgeghost.held_out"
"""A model's metadata: a sentence on how it did on labels that it hadn't learnt from."""

Stretches = dict[str, list[tuple[float, float]]]


def file_of(origin: str) -> str:
    """The part of an origin that stands for the file, however it was cropped and whichever copy it is."""
    return re.split("[ -]", origin, maxsplit=1)[0]


def trained_on(metadata: Mapping[str, str]) -> dict[str, set[int]]:
    """The captures that a model learnt from, by site."""
    try:
        return {site: set(map(int, ids)) for site, ids in json.loads(metadata.get(TRAINED_ON, "{}")).items()}
    except (ValueError, TypeError, AttributeError):
        raise _damaged() from None


def trained_files(metadata: Mapping[str, str]) -> Stretches:
    """What a model learnt from, by file. A photo is the stretch from 0 to 0."""
    try:
        record = json.loads(metadata.get(TRAINED_FILES, "{}"))
        return {file: [(float(start), float(end)) for start, end in spans] for file, spans in record.items()}
    except (ValueError, TypeError, AttributeError):
        raise _damaged() from None


def overlaps(stretches: Stretches, origin: str | None, start: float = 0, end: float = 0) -> bool:
    """Whether a photo, or a part of a video, is in any of the stretches. Those that only touch are apart."""
    spans = stretches.get(file_of(origin), ()) if origin else ()
    return any(start == first or min(end, last) - max(start, first) > 1e-3 for first, last in spans)


def keep(db: Database, model_id: str, metadata: Mapping[str, str]) -> None:
    """Note what a model learnt from, so that its file needn't be read again."""
    if stretches := trained_files(metadata):
        db.set_note(f"learnt by {model_id}", stretches)


def captures(db: Database, model_id: str) -> list[int]:
    """The ids of those of a model's own captures that it had learnt from."""
    if not (stretches := db.note(f"learnt by {model_id}")):
        return []
    from_files = "SELECT id, origin, offset, offset + duration FROM captures WHERE origin IS NOT NULL AND model = ?"
    return [capture for capture, *stretch in db.rows(from_files, model_id) if overlaps(stretches, *stretch)]


def _damaged() -> ModelError:
    return ModelError("A model has a damaged record of what it learnt from. Adapt again.")
