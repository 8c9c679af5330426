"""Live feeds, and what befalls them."""

import itertools
import os
import signal
import subprocess
import sys
import time

import cv2
import numpy as np
import pytest
from support.feeds import monitoring
from support.models import redness_model
from support.programs import EDGEGHOST, free_port, running, wait_for
from support.streams import MjpegCamera, rtsp_stream
from support.videos import exported, red, red_video, write_photo

from edgeghost.model import Classifier
from edgeghost.monitor.controls import pause
from edgeghost.monitor.scoring import StillnessGate, score
from edgeghost.picture import ArrayPicture
from edgeghost.site import Site
from edgeghost.sources.frames import Frame

KEY_FRAMES = {"preset": "ultrafast", "g": "5"}


def test_an_rtsp_feed_takes_a_new_threshold_and_keeps_its_password(cli, tmp_path, site_path, redness):
    video = red_video(tmp_path / "loop.mp4", [0.4] * 20, options=KEY_FRAMES)
    command = [*EDGEGHOST, "run", "--model", redness]
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with rtsp_stream(tmp_path, video) as (url, _), running(*command, url, **output) as process:
        wait_for(lambda: (site_path / "pictures").exists())
        with Site() as site:
            assert not site.captures.recent(1)[0].alarm
            cli("tune", "--set", "0.3")
            wait_for(lambda: site.captures.recent(1)[0].alarm)
        process.terminate()
        said = process.communicate()[0]
        refused = cli("run", url.replace("s3cr3t", "s3cr3t-not"), fails=True).err
    assert process.returncode == 0
    assert "ALARM" in said
    assert "401" in refused
    stored = b"".join(file.read_bytes() for file in site_path.glob("site.db*"))
    assert "s3cr3t" not in said + refused + cli("export", "frames").out + stored.decode("latin-1")


def test_an_rtsp_feed_outlives_a_stall_and_a_restart(tmp_path, redness):
    video, port = red_video(tmp_path / "loop.mp4", [0.4] * 20, options=KEY_FRAMES), free_port()
    first = rtsp_stream(tmp_path, video, port)
    url, server = first.__enter__()
    try:
        with monitoring(url, redness) as monitor:
            wait_for(lambda: monitor.status.frames > 5)
            server.send_signal(signal.SIGSTOP)
            wait_for(lambda: monitor.status.state == "lost")
            first.__exit__(None, None, None)
            with rtsp_stream(tmp_path, video, port):
                wait_for(lambda: monitor.status.state == "watching")
    finally:
        first.__exit__(None, None, None)
    with Site() as site:
        assert [event.kind for event in site.runs.events()][:2] == ["lost", "watching"]


@pytest.mark.parametrize(("mode", "cause"), [("stalled", "stopped"), ("frozen", "frozen"), ("unplugged", "")])
def test_a_failing_camera_is_a_logged_gap_and_never_a_quiet_scene(cli, redness, mode, cause):
    with MjpegCamera() as camera, monitoring(camera.url, redness) as monitor:
        status = monitor.status
        wait_for(lambda: status.frames > 15)
        camera.mode = mode
        wait_for(lambda: status.state == "lost")
        assert cause in status.problem
        scored = status.frames
        time.sleep(1)
        assert (status.frames, status.state) == (scored, "lost")
        camera.mode = "live"
        wait_for(lambda: status.frames > scored + 5)
    assert [row["event"] for row in exported(cli, "events")] == ["lost", "watching"]
    before, after = exported(cli, "captures")
    assert float(after["offset"]) - float(before["duration"]) > 0.9


def test_ctrl_c_ends_a_stalled_run_cleanly(cli, site_path, redness):
    with MjpegCamera() as camera, running(*EDGEGHOST, "run", camera.url, "--model", redness) as process:
        wait_for(lambda: (site_path / "pictures").exists())
        camera.mode = "stalled"
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0
    assert int(exported(cli, "runs")[0]["frames"]) == len(exported(cli, "frames")) > 0


