"""Both curves, ROC AUC and average precision: one sweep against scikit-learn's four calls.

Run: python -m benchmarks.curves [--largest 10000000]
"""

import argparse
import time
import tracemalloc

import numpy as np
from rich.console import Console
from rich.table import Table
from sklearn import metrics

from edgeghost.evaluation import Sweep

COMPARED_AT = 1_000_000


def ours(truth, scores, weights):
    sweep = Sweep.of(truth, scores, weights=weights)
    return sweep.roc(), sweep.pr(), sweep.roc_auc(), sweep.average_precision()


def theirs(truth, scores, weights):
    calls = metrics.roc_curve, metrics.precision_recall_curve, metrics.roc_auc_score, metrics.average_precision_score
    return [call(truth, scores, sample_weight=weights) for call in calls]


def items(size, kind="distinct"):
    random = np.random.default_rng(0)
    truth = random.random(size) < 0.3
    scores = 1 / (1 + np.exp(1 - 2 * truth - random.normal(size=size)))
    weights = random.uniform(0.5, 20, size) if kind == "weighted" else None
    return truth, scores.round(3) if kind == "tied" else scores, weights


def seconds(function, data, repeats):
    """The least CPU time of a few calls."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        function(*data)
        times.append(time.process_time() - start)
    return min(times)


def peak_bytes(function, data):
    tracemalloc.start()
    function(*data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def against_scikit_learn(size):
    table = Table("scores", "EdgeGhost ms", "scikit-learn ms", "times as fast", title=f"{size:,} scores")
    for kind in ("distinct", "tied", "weighted"):
        data = items(size, kind)
        np.testing.assert_allclose(ours(*data)[2:], theirs(*data)[2:], rtol=1e-9)
        our_time, their_time = seconds(ours, data, 7), seconds(theirs, data, 3)
        table.add_row(kind, f"{1000 * our_time:.1f}", f"{1000 * their_time:.0f}", f"{their_time / our_time:.1f}")
    return table


def growth(largest):
    table = Table("scores", "ms", "ns a score", "peak bytes a score", title="Growth, with distinct scores")
    for size in (largest // 100, largest // 10, largest):
        data = items(size)
        taken, peak = seconds(ours, data, 3), peak_bytes(ours, data)
        table.add_row(f"{size:,}", f"{1000 * taken:.1f}", f"{1e9 * taken / size:.0f}", f"{peak / size:.0f}")
    return table


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--largest", type=int, default=10_000_000, help="the most scores to sweep")
    largest = parser.parse_args().largest
    Console().print(against_scikit_learn(min(COMPARED_AT, largest)), growth(largest))
