"""A site's report as a document."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, Any

import numpy as np

from edgeghost.classes import UNSURE
from edgeghost.evaluation import Metric
from edgeghost.field.reporting import HEADLINES, Report, Span, Stretch
from edgeghost.report.canvas import Chart, Theme, legend
from edgeghost.report.document import Document, Exhibit, Grid, Section
from edgeghost.report.sections import evaluation_sections, mistake_sections
from edgeghost.report.wording import count, estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TITLES = {"recall": "recall", "fpr": "FPR", "precision": "precision"}
MOST_MISTAKES = 8


def site_document(report: Report) -> Document:
    """The report of one site, or of several that are pooled."""
    evaluation = report.evaluation
    matrices, figures, *rest = evaluation_sections(evaluation, noun="captures")
    if report.figures.matrix is None:
        matrices = replace(matrices, title=f"{matrices.title}, labelled captures only")
    return Document(
        title="Pooled report" if report.sites else "Site report",
        facts=_facts(report),
        notes=evaluation.notes,
        sections=[
            matrices,
            figures,
            _unsure(report),
            _alarms(report),
            _trend(report.trend),
            _each_site(report.sites),
            *rest,
            *(replace(section, page_only=True) for section in mistake_sections(*_mistakes(report))),
        ],
    )


def fleet_document(reports: Sequence[Report]) -> Document:
    """Sites that use different models, side by side."""
    sections = []
    for report in reports:
        model, rows = report.survey.model, [*report.sites, report]
        sections.append(replace(_each_site(rows), title=f"{model.name} ({model.id}) at threshold {report.threshold}"))
    notes = ["These sites use different models. Scores of different models are never pooled."]
    notes += dict.fromkeys(note for report in reports for note in report.evaluation.notes)
    return Document(title="Report of several sites", notes=notes, sections=sections)


def fleet_json(reports: Sequence[Report]) -> dict[str, Any]:
    """Each site's report, and each model's."""
    sites = [each for report in reports for each in report.sites or [report]]
    return {"sites": [each.to_json() for each in sites], "models": [each.to_json() for each in reports]}


def moment(time: float | None) -> str:
    """A time to the minute, in the local zone."""
    return "" if time is None else f"{datetime.fromtimestamp(time):%Y-%m-%d %H:%M}"


def hourly(metric: Metric) -> str:
    """`1.2 (0.4 to 3.1)`, or why it is undefined."""
    if metric.value is None:
        return f"undefined: {metric.reason}"
    return f"{count(metric.value)} ({count(metric.low or 0)} to {count(metric.high or 0)})"


def _period(span: Span) -> str:
    when = " to ".join(dict.fromkeys(map(moment, (span.start, span.end))))
    return f"{span.captures:,} capture{'s' * (span.captures != 1)}" + (f", {when}" if when else "")


def _facts(report: Report) -> dict[str, str]:
    survey = report.survey
    given = ", ".join(f"{number:,} {label}" for label, number in report.labels.items() if number)
    facts = {
        "Sites" if report.sites else "Site": ", ".join(str(part.site.path) for part in survey.parts),
        "Model": f"{survey.model.name} ({survey.model.id})",
        "Threshold in force": str(report.standing or ""),
        "Logged": _period(report.logged),
        "Labels": given or "none",
        "Labels cover": _period(report.covered) if report.covered.captures else "",
    }
    return {name: fact for name, fact in facts.items() if fact}


def _unsure(report: Report) -> Section:
    rows = [[TITLES[name], estimate(metric)] for name, metric in report.worst_case.items()]
    title = f"Worst case: if all {report.labels[UNSURE]:,} unsure captures are errors"
    return Section(title, [Grid(["", "value (95% interval)"], rows, text_columns=2)] if rows else [])


def _alarms(report: Report) -> Section:
    hours, text = (
        report.survey.evidence.hours,
        f"{report.alarms:,} of {report.logged.captures:,} captures raise an alarm.",
    )
    if report.alarms_per_hour is not None:
        length, unit = (hours, "h") if hours >= 1 else (60 * hours, "min") if hours >= 1 / 60 else (3600 * hours, "s")
        false_alarms = hourly(report.evaluation.metrics["false_alarms_per_hour"])
        text += f" Over {count(round(length, 1))} {unit} of video that is {count(report.alarms_per_hour)} an hour."
        text += f" False alarms an hour: {false_alarms}."
    return Section("Alarms", [text])


def _trend(trend: Sequence[Stretch]) -> Section:
    if not any(metric.value is not None for stretch in trend for metric in stretch.metrics.values()):
        return Section("Over time", [])
    starts = [moment(each.span.start) for each in trend]
    if len(set(starts)) < len(starts):
        starts = [f"capture {each.first}" for each in trend]
    rows = [
        [start, f"{each.alarms:,}", f"{each.labels:,}", *map(_brief, each.metrics.values())]
        for start, each in zip(starts, trend, strict=True)
    ]
    return Section("Over time", [Grid(["from", "alarms", "labels", *TITLES.values()], rows), _trend_chart(trend)])


def _brief(metric: Metric) -> str:
    if metric.value is None or metric.low is None or metric.high is None:
        return "–"
    low, high = np.floor(100 * metric.low), np.ceil(100 * metric.high)
    return f"{100 * metric.value:.1f}% ({low:.0f}–{high:.0f})"


def _trend_chart(trend: Sequence[Stretch]) -> Chart:
    def draw(axes: "Axes", theme: Theme) -> None:
        entries = []
        for index, name in enumerate(HEADLINES):
            figures = [[each.value, each.low, each.high] for stretch in trend for each in [stretch.metrics[name]]]
            value, low, high = 100 * np.array(figures, dtype=np.float64).T
            x, colour = np.arange(1, len(trend) + 1) + 0.12 * (index - 1), theme.colour(index)
            axes.vlines(x, low, high, color=colour, linewidth=1.4, alpha=0.5)
            entries.append((axes.plot(x, value, marker="os^"[index], color=colour, linewidth=1.2)[0], TITLES[name]))
        axes.set(ylim=(0, 102), xticks=range(1, len(trend) + 1))
        legend(axes, entries, "best")

    caption = "Each stretch holds as many captures, and is judged by its own labels. The bars are 95% intervals."
    return Chart(name="trend", title="Over time", caption=caption, x_title="Stretch of the log", y_title="%", draw=draw)


def _each_site(reports: Sequence[Report]) -> Section:
    rows = [
        [
            "pooled" if each.sites else str(each.survey.parts[0].site.path),
            f"{each.logged.captures:,}",
            f"{sum(each.labels.values()):,}",
            *map(_brief, each.figures.shares(HEADLINES).values()),
        ]
        for each in reports
    ]
    return Section("Each site", [Grid(["site", "captures", "labels", *TITLES.values()], rows)] if rows else [])


def _mistakes(report: Report) -> tuple[list[Exhibit], list[Exhibit]]:
    missed, false_alarms = (
        [
            Exhibit(f"capture {capture.id}", f"{capture.label}, scored {capture.score:.3f}", capture.picture(kind))
            for capture in report.mistakes(alarms=kind == "peak", most=MOST_MISTAKES)
        ]
        for kind in ("plain", "peak")
    )
    return missed, false_alarms
