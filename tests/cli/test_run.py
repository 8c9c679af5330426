"""`run` on files, and what it leaves in the site."""

import os
import shutil
import subprocess
import sys
import time

import pytest
from support.models import redness_model
from support.programs import EDGEGHOST, need
from support.videos import exported, read_photo, red, red_video, write_photo

from edgeghost.monitor.recorder import Recorder
from edgeghost.site import Site

VISITS = [0.1] * 15 + [0.9] * 15 + [0.1] * 15 + [0.7] * 15


@pytest.fixture
def clip(tmp_path):
    return red_video(tmp_path / "clip.mp4", VISITS)


@pytest.fixture
def album(tmp_path):
    for name, score in [("a.png", 0.2), ("猫/é 1.png", 0.6), ("%d '<b>'.png", 0.8)]:
        write_photo(tmp_path / "album" / name, red(score))
    return tmp_path / "album"


def test_a_video_logs_every_frame_in_a_capture(cli, clip, redness):
    result = cli("run", clip, "--model", redness, "--json").json
    assert [result[key] for key in ("frames", "dropped", "captures", "alarms")] == [60, 0, 4, 2]
    frames, captures = exported(cli, "frames"), exported(cli, "captures")
    assert [int(row["frame"]) for row in frames] == list(range(60))
    assert [float(row["score"]) for row in frames] == pytest.approx(VISITS, abs=0.015)
    assert [row["capture"] for row in frames] == [row["capture"] for row in captures for _ in range(15)]
    assert [(row["alarm"], float(row["duration"])) for row in captures] == [("0", 1.5), ("1", 1.5)] * 2
    for row in captures:
        assert read_photo(row["picture"])[..., 0].mean() / 255 == pytest.approx(float(row["score"]), abs=0.02)


def test_a_real_clip_logs_all_its_frames(cli, data):
    cli("run", data / "video" / "dog-720p.mp4")
    assert len(exported(cli, "frames")) == 289
    assert 1 <= len(exported(cli, "captures")) <= 4


def test_fps_caps_the_rate(cli, clip, redness):
    cli("run", clip, "--model", redness, "--fps", "2")
    assert [float(row["offset"]) for row in exported(cli, "frames")] == [step / 2 for step in range(12)]


def test_a_folder_scores_what_it_can_and_names_the_rest(cli, album, redness):
    whole = write_photo(album / "0-cut.jpg", read_photo(album / "a.png", (300, 300))).read_bytes()
    for name, content in [("0-cut.jpg", whole[:700]), ("empty.jpg", b""), (".DS_Store", b"x"), ("._a.jpg", b"x")]:
        (album / name).write_bytes(content)
    outcome = cli("run", album, "--model", redness, "--json")
    assert len(outcome.json["unreadable"]) == 2
    assert all(name in outcome.err for name in ("0-cut.jpg", "empty.jpg"))
    scores = {row["source"]: round(float(row["score"]), 2) for row in exported(cli, "captures")}
    assert scores == {f"{album}/a.png": 0.2, f"{album}/猫/é 1.png": 0.6, f"{album}/%d '<b>'.png": 0.8}


@pytest.mark.parametrize("source", ["clip", "album"])
def test_the_same_input_twice_counts_once_even_if_it_has_moved(cli, request, tmp_path, redness, source):
    path = request.getfixturevalue(source)
    first = cli("run", path, "--model", redness, "--json").json
    moved = shutil.move(path, tmp_path / f"moved{path.suffix}")
    assert cli("run", moved, "--json").json["repeats"] == first["captures"]
    assert len(exported(cli, "captures")) == first["captures"]
    assert len(exported(cli, "frames")) == 2 * first["frames"]
    cli("forget", "--run", "1", "--yes")
    assert {row["run"] for row in exported(cli, "captures") + exported(cli, "frames")} == {"2"}
    assert all(os.access(row["picture"], os.R_OK) for row in exported(cli, "captures"))


