"""Labelled items with the scores of one or more models, wherever they came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from edgeghost.classes import Classes
from edgeghost.evaluation.arrays import Bools, Floats


@dataclass(frozen=True)
class ModelFacts:
    """Which model it was, and what it costs to run here."""

    id: str
    size_bytes: int
    milliseconds: float | None
    """The median time of one inference, on one thread."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Items:
    """Photos, rows or captures. Every sequence here has one entry for each."""

    source: str
    noun: str
    classes: Classes
    labels: NDArray[np.str_]
    names: Sequence[str]
    scores: Mapping[str, Floats]
    """By the name of the model, or of the column."""
    pictures: Sequence[Path] | None = None
    beside: Path | None = None
    """Without `pictures`, the folder in which `names` may be those of photos."""
    weights: Floats | None = None
    unsure: Sequence[float] = ()
    """The first model's scores for the items that are left out as unsure."""
    models: Mapping[str, ModelFacts] = field(default_factory=dict)
    left_out: Mapping[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    gap: str | None = None
    """Why these items can't stand for their source, if they can't."""

    @property
    def truth(self) -> Bools:
        return np.isin(self.labels, self.classes.positive)

    def picture(self, index: int) -> Path | None:
        """An item's picture, if it has one."""
        if self.pictures is not None:
            return self.pictures[index]
        if self.beside is None:
            return None
        try:
            path = (self.beside / self.names[index].replace("\\", "/")).resolve()
            # Someone else's table must not pull pictures from all over the disk into a report.
            return path if path.is_relative_to(self.beside.resolve()) and path.is_file() else None
        except (OSError, ValueError):
            return None
