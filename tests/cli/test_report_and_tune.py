import os
import shutil
import time

import pytest
from support.patrols import columns, patrol, review
from support.sites import NamedModel, fill

from edgeghost.field.goals import Goal, site_goal
from edgeghost.site import Site


@pytest.fixture
def truth(site):
    truth = patrol(site, 400)
    site.labels.add(truth.items())
    return truth


def test_report_equals_a_recount(cli, site, truth):
    labels, scores = columns(site, truth)
    cat, fired = labels == "cat", scores >= 0.8
    result = cli("report", "--threshold", 0.8, "--json").json
    cells = {"tp": cat & fired, "fn": cat & ~fired, "fp": ~cat & fired, "tn": ~cat & ~fired}
    assert result["confusion"] == {name: cell.sum() for name, cell in cells.items()}
    assert result["fpr_among"]["dog"]["value"] == pytest.approx(fired[labels == "dog"].mean())
    assert (result["threshold"], result["in_force"]["threshold"]) == (0.8, 0.5)


def test_report_shows_both_matrices_and_saves_a_page(cli, site, tmp_path):
    review(site, patrol(site, 600), 120)
    shown = cli("report", "--html", tmp_path / "site.html").out
    assert all(words in shown for words in ("labelled", "whole log, estimated", "among dog", "Over time", "an hour"))
    assert (tmp_path / "site.html").read_text().count("<svg") == 4


def test_report_filters_by_typed_times(cli, site):
    fill(site, [0.5] * 3, start=time.mktime((2026, 3, 1, 23, 59, 0, 0, 0, -1)))
    fill(site, [0.5] * 5, start=time.time() - 600)
    for options, captures in (
        (["--until", "2026-03-01"], 3),
        (["--until", "2026-03-01 23:00"], 0),
        (["--since", "2026-03-02"], 5),
        (["--since", "1h"], 5),
        (["--since", "5m ago"], 0),
    ):
        assert cli("report", *options, "--json").json["captures"] == captures, options


def test_tune_applies_records_and_undoes(cli, site, truth):
    advice = cli("tune", "--fpr", 0.1, "--among", "Dogs", "--json").json
    assert (advice["certified"], advice["applied"], site.thresholds.current(NamedModel.id)) == (True, False, 0.5)
    assert cli("tune", "--fpr", 0.1, "--among", "dog", "--apply", "--json").json["applied"]
    assert cli("report", "--json").json["fpr_among"]["dog"]["high"] <= 0.1
    assert "not certified" in cli("tune", "--set", 0.3).out
    undone = cli("tune", "--undo", "--json").json
    assert (undone["threshold"], undone["certified"], undone["previous"]) == (advice["threshold"], True, 0.3)
    first = cli("tune", "--json").json["history"][0]
    assert (first["goal"]["among"], first["evidence"]["labels"]) == ("dog", 400)
    assert "FPR among dog ≤ 10%" in cli("tune").out
    assert (cli("tune", "--undo", "--json").json["threshold"], site_goal(site)) == (0.5, None)


def test_a_guess_is_applied_only_when_it_is_accepted(cli, site):
    review(site, patrol(site, 1000), 60)
    advice = cli("tune", "--recall", 0.95, "--json").json
    assert (advice["certified"], advice["more_labels"] > 100, site_goal(site)) == (False, True, Goal("recall", 0.95))
    assert "--uncertified" in cli("tune", "--recall", 0.95, "--apply", fails=True).err
    assert site.thresholds.history(NamedModel.id) == []
    cli("tune", "--recall", 0.95, "--apply", "--uncertified")
    in_force = cli("report", "--json").json["in_force"]
    assert (in_force["threshold"], in_force["certified"]) == (advice["threshold"], False)


@pytest.mark.parametrize("goal", ["--recall", "--fpr", "--precision", "--false-alarms-per-hour"])
def test_without_labels_there_is_no_threshold(cli, site, goal):
    patrol(site, 100)
    advice = cli("tune", goal, 0.5, "--json").json
    assert (advice["threshold"], advice["certified"]) == (None, False)
    assert "no threshold to apply" in cli("tune", goal, 0.5, "--apply", "--uncertified", fails=True).err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("report --threshold 7", "between 0 and 1"),
        ("report --since soon", "Can't read the time"),
        ("report --run 9", "no run 9"),
        ("report --model nothing", "no model"),
        ("tune --set 7", "between 0 and 1"),
        ("tune --set nan", "between 0 and 1"),
        ("tune --recall 90", "from 0 to 1"),
        ("tune --recall 0.9 --fpr 0.1", "one goal"),
        ("tune --recall 0.9 --undo", "only one"),
        ("tune --among dog", "goes with --fpr"),
        ("tune --fpr 0.1 --among dgo", "Did you mean 'dog'"),
        ("tune --cost 5", "MISS:FALSE_ALARM"),
        ("tune --apply", "needs a goal"),
        ("tune --undo", "Nothing to undo"),
    ],
)
def test_bad_input_is_explained_and_changes_nothing(cli, site, arguments, words):
    fill(site, [0.2, 0.8])
    assert words in cli(*arguments.split(), fails=True).err
    assert (site.thresholds.history(NamedModel.id), site_goal(site)) == ([], None)


def test_several_sites_are_shown_each_and_pooled_by_model(cli, site, truth, tmp_path):
    for name, model in (("same", NamedModel()), ("different", NamedModel(id="ba9876543210"))):
        with Site(tmp_path / name, create=True) as other:
            other.labels.add(patrol(other, 100, seed=1, model=model).items())
    two = ["--site", site.path, "--site", tmp_path / "same", "--site", site.path]
    assert [each["captures"] for each in cli("report", *two, "--json").json["sites"]] == [400, 100]
    assert "Each site" in cli("report", *two).out
    advice = cli("tune", "--recall", 0.8, *two, "--json").json
    assert (advice["labels"], len(advice["sites"])) == (500, 2)
    assert "one --site" in cli("tune", "--recall", 0.8, "--apply", *two, fails=True).err
    three = [*two, "--site", tmp_path / "different"]
    assert [each["captures"] for each in cli("report", *three, "--json").json["models"]] == [500, 100]
    assert "different models" in cli("report", *three).out
    assert "never pooled" in cli("tune", "--recall", 0.8, *three, fails=True).err


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_a_read_only_copy_gives_the_same_answers(cli, site, tmp_path):
    review(site, patrol(site, 200), 40)
    site.close()
    copy = shutil.copytree(site.path, tmp_path / "copy")
    for path in (copy, *copy.iterdir()):
        path.chmod(0o500)
    assert cli("report", "--site", copy, "--json").json["metrics"] == cli("report", "--json").json["metrics"]
    assert cli("tune", "--site", copy, "--recall", 0.99, "--json").json["status"] == "needs_labels"


def test_advice_far_from_its_guess_asks_for_labels_and_the_queue_finds_them(cli, site):
    truth = patrol(site, 1000, cats=0.5)
    review(site, truth, 100)
    early = cli("tune", "--fpr", 0.1, "--json").json
    assert (early["certified"], early["premature"], site_goal(site)) == (True, True, Goal("fpr", 0.1))
    assert "label more" in early["message"]
    review(site, truth, 60)
    later = cli("tune", "--fpr", 0.1, "--json").json
    assert (later["certified"], later["premature"]) == (True, False)
