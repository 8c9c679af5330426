"""Nothing switches until the user asks."""

import pytest
from support.feeds import monitoring
from support.programs import wait_for
from support.streams import MjpegCamera
from support.stripes import COAT, FOGGY, photograph, photograph_one
from support.videos import exported

from edgeghost.errors import SiteError
from edgeghost.field.goals import Goal, set_goal, site_goal
from edgeghost.field.tuning import standing


def test_a_switch_reaches_a_running_feed_and_is_undone(cli, foggy, stripes):
    cli("tune", "--set", 0.45)
    with MjpegCamera() as camera, monitoring(camera.url, stripes) as monitor:
        status, old = monitor.status, monitor.status.model
        result = cli("adapt", "--json").json
        assert cli("report", "--json").json["model"] == old
        cli("adapt", "--use", result["model_id"])
        wait_for(lambda: (status.model, status.threshold) == (result["model_id"], result["threshold"]))
        assert cli("adapt", "--undo", "--json").json["model_id"] == old
        wait_for(lambda: (status.model, status.threshold) == (old, 0.45))
    assert "no earlier model" in cli("adapt", "--undo", fails=True).err


def test_a_switch_outlasts_a_failed_read_of_the_site(cli, foggy, stripes, monkeypatch):
    new, failures = cli("adapt", "--json").json["model_id"], [SiteError("The disk is busy.")]
    with MjpegCamera() as camera, monitoring(camera.url, stripes) as monitor:
        current = monitor.site.thresholds.current

        def flaky(model):
            if model == new and failures:
                raise failures.pop()
            return current(model)

        monkeypatch.setattr(monitor.site.thresholds, "current", flaky)
        cli("adapt", "--use", new)
        wait_for(lambda: monitor.status.model == new)
    assert not failures


def test_the_threshold_is_uncertified_until_new_captures_are_labelled(cli, tmp_path, foggy, patrol, site):
    set_goal(site, goal := Goal("fpr", 0.3))
    result = cli("adapt", "--apply", "--json").json
    assert (standing(site).threshold, standing(site).certified) == (result["threshold"], False)
    assert site_goal(site) == goal
    assert "Earlier labels are kept" in cli("report", "--json").err
    cli("run", foggy)
    assert all(row["label"] for row in exported(cli, "captures"))
    assert not cli("tune", "--fpr", 0.3, "--json").json["certified"]
    patrol(photograph(tmp_path / "new", FOGGY, 10, seed=1))
    cli("tune", "--fpr", 0.3, "--apply")
    assert standing(site).certified


def test_the_starting_threshold_travels_in_the_file_and_overrules_no_later_one(cli, tmp_path, patrol):
    patrol(hook := photograph_one(tmp_path / "neither", COAT, 5))
    cli("tune", "--set", 0.6)
    result, other = cli("adapt", "--out", tmp_path / "new.onnx", "--json").json, ("--site", tmp_path / "other")
    cli("run", hook, "--model", result["model"], *other)
    assert cli("report", *other, "--json").json["threshold"] == result["threshold"] == 0.6
    cli("tune", "--set", 0.9, *other)
    assert cli("adapt", "--use", result["model"], *other, "--json").json["threshold"] == 0.9


@pytest.mark.parametrize(
    "options", [("--undo", "--use", "default"), ("--undo", "photos"), ("--undo", "--out", "a.onnx")]
)
def test_switching_and_learning_options_do_not_mix(cli, options):
    assert "learn nothing" in cli("adapt", *options, fails=True).err


def test_there_is_no_going_back_to_a_damaged_model(cli, foggy, site):
    old, new = site.models.get(), cli("adapt", "--apply", "--json").json["model_id"]
    (old.path / "model.onnx").write_bytes(b"damaged")
    assert "model.onnx" in cli("adapt", "--undo", fails=True).err
    assert site.models.active_id() == new


def test_a_mistyped_id_gets_a_list_of_the_models(cli, foggy, site):
    result = cli("adapt", "--use", "0123abcd", fails=True)
    assert f"It has: {site.models.get().id} (stripes)" in result.err
