"""Items from a table of labels and scores."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import compress, islice
from pathlib import Path

import numpy as np

from edgeghost.assess.items import Items
from edgeghost.assess.labels import NO, YES, sort_labels
from edgeghost.classes import DEFAULT_POSITIVE, UNSURE, Classes, fold, listed, match
from edgeghost.errors import TableError
from edgeghost.evaluation.arrays import Floats
from edgeghost.tables import Table, read_table
from edgeghost.tables.numbers import is_number, numbers
from edgeghost.tables.table import BLANKS, words

LABEL_HEADINGS = (
    *("label", "labels", "true label", "truth", "ground truth", "actual", "y true", "y"),
    *("class", "true class", "target", "outcome", "标签", "类别"),
)
SCORE_WORDS = ("score", "scores", "probability", "prob", "proba", "confidence", "conf", "logit", "分数", "得分", "概率")
NAME_HEADINGS = ("file", "filename", "file name", "path", "source", "image", "photo", "picture", "name", "文件")
COUNTER_WORDS = ("id", "index", "row", "number", "no", "capture", "run", "frame", "unnamed", "site", "stands")
GLANCE = 200
"""This many cells tell what kind of column it is."""


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """What to say about a table that isn't plain from the table itself."""

    label_column: str | None = None
    sheet: str | None = None
    encoding: str | None = None


def table_items(
    path: Path,
    score_columns: Sequence[str] = (),
    *,
    positive: Sequence[str] = (),
    negative: Sequence[str] = (),
    options: TableOptions | None = None,
) -> Items:
    """The rows that have a label and a score in every column. With no columns named, the one likely column."""
    options = options or TableOptions()
    label_headings = [options.label_column] if options.label_column else LABEL_HEADINGS
    table = read_table(
        path,
        expect=[*label_headings, *(score_columns or SCORE_WORDS)],
        labels=[*positive, *negative],
        sheet=options.sheet,
        encoding=options.encoding,
    )
    label_column = options.label_column or _label_column(table, positive or [DEFAULT_POSITIVE])
    label_index = table.find(label_column)
    headings = [table.header[table.find(name)] for name in score_columns] or [_score_column(table, label_index)]
    if table.header[label_index] in headings:
        raise TableError(f"Column {label_column!r} can't hold both the labels and the scores.")
    _refuse_mixed_models(table)
    labelling = sort_labels(
        table.text(label_column),
        where=lambda index: f"{table.name}, row {table.rows[index]}",
        positive=positive,
        negative=negative,
    )
    scores = {heading: numbers(table, heading) for heading in headings}
    if not score_columns:
        _refuse_winners_confidence(table, headings[0], scores[headings[0]], labelling.classes)
    unscored = labelling.usable & np.isnan(list(scores.values())).any(axis=0)
    kept, notes = labelling.usable & ~unscored, labelling.notes
    if unscored.any():
        rows = [str(table.rows[index]) for index in np.flatnonzero(unscored).tolist()]
        notes += (f"Left out for having a label but no score: row{'s' * (len(rows) > 1)} {listed(rows)}.",)
    if labelling.left_out["unlabelled"] and kept.any():
        notes += ("Rows without a label are left out. If mostly high scores got labelled, recall reads too high.",)
    named = _headed(table, NAME_HEADINGS)
    names = table.columns[table.header.index(named[0])] if named else [f"row {row}" for row in table.rows]
    first = scores[headings[0]]
    return Items(
        source=str(path),
        noun="items",
        classes=labelling.classes,
        labels=labelling.labels[kept],
        names=list(compress(names, kept.tolist())),
        scores={heading: column[kept] for heading, column in scores.items()},
        unsure=first[(labelling.labels == UNSURE) & ~np.isnan(first)].tolist(),
        beside=path.parent if named else None,
        left_out=labelling.left_out | {"without_a_score": int(unscored.sum())},
        notes=notes,
    )


def _headed(table: Table, headings: Collection[str]) -> list[str]:
    wanted = {words(heading) for heading in headings}
    return [heading for heading in table.header if words(heading) in wanted]


def _glance(cells: Sequence[str]) -> list[str]:
    return list(islice(filter(str.strip, cells), GLANCE))


def _is_prediction(heading: str) -> bool:
    return any(word.startswith(("pred", "top1")) for word in words(heading))


def _label_column(table: Table, positive: Sequence[str]) -> str:
    holding = (
        heading
        for heading, cells in zip(table.header, table.columns, strict=True)
        if not _is_prediction(heading)
        and match(heading, positive) is None
        and any(match(cell, positive) for cell in _glance(list(dict.fromkeys(cells))))
    )
    return _only(table, _headed(table, LABEL_HEADINGS) or list(holding), "label")


def _score_column(table: Table, label_index: int) -> str:
    others = [(heading, index) for index, heading in enumerate(table.header) if heading and index != label_index]
    likely = [heading for heading, _ in others if set(words(heading)) & set(SCORE_WORDS)]
    numeric = [
        heading
        for heading, index in others
        if not set(words(heading)) & set(COUNTER_WORDS) and any(map(is_number, _glance(table.columns[index])))
    ]
    return _only(table, likely or numeric, "score")


def _only(table: Table, candidates: Sequence[str], what: str) -> str:
    if len(candidates) == 1:
        return candidates[0]
    if candidates:
        problem = f"has several columns that could hold the {what}s: {listed(candidates)}"
    else:
        problem = f"has no column that looks like the {what}s, among: {listed(list(filter(None, table.header)))}"
    raise TableError(f"{table.name} {problem}. Name one with --{what}-column.")


def _refuse_winners_confidence(table: Table, heading: str, scores: Floats, classes: Classes) -> None:
    """Many programs give the confidence in whichever class they predict. It is as high for a dog as for a cat."""
    if any(match(word, classes.positive) for word in words(heading)):
        return
    scored = ~np.isnan(scores)
    for column in filter(_is_prediction, table.header):
        cells = np.array([fold(cell) for cell in table.text(column)])[scored]
        predicted = set(cells.tolist()) - BLANKS
        if len(predicted) < 2 or not all(match(each, [*classes.labels, *YES, *NO]) for each in predicted):
            continue
        groups = [scores[scored][cells == each] for each in predicted]
        overlapping = max(map(np.min, groups)) < min(map(np.max, groups))
        if overlapping and min(map(np.median, groups)) >= scores[scored].max() / 2:
            raise TableError(
                f"{table.name}: {heading!r} is high whatever {column!r} says, so it seems to be the confidence in "
                f"whichever class was predicted. Give the score of {classes.target} in every row or, if this is it, "
                "name it with --score-column."
            )


def _refuse_mixed_models(table: Table) -> None:
    for heading in _headed(table, ["model"]):
        if len(models := sorted(set(table.text(heading)) - {""})) > 1:
            raise TableError(
                f"{table.name} mixes the scores of several models ({listed(models)}), which share no scale. "
                f"Keep the rows of one or, if {heading!r} means something else, rename that column."
            )
