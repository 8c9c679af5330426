"""The options that name a goal, shared by `tune` and `evaluate`."""

from typing import TYPE_CHECKING, Annotated

import typer

from edgeghost.errors import InputError

if TYPE_CHECKING:
    from edgeghost.field.goals import Goal


def share(typed: str) -> float:
    """A share as it is typed: 0.02, or 2%."""
    try:
        return float(typed.removesuffix("%") + "e-2" if typed.endswith("%") else typed)
    except ValueError:
        raise typer.BadParameter(f"{typed!r} is no share. Write it as 0.02 or 2%.") from None


RecallOption = Annotated[
    float | None, typer.Option(metavar="R", parser=share, help="Goal: catch at least this share, such as 0.9.")
]
FprOption = Annotated[
    float | None,
    typer.Option(metavar="F", parser=share, help="Goal: alarm on at most this share of negatives, such as 0.05."),
]
AmongOption = Annotated[str | None, typer.Option(metavar="CLASS", help="Count --fpr within this negative class only.")]
PrecisionOption = Annotated[
    float | None,
    typer.Option(metavar="P", parser=share, help="Goal: at least this share of alarms is right, such as 0.8."),
]
FalseAlarmsOption = Annotated[
    float | None, typer.Option(metavar="N", help="Goal: at most this many false alarms an hour of video.")
]
CostOption = Annotated[
    str | None, typer.Option(metavar="MISS:FALSE_ALARM", help="Goal: the least cost at these prices, such as 5:1.")
]


def goal_from(
    *,
    recall: float | None = None,
    fpr: float | None = None,
    among: str | None = None,
    precision: float | None = None,
    false_alarms_per_hour: float | None = None,
    cost: str | None = None,
) -> "Goal | None":
    """The goal that the options name, if they name one."""
    from edgeghost.field.goals import Goal, Kind

    limits: dict[Kind, float | None] = {
        "recall": recall,
        "fpr": fpr,
        "precision": precision,
        "false_alarms_per_hour": false_alarms_per_hour,
    }
    if among is not None and fpr is None:
        raise InputError("--among goes with --fpr, as in: --fpr 0.05 --among CLASS")
    goals = [Goal(kind, value, among if kind == "fpr" else None) for kind, value in limits.items() if value is not None]
    goals += [] if cost is None else [Goal.of_costs(cost)]
    if len(goals) > 1:
        raise InputError(f"Give one goal at a time, not {' and '.join(goal.option for goal in goals)}.")
    return goals[0] if goals else None
