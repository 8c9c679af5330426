"""`edgeghost evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from edgeghost.cli.dataset_options import EncodingOption, LabelColumnOption, NegativeOption, SheetOption, progress_bar
from edgeghost.cli.goals import (
    AmongOption,
    CostOption,
    FalseAlarmsOption,
    FprOption,
    PrecisionOption,
    RecallOption,
    goal_from,
    share,
)
from edgeghost.cli.options import JsonOption, ModelOption, PositiveOption
from edgeghost.cli.report_options import (
    ChartFormatOption,
    ChartsOption,
    CurvesOption,
    HtmlOption,
    ThresholdsOption,
    deliver,
)


def evaluate(
    path: Annotated[Path, typer.Argument(help="A folder of class folders, or a table of scores and labels.")],
    model: ModelOption = None,
    threshold: Annotated[
        float | None, typer.Option(metavar="T", help="An alarm is a score of at least this. Default: 0.5.")
    ] = None,
    positive: PositiveOption = None,
    negative: NegativeOption = None,
    prevalence: Annotated[
        float | None,
        typer.Option(metavar="P", parser=share, help="Restate precision where this share is positive: 0.02, or 2%."),
    ] = None,
    recall: RecallOption = None,
    fpr: FprOption = None,
    among: AmongOption = None,
    precision: PrecisionOption = None,
    false_alarms_per_hour: FalseAlarmsOption = None,
    cost: CostOption = None,
    score_column: Annotated[str | None, typer.Option(metavar="NAME", help="The table's column of scores.")] = None,
    label_column: LabelColumnOption = None,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
    html: HtmlOption = None,
    charts: ChartsOption = None,
    chart_format: ChartFormatOption = "png",
    thresholds: ThresholdsOption = None,
    curves: CurvesOption = None,
    site: Annotated[Path | None, typer.Option(hidden=True)] = None,  # Scripts pass it to every command.
    as_json: JsonOption = False,
) -> None:
    """Measure a model on labelled photos, or the scores in a table. No site is touched.

    Examples: edgeghost evaluate photos --html report.html; edgeghost evaluate scores.csv --recall 0.9
    """
    from edgeghost import assess
    from edgeghost.report.assessments import assessment_document
    from edgeghost.report.files import ReportFiles

    goal = goal_from(
        recall=recall, fpr=fpr, among=among, precision=precision, false_alarms_per_hour=false_alarms_per_hour, cost=cost
    )
    files = ReportFiles(html=html, charts=charts, chart_format=chart_format, thresholds=thresholds, curves=curves)
    files.check(inputs=[path, *([Path(model)] if model else [])])
    assessment = assess.evaluate(
        path,
        model=model,
        threshold=threshold,
        positive=positive or (),
        negative=negative or (),
        prevalence=prevalence,
        goal=goal,
        score_column=score_column,
        table=assess.TableOptions(label_column=label_column, sheet=sheet, encoding=encoding),
        progress=progress_bar,
    )
    deliver(assessment_document(assessment), assessment.to_json(), files, assessment.evaluation.sweep, as_json=as_json)
