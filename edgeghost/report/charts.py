"""The charts of an evaluation: ROC, precision–recall, scores by class, and reliability."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from edgeghost.evaluation import Calibration, Evaluation, Histogram, Metric, Sweep
from edgeghost.evaluation.arrays import Floats
from edgeghost.report.canvas import Chart, Theme, legend

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DASHES: tuple[Any, ...] = ("-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.5, 1, 1.5)))
"""Series differ in line as well as in colour, for a page printed in grey."""

MOST_CLASSES = 6


@dataclass(frozen=True)
class Point:
    """The operating point on a curve. Its intervals are drawn as a cross."""

    x: Metric
    y: Metric
    name: str


def thinned(x: Floats, y: Floats, *, cells: int = 600) -> tuple[Floats, Floats]:
    """A curve without the points that no screen could tell from their neighbours. Corners stay."""
    moves = (np.diff((x * cells).astype(np.int32)) != 0) | (np.diff((y * cells).astype(np.int32)) != 0)
    kept = np.append(True, moves) | np.append(moves, True)
    return x[kept], y[kept]


def roc_chart(sweeps: Mapping[str, Sweep], *, point: Point | None = None) -> Chart:
    """The ROC curve of each named sweep. A lone curve may have an empty name, and then has no legend."""

    def draw(axes: "Axes", theme: Theme) -> None:
        _diagonal(axes, theme)
        curves = {name: thinned(roc.fpr, roc.recall) for name, each in sweeps.items() if (roc := each.roc())}
        _curves(axes, theme, curves, point, "lower right", drawstyle="default")

    return Chart(
        name="roc",
        title="ROC curve",
        caption="Each point is one threshold. Nearer the top left is better; the diagonal is a coin toss.",
        x_title="False positive rate",
        y_title="Recall",
        draw=draw,
    )


def pr_chart(sweeps: Mapping[str, Sweep], *, point: Point | None = None) -> Chart:
    """The precision–recall curve of each named sweep, as the steps whose area is average precision."""

    def draw(axes: "Axes", theme: Theme) -> None:
        curves = {
            name: thinned(np.append(0, pr.recall), np.append(pr.precision[0], pr.precision))
            for name, each in sweeps.items()
            if (pr := each.pr())
        }
        _curves(axes, theme, curves, point, "lower left", drawstyle="steps-pre")

    return Chart(
        name="precision-recall",
        title="Precision–recall curve",
        caption="Nearer the top right is better. It sinks where positives are rarer; the ROC curve doesn't.",
        x_title="Recall",
        y_title="Precision",
        draw=draw,
    )


def histogram_chart(histogram: Histogram, *, threshold: float | None = None) -> Chart:
    """Scores by class. Each class adds up to 100%, so that a rare one stays visible."""

    def draw(axes: "Axes", theme: Theme) -> None:
        edges, entries = histogram.edges, []
        for index, (label, counts) in enumerate(list(histogram.counts.items())[:MOST_CLASSES]):
            heights, colour = counts / (counts.sum() or 1), theme.colour(index)
            axes.stairs(heights, edges, fill=True, color=colour, alpha=0.18)
            line = axes.stairs(heights, edges, color=colour, linewidth=1.6, linestyle=_dash(index))
            entries.append((line, f"{label} ({counts.sum():,.0f})"))
        if threshold is not None:
            axes.axvline(threshold, color=theme.ink, linewidth=1.2, gid="threshold")
        # The empty band at the top is for the legend.
        axes.set(xlim=(edges[0], edges[-1]), ylim=(0, axes.get_ylim()[1] * (1.08 + 0.1 * len(entries))))
        axes.set_yticks([tick for tick in axes.get_yticks() if tick <= min(1.001, axes.get_ylim()[1])])
        axes.yaxis.set_major_formatter(_percent)
        left = threshold is not None and threshold >= edges.mean()
        legend(axes, entries, "upper left" if left else "upper right")

    return Chart(
        name="scores",
        title="Scores by class",
        caption="The upright line is the threshold. Where classes overlap, no threshold can part them.",
        x_title="Score",
        y_title="Share of the class",
        draw=draw,
    )


def reliability_chart(calibration: Calibration, *, positive: str) -> Chart:
    """The share of positives among items with similar scores."""

    def draw(axes: "Axes", theme: Theme) -> None:
        _unit_square(axes)
        _diagonal(axes, theme)
        rows = [(each.score, each.positive.value, each.positive.low, each.positive.high) for each in calibration.bins]
        scores, shares, lows, highs = np.array(rows, dtype=np.float64).reshape(-1, 4).T
        axes.vlines(scores, lows, highs, color=theme.colour(0), linewidth=1.4, alpha=0.5, clip_on=False)
        axes.plot(scores, shares, "o", color=theme.colour(0), markersize=6, clip_on=False, zorder=3)
        axes.xaxis.set_major_formatter("{x:.1f}")

    return Chart(
        name="reliability",
        title="Reliability",
        caption="On the diagonal, a score can be read as a probability. The bars are 95% intervals.",
        x_title="Mean score",
        y_title=f"Share that is {positive}",
        draw=draw,
    )


def evaluation_charts(evaluation: Evaluation) -> list[Chart]:
    """Every chart that the evaluation's labels can support."""
    charts, metrics, name = [], evaluation.metrics, f"threshold {evaluation.threshold:g}"
    if evaluation.sweep and evaluation.sweep.complete:
        sweeps = {"": evaluation.sweep}
        charts.append(roc_chart(sweeps, point=Point(metrics["fpr"], metrics["recall"], name)))
        charts.append(pr_chart(sweeps, point=Point(metrics["recall"], metrics["precision"], name)))
    if evaluation.histogram and evaluation.histogram.counts:
        charts.append(histogram_chart(evaluation.histogram, threshold=evaluation.threshold))
    if evaluation.calibration and evaluation.calibration.bins:
        charts.append(reliability_chart(evaluation.calibration, positive=evaluation.classes.target))
    return charts


