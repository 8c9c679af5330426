import shutil

import numpy as np
import onnx
import pytest
from sklearn.metrics import roc_auc_score
from support.models import redness_model
from support.score_tables import save_photo, save_table
from support.sites import NamedModel, entry

from edgeghost.assess import compare
from edgeghost.model import Classifier
from edgeghost.picture import encode_jpeg
from edgeghost.site import Site
from edgeghost.site.journal import Journal, Still
from edgeghost.site.learnt import KEY, Learnt


@pytest.fixture
def models(tmp_path):
    return [redness_model(tmp_path / f"{name}.onnx", channel=index) for index, name in enumerate(("red", "green"))]


def animals(count, seed=0):
    """Labels, and for each a red that tells them apart well and a green that hardly does."""
    random = np.random.default_rng(seed)
    truth = np.arange(count) % 2 == 0
    red, green = (random.normal(0.5 + gap * (truth - 0.5), 0.12).clip(0, 1) for gap in (0.4, 0.03))
    return np.where(truth, "cat", "dog").tolist(), red, green


def jpeg(red, green):
    return encode_jpeg(np.full((16, 16, 3), [255 * red, 255 * green, 0], np.uint8), quality=100)


def log(path, count, *, seed=0, model=None, labelled=lambda red, draw: True):
    """Log animals whose peak pictures would mislead, label some, and return the site's id and its captures'."""
    labels, reds, greens = animals(count, seed)
    with Site(path, create=True) as site:
        kept = site.models.add(model or NamedModel())
        site.models.use(kept.id)
        journal = Journal(site, f"camera {kept.id}", live=False, seed=seed)
        journal.write(
            entry(frame, red, model=kept.id, jpeg=jpeg(red, green), peak=Still(frame + count, jpeg(0.5, red)))
            for frame, (red, green) in enumerate(zip(reds, greens, strict=True))
        )
        journal.finish()
        logged = site.log()
        rows = zip(logged.id.tolist(), labels, reds, logged.draw, strict=True)
        site.labels.add([(capture, label) for capture, label, red, draw in rows if labelled(red, draw)])
        return site.id, logged.id.tolist()


def test_two_models_on_different_scales(cli, data):
    result = cli("compare", "orange", "green", "--on", data / "scores/two-models.csv", "--json").json
    assert [each["fpr_at_recall"][0]["fpr"]["value"] for each in result["models"]] == [0.4, 0.7]
    assert [each["metrics"]["roc_auc"]["value"] for each in result["models"]] == pytest.approx([0.8569, 0.6972])
    assert result["best"] == "orange"


def test_columns_of_a_table(cli, tmp_path):
    rows = [("cat", 0.9, 50), ("cat", 0.8, -50), ("dog", 0.1, 10), ("dog", 0.2, -90), ("dog", 0.3, "")]
    table = save_table(tmp_path / "two.csv", rows, ("label", "Old", "New"))
    result = cli("compare", "old", "new", "--on", table, "--recall", 1, "--json").json
    assert [each["fpr_at_recall"][0]["fpr"]["value"] for each in result["models"]] == [0, 0.5]
    assert [each["item"] for each in result["disagreements"]["sharpest"]] == ["row 4"]
    assert result["left_out"]["without_a_score"] == 1
    assert "Can't tell yet" in cli("compare", "old", "new", "--on", table).out
    for columns, message in [(["old"], "at least two"), (["old", "OLD"], "two different"), (["old", "x"], "'x'")]:
        assert message in cli("compare", *columns, "--on", table, fails=True).err


def test_models_on_a_folder(cli, tmp_path, models, site_path):
    for number, (label, red, green) in enumerate(zip(*animals(40), strict=True)):
        save_photo(tmp_path / "photos" / label / f"{number}.png", red, green)
    result = cli("compare", *models, "--on", tmp_path / "photos", "--json", "--html", tmp_path / "page.html").json
    assert result["best"] == "red"
    assert result["models"][0]["size_bytes"] == models[0].stat().st_size
    assert result["models"][0]["milliseconds"] > 0
    assert (tmp_path / "page.html").read_text().count("<img") == len(result["disagreements"]["sharpest"]) > 0
    assert not site_path.exists()


def test_a_site_is_compared_on_pictures_that_no_score_chose(cli, models, site_path):
    log(site_path, 40, model=Classifier.load(models[0]))
    result = cli("compare", "current", models[1], "--json").json
    assert (result["best"], result["positives"], result["negatives"]) == ("red", 20, 20)


def test_a_sites_labels_carry_their_sampling_weights(models, site_path):
    log(site_path, 1200, labelled=lambda red, draw: draw < (0.9 if red > 0.65 else 0.15))
    contest = compare(models)
    labels, reds, _ = animals(1200)
    assert contest.items.truth.mean() > 0.6
    assert np.average(contest.items.truth, weights=contest.items.weights) == pytest.approx(0.5, abs=0.04)
    assert contest.items.weights.sum() == pytest.approx(1200)
    auc = contest.comparison.models[0].roc_auc
    assert auc.low < roc_auc_score(np.array(labels) == "cat", reds) < auc.high


def test_labels_on_alarms_alone_name_no_winner(models, site_path):
    log(site_path, 600, labelled=lambda red, draw: red > 0.35)
    comparison = compare(models).comparison
    assert (comparison.best, "only part of the log" in comparison.verdict) == (None, True)


def test_a_site_without_labels_says_what_to_do(cli, models, site_path):
    log(site_path, 4, labelled=lambda red, draw: False)
    assert "edgeghost label" in cli("compare", *models, "--json").err


def test_sites_are_pooled_and_nothing_counts_twice(cli, tmp_path, models):
    log(tmp_path / "north", 20)
    log(tmp_path / "north", 20, model=NamedModel("ba9876543210", "later"))
    log(tmp_path / "south", 10, seed=1)
    shutil.copytree(tmp_path / "north", tmp_path / "copy")
    sites = [part for name in ("north", "south", "north", "copy") for part in ("--site", tmp_path / name)]
    outcome = cli("compare", *models, *sites, "--json")
    assert outcome.json["positives"] + outcome.json["negatives"] == 30
    assert "count once" in outcome.err


def test_captures_that_a_model_was_trained_on_are_left_out(cli, models, site_path):
    site, captures = log(site_path, 30)
    graph = onnx.load(models[0])
    record = Learnt({site: dict.fromkeys(captures[:8]), "other": dict.fromkeys(captures)})
    graph.metadata_props.add(key=KEY, value=record.metadata()[KEY])
    onnx.save(graph, models[0])
    outcome = cli("compare", *models, "--json")
    assert (outcome.json["positives"], outcome.json["negatives"]) == (11, 11)
    assert "captures that a model was trained on are left out" in outcome.err
