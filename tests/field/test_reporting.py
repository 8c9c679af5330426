import json
import shutil

import numpy as np
import pytest
from sklearn import metrics as oracle
from support.patrols import columns, patrol, review
from support.sites import START, NamedModel, fill

from edgeghost.errors import InputError
from edgeghost.evaluation import evaluate_scores
from edgeghost.field.estimate import Cells
from edgeghost.field.ratios import Outcomes
from edgeghost.field.reporting import report
from edgeghost.field.sample import Sample
from edgeghost.field.survey import Filter, Survey
from edgeghost.site import Site


@pytest.mark.parametrize("threshold", [0.0, 0.02, 0.5, 0.999, 1.0])
def test_with_everything_labelled_the_figures_are_the_plain_counts(site, threshold):
    truth = patrol(site, 200)
    review(site, truth, 40)
    truth |= patrol(site, 300, seed=1)
    site.labels.add(truth.items())
    plain = evaluate_scores(*columns(site, truth), classes=NamedModel.classes, threshold=threshold)
    result = report(site, threshold).evaluation
    assert result.confusion == result.estimated == plain.confusion
    for name in plain.metrics.keys() - {"brier"}:
        assert result.metrics[name].to_json() == pytest.approx(plain.metrics[name].to_json()), name
    for name, rate in plain.fpr_among.items():
        ours = result.fpr_among[name]
        assert (ours.value, ours.low, ours.high) == pytest.approx((rate.value, rate.low, rate.high))


@pytest.mark.parametrize("size", [20, 100, 1000])
def test_with_only_alarms_labelled_precision_is_known_and_recall_is_not(site, size):
    truth = patrol(site, size, cats=0.3)
    labels, scores = columns(site, truth)
    site.labels.add(pair for pair, score in zip(truth.items(), scores, strict=True) if score >= 0.5)
    result = report(site).to_json()
    assert result["metrics"]["precision"]["value"] == pytest.approx((labels[scores >= 0.5] == "cat").mean())
    assert result["metrics"]["false_alarms_per_hour"]["value"] == pytest.approx(result["confusion"]["fp"] / size * 1200)
    for name in ("recall", "fpr", "accuracy", "f1", "roc_auc", "average_precision"):
        assert result["metrics"][name]["value"] is None
        assert "quiet captures" in result["metrics"][name]["reason"]
    assert result["estimated"] is None
    assert "edgeghost label" in result["notes"][0]


def test_the_queues_estimates_hold_the_truth_that_the_counts_miss(site):
    truth = patrol(site, 2000, cats=0.05)
    review(site, truth, 200)
    labels, scores = columns(site, truth)
    cat, fired = labels == "cat", scores >= 0.5
    result = report(site).evaluation
    true = {
        "recall": fired[cat].mean(),
        "fpr": fired[~cat].mean(),
        "precision": cat[fired].mean(),
        "accuracy": (cat == fired).mean(),
        "f1": oracle.f1_score(cat, fired),
        "roc_auc": oracle.roc_auc_score(cat, scores),
        "average_precision": oracle.average_precision_score(cat, scores),
    }
    for name, value in true.items():
        assert result.metrics[name].low <= value <= result.metrics[name].high, name
    assert result.confusion.fp / result.confusion.negatives > result.metrics["fpr"].high
    assert (result.estimated.total, result.estimated.alarms) == pytest.approx((2000, fired.sum()))
    assert result.sweep.at(0.5).to_json() == pytest.approx(result.estimated.to_json())


@pytest.mark.parametrize(
    ("labels", "defined"),
    [
        ([], set()),
        (["unsure"] * 4, set()),
        (["cat"] * 4, {"recall"}),
        (["dog"] * 4, {"fpr", "specificity"}),
    ],
)
def test_what_needs_a_missing_class_is_undefined(site, labels, defined):
    site.labels.add(zip(fill(site, [0.1, 0.4, 0.6, 0.9], seconds=0), labels, strict=False))
    result = json.loads(json.dumps(report(site).to_json(), allow_nan=False))
    assert {name for name, metric in result["metrics"].items() if metric["value"] is not None} == defined
    assert all(metric["reason"] for metric in result["metrics"].values() if metric["value"] is None)
    assert set(result["confusion"]) == {"tp", "fn", "fp", "tn"}


