"""Labels from a table."""

import math
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from edgeghost.classes import DOUBTS, UNSURE, fold, match, resolve
from edgeghost.errors import InputError
from edgeghost.site import Site
from edgeghost.tables import Table, read_table
from edgeghost.tables.numbers import numbers
from edgeghost.tables.table import BLANKS

_SITE_ID = re.compile(r"[0-9a-f]{12}")


@dataclass(frozen=True)
class Imported:
    """How many captures got a new label, how many had it already, and how many rows had none."""

    labelled: int
    unchanged: int
    empty: int
    replaced: int
    """Those of `labelled` that had another label."""


def import_labels(
    site: Site, path: str | Path, *, author: str | None = None, sheet: str | None = None, encoding: str | None = None
) -> Imported:
    """Store a table's columns `capture` and `label`. One bad row, which the error names, and nothing is stored."""
    site.models.get()
    known = {model.id: model.classes.labels for model in site.models.all()}
    every = [label for labels in known.values() for label in labels]
    table = read_table(Path(path), expect=["capture", "label"], labels=every, sheet=sheet, encoding=encoding)
    export, labels, empty = _Export(table, site), dict[int, str | None](), 0
    for row, (number, typed) in enumerate(zip(numbers(table, "capture").tolist(), table.text("label"), strict=True)):
        if export.superseded(row):
            continue
        blank = fold(typed) in BLANKS and fold(typed) not in map(fold, every)
        if blank and not export.takes_back(row):
            empty += 1
            continue
        if not math.isfinite(number) or number % 1:
            raise table.error(row, "the capture must be a whole number, as `edgeghost export captures` gives it.")
        try:
            export.check(row, capture := int(number))
            label = None if blank else _label(typed, known[site.captures.model_of(capture)])
        except InputError as error:
            raise table.error(row, str(error)) from None
        if labels.setdefault(capture, label) != label:
            raise table.error(row, f"capture {capture} is {label} here and {labels[capture]} above. Keep one.")
    standing = site.labels.standing()
    changed = [(capture, label) for capture, label in labels.items() if standing.get(capture) != label]
    site.labels.add(changed, author=author)
    replaced = sum(standing.get(capture) is not None for capture, _ in changed)
    return Imported(len(changed), len(labels) - len(changed), empty, replaced)


def _label(typed: str, known: tuple[str, ...]) -> str:
    return UNSURE if fold(typed) in DOUBTS and match(typed, known) is None else resolve(typed, known, what="label")


class _Export:
    """What a table says of its rows if it began as an export. A number alone doesn't tell which capture is meant."""

    def __init__(self, table: Table, site: Site) -> None:
        self._site, self._id = site, site.id
        self._sites, self._sources, self._frames, self._stands = (
            table.text(heading) if table.has(heading) else [""] * len(table.rows)
            for heading in ("site", "source", "first_frame", "stands")
        )

    def superseded(self, row: int) -> bool:
        """Whether the row is a label that was later changed or taken back."""
        return _whole(self._stands[row]) == 0

    def takes_back(self, row: int) -> bool:
        """Whether a row without a label says that the capture's label was taken back."""
        return _whole(self._stands[row]) == 1 and fold(self._sites[row]) == self._id

    def check(self, row: int, capture: int) -> None:
        """Refuse another site's capture, and one whose number a restored backup has since given to another."""
        theirs, their_frame = fold(self._sites[row]), _whole(self._frames[row])
        if theirs != self._id and _SITE_ID.fullmatch(theirs):
            raise InputError(f"it is from site {theirs}, and this is site {self._id}. Name that one with --site.")
        # A spreadsheet may turn an id into a number, and a crew may have a column of their own named site.
        if theirs == self._id or (theirs and their_frame is not None):
            source, frame = self._site.captures.place_of(capture)
            if their_frame not in (None, frame) or _bare(self._sources[row]) not in ("", _bare(source)):
                raise InputError(
                    f"its source or first_frame isn't that of capture {capture} here (frame {frame} of {source}). "
                    "A restored backup uses later numbers afresh: delete the rows of captures that it never had. "
                    "If it is this capture all the same, delete the column site."
                )


def _whole(cell: str) -> int | None:
    found = re.fullmatch(r"([0-9]+)([.,]00?)?", cell)
    return int(found[1]) if found else None


def _bare(source: str) -> str:
    """As much of a source's name as survives any spreadsheet and code page."""
    return re.sub(r"[^a-zA-Z0-9]", "", unicodedata.normalize("NFC", source)).lower()