def test_a_second_run_completes_an_interrupted_video(cli, clip, redness, monkeypatch):
    from edgeghost.monitor.loop import Monitor

    with monkeypatch.context() as patch:
        patch.setattr(Monitor, "_tick", lambda self: self.status.frames == 20 and self.stop())
        cli("run", clip, "--model", redness)
    cli("run", clip)
    assert [(row["first_frame"], row["last_frame"]) for row in exported(cli, "captures")] == [
        (str(start), str(start + 14)) for start in range(0, 60, 15)
    ]


def test_the_site_keeps_its_model_and_its_positive_class(cli, tmp_path, album, clip):
    model = tmp_path / "line.onnx"
    redness_model(model, classes=("defect", "ok"))
    assert "--positive" in cli("run", album, "--model", model, fails=True).err
    first = cli("run", album, "--model", model, "--positive", "Defect", "--json").json
    assert cli("run", clip, "--model", model, "--json").json["model"] == first["model"]
    model.unlink()
    assert cli("run", clip, "--json").json["model"] == first["model"]


def test_labels_outlive_models_and_scores_are_not_pooled(cli, tmp_path, album, redness):
    redness_model(tmp_path / "green.onnx", channel=1)
    cli("run", album, "--model", redness)
    cli("label", "set", 1, "dog")
    cli("run", album, "--model", tmp_path / "green.onnx")
    cli("label", "set", 5, "cat")
    assert [row["label"] for row in exported(cli, "captures")] == ["dog", "cat", ""] * 2
    assert cli("report", "--json").json["confusion"] == {"tp": 0, "fn": 1, "fp": 0, "tn": 1}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["97"], "camera 97"),
        (["nowhere.mp4"], "no file or folder"),
        ([__file__], "isn't a video"),
        (["ftp://127.0.0.1/x"], "rtsp"),
        (["CLIP", "--model", __file__], "test_run.py"),
        (["CLIP", "--rotate", "45"], "--rotate"),
        (["CLIP", "--crop", "0,0,999,999"], "64×64"),
        (["CLIP", "--fps", "-1"], "--fps"),
        (["CLIP", "--positive", "fox"], "fox"),
    ],
)
def test_bad_input_is_a_short_error_and_makes_no_site(cli, clip, site_path, arguments, cause):
    error = cli("run", *(clip if each == "CLIP" else each for each in arguments), fails=True).err
    assert cause in error
    assert len(error.splitlines()) <= 2
    assert not site_path.exists()


def test_a_clock_that_jumps_back_changes_no_order_or_duration(cli, clip, tmp_path, redness, monkeypatch):
    cli("run", clip, "--model", redness)
    monkeypatch.setattr(time, "time", lambda: 5.0)
    cli("run", red_video(tmp_path / "later.mp4", [0.4] * 10))
    captures = exported(cli, "captures")
    assert [(row["run"], row["duration"]) for row in captures] == [("1", "1.5")] * 4 + [("2", "1.0")]
    assert captures[-1]["time"].startswith("1970")
    assert all(row["picture"] for row in captures)


def test_a_dead_worker_ends_the_run_with_its_error(cli, tmp_path, redness, monkeypatch):
    monkeypatch.setattr(Recorder, "_write", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        cli("run", red_video(tmp_path / "long.mp4", [0.1] * 600), "--model", redness, "--realtime")
    with Site() as site:
        assert site.runs.all()[0].frames < 600


@pytest.mark.skipif(sys.platform != "linux", reason="strace is Linux's")
def test_nothing_leaves_the_device_and_no_device_id_is_stored(tmp_path, album):
    home, trace = tmp_path / "home", tmp_path / "trace"
    home.mkdir()
    quiet = ("CI", "ORT_DISABLE_TELEMETRY", "XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME")
    environment = {key: value for key, value in os.environ.items() if key not in quiet} | {"HOME": str(home)}
    calls = ["-f", "--seccomp-bpf", "-e", "trace=socket,connect", "-o", trace]
    subprocess.run([need("strace"), *calls, *EDGEGHOST, "run", album], env=environment, check=True)
    assert "AF_INET" not in trace.read_text()
    assert not list(home.iterdir())
