"""Running models over pictures, on every core."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edgeghost.assess.items import ModelFacts
from edgeghost.classes import listed
from edgeghost.errors import InputError, SourceError
from edgeghost.evaluation.arrays import Bools, Floats
from edgeghost.model import Classifier
from edgeghost.parallel import Progress, map_all
from edgeghost.sources.photos import open_photo


def by_name(classifiers: Sequence[Classifier], typed: Sequence[str]) -> dict[str, Classifier]:
    """Models under their own names or, where two share one, as they were typed."""
    if len(set(typed)) < len(typed):
        raise InputError(f"{Counter(typed).most_common(1)[0][0]} is given twice. Name different models.")
    names = Counter(classifier.name for classifier in classifiers)
    return {each.name if names[each.name] == 1 else text: each for each, text in zip(classifiers, typed, strict=True)}


@dataclass(frozen=True, eq=False)
class Scored:
    """Each model's scores for the pictures that could be read."""

    readable: Bools
    scores: dict[str, Floats]
    models: dict[str, ModelFacts]
    broken: list[str]

    @property
    def notes(self) -> tuple[str, ...]:
        return (f"Left out because they can't be read: {listed(self.broken, most=20)}.",) if self.broken else ()


def score_pictures(
    classifiers: Mapping[str, Classifier], pictures: Sequence[Path], names: Sequence[str], progress: Progress | None
) -> Scored:
    """Score every picture with every model. One that can't be read is left out for them all."""

    def score(path: Path) -> list[tuple[float, float]]:
        try:
            return [_timed(classifier, path) for classifier in classifiers.values()]
        except SourceError:
            return [(np.nan, np.nan)] * len(classifiers)

    rows = np.array(map_all(score, pictures, progress)).reshape(-1, len(classifiers), 2)
    readable = ~np.isnan(rows[:, 0, 0])
    scores, seconds = rows[readable].T
    models = {
        name: ModelFacts(each.id, each.size_bytes, 1000 * float(np.median(times)) if len(times) else None)
        for (name, each), times in zip(classifiers.items(), seconds, strict=True)
    }
    broken = [names[index] for index in np.flatnonzero(~readable).tolist()]
    return Scored(readable, dict(zip(classifiers, scores, strict=True)), models, broken)


def _timed(classifier: Classifier, path: Path) -> tuple[float, float]:
    prepared = classifier.prepare(open_photo(path))
    start = time.perf_counter()
    return classifier.predict(prepared).score, time.perf_counter() - start
