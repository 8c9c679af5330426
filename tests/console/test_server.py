import re
import signal
import socket
import subprocess
import threading

import httpx
import pytest
import uvicorn
from support.console import Lamp, red_jpeg
from support.programs import EDGEGHOST, running

from edgeghost.cli.console_options import announce
from edgeghost.console import Address, Console
from edgeghost.errors import EdgeGhostError
from edgeghost.monitor.loop import Monitor
from edgeghost.settings import Settings


def test_serve_listens_on_loopback_until_it_is_stopped(scores):
    with running(*EDGEGHOST, "serve", "--port", 0, stderr=subprocess.PIPE, text=True) as process:
        url = re.fullmatch(r"Console: (http://127\.0\.0\.1:\d+/)\n", process.stderr.readline())[1]
        assert httpx.get(f"{url}api/captures", trust_env=False, timeout=30).json()["total"] == len(scores)
        process.send_signal(signal.SIGTERM)
        assert (process.wait(30), process.stderr.read()) == (0, "")


def test_run_serves_the_console_and_still_ends_with_its_source(cli, classifier, tmp_path):
    (photo := tmp_path / "red.jpg").write_bytes(red_jpeg(250))
    outcome = cli("run", photo, "--model", classifier.path, "--console", "--port", 0, "--json")
    assert "Console: http://127.0.0.1:" in outcome.err
    assert outcome.json["alarms"] == 1
    assert "console" not in [thread.name for thread in threading.enumerate()]


@pytest.mark.parametrize("command", [["serve"], ["run", "clip.mp4", "--console"]])
def test_a_taken_port_is_named_before_a_site_is_made(cli, site_path, command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in cli(*command, "--port", port, fails=True).err
    assert not site_path.exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--port", 70000], "between 0 and 65535"),
        (["--tls-cert", "missing.pem"], "Can't use the certificate missing.pem"),
        (["--tls-cert", __file__], "take PEM files"),
        (["--tls-key", "key.pem"], "--tls-key goes with --tls-cert"),
    ],
)
def test_bad_options_get_a_message(cli, site_path, options, message):
    assert message in cli("serve", *options, fails=True).err
    assert not site_path.exists()


def test_a_console_that_dies_ends_the_run_with_an_error(site_path, classifier, monkeypatch):
    monkeypatch.setattr(uvicorn.Server, "run", lambda *_: 1 / 0)

    def run():
        with Console(site_path, Settings(port=0)) as console, Monitor(Lamp(), classifier, site_path) as monitor:
            console.open(monitor)
            monitor.run()

    with pytest.raises(EdgeGhostError, match="The console stopped: ZeroDivisionError"):
        run()


def test_the_token_is_shown_with_its_code_but_stays_out_of_the_journal(capsys, monkeypatch):
    address = Address(("http://127.0.0.1:8642/",), "secret")
    monkeypatch.delenv("JOURNAL_STREAM", raising=False)
    announce(address)
    shown = capsys.readouterr().err
    assert "http://127.0.0.1:8642/?token=secret" in shown
    assert "█" in shown

    monkeypatch.setenv("JOURNAL_STREAM", "8:1")
    announce(address)
    logged = capsys.readouterr().err
    assert "edgeghost pair" in logged
    assert "secret" not in logged
    assert "█" not in logged