def _curves(
    axes: "Axes",
    theme: Theme,
    curves: Mapping[str, tuple[Floats, Floats]],
    point: Point | None,
    place: str,
    *,
    drawstyle: str,
) -> None:
    _unit_square(axes)
    entries = []
    for index, (name, (x, y)) in enumerate(curves.items()):
        style: dict[str, Any] = {"color": theme.colour(index), "linestyle": _dash(index)}
        (line,) = axes.plot(x, y, drawstyle=drawstyle, clip_on=False, zorder=3, **style)
        if name:
            entries.append((line, name))
    if point and point.x.value is not None and point.y.value is not None:
        across, up = point.x, point.y
        style = {"color": theme.ink, "clip_on": False, "zorder": 4}
        cross = [
            [across.low, across.high, None, across.value, across.value],
            [up.value, up.value, None, up.low, up.high],
        ]
        axes.plot(*np.array(cross, dtype=np.float64), linewidth=1.1, gid="intervals", **style)
        (dot,) = axes.plot([point.x.value], [point.y.value], "o", ms=8, mec=theme.paper, gid="point", **style)
        entries.append((dot, point.name))
    legend(axes, entries, place)


def _dash(index: int) -> Any:
    return DASHES[index % len(DASHES)]


def _percent(value: float, _: object) -> str:
    return f"{round(100 * value, 4):g}%"


def _unit_square(axes: "Axes") -> None:
    axes.set(xlim=(0, 1), ylim=(0, 1))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(np.linspace(0, 1, 6))
        axis.set_major_formatter(_percent)


def _diagonal(axes: "Axes", theme: Theme) -> None:
    axes.plot([0, 1], [0, 1], color=theme.muted, linewidth=0.8, linestyle=(0, (3, 3)))
