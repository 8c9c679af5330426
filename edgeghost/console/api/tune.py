"""Advice, and changes to the threshold."""

from typing import Any

from pydantic import BaseModel, ConfigDict, StrictBool

from edgeghost.console.api.captures import capture_json
from edgeghost.console.api.results import shown
from edgeghost.console.context import AUTHOR, Context
from edgeghost.console.routing import Share, StrictShare, Text, get, post
from edgeghost.errors import InputError
from edgeghost.evaluation import Evaluation
from edgeghost.field import tuning
from edgeghost.field.gallery import Search, find_captures
from edgeghost.field.goals import Goal, Kind, site_goal
from edgeghost.field.reporting import HEADLINES, Report

FLIPS = 6
HISTORY = 50


class GivenGoal(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, strict=True)
    kind: Kind
    value: float
    among: Text | None = None


@get("/api/threshold")
def threshold(context: Context, /) -> dict[str, Any]:
    site, model = context.site, context.site.models.get()
    standing, goal = tuning.standing(site, model.id), site_goal(site, model.id)
    history = site.thresholds.history(model.id)
    return standing.to_json() | {
        "pursued": goal and goal.to_json(),
        "can_undo": bool(history) and history[-1].previous != 0,
        "history": [
            {name: getattr(change, name) for name in ("value", "goal", "undo", "author", "time")}
            | {name: bool((change.evidence or {}).get(name)) for name in ("certified", "with_model")}
            for change in history[::-1][:HISTORY]
        ],
    }


@get("/api/threshold/preview")
def preview(context: Context, /, *, threshold: Share) -> dict[str, Any]:
    """Only what moves with the threshold, so that it can follow a finger."""
    report = Report.of(context.survey(), threshold)
    figures, classes = report.figures, report.survey.model.classes
    evaluation = Evaluation(
        threshold=threshold,
        classes=classes,
        confusion=report.counted,
        estimated=figures.matrix,
        metrics=figures.shares(HEADLINES),
        fpr_among={name: figures.fpr_among(name) for name in classes.negative if report.labels[name]},
    )
    flips = find_captures(context.site, Search(outcome="flips", threshold=threshold), count=FLIPS)
    moved = {"total": flips.total, "captures": [capture_json(each) for each in flips.captures]}
    return evaluation.to_json() | shown(evaluation) | {"flips": moved}


@post("/api/advice")
def advice(context: Context, /, *, goal: GivenGoal, pursue: StrictBool = False) -> dict[str, Any]:
    result = tuning.tune(context.survey(), Goal(**goal.model_dump()))
    pursued = pursue and tuning.pursue(context.site, result)
    return result.to_json() | {"sentences": result.sentences(), "may_apply": result.may_apply(), "pursued": pursued}


@post("/api/threshold")
def set_threshold(
    context: Context,
    /,
    *,
    value: StrictShare | None = None,
    goal: GivenGoal | None = None,
    uncertified: StrictBool = False,
) -> object:
    if goal is not None and value is None:
        result = tuning.tune(context.survey(), Goal(**goal.model_dump()))
        tuning.apply_advice(context.site, result, uncertified=uncertified, author=AUTHOR)
    elif value is not None and goal is None:
        tuning.set_threshold(context.site, value, author=AUTHOR)
    else:
        raise InputError("Give either a value or a goal.")
    return threshold.function(context)


@post("/api/threshold/undo")
def undo_threshold(context: Context, /) -> object:
    tuning.undo_threshold(context.site, author=AUTHOR)
    return threshold.function(context)
