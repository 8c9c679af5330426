"""The sections that show an `Evaluation`, whether of a test set or of a site."""

from collections.abc import Mapping, Sequence

from edgeghost.evaluation import Evaluation, Sweep
from edgeghost.evaluation.distribution import score_range, steps
from edgeghost.report.charts import evaluation_charts
from edgeghost.report.document import Block, Exhibit, Figures, Gallery, Grid, Matrix, Section
from edgeghost.report.sheets import CELLS, RATES, threshold_rows
from edgeghost.report.wording import count, metric_lines, percent, threshold_text


def evaluation_sections(evaluation: Evaluation, *, noun: str = "items") -> list[Section]:
    """The matrix, the metrics, the charts and a short threshold table. `noun` names what was counted."""
    return [
        Section(f"Confusion matrix at threshold {threshold_text(evaluation.threshold)}", _matrices(evaluation)),
        Section("Figures", [Figures(metric_lines(evaluation, noun=noun))]),
        Section("Curves and scores", evaluation_charts(evaluation)),
        Section("At other thresholds", _thresholds(evaluation.sweep), page_only=True),
    ]


def mistake_sections(missed: Sequence[Exhibit], false_alarms: Sequence[Exhibit]) -> list[Section]:
    """The worst mistakes of each kind, worst first."""
    kinds = {"Worst misses": missed, "Worst false alarms": false_alarms}
    return [Section(title, [Gallery(exhibits)]) for title, exhibits in kinds.items() if exhibits]


def left_out_facts(left_out: Mapping[str, int]) -> dict[str, str]:
    """An entry for `Document.facts`, if anything was left out."""
    causes = [f"{number:,} {cause.replace('_', ' ')}" for cause, number in left_out.items() if number]
    return {"Left out": ", ".join(causes)} if causes else {}


def _matrices(evaluation: Evaluation) -> list[Block]:
    positive, among = evaluation.classes.target, list(evaluation.fpr_among)
    negative = among[0] if len(among) == 1 else f"not {positive}"
    if evaluation.estimated in (None, evaluation.confusion):
        return [Matrix("", evaluation.confusion, positive, negative)]
    return [
        Matrix("labelled", evaluation.confusion, positive, negative),
        Matrix("whole log, estimated", evaluation.estimated, positive, negative),
    ]


def _thresholds(sweep: Sweep | None) -> list[Block]:
    if sweep is None or not len(sweep.thresholds):
        return []
    rows = [
        [
            f"{row['threshold']:.4g}",
            *("–" if (rate := row[name]) is None else percent(rate) for name in RATES[:3]),
            *(count(row[cell] or 0) for cell in CELLS),
        ]
        for row in threshold_rows(sweep, steps(*score_range(sweep.thresholds), 10)[1:-1])
    ]
    header = ["threshold", "recall", "FPR", "precision", "caught", "missed", "false alarms", "left alone"]
    return [Grid(header, rows)]
