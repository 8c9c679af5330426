"""`evaluate`: how good one model is on a folder or a table."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from edgeghost.assess.items import Items
from edgeghost.assess.table import TableOptions, table_items
from edgeghost.classes import UNSURE
from edgeghost.errors import InputError
from edgeghost.evaluation import Evaluation, evaluate_scores
from edgeghost.evaluation.arrays import Floats
from edgeghost.evaluation.distribution import score_range

if TYPE_CHECKING:
    from edgeghost.field.advice import Advice
    from edgeghost.field.goals import Goal
    from edgeghost.parallel import Progress
from edgeghost.site.thresholds import DEFAULT_THRESHOLD

WORST = 10


@dataclass(frozen=True)
class Assessment:
    """The figures of one model, and the items behind them."""

    items: Items
    evaluation: Evaluation
    advice: "Advice | None" = None

    @property
    def scores(self) -> Floats:
        return next(iter(self.items.scores.values()))

    def worst(self, *, positive: bool) -> list[int]:
        """The indices of the misses, or of the false alarms, that the model was surest of."""
        fired = self.scores >= self.evaluation.threshold
        wrong = np.flatnonzero((self.items.truth == positive) & (fired != positive))
        order = np.argsort(self.scores[wrong] * (1 if positive else -1), kind="stable")
        return [int(index) for index in wrong[order[:WORST]]]

    def to_json(self) -> dict[str, Any]:
        items = self.items
        (name,) = items.scores
        scorer = {"model": {"name": name, **asdict(items.models[name])}} if items.models else {"score_column": name}
        mistakes = {
            kind: [
                {"item": items.names[index], "label": str(items.labels[index]), "score": float(self.scores[index])}
                for index in self.worst(positive=positive)
            ]
            for kind, positive in (("misses", True), ("false_alarms", False))
        }
        advice = {"advice": self.advice.to_json()} if self.advice else {}
        return self.evaluation.to_json() | advice | scorer | {"worst": mistakes}


def evaluate(
    path: str | Path,
    *,
    model: str | Path | None = None,
    threshold: float | None = None,
    positive: Sequence[str] = (),
    negative: Sequence[str] = (),
    prevalence: float | None = None,
    goal: "Goal | None" = None,
    score_column: str | None = None,
    table: TableOptions | None = None,
    progress: "Progress | None" = None,
) -> Assessment:
    """Evaluate a model on a folder of class folders, or the scores in a table. No site is touched."""
    path = Path(path)
    if is_folder(path, table):
        if score_column:
            raise InputError(f"{path} is a folder, and --score-column is for a table.")
        if threshold is not None and not 0 <= threshold <= 1:
            raise InputError(f"A model's scores run from 0 to 1, so the threshold can't be {threshold:g}.")
        from edgeghost.assess.folder import folder_items
        from edgeghost.model import Classifier

        classifier = Classifier.load(model, positive=positive)
        items = folder_items(path, {classifier.name: classifier}, negative=negative, progress=progress)
    elif model is not None:
        raise InputError(f"{path} already holds its scores. Leave out --model, or give a folder of photos.")
    else:
        columns = [score_column] if score_column else []
        items = table_items(path, columns, positive=positive, negative=negative, options=table)
    (scores,) = items.scores.values()
    used = DEFAULT_THRESHOLD if threshold is None else threshold
    if score_range(scores) == (0, 1) and not 0 <= used <= 1:
        raise InputError(f"The scores in {path.name} lie between 0 and 1, so the threshold can't be {used:g}.")
    evaluation = evaluate_scores(items.labels, scores, classes=items.classes, threshold=used, prevalence=prevalence)
    notes = evaluation.notes + items.notes
    if threshold is None and score_range(scores) != (0, 1):
        span = f"from {scores.min():g} to {scores.max():g}"
        notes += (f"The scores run {span}, so a threshold of {used} may mean little. Give one with --threshold.",)
    evaluation = replace(evaluation, left_out=items.left_out, notes=notes)
    if goal is None:
        return Assessment(items, evaluation)
    from edgeghost.field.advice import advise

    return Assessment(items, evaluation, advise(*_with_unsure(items, scores), items.classes, goal, current=used))


def _with_unsure(items: Items, scores: Floats) -> tuple[list[str], Floats]:
    """Labels and scores with the unsure items put back: they count against certifying a goal."""
    return [*items.labels.tolist(), *[UNSURE] * len(items.unsure)], np.append(scores, items.unsure)


def is_folder(path: Path, table: TableOptions | None) -> bool:
    """Whether a path is a folder of photos, and not a table."""
    if not path.exists():
        raise InputError(f"There is no {path}. Give a folder of class folders, or a table of scores and labels.")
    if path.is_dir() and table not in (None, TableOptions()):
        raise InputError(f"{path} is a folder, and --label-column, --sheet and --encoding are for a table.")
    return path.is_dir()
