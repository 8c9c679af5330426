from pathlib import Path

import numpy as np
import pytest
from scipy.special import ndtr
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.calibration import calibration_curve
from support.score_tables import CATS, DOGS, MATRIX

from edgeghost.classes import Classes
from edgeghost.errors import InputError
from edgeghost.evaluation import Sweep, areas, evaluate_scores, proportion
from edgeghost.evaluation.areas import precision_influence

CLASSES = Classes(("cat", "dog"), ("cat",))
LABELS, SCORES = ["cat"] * 100 + ["dog"] * 100, CATS + DOGS


def test_the_worked_example():
    result = evaluate_scores(LABELS, SCORES, classes=CLASSES, prevalence=0.02)
    assert result.confusion.to_json() == MATRIX
    expected = {"recall": 0.98, "fpr": 0.15, "specificity": 0.85, "accuracy": 0.915, "precision": 98 / 113}
    expected |= {"f1": 196 / 213, "precision_at_prevalence": 0.0196 / (0.0196 + 0.147)}
    assert {name: result.metrics[name].value for name in expected} == pytest.approx(expected)
    assert all(0 <= each.low < each.value < each.high <= 1 for each in result.metrics.values())
    assert (result.metrics["precision"].count, result.metrics["precision"].total) == (98, 113)
    assert result.notes == ()


@pytest.mark.parametrize(("count", "total"), [(0, 1), (0, 40), (15, 100), (98, 100), (7, 7)])
def test_a_share_has_the_exact_interval(count, total):
    metric = proportion(count, total)
    assert (metric.low, metric.high) == pytest.approx(tuple(binomtest(count, total).proportion_ci()))


@pytest.mark.parametrize(
    ("labels", "defined", "reason"),
    [
        (["cat", "cat"], {"recall"}, "nothing labelled dog was tested"),
        (["dog", "dog"], {"fpr", "specificity"}, "nothing labelled cat was tested"),
        ([], set(), "nothing is labelled"),
    ],
)
def test_what_needs_a_missing_class_is_undefined(labels, defined, reason):
    result = evaluate_scores(labels, [0.9, 0.1][: len(labels)], classes=CLASSES, prevalence=0.1)
    for name, metric in result.to_json()["metrics"].items():
        assert metric["value"] == 0.5 if name in defined else metric == {"value": None, "reason": reason}
    assert reason in result.notes[0]


def test_without_alarms_there_is_no_precision():
    result = evaluate_scores(["cat", "dog"], [0.2, 0.1], classes=CLASSES, prevalence=0.1).metrics
    assert result["precision"].reason == result["precision_at_prevalence"].reason == "no score reaches the threshold"
    assert result["f1"].value == 0


def test_empty_scenes_do_not_hide_the_rate_among_dogs():
    result = evaluate_scores(["cat", "dog"] + ["neither"] * 99, [0.9, 0.9] + [0.0] * 99, classes=CLASSES)
    assert result.metrics["fpr"].value == 0.01
    assert {name: metric.value for name, metric in result.fpr_among.items()} == {"dog": 1, "neither": 0}


def test_reversed_scores_are_pointed_out():
    assert "swapped" in evaluate_scores(LABELS[::-1], SCORES, classes=CLASSES).notes[0]


def test_calibration_is_scikit_learns():
    random = np.random.default_rng(0)
    scores = random.random(500)
    truth = random.random(500) < scores**2
    calibration = evaluate_scores(np.where(truth, "cat", "dog"), scores, classes=CLASSES).calibration
    assert calibration.brier.value == pytest.approx(metrics.brier_score_loss(truth, scores))
    found = [[each.positive.value for each in calibration.bins], [each.score for each in calibration.bins]]
    np.testing.assert_allclose(found, calibration_curve(truth, scores, n_bins=10))


def test_scores_that_are_no_probabilities_have_no_brier_score():
    result = evaluate_scores(["cat", "dog"], [7, -3], classes=CLASSES)
    assert "not probabilities" in result.metrics["brier"].reason
    assert result.metrics["roc_auc"].value == 1


def test_a_faultless_small_test_does_not_claim_a_perfect_model():
    auc = areas(Sweep.of([1] * 5 + [0] * 5, range(10, 0, -1)))["roc_auc"]
    assert (auc.value, auc.low, auc.high) == pytest.approx((1, 0.025**0.2, 1))


def test_influence_is_the_slope_of_average_precision():
    sweep = Sweep.of([1, 0, 1, 1, 0, 0], [5, 4, 4, 3, 2, 1])
    average, nudges = sweep.average_precision(), 1e-7 * np.eye(5)
    moved = [
        [Sweep(sweep.thresholds, sweep.positive + nudge, sweep.negative).average_precision() for nudge in nudges],
        [Sweep(sweep.thresholds, sweep.positive, sweep.negative + nudge).average_precision() for nudge in nudges],
    ]
    np.testing.assert_allclose(precision_influence(sweep, average), (np.array(moved) - average) / 1e-7, atol=1e-6)


@pytest.mark.parametrize(("positives", "negatives", "shift"), [(15, 200, 2.5), (100, 100, 3.3), (100, 100, 1)])
def test_the_intervals_of_the_areas_cover_the_truth(positives, negatives, shift):
    random = np.random.default_rng(1)
    truth, endless = np.repeat([True, False], [positives, negatives]), np.linspace(-8, 12, 20001)
    population = Sweep.of_shares(
        endless,
        positive=positives * np.exp(-((endless - shift) ** 2) / 2),
        negative=negatives * np.exp(-(endless**2) / 2),
    )
    right = {"roc_auc": ndtr(shift / 2**0.5), "average_precision": population.average_precision()}
    trials = [areas(Sweep.of(truth, random.normal(size=len(truth)) + shift * truth)) for _ in range(1000)]
    for name, value in right.items():
        assert np.mean([trial[name].low <= value <= trial[name].high for trial in trials]) >= 0.935, name


@pytest.mark.parametrize(
    ("options", "message"),
    [({"prevalence": 2}, "between 0 and 1"), ({"threshold": np.nan}, "finite"), ({"labels": ["fox"]}, "'fox'")],
)
def test_nonsense_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        evaluate_scores(**{"labels": ["cat"], "scores": [0.5], "classes": CLASSES, **options})


def test_the_manuals_example_runs():
    manual = (Path(__file__).parents[2] / "docs/evaluate.md").read_text(encoding="utf-8")
    names = {}
    exec(manual.split("```python")[1].split("```")[0], names)
    assert names["comparison"].verdict.startswith("Can't tell yet")
