"""The running report."""

from typing import Any

import numpy as np

from edgeghost.console.context import Context
from edgeghost.console.routing import Share, get
from edgeghost.evaluation import Evaluation, Sweep
from edgeghost.evaluation.arrays import Floats
from edgeghost.field.reporting import Report
from edgeghost.report.charts import thinned
from edgeghost.report.wording import metric_lines

MOST_BREAKDOWN = 4
"""With more negative classes than this, only those that have a figure get a line."""


@get("/api/report")
def report(context: Context, /, *, threshold: Share | None = None) -> dict[str, Any]:
    result = Report.of(context.survey(), threshold)
    return result.to_json() | shown(result.evaluation)


def shown(evaluation: Evaluation) -> dict[str, Any]:
    """An evaluation in words, and its curves as points to draw."""
    few = len(evaluation.fpr_among) <= MOST_BREAKDOWN
    lines = [
        vars(line) | {"metric": line.metric.to_json()}
        for line in metric_lines(evaluation, noun="captures")
        if few or not line.part or line.metric.value is not None
    ]
    return {"lines": lines, "curves": _curves(evaluation.sweep)}


def _curves(sweep: Sweep | None) -> dict[str, Any] | None:
    if not (sweep and (roc := sweep.roc()) and (pr := sweep.pr())):
        return None
    return {
        "roc": _points(roc.fpr, roc.recall),
        "pr": _points(np.append(0, pr.recall), np.append(pr.precision[0], pr.precision)),
    }


def _points(x: Floats, y: Floats) -> Any:
    return np.column_stack(thinned(x, y)).round(4).tolist()
