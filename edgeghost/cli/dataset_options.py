"""Options for reading a folder or a table of labelled items."""

from collections.abc import Iterable
from typing import Annotated, Any

import typer

NegativeOption = Annotated[
    list[str] | None,
    typer.Option(metavar="CLASS", help="A negative class. Repeat it for each; any other label is then an error."),
]
LabelColumnOption = Annotated[str | None, typer.Option(metavar="NAME", help="The table's column of true labels.")]
SheetOption = Annotated[str | None, typer.Option(metavar="NAME", help="The sheet of a workbook.")]
EncodingOption = Annotated[str | None, typer.Option(metavar="NAME", help="A table's encoding, such as cp932.")]


def progress_bar(results: Iterable[Any], total: int) -> Iterable[Any]:
    """Pass the results on, with a bar on standard error if that is a terminal, or else one line."""
    from rich.console import Console
    from rich.progress import track

    console, task = Console(stderr=True), f"Scoring {total:,} picture{'' if total == 1 else 's'}"
    if console.is_terminal:
        return track(results, task, total, console=console, transient=True)
    console.print(task)
    return results
