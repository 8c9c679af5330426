"""`edgeghost report`."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from edgeghost.cli.options import JsonOption
from edgeghost.cli.output import say
from edgeghost.cli.report_options import (
    ChartFormatOption,
    ChartsOption,
    CurvesOption,
    HtmlOption,
    ThresholdsOption,
    deliver,
)
from edgeghost.errors import InputError

if TYPE_CHECKING:
    from edgeghost.site import Site

SitesOption = Annotated[
    list[Path] | None,
    typer.Option(
        "--site",
        metavar="DIR",
        help="The site's folder. Default: EDGEGHOST_SITE, else your data folder. Repeat it to pool several.",
    ),
]
KeptModelOption = Annotated[
    str | None,
    typer.Option("--model", metavar="ID", help="The id or name of a model that the site has used. Default: its own."),
]
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


@contextmanager
def open_sites(paths: Sequence[Path] | None) -> Iterator[list["Site"]]:
    """The sites that `SitesOption` names."""
    from edgeghost.site import Site

    with ExitStack() as stack:
        yield [stack.enter_context(Site(path)) for path in paths or ()] or [stack.enter_context(Site())]


def report(
    sites: SitesOption = None,
    threshold: Annotated[
        float | None, typer.Option(metavar="T", help="Replay the log at this threshold, changing nothing.")
    ] = None,
    since: Annotated[
        str | None, typer.Option(metavar="TIME", help="From this time: 2027-03-01, '2027-03-01 14:00', or 12h ago.")
    ] = None,
    until: Annotated[
        str | None, typer.Option(metavar="TIME", help="Up to this time, or to the end of this day.")
    ] = None,
    run: Annotated[list[int] | None, typer.Option(metavar="N", help="Only this run. Repeat it to add runs.")] = None,
    source: Annotated[str | None, typer.Option(metavar="TEXT", help="Only runs whose source holds this text.")] = None,
    model: KeptModelOption = None,
    html: HtmlOption = None,
    charts: ChartsOption = None,
    chart_format: ChartFormatOption = "png",
    thresholds: ThresholdsOption = None,
    curves: CurvesOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show a site's confusion matrix, and its figures estimated for the whole log.

    Example: edgeghost report --since 7d --html week.html
    """
    from edgeghost.field.reporting import Report
    from edgeghost.field.survey import Filter, Survey
    from edgeghost.report.files import ReportFiles
    from edgeghost.report.site_report import fleet_document, fleet_json, site_document

    files = ReportFiles(html=html, charts=charts, chart_format=chart_format, thresholds=thresholds, curves=curves)
    with open_sites(sites) as opened:
        files.check(inputs=[site.db.path for site in opened])
        now = opened[0].clock.now()
        only = Filter(since=_time(since, now), until=_time(until, now, day_ends=True), runs=run or (), source=source)
        reports = [Report.of(survey, threshold) for survey in Survey.by_model(opened, model, only=only)]
        if len(reports) == 1:
            (result,) = reports
            deliver(site_document(result), result.to_json(), files, result.evaluation.sweep, as_json=as_json)
            if result.figures.missing is None and not (as_json or html or charts):
                say("For the ROC and PR curves, add --html FILE.")
        elif thresholds or curves or charts:
            raise InputError("These sites use different models, whose curves are never pooled. Name one with --model.")
        else:
            deliver(fleet_document(reports), fleet_json(reports), files, as_json=as_json)


def _time(typed: str | None, now: float, *, day_ends: bool = False) -> float | None:
    if typed is None:
        return None
    text = typed.strip().removesuffix("ago").strip()
    try:
        if unit := _UNITS.get(text[-1:].lower()):
            return now - timedelta(**{unit: float(text[:-1])}).total_seconds()
        whole_day = day_ends and len(text) <= len("2027-03-01")
        return (datetime.fromisoformat(text) + timedelta(days=whole_day)).timestamp()
    except (ValueError, OverflowError):
        raise InputError(f"Can't read the time {typed!r}. Write 2027-03-01, '2027-03-01 14:00', 12h or 7d.") from None
