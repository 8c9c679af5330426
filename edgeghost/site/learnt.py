"""What a model learnt from. The record travels in its file, so that those pictures never flatter its figures."""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Protocol

from edgeghost.classes import Classes
from edgeghost.errors import InputError, ModelError
from edgeghost.site.thresholds import check_threshold

KEY = "edgeghost.learnt"


class Described(Protocol):
    """A classifier, as far as its record goes."""

    @property
    def metadata(self) -> Mapping[str, str]: ...
    @property
    def classes(self) -> Classes: ...


@dataclass(frozen=True)
class Learnt:
    """The record of one model and those that it was adapted from. It is empty for a model that never was."""

    captures: dict[str, dict[int, float | None]] = field(default_factory=dict)
    """By site and capture: the score from a head that had not seen it, if there was one."""
    files: dict[str, list[tuple[float, float]]] = field(default_factory=dict)
    """By `file_of` an origin: the first and last second of each stretch. A photo lasts from 0 to 0."""
    threshold: float | None = None
    """The one to start with."""
    positive: tuple[str, ...] = ()
    """The classes that the scores and the threshold are for."""
    labels: dict[str, str] = field(default_factory=dict)
    """The label that each picture or stretch had, by which a later correction shows."""

    @classmethod
    def of(cls, model: Described) -> "Learnt":
        """The record in a model's metadata, as it bears on a search for its positive classes."""
        if KEY not in model.metadata:
            return cls()
        try:
            stored = json.loads(model.metadata[KEY])
            record = cls(
                {
                    site: {int(capture): score and float(score) for capture, score in scores.items()}
                    for site, scores in stored["captures"].items()
                },
                {file: [(float(start), float(end)) for start, end in spans] for file, spans in stored["files"].items()},
                stored["threshold"] and check_threshold(stored["threshold"]),
                tuple(stored["positive"]),
                dict(stored.get("labels", {})),
            )
        except (ValueError, TypeError, AttributeError, KeyError, InputError):
            raise ModelError(f"The model's metadata {KEY} is damaged. Copy the model again.") from None
        return record if set(record.positive) == set(model.classes.positive) else record.unscored()

    def metadata(self) -> dict[str, str]:
        return {KEY: json.dumps(asdict(self))}

    def unscored(self) -> "Learnt":
        """A copy that says only what was learnt from."""
        captures = {site: dict.fromkeys(scores) for site, scores in self.captures.items()}
        return Learnt(captures, {file: list(spans) for file, spans in self.files.items()}, labels=dict(self.labels))

    def has_capture(self, site_id: str, capture: int) -> bool:
        return capture in self.captures.get(site_id, ())

    def held_out_score(self, site_id: str, capture: int) -> float | None:
        return self.captures.get(site_id, {}).get(capture)

    def has_stretch(self, origin: str | None, start: float = 0, end: float = 0) -> bool:
        """Whether a photo, or any of a part of a video, was learnt from. Stretches that only touch are apart."""
        spans = self.files.get(file_of(origin), ()) if origin else ()
        return any(start == first or min(end, last) - max(start, first) > 1e-3 for first, last in spans)


def file_of(origin: str) -> str:
    """The part of an origin that stands for the file's content, whatever its name and however it was cropped."""
    return re.split("[ -]", origin, maxsplit=1)[0]
