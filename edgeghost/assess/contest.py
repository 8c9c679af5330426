"""`compare`: which model is better on a folder, a table, or the labels of one or more sites."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from edgeghost.assess.assessment import is_folder
from edgeghost.assess.items import Items
from edgeghost.assess.table import TableOptions, table_items
from edgeghost.errors import InputError
from edgeghost.evaluation import Comparison, compare_scores, swap_warning
from edgeghost.evaluation.comparison import FPRS, RECALLS
from edgeghost.evaluation.result import negative_name

if TYPE_CHECKING:
    from edgeghost.parallel import Progress

SHOWN = 10


@dataclass(frozen=True)
class Disagreements:
    """The items that raise an alarm with some models and not others, when all are held to one recall."""

    recall: float
    thresholds: dict[str, float]
    count: int
    sharpest: list[int]
    """The indices of those whose ranks differ most."""


@dataclass(frozen=True)
class Contest:
    """A comparison, and the items behind it."""

    items: Items
    comparison: Comparison
    disagreements: Disagreements | None

    @property
    def notes(self) -> tuple[str, ...]:
        models, classes = self.comparison.models, self.items.classes
        swaps = [f"{model.name}: {note}" for model in models for note in swap_warning(model.roc_auc, classes)]
        return (*swaps, *self.items.notes)

    def to_json(self) -> dict[str, Any]:
        items, result = self.items, self.comparison.to_json()
        for model in result["models"]:
            model.update(asdict(items.models[model["name"]]) if items.models else {})
        disagreements = self.disagreements and asdict(self.disagreements) | {
            "sharpest": [
                {
                    "item": items.names[index],
                    "label": str(items.labels[index]),
                    "scores": {name: float(scores[index]) for name, scores in items.scores.items()},
                }
                for index in self.disagreements.sharpest
            ]
        }
        return result | {
            "positive": list(items.classes.positive),
            "weighted": items.weights is not None,
            "disagreements": disagreements,
            "left_out": dict(items.left_out),
            "notes": list(self.notes),
        }


def compare(
    models: Sequence[str | Path],
    *,
    on: str | Path | None = None,
    sites: Sequence[Path] = (),
    positive: Sequence[str] = (),
    negative: Sequence[str] = (),
    recalls: Sequence[float] = RECALLS,
    fprs: Sequence[float] = FPRS,
    table: TableOptions | None = None,
    progress: "Progress | None" = None,
) -> Contest:
    """Compare models `on` a folder, score columns `on` a table, or else models on the labels of `sites`."""
    typed = [str(model) for model in models]
    if len(typed) < 2:
        raise InputError("Name at least two models to compare or, with --on TABLE, two score columns.")
    if on is None:
        if negative or table not in (None, TableOptions()):
            raise InputError("--negative and a table's options need --on. A site knows its own classes.")
        from edgeghost.assess.sites import site_items

        items = site_items(sites, typed, positive=positive, progress=progress)
    elif is_folder(Path(on), table):
        from edgeghost.assess.folder import folder_items
        from edgeghost.assess.sites import find_models

        classifiers = find_models(typed, sites, positive=positive)
        items = folder_items(Path(on), classifiers, negative=negative, progress=progress)
    else:
        items = table_items(Path(on), typed, positive=positive, negative=negative, options=table)
    comparison = compare_scores(
        items.truth,
        items.scores,
        weights=items.weights,
        recalls=recalls,
        fprs=fprs,
        positive=items.classes.target,
        negative=negative_name(items.classes),
    )
    if items.gap:
        comparison = replace(comparison, best=None, verdict=f"Can't tell yet: {items.gap}.")
    return Contest(items, comparison, _disagreements(items, comparison))


def _disagreements(items: Items, comparison: Comparison) -> Disagreements | None:
    firsts = {model.name: model.fpr_at_recall[0] for model in comparison.models if model.fpr_at_recall}
    thresholds = {name: first.threshold for name, first in firsts.items() if first.threshold is not None}
    if not thresholds:
        return None
    fired = np.array([items.scores[name] >= threshold for name, threshold in thresholds.items()])
    split = np.flatnonzero(fired.any(axis=0) & ~fired.all(axis=0))
    # Scales differ between models, so the gap is in rank: how many items score at least as much.
    ranks = [np.sum(model.sweep.above(items.scores[model.name][split]), axis=0) for model in comparison.models]
    sharpest = split[np.argsort(-np.ptp(ranks, axis=0), kind="stable")[:SHOWN]]
    return Disagreements(next(iter(firsts.values())).level, thresholds, len(split), sharpest.tolist())
