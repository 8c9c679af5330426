import csv

import pytest
from support.score_tables import MATRIX, ROWS, save_table


@pytest.fixture
def run(cli, tmp_path):
    def evaluate(rows=ROWS, *options, header=("file", "label", "score"), fails=False):
        return cli("evaluate", save_table(tmp_path / "scores.csv", rows, header), "--json", *options, fails=fails)

    return evaluate


def relabelled(cat, dog):
    return [(name, cat if label == "cat" else dog, score) for name, label, score in ROWS]


def test_the_published_tables(cli, data):
    for path in [data / "scores/worked-example.csv", *(data / "scores/as-saved").iterdir()]:
        result = cli("evaluate", path, "--json", *["--positive", "猫"] * ("chinese" in path.name)).json
        assert result["confusion"] == MATRIX, path
        assert result["metrics"]["roc_auc"]["value"] == pytest.approx(0.9893)
        assert result["metrics"]["average_precision"]["value"] == pytest.approx(0.98832, abs=5e-6)


@pytest.mark.parametrize(("column", "cat", "dog"), [("predicted", "Cat", "dog"), ("top1", 0, 1)])
@pytest.mark.parametrize("scale", [1, 100])
def test_the_confidence_in_the_predicted_class_is_not_taken_for_the_score(run, column, cat, dog, scale):
    header, options = ("label", column, "confidence"), ("--threshold", scale / 2)
    rows = [(label, cat if score >= 0.5 else dog, scale * score) for _, label, score in ROWS]
    rows[0] = rows[0][0], dog, rows[0][2]  # As where a third class wins.
    assert run(rows, *options, header=header).json["confusion"] == MATRIX
    winners = [(label, predicted, max(score, scale - score)) for label, predicted, score in rows]
    assert "whichever class was predicted" in run(winners, header=header, fails=True).err
    assert run(winners, *options, "--score-column", "confidence", header=header).json["confusion"]["tn"] == 0


def test_the_result_and_another_threshold(run, site_path):
    result = run().json
    assert (result["threshold"], result["confusion"]) == (0.5, MATRIX)
    assert [each["score"] for each in result["worst"]["misses"]] == [0.21, 0.43]
    assert result["worst"]["false_alarms"][0] == {"item": "photo-101.jpg", "label": "dog", "score": 0.91}
    assert run(ROWS, "--threshold", 0.7).json["confusion"] == {"tp": 96, "fn": 4, "fp": 5, "tn": 95}
    assert "can't be 70" in run(ROWS, "--threshold", 70, fails=True).err
    assert not site_path.exists()


@pytest.mark.parametrize(
    ("cat", "dog", "options"),
    [
        (" CATS ", "Dogs", []),
        ("1", "0", []),
        ("1.0", "-1", []),
        ("TRUE", "false", []),
        ("yes", "no", []),
        ("0", "1", ["--positive", "0"]),
        ("cat", "not cat", []),
        ("cat", "rat", []),
        ("class1", "class2", ["--positive", "class1"]),
        ("猫", "狗", ["--positive", "猫"]),
        ("Defect", "good", ["--positive", "defects"]),
    ],
)
def test_labels_as_people_type_them(run, cat, dog, options):
    assert run(relabelled(cat, dog), *options).json["confusion"] == MATRIX


@pytest.mark.parametrize(
    "header", [("id", "True Label", "P(cat)"), ("path", "y_true", "y_score"), ("file", "animal", "catProbability")]
)
def test_columns_under_other_names(run, header):
    assert run(header=header).json["confusion"] == MATRIX


def test_a_prediction_is_not_taken_for_the_label(run):
    rows = [("cat", label, score) for _, label, score in ROWS]
    assert run(rows, header=("predicted", "animal", "score")).json["confusion"] == MATRIX


@pytest.mark.parametrize(
    ("header", "named", "option"),
    [
        (("confidence", "label", "score"), "confidence, score", ["--score-column", "Score"]),
        (("orange", "label", "green"), "orange, green", ["--score-column", "green"]),
        (("truth", "label", "score"), "truth, label", ["--label-column", "label"]),
    ],
)
def test_two_likely_columns_need_a_choice(run, header, named, option):
    rows = [(0.5, label, score) for _, label, score in ROWS]
    assert f"{named}. Name one with {option[0]}" in run(rows, header=header, fails=True).err
    assert run(rows, *option, header=header).json["confusion"] == MATRIX


