"""`edgeghost compare`."""

from pathlib import Path
from typing import Annotated

import typer

from edgeghost.cli.dataset_options import EncodingOption, LabelColumnOption, NegativeOption, SheetOption, progress_bar
from edgeghost.cli.options import JsonOption, PositiveOption
from edgeghost.cli.report import SitesOption
from edgeghost.cli.report_options import ChartFormatOption, ChartsOption, HtmlOption, deliver


def compare(
    models: Annotated[
        list[str],
        typer.Argument(help="ONNX files, `default`, a site's models (`current`, a name, an id), or score columns."),
    ],
    on: Annotated[
        Path | None, typer.Option(metavar="PATH", help="A folder of class folders, or a table. Default: the site.")
    ] = None,
    sites: SitesOption = None,
    recall: Annotated[
        list[float] | None, typer.Option(metavar="R", help="Compare FPR at this recall. Default: 0.9, 0.95, 0.99.")
    ] = None,
    fpr: Annotated[
        list[float] | None, typer.Option(metavar="F", help="Compare recall at this FPR. Default: 0.01, 0.05, 0.1.")
    ] = None,
    positive: PositiveOption = None,
    negative: NegativeOption = None,
    label_column: LabelColumnOption = None,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
    html: HtmlOption = None,
    charts: ChartsOption = None,
    chart_format: ChartFormatOption = "png",
    as_json: JsonOption = False,
) -> None:
    """Say which of two or more models is better on the same items.

    Examples: edgeghost compare current new.onnx; edgeghost compare orange green --on scores.csv
    """
    from edgeghost import assess
    from edgeghost.evaluation.comparison import FPRS, RECALLS
    from edgeghost.report.assessments import contest_document
    from edgeghost.report.files import ReportFiles

    files = ReportFiles(html=html, charts=charts, chart_format=chart_format)
    files.check(inputs=[*map(Path, models), *([on] if on else [])])
    contest = assess.compare(
        models,
        on=on,
        sites=sites or (),
        positive=positive or (),
        negative=negative or (),
        recalls=recall or RECALLS,
        fprs=fpr or FPRS,
        table=assess.TableOptions(label_column=label_column, sheet=sheet, encoding=encoding),
        progress=progress_bar,
    )
    deliver(contest_document(contest), contest.to_json(), files, as_json=as_json)
