"""Options that save a report as files."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from edgeghost.cli.output import print_json, say

if TYPE_CHECKING:
    from edgeghost.evaluation import Sweep
    from edgeghost.report.document import Document
    from edgeghost.report.files import ReportFiles

HtmlOption = Annotated[Path | None, typer.Option(metavar="FILE", help="Save the report as one HTML file.")]
ChartsOption = Annotated[Path | None, typer.Option(metavar="DIR", help="Save each chart in this folder.")]
ChartFormatOption = Annotated[Literal["png", "svg"], typer.Option(help="The format of --charts.")]
ThresholdsOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Save the figures at every 0.01 of threshold, as CSV.")
]
CurvesOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Save every point of the ROC and PR curves, as CSV.")
]


def deliver(
    document: "Document", result: object, files: "ReportFiles", sweep: "Sweep | None" = None, *, as_json: bool
) -> None:
    """Print a report, or its result as JSON, and save the files that were asked for."""
    saved = files.write(document, sweep)
    if as_json:
        for note in document.notes:
            say(note)
        print_json(result)
    else:
        from edgeghost.report.terminal import show

        show(document)
    for path in saved:
        say(f"Saved {path}")
