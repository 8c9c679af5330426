"""From a site's labels to a new model, or to the advice to keep the old one."""

import numpy as np
import onnx
import pytest
from support.sites import entry
from support.stripes import (
    CLASSES,
    COAT,
    FOGGY,
    ORDINARY,
    label_by_folder,
    photograph,
    photograph_one,
    pixels,
    stripes_model,
    tiles,
)

from edgeghost.adapt.anchors import KEY
from edgeghost.model import Classifier
from edgeghost.picture import encode_jpeg
from edgeghost.site import Site
from edgeghost.site.journal import Journal, Still


def test_a_shifted_site_gets_a_better_model_that_still_knows_ordinary_cats(cli, tmp_path, stripes, foggy, errors):
    result = cli("adapt", "--json").json
    assert (result["verdict"], result["certified"], result["applied"]) == ("better", False, False)
    assert result["labels"] == dict.fromkeys(CLASSES, 20)
    unseen, ordinary = (photograph(tmp_path / str(n), each, 60, seed=n) for n, each in [(1, FOGGY), (2, ORDINARY)])
    new = result["model"], result["threshold"]
    assert errors(unseen, *new) < errors(unseen, stripes) / 3
    assert errors(ordinary, *new) <= errors(ordinary, stripes) + 2


def test_the_new_file_stands_alone_and_only_its_head_differs(cli, tmp_path, stripes, foggy):
    out = tmp_path / "elsewhere" / "new.onnx"
    out.parent.mkdir()
    result = cli("adapt", "--out", out, "--json").json
    assert list(out.parent.iterdir()) == [out]
    old, new = Classifier.load(stripes), Classifier.load(out)
    assert (new.id, new.name, new.settings) == (result["model_id"], "stripes-adapted-60", old.settings)
    onnx.checker.check_model(out, full_check=True)
    operators = [[node.op_type for node in onnx.load(path).graph.node] for path in (stripes, out)]
    assert operators[0] == operators[1]
    assert cli("adapt", "--json").json["model_id"] == new.id


def test_five_labels_end_a_recurring_false_alarm(cli, tmp_path, stripes, patrol, errors):
    patrol(photograph_one(tmp_path / "hook" / "neither", COAT, 5))
    result = cli("adapt", "--json").json
    assert (result["verdict"], result["fixed"], result["held_out"]) == ("fix", 5, None)
    assert "Nothing is labelled cat" in result["notes"][0]
    later = photograph_one(tmp_path / "later" / "neither", COAT, 20, seed=1).parent
    assert (errors(later, stripes), errors(later, result["model"], result["threshold"])) == (20, 0)
    ordinary = photograph(tmp_path / "ordinary", ORDINARY, 60)
    assert errors(ordinary, result["model"], result["threshold"]) <= errors(ordinary, stripes) + 2


def test_corrected_labels_are_learnt_again(cli, tmp_path, patrol, errors):
    patrol(photograph_one(tmp_path / "hook" / "neither", COAT, 5))
    cli("adapt", "--apply")
    assert "has learnt from all" in cli("adapt", "--json").json["summary"]
    for capture in range(1, 6):
        cli("label", "set", capture, "cat")
    result = cli("adapt", "--json").json
    assert "Labels have changed since the old model learnt from them (5)" in result["notes"][0]
    later = photograph_one(tmp_path / "later" / "cat", COAT, 20, seed=1).parent
    assert errors(later, result["model"], result["threshold"]) == 0


def test_a_model_that_is_right_is_kept(cli, tmp_path, patrol, site_path):
    patrol(photograph(tmp_path / "photos", {"cat": {0: 2}, "dog": {1: 2}}, 15))
    result = cli("adapt", "--apply", "--json").json
    assert (result["model"], result["applied"], "nothing to mend" in result["summary"]) == (None, False, True)
    with Site(site_path) as site:
        assert len(site.models.all()) == 1


@pytest.mark.parametrize("seed", range(3))
def test_random_labels_give_no_model(cli, tmp_path, patrol, seed):
    random = np.random.default_rng(seed)
    patrol(photograph(tmp_path / "photos", ORDINARY, 20), wrongly=lambda name: random.choice(CLASSES[:2]))
    assert cli("adapt", "--json").json["model"] is None


def test_labels_with_cats_and_dogs_swapped_give_no_model(cli, tmp_path, patrol):
    swapped = {"cat": "dog", "dog": "cat", "neither": "neither"}
    patrol(photograph(tmp_path / "photos", ORDINARY, 20), wrongly=swapped.get)
    result = cli("adapt", "--json").json
    assert (result["model"], "Check the labels" in result["summary"]) == (None, True)