def test_unsure_captures_are_left_out_and_their_worst_case_is_shown(site):
    labels = ["cat", "cat", "unsure", "dog", "dog", "dog", "unsure"]
    site.labels.add(zip(fill(site, [0.9, 0.8, 0.7, 0.3, 0.2, 0.1, 0.05]), labels, strict=True))
    result = report(site).to_json()
    assert (result["confusion"], result["left_out"]) == ({"tp": 2, "fn": 0, "fp": 0, "tn": 3}, {"unsure": 2})
    worst = {name: metric["value"] for name, metric in result["worst_case"].items()}
    assert worst == pytest.approx({"recall": 2 / 3, "fpr": 1 / 4, "precision": 2 / 3})


def test_rates_an_hour_leave_photos_out(site):
    video, photos = fill(site, [0.9, 0.8, 0.1, 0.2], seconds=450), fill(site, [0.9] * 3, seconds=0)
    site.labels.add(zip(video + photos, ["cat", *["dog"] * 6], strict=True))
    result = report(site).to_json()
    assert (result["hours"], result["alarms"], result["alarms_per_hour"]) == (0.5, 5, 4)
    assert result["metrics"]["false_alarms_per_hour"]["value"] == pytest.approx(2)


@pytest.mark.parametrize("only", [Filter(runs=[2]), Filter(source="yard"), Filter(since=START + 9000)])
def test_a_filter_that_picks_a_labelled_run_gives_its_plain_counts(site, only):
    patrol(site, 200)
    truth = patrol(site, 100, seed=1, source="rtsp://yard/", start=START + 9000)
    site.labels.add(truth.items())
    result = report(site, only=only).evaluation
    assert result.estimated == evaluate_scores(*columns(site, truth), classes=NamedModel.classes).confusion
    assert report(site, only=Filter(until=START)).to_json()["captures"] == 0


def test_the_period_covered_ends_at_the_last_label_and_the_trend_follows_the_log(site):
    site.labels.add(patrol(site, 300).items())
    patrol(site, 300, seed=1, start=START + 9000)
    result = report(site)
    assert (result.covered.captures, result.covered.end, result.logged.captures) == (300, START + 897, 600)
    assert any("newest 300 captures" in note for note in result.evaluation.notes)
    assert sum(stretch.alarms for stretch in result.trend) == result.alarms
    assert [stretch.metrics["recall"].value is None for stretch in result.trend] == [False] * 3 + [True] * 3


def test_several_sites_are_pooled_each_with_its_own_weights(site, tmp_path):
    site.labels.add(patrol(site, 100, cats=0.5).items())
    with Site(tmp_path / "other", create=True) as other:
        truth = patrol(other, 900, seed=1, cats=0.1)
        assert "Nothing here has been reviewed" in report([site, other]).evaluation.notes[0]
        assert report([site, other]).evaluation.metrics["recall"].value is None
        review(other, truth, 60)
        result = report([site, other]).to_json()
        assert sum(each.weight for each in Survey.of([site, other]).sampled()) == pytest.approx(1000)
    for cell, pooled in result["estimated"].items():
        assert pooled == pytest.approx(sum(each["estimated"][cell] for each in result["sites"]))


def test_copies_of_a_site_count_what_they_share_once(site, tmp_path):
    site.labels.add(patrol(site, 50).items())
    site.close()
    with Site(shutil.copytree(site.path, tmp_path / "copy")) as copy:
        assert report([site, copy, site]).evaluation.confusion == report(site).evaluation.confusion
        patrol(site, 7, seed=1)
        assert report([copy, site]).logged.captures == 57
        patrol(copy, 20, seed=2)
        assert report([copy, site]).logged.captures == 77


def test_different_models_are_never_pooled(site, tmp_path):
    fill(site, [0.5])
    with Site(tmp_path / "other", create=True) as other:
        fill(other, np.ones(3), model=NamedModel(id="ba9876543210"))
        assert len(Survey.by_model([site, other])) == 2
        with pytest.raises(InputError, match="never pooled"):
            report([site, other])


def test_an_interval_trusts_no_band_that_is_without_labels():
    logged = np.arange(1000) / 1000
    seen = logged[logged >= 0.08]
    sample = Sample(NamedModel.classes, logged, np.array([0.04, 0.08]), seen, np.zeros(920, np.intp), np.ones(920))
    precision = Outcomes.of(NamedModel.classes).ratios()["precision"]
    assert Cells.of([sample], 0).bound(precision, upper=False)[0] < 0.92


def test_figures_stay_defined_while_the_log_grows_past_the_labels(site):
    review(site, patrol(site, 300), 30)
    threshold = float(np.sort(site.log().score)[-12])
    assert report(site, threshold).figures.matrix is not None
    patrol(site, 2000, seed=1)
    assert report(site, threshold).figures.matrix is not None
