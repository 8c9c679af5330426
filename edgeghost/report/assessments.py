"""The reports of `evaluate` and `compare`."""

from collections.abc import Sequence

import numpy as np

from edgeghost.assess import Assessment, Contest
from edgeghost.assess.items import Items
from edgeghost.classes import listed
from edgeghost.evaluation import Evaluation
from edgeghost.evaluation.standing import Matched
from edgeghost.report.charts import pr_chart, roc_chart
from edgeghost.report.document import Block, Document, Exhibit, Gallery, Grid, Section
from edgeghost.report.sections import evaluation_sections, left_out_facts, mistake_sections
from edgeghost.report.wording import count, decimal, estimate, interval, percent, threshold_text


def assessment_document(assessment: Assessment) -> Document:
    """One model on a folder or a table."""
    items, evaluation = assessment.items, assessment.evaluation
    (name,) = items.scores
    scorer = {"Model": f"{name} ({items.models[name].id})"} if items.models else {"Score column": name}
    misses, false_alarms = (
        [
            _exhibit(items, index, f"{items.labels[index]}, scored {assessment.scores[index]:.4g}")
            for index in assessment.worst(positive=positive)
        ]
        for positive in (True, False)
    )
    return Document(
        title=f"Evaluation of {name}" if items.models else "Evaluation",
        facts=_facts(items) | scorer,
        summary=_summary(evaluation, items.noun),
        notes=evaluation.notes,
        sections=[
            *_advice(assessment),
            *evaluation_sections(evaluation, noun=items.noun),
            *mistake_sections(misses, false_alarms),
        ],
    )


def contest_document(contest: Contest) -> Document:
    """Several models on the same items."""
    models = contest.comparison.models
    sweeps = {model.name: model.sweep for model in models if model.sweep.complete}
    at_recall = {model.name: model.fpr_at_recall for model in models}
    at_fpr = {model.name: model.recall_at_fpr for model in models}
    return Document(
        title=f"Comparison of {' and '.join(sweeps) if len(sweeps) == 2 else f'{len(models)} models'}",
        facts=_facts(contest.items),
        summary=contest.comparison.verdict,
        notes=contest.notes,
        sections=[
            Section("Over all thresholds", [_standings(contest)]),
            Section("Difference in ROC AUC, by DeLong's paired test", _pairs(contest)),
            Section("Curves", [roc_chart(sweeps), pr_chart(sweeps)] if sweeps else []),
            Section("False positive rate at equal recall: lower is better", _matched(at_recall, "recall", "FPR")),
            Section("Recall at equal false positive rate: higher is better", _matched(at_fpr, "FPR", "recall")),
            Section("Speed and size on this device", _costs(contest.items)),
            Section("Where they disagree", _disagreements(contest)),
        ],
    )


def _facts(items: Items) -> dict[str, str]:
    sizes = {name: np.count_nonzero(items.labels == name) for name in items.classes.labels}
    tested = listed(
        [f"{size:,} {name}" if name[0].isalpha() else f"{size:,} × {name}" for name, size in sizes.items() if size]
    )
    weights = {} if items.weights is None else {"Weighted to": f"{count(items.weights.sum())} logged captures"}
    return {
        "Source": items.source,
        items.noun.capitalize(): tested or "none",
        **weights,
        **left_out_facts(items.left_out),
        "Positive class": items.classes.target,
    }


def _summary(evaluation: Evaluation, noun: str) -> str:
    matrix, positive = evaluation.confusion, evaluation.classes.target
    parts = []
    if matrix.positives:
        parts.append(f"catches {count(matrix.tp)} of the {count(matrix.positives)} {noun} labelled {positive}")
    if matrix.negatives:
        parts.append(f"raises a false alarm on {count(matrix.fp)} of the {count(matrix.negatives)} others")
    return f"At threshold {threshold_text(evaluation.threshold)} it {', and '.join(parts)}." if matrix.positives else ""


def _advice(assessment: Assessment) -> list[Section]:
    if assessment.advice is None:
        return []
    from edgeghost.report.site_advice import advice_blocks  # It loads the site's code, which a table doesn't need.

    return [Section("Advice", advice_blocks(assessment.advice))]


def _exhibit(items: Items, index: int, caption: str) -> Exhibit:
    return Exhibit(items.names[index], caption, items.picture(index))


def _standings(contest: Contest) -> Grid:
    rows = [
        [model.name, *(estimate(metric, as_percent=False) for metric in (model.roc_auc, model.average_precision))]
        for model in contest.comparison.models
    ]
    return Grid(["model", "ROC AUC (95% interval)", "average precision"], rows)


def _pairs(contest: Contest) -> list[Block]:
    rows = [
        [
            f"{pair.first} minus {pair.second}",
            f"{'+' * (gap > 0)}{decimal(gap)}",
            interval(pair.difference, as_percent=False),
            f"{pair.p:.2g}" if pair.p >= 0.0001 else "< 0.0001",
        ]
        for pair in contest.comparison.pairs
        if (gap := pair.difference.value) is not None
    ]
    return [Grid(["pair", "difference", "95% interval", "p"], rows)] if rows else []


def _matched(models: dict[str, tuple[Matched, ...]], held: str, read: str) -> list[Block]:
    rows = [
        [
            "" if place else f"{100 * each.level:g}%",
            name,
            percent(each.metric.value or 0),
            interval(each.metric),
            "none" if each.threshold is None else threshold_text(each.threshold),
        ]
        for level in zip(*models.values(), strict=True)
        for place, (name, each) in enumerate(zip(models, level, strict=True))
    ]
    return [Grid([held, "model", read, "95% interval", "threshold"], rows, text_columns=2)] if rows else []


def _costs(items: Items) -> list[Block]:
    rows = [
        [name, f"{model.milliseconds:,.1f} ms", f"{model.size_bytes / 1e6:,.2f} MB"]
        for name, model in items.models.items()
        if model.milliseconds is not None
    ]
    return [Grid(["model", "one inference, on one thread", "size"], rows)] if rows else []


def _disagreements(contest: Contest) -> Sequence[Block]:
    split, items = contest.disagreements, contest.items
    if split is None:
        return []

    def caption(index: int) -> str:
        fired = [name for name, threshold in split.thresholds.items() if items.scores[name][index] >= threshold]
        return f"{items.labels[index]}: an alarm from {listed(fired)} only"

    held = f"With each held to a recall of {100 * split.recall:g}%"
    if not split.count:
        return [f"{held}, they agree on all {len(items.labels):,} {items.noun}."]
    return [
        f"{held}, they differ on {split.count:,} of {len(items.labels):,} {items.noun}. The sharpest:",
        Gallery([_exhibit(items, index, caption(index)) for index in split.sharpest]),
    ]
