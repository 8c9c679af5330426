"""What a report says, apart from how it looks. The terminal and the HTML page both show a `Document`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from edgeghost.evaluation import Confusion
from edgeghost.report.canvas import Chart
from edgeghost.report.wording import Line


@dataclass(frozen=True)
class Grid:
    """A table of text. The first `text_columns` are set to the left, and the rest to the right."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1


@dataclass(frozen=True)
class Matrix:
    """A confusion matrix, with the names of its two rows."""

    caption: str
    confusion: Confusion
    positive: str
    negative: str

    @property
    def rows(self) -> list[tuple[str, list[tuple[str, str, float]]]]:
        """Each true class, with the key, meaning and count of its two cells."""
        cells = self.confusion
        false_alarms = "false alarm" if cells.fp == 1 else "false alarms"
        return [
            (self.positive, [("TP", "caught", cells.tp), ("FN", "missed", cells.fn)]),
            (self.negative, [("FP", false_alarms, cells.fp), ("TN", "left alone", cells.tn)]),
        ]


@dataclass(frozen=True)
class Figures:
    """Metrics with their intervals. The page adds a sentence for each."""

    lines: Sequence[Line]


@dataclass(frozen=True)
class Exhibit:
    """An item worth looking at. Without a readable picture, its words are shown alone."""

    name: str
    caption: str
    picture: Path | None = None


@dataclass(frozen=True)
class Gallery:
    exhibits: Sequence[Exhibit]


Block = str | Grid | Matrix | Figures | Gallery | Chart
"""Text is a paragraph. Charts appear on the page only."""


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    page_only: bool = False


@dataclass(frozen=True, kw_only=True)
class Document:
    """A whole report."""

    title: str
    facts: Mapping[str, str] = field(default_factory=dict)
    """What was measured: the model, the source, the period."""
    summary: str = ""
    notes: Sequence[str] = ()
    """Warnings, shown ahead of the figures."""
    sections: Sequence[Section] = ()

    @property
    def charts(self) -> list[Chart]:
        return [block for section in self.sections for block in section.blocks if isinstance(block, Chart)]
