import pytest
from support.models import redness_model
from support.score_tables import save_photo


@pytest.fixture
def model(tmp_path):
    return redness_model(tmp_path / "red.onnx")


def folder(tmp_path, **classes):
    for name, scores in classes.items():
        for number, score in enumerate(scores):
            save_photo(tmp_path / "photos" / name / f"{number}.png", score)
    return tmp_path / "photos"


def test_class_folders_as_people_keep_them(cli, tmp_path, model, site_path):
    photos = folder(tmp_path, Cats=[0.9, 0.2], dogs=[0.8, 0.1], Neither=[0.0], unsure=[0.5], __MACOSX=[0.9])
    save_photo(photos / "Cats/night/猫 1.PNG", 1)
    save_photo(photos / "loose.png", 1)
    (photos / "dogs/cut.jpg").write_bytes(b"\xff\xd8\xff")
    (photos / "dogs/Thumbs.db").write_bytes(b"")
    outcome = cli("evaluate", photos, "--model", model, "--json", "--html", tmp_path / "page.html")
    assert outcome.json["confusion"] == {"tp": 2, "fn": 1, "fp": 1, "tn": 2}
    assert {name: each["value"] for name, each in outcome.json["fpr_among"].items()} == {"dog": 0.5, "neither": 0}
    assert outcome.json["left_out"] == {"unlabelled": 1, "unsure": 1, "unreadable": 1}
    assert outcome.json["worst"]["misses"] == [{"item": "Cats/1.png", "label": "cat", "score": pytest.approx(0.2)}]
    assert "dogs/cut.jpg" in outcome.err
    assert (tmp_path / "page.html").read_text().count('<img src="data:image/jpeg') == 2
    assert not site_path.exists()


@pytest.mark.parametrize(("name", "missing"), [("cat", "dog"), ("dog", "cat")])
def test_one_class_alone_is_an_incomplete_test(cli, tmp_path, model, name, missing):
    result = cli("evaluate", folder(tmp_path, **{name: [0.9]}), "--model", model, "--json").json
    assert result["metrics"]["roc_auc"]["reason"] == f"nothing labelled {missing} was tested"


def test_the_classes_come_from_the_model(cli, tmp_path):
    model = redness_model(tmp_path / "line.onnx", classes=("defect", "good"))
    photos = folder(tmp_path, Defects=[0.9], good=[0.1, 0.2])
    result = cli("evaluate", photos, "--model", model, "--positive", "good", "--json").json
    assert result["confusion"] == {"tp": 2, "fn": 0, "fp": 0, "tn": 1}


def test_a_folder_with_another_name_needs_the_negatives_named(cli, tmp_path, model):
    photos = folder(tmp_path, kitties=[0.9], pups=[0.1])
    assert "there are kitties, pups" in cli("evaluate", photos, "--model", model, fails=True).err
    result = cli("evaluate", photos, "--model", model, "--negative", "pups", "--json").json
    assert result["confusion"] == {"tp": 1, "fn": 0, "fp": 0, "tn": 1}


def test_folders_that_cannot_be_evaluated(cli, tmp_path, model):
    photos = folder(tmp_path, cat=[0.9, 0.8], dog=[0.1], caat=[0.9])
    for path, options, message in [
        (photos, [], "is 'caat' a misspelling of 'cat'"),
        (photos / "cat", [], "outside any class folder"),
        (photos / "absent", [], "There is no"),
        (photos, ["--threshold", 50], "from 0 to 1"),
        (photos, ["--sheet", "May"], "are for a table"),
    ]:
        assert message in cli("evaluate", path, "--model", model, *options, fails=True).err
