import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from edgeghost.errors import InputError
from edgeghost.evaluation import Confusion, Sweep

SCORES = st.one_of(st.sampled_from([-0.0, 0.0, 0.25, 0.5, 1.0]), st.floats(-1e6, 1e6))
ITEMS = st.lists(st.tuples(st.booleans(), SCORES, st.sampled_from([0, 0.1, 1, 2, 37.5])), max_size=30)


def columns(items, weighted):
    truth, scores, weights = (np.array([item[place] for item in items]) for place in range(3))
    return truth.astype(bool), scores, weights if weighted else None


@given(ITEMS, st.booleans(), SCORES)
def test_the_matrix_is_that_of_a_slow_recount(items, weighted, threshold):
    truth, scores, weights = columns(items, weighted)
    cells = dict.fromkeys(("tp", "fn", "fp", "tn"), 0)
    for positive, score, weight in items:
        fired = score >= threshold
        cells[("t" if fired == positive else "f") + ("p" if fired else "n")] += weight if weighted else 1
    assert Sweep.of(truth, scores, weights=weights).at(threshold).to_json() == pytest.approx(cells)


@given(ITEMS, st.booleans())
def test_curves_and_areas_are_scikit_learns(items, weighted):
    truth, scores, weights = columns([*items, (True, 0.5, 1), (False, 0.25, 1)], weighted)
    sweep = Sweep.of(truth, scores, weights=weights)
    kept = np.ones(len(truth), bool) if weights is None else weights > 0
    data, options = (truth[kept], scores[kept]), {"sample_weight": None if weights is None else weights[kept]}
    roc, pr = sweep.roc(), sweep.pr()
    expected = metrics.roc_curve(*data, drop_intermediate=False, **options)
    np.testing.assert_allclose([roc.fpr, roc.recall, roc.thresholds], expected)
    precision, recall, thresholds = metrics.precision_recall_curve(*data, **options)
    np.testing.assert_allclose([pr.precision, pr.recall], [precision[-2::-1], recall[-2::-1]])
    np.testing.assert_array_equal(pr.thresholds, thresholds[::-1])
    assert sweep.roc_auc() == pytest.approx(metrics.roc_auc_score(*data, **options), abs=1e-12)
    assert sweep.average_precision() == pytest.approx(metrics.average_precision_score(*data, **options), abs=1e-12)


@pytest.mark.parametrize(
    ("truth", "scores", "auc", "average"),
    [([0, 1], [0.5, 0.5], 0.5, 0.5), ([1, 0], [0.5, 0.5], 0.5, 0.5), ([0, 1, 1], [0.5, 0.9, 0.5], 0.75, 5 / 6)],
)
def test_a_tie_counts_half_in_any_order(truth, scores, auc, average):
    sweep = Sweep.of(truth, scores)
    assert (sweep.roc_auc(), sweep.average_precision()) == pytest.approx((auc, average))


@pytest.mark.parametrize(("truth", "matrix"), [([1, 1], (1, 1, 0, 0)), ([0, 0], (0, 0, 1, 1)), ([], (0, 0, 0, 0))])
def test_without_both_classes_there_is_a_matrix_but_no_curve(truth, matrix):
    sweep = Sweep.of(truth, [0.5, 0.4][: len(truth)])
    assert sweep.at(0.5) == Confusion(*matrix)
    assert [sweep.roc(), sweep.pr(), sweep.roc_auc(), sweep.average_precision()] == [None] * 4


def test_the_callers_arrays_are_left_alone():
    scores = np.array([0.9, 0.1, 0.5])
    Sweep.of(np.ones(3, bool), scores)
    assert scores.tolist() == [0.9, 0.1, 0.5]


@pytest.mark.parametrize(
    ("truth", "scores", "weights", "message"),
    [
        ([1], [0.1, 0.2], None, r"shapes \(1,\) and \(2,\)"),
        ([1, 2], [0.1, 0.2], None, "True or 1"),
        (["cat", "dog"], [0.1, 0.2], None, "True or 1"),
        ([1, 0], [0.1, np.nan], None, "Score 1 is not a finite"),
        ([1, 0], [0.1, 0.2], [1, -1], "negative"),
        ([1, 0], [0.1, 0.2], [1], "one weight for each"),
    ],
)
def test_bad_arrays_are_refused(truth, scores, weights, message):
    with pytest.raises(InputError, match=message):
        Sweep.of(truth, scores, weights=weights)
