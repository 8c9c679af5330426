"""CSV in which a user's text stays text when a spreadsheet opens it."""

import csv
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, islice
from types import SimpleNamespace
from typing import TextIO

FORMULA_STARTS = tuple("=+-@＝＋－＠")
BATCH = 2000


@lru_cache(maxsize=4096)
def guarded(text: str) -> str:
    """The text, behind an apostrophe if a spreadsheet would take it for a formula."""
    return f"'{text}" if text.lstrip().startswith(FORMULA_STARTS) or text.startswith(("\t", "\r")) else text


def unguarded(text: str) -> str:
    """The text as it was before `guarded`."""
    return text[1:] if text.startswith("'") and guarded(text[1:]) == text else text


def csv_lines(rows: Iterable[Sequence[object]]) -> list[str]:
    """Each row as a line without its ending. Numbers keep every digit, and None is an empty cell."""
    lines: list[str] = []
    # The csv module quotes a carriage return only while its own line ending holds one, so it keeps that ending.
    writer = csv.writer(SimpleNamespace(write=lines.append))
    writer.writerows([guarded(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return [line[:-2] for line in lines]


def write_csv(stream: TextIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> int:
    """Write rows as they come, and return how many."""
    remaining, written = chain([header], rows), -1
    while lines := csv_lines(islice(remaining, BATCH)):
        stream.write("\n".join(lines) + "\n")
        written += len(lines)
    return written
