import csv
import json

import numpy as np
import pytest
from scipy.special import ndtr, ndtri
from sklearn.metrics import roc_auc_score

from edgeghost.evaluation import Sweep, areas, compare_scores

TRUTH = np.repeat([True, False], 100)


def scored(shift, seed, truth=TRUTH):
    return np.random.default_rng(seed).normal(size=len(truth)) + shift * truth


def test_delong_gives_the_results_of_proc(data):
    rows = list(csv.DictReader((data / "scores/aSAH.csv").read_text().splitlines()))
    expected = json.loads((data / "scores/aSAH.expected.json").read_text())
    truth = [row["outcome"] == "Poor" for row in rows]
    scores = {name: [float(row[name]) for row in rows] for name in expected["auc"]}
    for model in compare_scores(truth, scores).models:
        for auc in (model.roc_auc, areas(model.sweep)["roc_auc"]):
            assert auc.value == pytest.approx(expected["auc"][model.name], abs=1e-9)
            assert auc.variance == pytest.approx(expected["delong_variance"][model.name], abs=1e-9)
            if ends := expected["delong_ci95"].get(model.name):
                assert [auc.low, auc.high] == pytest.approx(ends, abs=1e-9)
    for names, test in expected["delong_paired"].items():
        (pair,) = compare_scores(truth, {name: scores[name] for name in names.split(",")}).pairs
        found = [pair.z, pair.p, pair.difference.low, pair.difference.high]
        assert found == pytest.approx([test["z"], test["p"], *test["ci95"]], abs=1e-9)


def test_the_paired_variance_is_that_of_every_pair_counted_slowly():
    first, second = scored(1, 0).round(1), scored(0.5, 1).round()
    wins = [np.sign(each[TRUTH, None] - each[~TRUTH]) / 2 + 0.5 for each in (first, second)]
    gap = wins[0] - wins[1]
    result = compare_scores(TRUTH, {"first": first, "second": second})
    assert result.pairs[0].difference.value == pytest.approx(gap.mean())
    variance = gap.mean(axis=0).var(ddof=1) / 100 + gap.mean(axis=1).var(ddof=1) / 100
    assert result.pairs[0].difference.variance == pytest.approx(variance)
    alone = areas(Sweep.of(TRUTH, first))
    assert result.models[0].roc_auc.variance == pytest.approx(alone["roc_auc"].variance)


def test_rates_at_equal_levels_are_those_of_a_search_of_every_threshold():
    scores = scored(1, 2).round(1)
    model = compare_scores(TRUTH, {"a": scores, "b": -scores}, recalls=[0.9, 1], fprs=[0, 0.1]).models[0]
    points = [((scores[TRUTH] >= t).mean(), (scores[~TRUTH] >= t).mean()) for t in [*scores, np.inf]]
    for each in model.fpr_at_recall:
        assert each.metric.value == min(fpr for recall, fpr in points if recall >= each.level)
    for each in model.recall_at_fpr:
        assert each.metric.value == max(recall for recall, fpr in points if fpr <= each.level)


def test_the_interval_at_equal_recall_allows_for_the_estimated_threshold():
    recalls = np.array([0.9, 0.99])
    covered = []
    for seed in range(200):
        model = compare_scores(TRUTH, dict.fromkeys("ab", scored(2, seed)), recalls=recalls, fprs=[]).models[0]
        pairs = zip(model.fpr_at_recall, ndtr(ndtri(recalls) - 2), strict=True)
        covered.append([each.metric.low <= right <= each.metric.high for each, right in pairs])
    assert np.mean(covered, axis=0).min() >= 0.94


@pytest.mark.parametrize(
    ("scores", "best", "words"),
    [
        ({"weak": scored(0.5, 0), "strong": scored(2, 1) * 1000 - 50}, "strong", "strong is better"),
        ({"a": scored(1, 0), "b": scored(3, 1), "c": scored(0, 2)}, "b", "b is best"),
        ({"a": scored(1, 0), "b": scored(1, 1)}, None, "could be chance"),
        ({"a": scored(3, 0), "b": scored(3, 1), "c": scored(0, 2)}, None, "could be chance"),
        ({"a": scored(1, 0), "b": np.exp(scored(1, 0))}, None, "equally well"),
        ({"right": TRUTH * 1.0, "flat": np.zeros(200)}, "right", "right is better"),
    ],
)
def test_the_verdict(scores, best, words):
    result = compare_scores(TRUTH, scores)
    assert (result.best, words in result.verdict) == (best, True)
    json.dumps(result.to_json(), allow_nan=False)


def test_crossing_curves_are_pointed_out():
    blind = np.where(np.arange(200) < 12, -9, scored(9, 0))
    steady = np.concatenate([np.full(100, 0.5), np.linspace(0, 0.7, 100)])
    assert "at recall 0.9, steady has the lower FPR" in compare_scores(TRUTH, {"a": blind, "steady": steady}).verdict


@pytest.mark.parametrize(("truth", "words"), [([1, 1, 0, 0], "at least 10"), ([1, 1, 1, 1], "nothing labelled dog")])
def test_too_few_labels_name_no_winner(truth, words):
    result = compare_scores(truth, {"a": [4, 3, 2, 1], "b": [1, 2, 3, 4]}, negative="dog")
    assert (result.best, words in result.verdict) == (None, True)


def test_weights_move_the_estimate_and_add_no_evidence():
    scores = {"a": scored(1, 0), "b": scored(0.8, 1)}
    assert compare_scores(TRUTH, scores, weights=[50] * 200).pairs == compare_scores(TRUTH, scores).pairs
    weights = np.random.default_rng(0).choice([0, 1, 20], 200)
    small, large = (compare_scores(TRUTH, scores, weights=weights * factor) for factor in (1, 1000))
    assert small.models[0].roc_auc.value == pytest.approx(roc_auc_score(TRUTH, scores["a"], sample_weight=weights))
    assert small.pairs[0].p == pytest.approx(large.pairs[0].p)


@pytest.mark.parametrize(("share", "loud", "quiet"), [(0.1, 0.25, 0.04), (0.04, 0.6, 0.02)])
def test_equal_models_seldom_get_a_winner_when_one_of_them_steered_the_review(share, loud, quiet):
    random, winners = np.random.default_rng(0), []
    for _ in range(300):
        truth = random.random(4000) < share
        first, second = random.normal(size=(2, 4000)) + 2 * truth
        chance = np.where(first > 1.5, loud, quiet)
        seen = random.random(4000) < chance
        scores = {"first": first[seen], "second": second[seen]}
        winners.append(compare_scores(truth[seen], scores, weights=1 / chance[seen], recalls=[], fprs=[]).best)
    assert np.mean([best is not None for best in winners]) <= 0.05
