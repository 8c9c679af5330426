"""Numbers as people write them: 0.8, 0,8, 80%, 8e-1, 1 234,5."""

import math
import re
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from edgeghost.classes import fold
from edgeghost.tables.table import BLANKS, Table

_TIDY = str.maketrans({"−": "-", "–": "-", "'": None, "’": None})
_NUMBER = re.compile(r"([+-]?)([\d.,]*\d[.,]?)(?:e([+-]?\d{1,4}))? ?(%?)")
_GROUPED = {mark: re.compile(rf"[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+") for mark in ".,"}
_OTHER = {".": ",", ",": "."}


def _parts(cell: str) -> re.Match[str] | None:
    """A number's sign, digits, exponent and percent sign."""
    return _NUMBER.fullmatch(re.sub(r"(?<=\d) (?=\d{3})", "", fold(cell).translate(_TIDY)))


def is_number(cell: str) -> bool:
    return _parts(cell) is not None


def numbers(table: Table, heading: str) -> NDArray[np.float64]:
    """A column as finite numbers, with NaN for an empty cell. Percentages become fractions."""
    column = table.find(heading)
    cells, in_percent = table.columns[column], "%" in table.header[column]
    if not in_percent and "_" not in "".join(cells):  # Python would read 0_8 as 8.
        with suppress(ValueError):
            values = np.array(cells, dtype=np.float64)
            if not np.isinf(values).any():
                return values

    def refuse(cell: str, problem: str) -> Exception:
        return table.error(cells.index(cell), f"{cell.strip()[:40]!r} in column {heading!r} {problem}")

    parts = {}
    for cell in dict.fromkeys(cells):
        if found := _parts(cell):
            parts[cell] = found.groups("")
        elif fold(cell) not in BLANKS:
            raise refuse(cell, "is not a number. Correct it, or empty the cell.")
    marks = {_decimal_mark(digits) for _, digits, _, _ in parts.values()} - {None}
    if not any("," in cell for cell in parts):
        marks = {"."}
    some_percent = any(percent for *_, percent in parts.values())
    in_percent = in_percent and any(re.match(r"0*([2-9]|1\d)", digits) for _, digits, _, _ in parts.values())
    read = {}
    for cell, (sign, digits, exponent, percent) in parts.items():
        mark = _decimal_mark(digits) or (next(iter(marks)) if len(marks) == 1 else None)
        if mark is None and not digits.isdigit():
            raise refuse(cell, "could hold a decimal mark or a thousands mark. Write it as 1234 or 1.234.")
        whole, _, fraction = digits.partition(mark or ".")
        grouped = mark is not None and _GROUPED[_OTHER[mark]].fullmatch(whole)
        if not (("0" + whole).isdigit() or grouped) or not ("0" + fraction).isdigit():
            raise refuse(cell, "is not a number. Correct it, or empty the cell.")
        # Moving the exponent, where dividing would round, makes 57% the very number 0.57.
        power = int(exponent or 0) - (2 if percent or in_percent else 0)
        read[cell] = float(f"{sign}0{re.sub('[.,]', '', whole)}.{fraction}e{power}")
        if math.isinf(read[cell]):
            raise refuse(cell, "is too large. Correct it, or empty the cell.")
        if some_percent and not percent and abs(read[cell]) > 1:
            raise refuse(cell, "has no % sign, and other rows do. Write them all the same way.")
    return np.array([read.get(cell, np.nan) for cell in cells], dtype=np.float64)


def _decimal_mark(digits: str) -> str | None:
    """The decimal mark that these digits prove, if they prove one. 1,234 proves nothing."""
    marks = re.findall("[.,]", digits)
    if not marks or (len(marks) == 1 and _GROUPED[marks[0]].fullmatch(digits)):
        return None
    last: str = marks[-1]
    return _OTHER[last] if marks.count(last) > 1 else last
