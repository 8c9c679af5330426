"""Advice in words."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from edgeghost.evaluation.metric import TAIL

if TYPE_CHECKING:
    from edgeghost.field.advice import Advice


def explain(advice: "Advice") -> Iterator[str]:
    """What is recommended, how sure that is, and what it trades."""
    goal, threshold = advice.goal, advice.threshold
    if advice.status == "unknown":
        yield f"No threshold can be advised for {goal}: {advice.reason}."
    elif advice.status == "unreachable":
        yield f"This model can't reach {goal} at any threshold. Ease the goal, or improve the model."
    elif advice.status == "least_cost":
        yield f"Threshold {threshold} gives {goal}. That is an estimate, with no guarantee."
    elif advice.status == "certified":
        yield f"Threshold {threshold} is certified: {goal} with 95% confidence, from {advice.labels:,} labels."
        if advice.premature:
            yield f"It fires very differently from the best guess, {advice.guess}: label more before you rely on it."
        elif advice.unlabelled and advice.guess not in (None, threshold):
            yield f"More labels would move it toward the best guess, {advice.guess}."
        if advice.unsure:
            yield "Captures labelled unsure count as errors here. Settling them may allow a better threshold."
    elif threshold is None:
        yield f"No threshold meets {goal} on the {advice.labels:,} labels so far, but they are too few to rule one out."
    else:
        yield f"No threshold can be certified for {goal} from {advice.labels:,} labels. The best guess is {threshold}."
        yield from _shortfall(advice)
    if advice.change:
        yield _trade(advice)


def _shortfall(advice: "Advice") -> Iterator[str]:
    goal = advice.goal
    if advice.status == "unsure":
        yield "Captures labelled unsure count as errors. Without them the goal would be met: look at them again."
    elif advice.more_labels is None:
        yield "The goal is too close to the model's limit for more labels to be likely to settle it."
    else:
        beyond = advice.model and advice.more_labels > advice.unlabelled
        rest = f"; only {advice.unlabelled:,} captures are waiting, so keep the camera running" if beyond else ""
        yield f"About {advice.more_labels:,} more labels are needed{rest}."
    if goal.kind == "recall" and 0 < goal.value < 1 and advice.status == "needs_labels":
        least = math.ceil(math.log(TAIL) / math.log(goal.value))
        yield (
            f"That recall takes at least {least:,} captures labelled {advice.classes.target}; "
            "a goal for precision or false alarms takes far fewer labels where they are rare."
        )
    if advice.bound is not None:
        yield f"At the guess, what can be certified now is {goal.limit(_outward(advice.bound, goal.is_ceiling))}."


def _outward(bound: float, upward: bool) -> float:
    return (math.ceil if upward else math.floor)(bound * 1000) / 1000


def _trade(advice: "Advice") -> str:
    # Less than an hour of video says little about a day.
    scale, span = (24 / advice.hours, "in a day of feed") if advice.hours >= 1 else (1, "among these captures")
    parts = []
    for label, change in advice.change.items():
        if count := float(f"{abs(change) * scale:.3g}"):
            number = f"{count:,.0f}" if count >= 1 else f"{count:.1g}"
            plural = "" if number == "1" else "s"
            found = label in advice.classes.positive
            what = f"{label} capture{plural} found" if found else f"false alarm{plural} on {label}"
            parts.append(f"{number} {'more' if change > 0 else 'fewer'} {what}")
    if not parts:
        return f"It fires on the same captures as threshold {advice.current} does."
    return f"Against threshold {advice.current}, that is about {' and '.join(parts)} {span}."
