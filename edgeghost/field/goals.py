"""What a threshold is chosen for."""

import math
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

from edgeghost.classes import Classes, resolve
from edgeghost.errors import InputError

if TYPE_CHECKING:
    from edgeghost.site import Site

Kind = Literal["recall", "fpr", "precision", "false_alarms_per_hour", "cost"]


@dataclass(frozen=True)
class Goal:
    """A least recall or precision, a greatest FPR or number of false alarms an hour, or the least cost.

    For `cost`, `value` is what a miss costs, in false alarms. `among` narrows FPR to one negative class.
    """

    kind: Kind
    value: float
    among: str | None = None

    def __post_init__(self) -> None:
        if self.among is not None and self.kind != "fpr":
            raise InputError("--among goes with --fpr, as in: --fpr 0.05 --among CLASS")
        if self.kind in ("false_alarms_per_hour", "cost"):
            if not 0 <= self.value < math.inf:
                raise InputError(f"{self.option} takes a number from 0 up; got {self.value:g}.")
        elif not 0 <= self.value <= 1:
            example = 0.05 if self.kind == "fpr" else 0.9
            raise InputError(f"{self.option} takes a share from 0 to 1, such as {example}; got {self.value:g}.")

    @classmethod
    def of_costs(cls, costs: str) -> "Goal":
        """The least cost, from `MISS:FALSE_ALARM` as it was typed."""
        try:
            miss, false_alarm = map(float, costs.split(":"))
        except ValueError:
            miss = false_alarm = math.nan
        if not (0 < miss < math.inf and 0 < false_alarm < math.inf):
            raise InputError(f"--cost takes two numbers above 0, MISS:FALSE_ALARM, such as 5:1; got {costs!r}.")
        return cls("cost", miss / false_alarm)

    @property
    def option(self) -> str:
        """The command-line option that asks for this goal."""
        return "--" + self.kind.replace("_", "-")

    @property
    def is_ceiling(self) -> bool:
        """Whether less is better."""
        return self.kind not in ("recall", "precision")

    @property
    def ratio(self) -> str:
        """The name of the ratio that the goal limits."""
        return "false_alarms" if self.kind == "false_alarms_per_hour" else self.kind

    def resolved(self, classes: Classes) -> "Goal":
        """This goal with `among` spelt as the model spells it."""
        if self.among is None:
            return self
        return replace(self, among=resolve(self.among, classes.negative, what="negative class"))

    def limit(self, value: float) -> str:
        """A limit on the goal's metric, in words: `recall ≥ 90%`."""
        if self.kind == "false_alarms_per_hour":
            return f"false alarms an hour ≤ {float(f'{value:.3g}'):g}"
        name = "FPR" if self.kind == "fpr" else self.kind
        among = f" among {self.among}" if self.among else ""
        return f"{name}{among} {'≤' if self.is_ceiling else '≥'} {100 * value:.4g}%"

    def __str__(self) -> str:
        if self.kind == "cost":
            return f"the least cost (miss : false alarm = {self.value:.3g} : 1)"
        return self.limit(self.value)

    def to_json(self) -> dict[str, Any]:
        """What `Goal(**json)` reads back."""
        return asdict(self)


def site_goal(site: "Site", model_id: str | None = None) -> Goal | None:
    """The goal that a site's review queue works toward, if it has one."""
    stored = site.note(f"goal of {site.models.get(model_id).id}")
    return Goal(**stored) if stored else None


def set_goal(site: "Site", goal: Goal | None, model_id: str | None = None) -> None:
    """Make the review queue work toward a goal, or toward none."""
    model = site.models.get(model_id)
    site.set_note(f"goal of {model.id}", goal.resolved(model.classes).to_json() if goal else None)
