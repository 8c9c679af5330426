"""The report of `adapt`."""

from edgeghost.adapt.judging import Showing, Trial
from edgeghost.adapt.result import Adaptation
from edgeghost.classes import listed
from edgeghost.report.charts import roc_chart
from edgeghost.report.document import Block, Document, Grid, Section
from edgeghost.report.sections import left_out_facts
from edgeghost.report.wording import count, estimate, percent, threshold_text


def adaptation_document(result: Adaptation, *, next_steps: list[str]) -> Document:
    """What was learnt from, old against new, and what to do now."""
    syllabus, trial = result.syllabus, result.trial
    facts = {
        "Source": syllabus.source,
        syllabus.noun.capitalize(): listed([f"{size:,} {name}" for name, size in result.labels.items()]) or "none",
        **left_out_facts(syllabus.left_out),
        "Positive class": syllabus.classes.target,
    }
    tested = f"{syllabus.noun.capitalize()} that were held out of learning"
    return Document(
        title=f"Adapting {result.old_name}",
        facts=facts | ({"New model": f"{result.name} ({result.model_id})"} if result.model else {}),
        summary=result.summary,
        notes=result.notes,
        sections=[
            Section(tested, _held_out(trial, syllabus.noun) if trial else []),
            Section("Next", next_steps),
        ],
    )


def _held_out(trial: Trial, noun: str) -> list[Block]:
    models = {"old": trial.old, "new": trial.new}
    header = ["model", "threshold", "missed", "false alarms", "errors", "ROC AUC (95% interval)"]
    sweeps = {each.name: each.sweep for each in trial.comparison.models if models[each.name] and each.sweep.complete}
    how = " These labels are no fair sample, so the figures may not hold for the whole log."
    if trial.fair:
        how = " Errors and ROC AUC are weighted to stand for the whole log." if noun == "captures" else ""
    if noun == "captures" and trial.old:
        how += " Both models score one saved picture of each capture, so the counts can differ from the report's."
    return [
        Grid(header, [_row(name, showing) for name, showing in models.items() if showing]),
        f"{trial.captures:,} {noun} in {trial.encounters:,} encounters, each scored by a head that had learnt from "
        f"other encounters only.{how}",
        *([f"By ROC AUC alone: {trial.comparison.verdict}"] if trial.old else []),
        *([roc_chart(sweeps)] if sweeps else []),
    ]


def _row(name: str, showing: Showing) -> list[str]:
    counted = showing.counted
    return [
        name,
        threshold_text(showing.threshold),
        f"{count(counted.fn)} of {count(counted.positives)}",
        f"{count(counted.fp)} of {count(counted.negatives)}",
        percent(showing.error_rate),
        estimate(showing.roc_auc, as_percent=False),
    ]
