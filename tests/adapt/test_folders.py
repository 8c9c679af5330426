"""Learning from class folders."""

import pytest
from support.stripes import FOGGY, photograph

from edgeghost.model import Classifier

YARD = {"fox": {4: 1.6}, "hen": {5: 1.6}, "neither": {}}


@pytest.fixture
def learn(cli, tmp_path, stripes, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda folder, *options, **how: cli("adapt", folder, "--model", stripes, *options, **how)


def test_new_classes_make_a_working_classifier(cli, tmp_path, learn, errors, site_path):
    yard = photograph(tmp_path / "yard", YARD, 20)
    result = learn(yard, "--positive", "fox", "--json").json
    assert (result["verdict"], result["model"], site_path.exists()) == ("new", str(tmp_path / "fox.onnx"), False)
    classes = Classifier.load(result["model"]).classes
    assert (classes.names, classes.positive) == (("fox", "hen", "neither"), ("fox",))
    assert errors(photograph(tmp_path / "unseen", YARD, 30, seed=1), result["model"]) <= 3
    assert learn(yard, "--positive", "fox", "--json").json["model"] == str(tmp_path / "fox-2.onnx")


def test_a_taught_class_outranks_the_one_that_the_site_remembers(cli, tmp_path, learn, foggy, site):
    yard = photograph(tmp_path / "yard", {"fox": YARD["fox"], "cat": YARD["hen"]}, 10)
    result = learn(yard, "--positive", "fox", "--apply", "--json").json
    assert site.models.get().id == result["model_id"]
    cli("adapt", "--undo")
    for named, positive in ([], "fox"), (["--positive", "cat"], "cat"), ([], "cat"):
        cli("run", yard, "--model", result["model"], *named)
        assert site.models.get().classes.positive == (positive,)


def test_the_shipped_model_learns_classes_that_are_no_animals(cli, tmp_path, errors):
    shelves = {"top": {0: 3, 1: 3}, "bottom": {4: -3, 5: -3}}
    photos, out = photograph(tmp_path / "shelves", shelves, 12), tmp_path / "top.onnx"
    assert cli("adapt", photos, "--positive", "top", "--out", out, "--json").json["verdict"] == "new"
    assert errors(photograph(tmp_path / "unseen", shelves, 10, seed=1), out) <= 2


def test_a_model_of_new_classes_is_adapted_on_site_without_forgetting_them(cli, tmp_path, learn, patrol, errors):
    assert "now use it" in learn(photograph(tmp_path / "yard", YARD, 30), "--positive", "fox", "--apply").out
    night = {"fox": {6: 1.5}, "neither": {}}
    patrol(photograph(tmp_path / "night", night, 20, seed=1))
    model = cli("adapt", "--json").json["model"]
    for seed, things in enumerate([YARD, night], 2):
        assert errors(photograph(tmp_path / str(seed), things, 20, seed=seed), model) <= 4


def test_folders_of_the_models_own_classes_refit_it(tmp_path, learn):
    result = learn(photograph(tmp_path / "foggy", {"Cats": FOGGY["cat"], "dogs": FOGGY["dog"]}, 25), "--json").json
    assert (result["verdict"], result["classes"]) == ("better", ["cat", "dog", "neither"])


def test_folders_may_have_names_that_look_like_slips_and_an_empty_one_is_named(tmp_path, learn):
    yard = photograph(tmp_path / "yard", dict(zip(["rat", "cat", "bat"], YARD.values(), strict=True)), 5)
    (yard / "badger").mkdir()
    result = learn(yard, "--positive", "rat", "--json").json
    assert (result["classes"], result["notes"][0]) == (["bat", "cat", "rat"], "Left out for holding no photos: badger.")
    assert "badger holds no photos" in learn(yard, "--positive", "badger", fails=True).err


def test_out_replaces_only_what_adapt_made(tmp_path, learn, stripes):
    yard, out = photograph(tmp_path / "yard", YARD, 5), tmp_path / "out.onnx"
    for precious in b"notes", stripes.read_bytes():
        out.write_bytes(precious)
        assert "exists" in learn(yard, "--positive", "fox", "--out", out, fails=True).err
        assert out.read_bytes() == precious
    out.unlink()
    for positive in "fox", "hen":
        learn(yard, "--positive", positive, "--out", out)
        assert Classifier.load(out).classes.positive == (positive,)


def test_the_training_photos_are_no_test_even_beside_a_broken_one(cli, tmp_path, learn):
    yard = photograph(tmp_path / "yard", YARD, 5)
    (yard / "fox" / "broken.jpg").write_bytes(b"\xff\xd8")
    made = learn(yard, "--positive", "fox", "--apply")
    assert "--undo" not in made.out
    assert "no test of it" in cli("evaluate", yard, "--model", "fox.onnx", "--json").json["notes"][0]


def test_too_few_photos_to_tell_promise_nothing(tmp_path, learn):
    result = learn(photograph(tmp_path / "yard", {"fox": {}, "hen": {}}, 8), "--positive", "fox", "--json").json
    assert "may be no good" in result["summary"]


def test_classes_that_cannot_be_told_apart_give_no_model(tmp_path, learn):
    result = learn(photograph(tmp_path / "yard", {"fox": {}, "hen": {}}, 25), "--positive", "fox", "--json").json
    assert (result["model"], "no better than chance" in result["summary"]) == (None, True)
    assert "add a folder neither" in result["notes"][0]


@pytest.mark.parametrize(
    ("things", "each", "options", "message"),
    [
        (YARD, 3, (), "--positive"),
        (YARD, 2, ("--positive", "fox"), "Too few photos of fox, hen, neither"),
        ({"fox": {}}, 3, ("--positive", "fox"), "needs photos of something else"),
        ({"": {}}, 3, (), "outside any class folder"),
        ({}, 0, (), "isn't a folder"),
        (YARD, 3, ("--positive", "fox", "--out", "fox.txt"), "ends in .onnx"),
        (YARD, 3, ("--positive", "fox", "--out", "stripes.onnx"), "the model that is being adapted"),
    ],
)
def test_bad_input_is_explained(tmp_path, learn, things, each, options, message):
    assert message in learn(photograph(tmp_path / "yard", things, each), *options, fails=True).err
