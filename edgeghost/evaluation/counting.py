"""The evaluation of a test set, in which every item is labelled and counts once."""

import math

import numpy as np
from numpy.typing import ArrayLike

from edgeghost.classes import Classes, listed
from edgeghost.errors import InputError
from edgeghost.evaluation.areas import areas
from edgeghost.evaluation.arrays import checked
from edgeghost.evaluation.confusion import missing_class, precision_at, shares
from edgeghost.evaluation.distribution import Calibration, Histogram
from edgeghost.evaluation.metric import proportion
from edgeghost.evaluation.result import Evaluation, negative_name, swap_warning
from edgeghost.evaluation.sweep import Sweep


def evaluate_scores(
    labels: ArrayLike,
    scores: ArrayLike,
    *,
    classes: Classes,
    threshold: float = 0.5,
    prevalence: float | None = None,
) -> Evaluation:
    """Every figure for items whose labels are the names of `classes`, or `neither`."""
    if not math.isfinite(threshold):
        raise InputError(f"The threshold must be a finite number, not {threshold}.")
    labels = np.asarray(labels, dtype=np.str_)
    truth, scores, _ = checked(np.isin(labels, classes.positive), scores)
    by_label = {name: scores[labels == name] for name in (*classes.positive, *classes.negative)}
    if sum(map(len, by_label.values())) != len(scores):
        unknown = sorted(set(labels.tolist()) - set(by_label))
        raise InputError(f"Unknown label {unknown[0]!r}. Use one of: {listed(list(by_label))}.")
    sweep = Sweep.of(truth, scores)
    matrix, names = sweep.at(threshold), {"positive": classes.target, "negative": negative_name(classes)}
    missing = missing_class(matrix.positives, matrix.negatives, **names)
    calibration = Calibration.of(sweep, missing=missing or "")
    metrics = shares(matrix, **names) | areas(sweep, missing=missing or "") | {"brier": calibration.brier}
    if prevalence is not None:
        restated = precision_at(prevalence, recall=metrics["recall"], fpr=metrics["fpr"])
        metrics["precision_at_prevalence"] = restated
    incomplete = f"This test is incomplete: {missing}. Add what is missing before you trust the model."
    return Evaluation(
        threshold=threshold,
        classes=classes,
        confusion=matrix,
        metrics=metrics,
        fpr_among={
            name: proportion(int(np.count_nonzero(each >= threshold)), len(each))
            for name, each in by_label.items()
            if len(each) and name not in classes.positive
        },
        sweep=sweep,
        histogram=Histogram.of(by_label),
        calibration=calibration,
        prevalence=prevalence,
        notes=(incomplete,) if missing else swap_warning(metrics["roc_auc"], classes),
    )
