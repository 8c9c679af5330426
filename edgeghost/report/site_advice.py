"""Threshold advice, and a threshold's history, as documents."""

from collections.abc import Mapping, Sequence

from edgeghost.field.advice import Advice
from edgeghost.field.goals import Goal
from edgeghost.field.tuning import Standing
from edgeghost.report.document import Block, Document, Grid, Section
from edgeghost.report.site_report import hourly, moment
from edgeghost.report.wording import NAMES, estimate
from edgeghost.site.thresholds import ThresholdChange


def advice_blocks(advice: Advice) -> list[Block]:
    """The advice in words, and the figures at its threshold."""
    rows = []
    for name, metric in advice.metrics.items():
        rows.append([NAMES[name], estimate(metric)] if name in NAMES else ["False alarms an hour", hourly(metric)])
        if name == "fpr":
            rows += [[f"  among {among}", estimate(rate)] for among, rate in advice.fpr_among.items()]
    figures = Grid([f"at {advice.threshold}", "value (95% interval)"], rows, text_columns=2)
    return [*advice.sentences(), *([figures] if rows else [])]


def advice_document(
    advice: Advice, sites: Mapping[str, Advice], *, applied: bool, pursued: bool, may_apply: bool
) -> Document:
    """What `tune` shows: the advice, each site's own where several are pooled, and what to do next."""
    steps = []
    if applied:
        steps.append(f"The threshold is now {advice.threshold}. To go back: edgeghost tune --undo")
    if pursued and advice.unlabelled:
        steps.append("The review queue now works toward this goal. Label with: edgeghost label")
    elif pursued:
        steps.append("No capture is waiting for a label. Log more with: edgeghost run")
    if may_apply and advice.threshold not in (None, advice.current):
        options = "--apply" if advice.may_apply() else "--apply --uncertified"
        steps.append(f"The threshold is still {advice.current}. To use {advice.threshold}, add {options}")
    rows = [
        [path, f"{own.labels:,}", "–" if own.threshold is None else str(own.threshold), own.status.replace("_", " ")]
        for path, own in sites.items()
    ]
    return Document(
        title=f"Goal: {advice.goal}",
        sections=[
            Section("Pooled advice" if sites else "Advice", advice_blocks(advice)),
            Section("Each site alone", [Grid(["site", "labels", "threshold", "status"], rows)] if rows else []),
            Section("Next", steps),
        ],
    )


def history_document(now: Standing, history: Sequence[ThresholdChange]) -> Document:
    """The threshold in force, and every change that led to it."""
    rows = [[moment(change.time), change.author, str(change.value), _why(change)] for change in history]
    return Document(
        title=f"Threshold {now}",
        sections=[
            Section("History", [Grid(["when", "who", "threshold", "why"], rows, text_columns=4)] if rows else []),
            Section("Next", ["For advice, name a goal, as in: edgeghost tune --recall 0.9"]),
        ],
    )


def _why(change: ThresholdChange) -> str:
    if change.undo:
        return "undo"
    evidence = change.evidence or {}
    if not change.goal:
        return "came with the model, uncertified" if evidence.get("with_model") else "set, uncertified"
    standing = "certified" if evidence.get("certified") else "uncertified"
    return f"{Goal(**change.goal)}, {standing}, from {evidence.get('labels', 0):,} labels"
