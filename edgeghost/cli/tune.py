"""`edgeghost tune`."""

from typing import TYPE_CHECKING, Annotated

import typer

from edgeghost.cli.goals import (
    AmongOption,
    CostOption,
    FalseAlarmsOption,
    FprOption,
    PrecisionOption,
    RecallOption,
    goal_from,
)
from edgeghost.cli.options import JsonOption
from edgeghost.cli.output import print_json, print_result
from edgeghost.cli.report import KeptModelOption, SitesOption, open_sites
from edgeghost.errors import InputError

if TYPE_CHECKING:
    from edgeghost.field.goals import Goal
    from edgeghost.site import Site


def tune(
    recall: RecallOption = None,
    fpr: FprOption = None,
    among: AmongOption = None,
    precision: PrecisionOption = None,
    false_alarms_per_hour: FalseAlarmsOption = None,
    cost: CostOption = None,
    apply: Annotated[bool, typer.Option("--apply", help="Put the advice in force, in running feeds too.")] = False,
    uncertified: Annotated[bool, typer.Option("--uncertified", help="With --apply, accept a mere best guess.")] = False,
    value: Annotated[float | None, typer.Option("--set", metavar="T", help="Put this threshold in force.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Go back to the threshold before.")] = False,
    sites: SitesOption = None,
    model: KeptModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find the best threshold that meets a goal with 95% confidence. With no goal, show the threshold's history.

    Example: edgeghost tune --fpr 0.05 --apply
    """
    goal = goal_from(
        recall=recall, fpr=fpr, among=among, precision=precision, false_alarms_per_hour=false_alarms_per_hour, cost=cost
    )
    if (goal is not None) + (value is not None) + undo > 1:
        raise InputError("Give only one of: a goal, --set and --undo.")
    if apply and goal is None and value is None:
        raise InputError("--apply needs a goal, as in: edgeghost tune --recall 0.9 --apply")
    with open_sites(sites) as opened:
        if len(opened) > 1 and (goal is None or apply):
            raise InputError("Several sites can only be advised on. To see or change a threshold, give one --site.")
        if goal is not None:
            _advise(opened, goal, model, apply=apply, uncertified=uncertified, as_json=as_json)
        elif value is not None or undo:
            _change(opened[0], value, model, as_json=as_json)
        else:
            _show_history(opened[0], model, as_json=as_json)


def _advise(
    sites: list["Site"], goal: "Goal", model: str | None, *, apply: bool, uncertified: bool, as_json: bool
) -> None:
    from edgeghost.field import tuning
    from edgeghost.field.survey import Survey
    from edgeghost.report.site_advice import advice_document
    from edgeghost.report.terminal import show

    survey = Survey.of(sites, model)
    advice = tuning.tune(survey, goal)
    parts = survey.parts if len(survey.parts) > 1 else ()
    each = {str(part.site.path): tuning.tune(Survey((part,)), goal) for part in parts}
    applied = apply and advice.may_apply(uncertified=uncertified)
    if applied:
        tuning.apply_advice(sites[0], advice, uncertified=uncertified)
    pursued = not apply and len(sites) == 1 and tuning.pursue(sites[0], advice)
    if as_json:
        by_site = {"sites": [{"site": path, **own.to_json()} for path, own in each.items()]} if each else {}
        print_json(advice.to_json() | {"model": advice.model, "applied": applied} | by_site)
    else:
        show(advice_document(advice, each, applied=applied, pursued=pursued, may_apply=not apply and len(sites) == 1))
    if apply and not applied:
        raise InputError(advice.refusal)


def _change(site: "Site", value: float | None, model: str | None, *, as_json: bool) -> None:
    from edgeghost.field import tuning

    before = tuning.standing(site, model).threshold
    if value is None:
        tuning.undo_threshold(site, model)
    else:
        tuning.set_threshold(site, value, model)
    now = tuning.standing(site, model)
    text = f"The threshold is now {now}. It was {before}."
    print_result(now.to_json() | {"previous": before, "applied": True}, text, as_json=as_json)


def _show_history(site: "Site", model: str | None, *, as_json: bool) -> None:
    from dataclasses import asdict

    from edgeghost.field.tuning import standing
    from edgeghost.report.site_advice import history_document
    from edgeghost.report.terminal import show

    now, history = standing(site, model), site.thresholds.history(site.models.get(model).id)
    if as_json:
        print_json(now.to_json() | {"history": [asdict(change) for change in history]})
    else:
        show(history_document(now, history))