def test_a_slow_model_scores_the_newest_frame_and_counts_the_rest(cli, redness, monkeypatch):
    predict = Classifier.predict
    monkeypatch.setattr(Classifier, "predict", lambda *arguments: time.sleep(0.2) or predict(*arguments))
    with MjpegCamera() as camera, monitoring(camera.url, redness, skip_unchanged=False) as monitor:
        wait_for(lambda: monitor.status.frames >= 6)
    numbers = [int(row["frame"]) for row in exported(cli, "frames")]
    assert int(exported(cli, "runs")[0]["dropped"]) >= numbers[-1] + 1 - len(numbers) > len(numbers)


def test_pausing_and_switching_models_reach_a_running_feed(tmp_path, site, redness):
    redness_model(tmp_path / "greenness.onnx", channel=1)
    other = site.models.add(Classifier.load(tmp_path / "greenness.onnx"))
    with MjpegCamera(score=0.9) as camera, monitoring(camera.url, redness) as monitor:
        status, first = monitor.status, monitor.status.model
        wait_for(lambda: status.alarms)
        pause(site, True)
        wait_for(lambda: status.state == "paused")
        site.models.use(other.id, switch=True)
        pause(site, False)
        wait_for(lambda: status.model == other.id and status.latest.score < 0.5)
        site.models.undo()
        wait_for(lambda: status.model == first)
    assert site.log(first).score.min() > 0.85
    assert site.log(other.id).score.max() < 0.3


def test_stillness_spares_the_model_and_delays_no_small_slow_animal(redness):
    classifier, gate = Classifier.load(redness), StillnessGate()
    noise = np.random.default_rng(0).integers(0, 6, (400, 640, 3), np.uint8)

    def frame(number):
        pixels = red(0.3, (640, 360)) + noise[number % 40 :][:360]
        pixels[200:224, : max(0, min(24, (number - 150) // 2))] = 160
        return Frame(number, number / 30, ArrayPicture(pixels))

    classifier.prepare = lambda picture, prepare=classifier.prepare: (prepare(picture), picture.scaled((320, 180)))[0]
    scored = [score(classifier, frame(number), gate=gate) for number in range(198)]
    fresh = [each.frame.offset for each in scored if not each.carried]
    assert sum(each.carried for each in scored[30:150]) > 110
    assert np.diff(fresh).max() <= 1
    assert not any(each.carried for each in scored[154:])  # By then two of its 24 columns are in view.


def test_the_same_red_scores_the_same_from_every_kind_of_source(tmp_path, redness, monkeypatch):
    class UsbCamera:
        isOpened = release = set = lambda *_: True  # noqa: N815

        def read(self):
            time.sleep(0.02)
            return True, red(0.8)[..., ::-1].copy()

    # Takes the documented options, and writes that red as BT.709 planes.
    pi = tmp_path / "rpicam-vid"
    pi.write_text(
        f"#!{sys.executable}\nimport sys, time\nvalue = lambda name: sys.argv[sys.argv.index(name) + 1]\n"
        "assert (value('--codec'), value('--output'), value('--timeout')) == ('yuv420', '-', '0')\n"
        "n = int(value('--width')) * int(value('--height')) // 4\n"
        "while not time.sleep(.03): sys.stdout.buffer.write(bytes([94] * 4 * n + [114] * n + [191] * n))"
    )
    pi.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: UsbCamera())
    files = write_photo(tmp_path / "red.png", red(0.8)), red_video(tmp_path / "red.mp4", [0.8] * 5)
    with MjpegCamera(score=0.8) as camera:
        for source in itertools.chain(map(str, files), ["0", "picam", camera.url]):
            with monitoring(source, redness) as monitor:
                assert wait_for(lambda: monitor.status.latest).score == pytest.approx(0.8, abs=0.012), source