def test_without_labels_it_says_what_to_do(cli, tmp_path, stripes):
    assert "edgeghost run" in cli("adapt", fails=True).err
    cli("run", photograph(tmp_path / "photos", ORDINARY, 1), "--model", stripes)
    assert "edgeghost label" in cli("adapt").out


def test_unsure_labels_and_lost_pictures_are_counted_and_left_out(cli, foggy, site_path):
    with Site(site_path) as site:
        site.labels.add([(1, "unsure")])
        site.captures.get(2).picture("plain").unlink()
        site.captures.get(3).picture("plain").write_bytes(b"\xff\xd8")
    result = cli("adapt", "--json").json
    assert result["left_out"] == {"unsure": 1, "without_a_picture": 1, "unreadable": 1}
    assert sum(result["labels"].values()) == 57


def test_a_cat_in_one_of_two_pictures_does_not_make_the_empty_view_a_cat(cli, tmp_path, stripes, site, errors):
    """Each capture's plain picture shows only the corridor, and most captures are labelled cat."""
    model, random, corridor = site.models.add(Classifier.load(stripes)), np.random.default_rng(0), {5: 1.5}
    site.models.use(model.id)
    labels, journal = ["cat", "cat", "cat", "dog"] * 8, Journal(site, "camera 0", live=False, seed=0)
    seen = {label: FOGGY[label] | corridor for label in ("cat", "dog")}
    for frame, label in enumerate(labels):
        plain, peak = (encode_jpeg(pixels(tiles(rows, random))) for rows in (corridor, seen[label]))
        stills = {"plain": Still(2 * frame, plain), "peak": Still(2 * frame + 1, peak)}
        journal.write([entry(100 * frame, 0.3, model=model.id, **stills)])
    journal.finish()
    site.labels.add(zip(site.log().id.tolist(), labels, strict=True))
    new = cli("adapt", "--json").json["model"]
    cats, empty = (
        photograph(tmp_path / name, {name: rows}, 30) for name, rows in [("cat", seen["cat"]), ("neither", corridor)]
    )
    assert errors(cats, new) < errors(cats, stripes) / 2
    assert errors(empty, new) <= 3


def test_an_adapted_model_is_adapted_again_and_judged_on_the_new_labels_alone(cli, tmp_path, foggy, patrol, errors):
    first = cli("adapt", "--apply", "--json").json
    assert "learnt from all these labels" in cli("adapt", "--json").json["summary"]
    snowy = {"cat": {0: 0.3, 7: 1.5}, "neither": {}}
    patrol(photograph(tmp_path / "snowy", snowy, 20, seed=1))
    second = cli("adapt", "--json").json
    assert (second["name"], second["held_out"]["captures"]) == ("stripes-adapted-100", 40)
    for seed, things in enumerate([FOGGY, snowy], 2):
        assert errors(photograph(tmp_path / str(seed), things, 30, seed=seed), second["model"]) <= 8
    assert cli("compare", "current", second["model"], "--json").json["left_out"]["trained_on"] == 60
    assert first["model"] != second["model"]


@pytest.mark.parametrize(("layer", "softmax"), [("Gemm", False), ("MatMul", True)])
def test_a_foreign_model_with_a_linear_head_is_adapted(cli, tmp_path, site_path, errors, layer, softmax):
    old = stripes_model(tmp_path / "foreign.onnx", anchors=False, layer=layer, softmax=softmax)
    cli("run", photograph(tmp_path / "foggy", FOGGY, 20), "--model", old)
    label_by_folder(site_path)
    result = cli("adapt", "--json").json
    assert "no summary of its training pictures" in result["notes"][0]
    unseen = photograph(tmp_path / "unseen", FOGGY, 30, seed=1)
    assert errors(unseen, result["model"]) < errors(unseen, old) / 3


def test_a_foreign_model_without_one_gets_a_clear_message(cli, tmp_path, redness):
    cli("run", photograph(tmp_path / "photos", ORDINARY, 1), "--model", redness)
    assert "redness can't be adapted: it doesn't end in a linear layer" in cli("adapt", fails=True).err


@pytest.mark.parametrize("key", [KEY, "edgeghost.learnt"])
def test_damaged_metadata_is_named(cli, tmp_path, key):
    model = onnx.load(path := stripes_model(tmp_path / "damaged.onnx", anchors=False))
    model.metadata_props.add(key=key, value="[]")
    onnx.save(model, path)
    assert f"{key} is damaged" in cli("adapt", photograph(tmp_path / "p", FOGGY, 3), "--model", path, fails=True).err
