import socket
import tempfile
import time
from contextlib import suppress

import pytest
from support.programs import wait_for
from support.videos import red_video

from edgeghost.monitor.status import Status
from edgeghost.monitor.watchdog import feeding_watchdog


@pytest.fixture(params=["path", "abstract"])
def heard(request, monkeypatch):
    """A function that gives the messages to a stand-in for systemd since it was last called."""
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        address = f"{folder}/notify" if request.param == "path" else f"@{folder}"
        systemd.bind(address.replace("@", "\0"))
        systemd.setblocking(False)
        monkeypatch.setenv("NOTIFY_SOCKET", address)
        monkeypatch.setenv("WATCHDOG_USEC", "80000")

        def take():
            messages = []
            with suppress(BlockingIOError):
                while True:
                    messages.append(systemd.recv(1000).decode())
            return messages

        yield take


def test_only_progress_feeds_it_and_a_lost_camera_is_progress(heard):
    status = Status(1, "camera 0", True, None, "model", "cat", 0.5, state="lost", problem="No picture.\nREADY=0")
    with feeding_watchdog(status):
        time.sleep(0.1)
        assert heard() == ["READY=1"]
        status.progress += 1
        messages = wait_for(heard)
        time.sleep(0.1)
    assert messages + heard() == ["WATCHDOG=1\nSTATUS=Lost. Frames: 0. Alarms: 0. No picture. READY=0"]


def test_a_real_run_feeds_it(cli, heard, redness, tmp_path):
    cli("run", red_video(tmp_path / "clip.mp4", [0.1] * 5), "--realtime", "--model", redness)
    ready, fed, *_ = heard()
    assert (ready, fed.split("\n")[0]) == ("READY=1", "WATCHDOG=1")
