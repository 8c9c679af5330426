"""A document as tables in the terminal."""

from collections.abc import Iterator, Sequence

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from edgeghost.report.document import Block, Document, Figures, Gallery, Grid, Matrix
from edgeghost.report.text import printable
from edgeghost.report.wording import count

WIDEST = 100
MOST_EXHIBITS = 5


def show(document: Document, *, console: Console | None = None) -> None:
    """Print a document on standard output, without what only a page can show."""
    console = console or Console()
    for part in _parts(document):
        console.print(part, width=min(console.width, WIDEST))


def _text(text: str, style: str = "") -> Text:
    # Rich reads markup in a plain string, but never in a Text.
    return Text(printable(text), style=style)


def _parts(document: Document) -> Iterator[RenderableType]:
    yield _text(document.title, "bold")
    if document.facts:
        yield _pairs([(_text(name, "dim"), _text(fact)) for name, fact in document.facts.items()])
    if document.summary:
        yield from ("", _text(document.summary, "bold"))
    if document.notes:
        yield from ("", _pairs([(_text("Note", "bold yellow"), _text(note)) for note in document.notes]))
    for section in document.sections:
        parts = [] if section.page_only else [part for block in section.blocks for part in _block(block)]
        if parts:
            yield from ("", _text(section.title, "bold cyan"), *parts)


def _block(block: Block) -> Iterator[RenderableType]:
    match block:
        case str():
            yield _text(block)
        case Grid():
            yield _grid(block)
        case Matrix():
            rows = [
                [f"really {name}", *(f"{count(value)} {meaning} ({key})" for key, meaning, value in cells)]
                for name, cells in block.rows
            ]
            yield _grid(Grid([block.caption, "alarm", "no alarm"], rows, text_columns=3))
        case Figures():
            yield from _figures(block)
        case Gallery(exhibits):
            yield _pairs([(_text(each.name), _text(each.caption)) for each in exhibits[:MOST_EXHIBITS]])


def _figures(figures: Figures) -> Iterator[RenderableType]:
    rows = [["  " * line.part + line.name, line.value, line.interval, line.counts] for line in figures.lines]
    yield _grid(Grid(["", "value", "95% interval", "counts" if any(row[3] for row in rows) else ""], rows))
    undefined: dict[str, list[str]] = {}
    for line in figures.lines:
        if line.metric.reason:
            undefined.setdefault(line.metric.reason, []).append(f"FPR {line.name}" if line.part else line.name)
    for reason, names in undefined.items():
        yield _text(f"Undefined: {reason}." if len(undefined) == 1 else f"{', '.join(names)}: {reason}.")


def _grid(grid: Grid) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, header_style="", border_style="dim")
    for index, heading in enumerate(grid.header):
        left = index < grid.text_columns
        table.add_column(_text(heading, "dim"), justify="left" if left else "right", overflow="fold")
    for row in grid.rows:
        table.add_row(*map(_text, row))
    return table


def _pairs(rows: Sequence[tuple[Text, Text]]) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(overflow="fold")
    table.add_column(overflow="fold")
    for row in rows:
        table.add_row(*row)
    return table
