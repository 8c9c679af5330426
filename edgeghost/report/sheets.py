"""A sweep as rows for a spreadsheet."""

from collections.abc import Iterator
from typing import TextIO

import numpy as np

from edgeghost.evaluation import Sweep
from edgeghost.evaluation.arrays import Floats, share
from edgeghost.evaluation.distribution import score_range, steps
from edgeghost.tables import write_csv

CELLS = ("tp", "fn", "fp", "tn")
RATES = ("recall", "fpr", "precision", "specificity", "accuracy", "f1")
COLUMNS = ("threshold", *CELLS, *RATES)
BATCH = 10_000


def threshold_rows(sweep: Sweep, thresholds: Floats) -> Iterator[dict[str, float | None]]:
    """The matrix and its rates at each threshold. What is undefined is None."""
    both = 1 if sweep.complete else np.nan
    for start in range(0, len(thresholds), BATCH):
        some = thresholds[start : start + BATCH]
        tp, fp = sweep.above(some)
        fn, tn = sweep.positives - tp, sweep.negatives - fp
        cells = [each.astype(np.int64) if (each % 1 == 0).all() else each for each in (tp, fn, fp, tn)]
        rates = [
            share(tp, sweep.positives),
            share(fp, sweep.negatives),
            share(tp, tp + fp) * both,
            share(tn, sweep.negatives),
            share(tp + tn, sweep.positives + sweep.negatives) * both,
            share(2 * tp, 2 * tp + fp + fn) * both,
        ]
        for row in zip(*(each.tolist() for each in (some, *cells, *rates)), strict=True):
            yield {name: value if value == value else None for name, value in zip(COLUMNS, row, strict=True)}


def write_thresholds(stream: TextIO, sweep: Sweep) -> None:
    """A row for each step of 0.01. Scores that aren't from 0 to 1 get 100 equal steps of their range."""
    _write(stream, sweep, steps(*score_range(sweep.thresholds), 100))


def write_curves(stream: TextIO, sweep: Sweep) -> None:
    """A row for each distinct score: the exact ROC and precision–recall curves."""
    _write(stream, sweep, sweep.thresholds)


def _write(stream: TextIO, sweep: Sweep, thresholds: Floats) -> None:
    write_csv(stream, COLUMNS, (list(row.values()) for row in threshold_rows(sweep, thresholds)))
