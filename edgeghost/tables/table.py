"""A user's table, as columns of text that remember their row numbers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from edgeghost.classes import fold, listed
from edgeghost.errors import TableError
from edgeghost.tables.writing import unguarded

BLANKS = frozenset({"", "-", "–", "—", "na", "n/a", "#n/a", "<na>", "nan", "null", "\\n"})
"""How people and programs write "no value", folded."""


def words(heading: str) -> tuple[str, ...]:
    """The form in which headings are compared: `True_Label`, `true label` and `TrueLabel:` are one."""
    return tuple(re.findall(r"[^\W_]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading))))


@dataclass(frozen=True)
class Table:
    """The rows under the header, without the empty ones."""

    name: str
    header: tuple[str, ...]
    columns: tuple[Sequence[str], ...]
    rows: Sequence[int]
    """The number of each row, as a spreadsheet shows it."""

    def has(self, heading: str) -> bool:
        """Whether a column has this heading, in any letter case."""
        return words(heading) in map(words, self.header)

    def find(self, heading: str) -> int:
        """The index of the one column with this heading, in any letter case."""
        found = [index for index, each in enumerate(self.header) if each == heading.strip()] or [
            index for index, each in enumerate(self.header) if words(each) == words(heading)
        ]
        if not found:
            named = listed([each for each in self.header if each], most=12)
            raise TableError(f"{self.name} has no column named {heading!r}. Its columns are: {named}.")
        if len(found) > 1:
            raise TableError(f"{self.name} has {len(found)} columns named {heading!r}. Rename all but one.")
        return found[0]

    def text(self, heading: str) -> list[str]:
        """A column's cells, without outer spaces."""
        cells = self.columns[self.find(heading)]
        clean = {cell: unguarded(cell.strip()) for cell in set(cells)}
        return [clean[cell] for cell in cells]

    def error(self, index: int, problem: str) -> TableError:
        """An error about one of `rows`, which names the file and the row."""
        return TableError(f"{self.name}, row {self.rows[index]}: {problem}")