@pytest.mark.parametrize("slip", ["cta", "caat", "ca", "dgo", "cat?", "<b>cat</b>", "black cat"])
def test_a_misspelt_label_is_named_with_its_row(run, slip):
    assert f"row 202: is {slip!r} a misspelling" in run([*ROWS, ("a.jpg", slip, 0.9)], fails=True).err


def test_other_classes_are_negatives(run):
    assert "row 202: the rare label 'fox'" in run([*ROWS, ("a.jpg", "fox", 0.9)]).err
    rows = [*ROWS, ("a.jpg", "rat", 0.9)]
    assert run(rows, "--negative", "dog", "--negative", "rat").json["fpr_among"]["rat"]["value"] == 1
    assert "row 102: 'dog' is named by neither" in run(rows, "--negative", "rat", fails=True).err


def test_rows_without_a_label_or_a_score_are_left_out_and_counted(run):
    more = [("a", "", 0.9), ("b", " ", 0.1), ("c", "NA", 0.9), ("d", "Unsure", 0.9), ("e", "dog", "")]
    result = run([*ROWS, *more])
    assert result.json["confusion"] == MATRIX
    assert result.json["left_out"] == {"unlabelled": 3, "unsure": 1, "without_a_score": 1}
    assert "no score: row 206" in result.err


@pytest.mark.parametrize(
    ("rows", "options", "matrix", "reason"),
    [
        (ROWS[:100], [], (98, 2, 0, 0), "nothing labelled dog"),
        (ROWS[100:], [], (0, 0, 15, 85), "nothing labelled cat"),
        (relabelled("", ""), [], (0, 0, 0, 0), "nothing is labelled"),
        (relabelled("猫", "狗")[:100], ["--positive", "猫"], (98, 2, 0, 0), "nothing labelled other than 猫"),
        (relabelled("猫", "狗")[100:], ["--positive", "猫"], (0, 0, 15, 85), "nothing labelled 猫"),
    ],
)
def test_an_incomplete_test_says_so(run, tmp_path, rows, options, matrix, reason):
    result = run(rows, *options, "--html", tmp_path / "page.html", "--thresholds", tmp_path / "steps.csv")
    assert tuple(result.json["confusion"].values()) == matrix
    assert reason in result.json["metrics"]["accuracy"]["reason"]
    assert reason in result.err
    assert reason in (tmp_path / "page.html").read_text()
    assert {row["precision"] for row in csv.DictReader((tmp_path / "steps.csv").read_text().splitlines())} == {""}


def test_scores_may_be_any_numbers(run):
    rows = [(name, label, round(score * 100 - 70)) for name, label, score in ROWS]
    assert "from -70 to 29" in run(rows).err
    assert run(rows, "--threshold", -20).json["confusion"] == MATRIX


@pytest.mark.parametrize("typed", ["0.02", "2%"])
def test_prevalence_restates_precision(run, typed):
    metrics = run(ROWS, "--prevalence", typed).json["metrics"]
    assert metrics["precision_at_prevalence"]["value"] == pytest.approx(0.0196 / (0.0196 + 0.147))


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (relabelled("hen", "fox"), [], "Name it with --positive: hen, fox"),
        (ROWS, ["--positive", "cst"], "Did you mean 'cat'"),
        (ROWS, ["--positive", "cat", "--positive", "lynx"], "Unknown positive class 'lynx'"),
        (ROWS, ["--positive", "cat", "--negative", "cats"], "both positive and negative"),
        (ROWS, ["--model", "a.onnx"], "already holds its scores"),
        (ROWS, ["--score-column", "label"], "both the labels and the scores"),
        (ROWS, ["--encoding", "klingon"], "klingon"),
    ],
)
def test_mistakes_get_a_message(run, rows, options, message):
    assert message in run(rows, *options, fails=True).err


def test_the_scores_of_two_models_are_never_pooled(run):
    rows = [("ab"[index % 2], label, score) for index, (_, label, score) in enumerate(ROWS)]
    assert "several models (a, b)" in run(rows, header=("model", "label", "score"), fails=True).err


def test_a_goal_gets_advice_that_meets_it(run):
    advice = run(ROWS, "--recall", 0.9).json["advice"]
    assert advice["certified"]
    assert run(ROWS, "--threshold", advice["threshold"]).json["metrics"]["recall"]["low"] >= 0.9
    doubted = run([*ROWS, *[("a", "unsure", 0.3)] * 30], "--recall", 0.9).json["advice"]
    assert not doubted["certified"] or doubted["threshold"] <= 0.3
