"""Labels from a table."""

import math
from dataclasses import dataclass
from pathlib import Path

from edgeghost.classes import fold, resolve
from edgeghost.errors import InputError
from edgeghost.site import Site
from edgeghost.tables import read_table
from edgeghost.tables.numbers import numbers
from edgeghost.tables.table import BLANKS


@dataclass(frozen=True)
class Imported:
    """How many captures got a new label, how many had it already, and how many rows had none."""

    labelled: int
    unchanged: int
    empty: int


def import_labels(
    site: Site, path: str | Path, *, author: str | None = None, sheet: str | None = None, encoding: str | None = None
) -> Imported:
    """Store a table's columns `capture` and `label`. One bad row, which the error names, and nothing is stored."""
    site.models.get()
    known = {model.id: model.classes.labels for model in site.models.all()}
    every = [label for labels in known.values() for label in labels]
    table = read_table(Path(path), expect=["capture", "label"], labels=every, sheet=sheet, encoding=encoding)
    labels: dict[int, str] = {}
    empty = 0
    for row, (number, typed) in enumerate(zip(numbers(table, "capture").tolist(), table.text("label"), strict=True)):
        if fold(typed) in BLANKS and fold(typed) not in map(fold, every):
            empty += 1
            continue
        if not math.isfinite(number) or number % 1:
            raise table.error(row, "the capture must be a whole number, as `edgeghost export captures` gives it.")
        try:
            label = resolve(typed, known[site.captures.model_of(capture := int(number))], what="label")
        except InputError as error:
            raise table.error(row, str(error)) from None
        if labels.setdefault(capture, label) != label:
            raise table.error(row, f"capture {capture} is {label} here and {labels[capture]} above. Keep one.")
    standing = site.labels.standing()
    changed = [(capture, label) for capture, label in labels.items() if standing.get(capture) != label]
    site.labels.add(changed, author=author)
    return Imported(len(changed), len(labels) - len(changed), empty)
