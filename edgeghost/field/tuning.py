"""Advice for a site, and changes to its threshold."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from edgeghost.errors import InputError, SiteError
from edgeghost.field.advice import Advice, advise_on
from edgeghost.field.drift import departure
from edgeghost.field.goals import Goal, set_goal
from edgeghost.field.survey import Survey
from edgeghost.site import Site
from edgeghost.site.thresholds import DEFAULT_THRESHOLD, ThresholdChange


@dataclass(frozen=True)
class Standing:
    """The threshold in force, and whether it is certified."""

    threshold: float
    certified: bool = False
    goal: Goal | None = None
    lapse: str | None = None
    """Why it is no longer certified, if it was."""

    @property
    def lapsed(self) -> bool:
        return self.lapse is not None

    def __str__(self) -> str:
        if self.certified:
            return f"{self.threshold}, certified for {self.goal}"
        if self.lapsed:
            return f"{self.threshold}, no longer certified for {self.goal}: {self.lapse}"
        return f"{self.threshold}, not certified" + (f" (chosen for {self.goal})" if self.goal else "")

    def to_json(self) -> dict[str, Any]:
        goal = self.goal.to_json() if self.goal else None
        return {"threshold": self.threshold, "certified": self.certified, "goal": goal, "lapsed": self.lapsed}


def tune(sites: Survey | Site | Sequence[Site], goal: Goal) -> Advice:
    """Advise a threshold, changing nothing. After a change of scene, only the new captures count."""
    survey = sites if isinstance(sites, Survey) else Survey.of(sites)
    advice = advise_on(survey.present().evidence, goal, current=survey.threshold)
    notes = list(survey.notes)
    for part in survey.parts:
        if part.drift.since:
            where = f" at {part.site.path}" if len(survey.parts) > 1 else ""
            notes.append(f"The scene changed{where}, so only the captures from {part.drift.since} on count.")
    through = {part.site.id: int(part.log.id.max(initial=0)) for part in survey.parts}
    return replace(advice, notes=tuple(notes), model=survey.model.id, through=through)


def pursue(site: Site, advice: Advice) -> bool:
    """Make the queue work toward some advice's goal, if labels are what it lacks. Returns whether it now does."""
    with suppress(SiteError):  # Advice is also given on a read-only copy.
        if advice.status in ("needs_labels", "unknown") or advice.premature:
            set_goal(site, advice.goal, advice.model)
            return True
    return False


def apply_advice(
    site: Site, advice: Advice, *, uncertified: bool = False, author: str | None = None
) -> ThresholdChange:
    """Put advice in force, with its goal and evidence. A mere guess must be accepted as `uncertified`."""
    if advice.threshold is None or not advice.may_apply(uncertified=uncertified):
        raise InputError(advice.refusal)
    model_id = site.models.get(advice.model).id
    evidence = advice.to_json() | {"through": advice.through.get(site.id), "sites": len(advice.through)}
    with site.db.writing():
        evidence["label_mark"] = site.labels.mark()
        set_goal(site, advice.goal, model_id)
        return site.thresholds.set(
            model_id, advice.threshold, goal=advice.goal.to_json(), evidence=evidence, author=author
        )


def set_threshold(
    site: Site, value: float, model_id: str | None = None, *, author: str | None = None
) -> ThresholdChange:
    """Put any threshold in force. It is not certified."""
    return site.thresholds.set(site.models.get(model_id).id, value, evidence={"certified": False}, author=author)


def undo_threshold(site: Site, model_id: str | None = None, *, author: str | None = None) -> ThresholdChange:
    """Go back to the threshold before this one, and to its goal."""
    model_id = site.models.get(model_id).id
    with site.db.writing():
        change = site.thresholds.undo(model_id, author=author)
        set_goal(site, Goal(**change.goal) if change.goal else None, model_id)
        return change


def standing(site: Site, model_id: str | None = None) -> Standing:
    """The threshold in force. Its certificate holds while the scenes and the labels that it was given for do."""
    model_id = site.models.get(model_id).id
    if not (history := site.thresholds.history(model_id)):
        return Standing(DEFAULT_THRESHOLD)
    change = history[-1]
    goal, evidence = Goal(**change.goal) if change.goal else None, change.evidence or {}
    if not evidence.get("certified"):
        return Standing(change.value, goal=goal)
    if departure(site, model_id, site.log(model_id), through=evidence.get("through") or 0):
        return Standing(change.value, False, goal, "the scene has changed")
    revised = "label_mark" in evidence and site.labels.revised_since(*evidence["label_mark"])
    if goal and revised and not _certifiable(site, model_id, change.value, goal):
        return Standing(change.value, False, goal, "its labels have changed")
    return Standing(change.value, True, goal)


def _certifiable(site: Site, model_id: str, threshold: float, goal: Goal) -> bool:
    """Whether today's labels certify this threshold, or a bolder one."""
    with suppress(InputError):  # The goal may need video, all of which was forgotten.
        advice = tune(Survey.of(site, model_id), goal)
        if advice.certified and advice.threshold is not None:
            return threshold <= advice.threshold if goal.kind == "recall" else threshold >= advice.threshold
    return False
