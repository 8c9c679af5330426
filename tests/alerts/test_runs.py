"""Alarms from real runs."""

import json
import os
import socket
import subprocess
import sys
from contextlib import closing
from sqlite3 import connect

import pytest
from support.programs import EDGEGHOST, free_port, running, wait_for
from support.receivers import ids, recorder
from support.videos import exported, red, red_video, write_photo

from edgeghost.alerts.webhook import Webhook
from edgeghost.field.export import TABLES
from edgeghost.monitor import alarming
from edgeghost.settings import Settings


@pytest.fixture
def clip(tmp_path):
    """One alarm in a second."""
    return red_video(tmp_path / "clip.mp4", [0.1] * 5 + [0.9] * 25, fps=30)


def configure(site_path, **settings):
    site_path.mkdir(exist_ok=True)
    (site_path / "settings.toml").write_text("".join(f"{key} = {json.dumps(v)}\n" for key, v in settings.items()))


def test_every_receiver_gets_the_same_alarm(cli, site_path, clip, redness, hook, broker, tmp_path):
    broker.start()
    command, seen = recorder(tmp_path / "seen")
    configure(site_path, mqtt_url=broker.url, webhook_url=hook.url, alarm_command=command)
    with broker.subscribed() as heard:
        result = cli("run", clip, "--realtime", "--model", redness, "--json").json
        wait_for(lambda: heard("/availability") == ["online", "offline"])
        (alarm,), health = hook.alarms, heard("/health")
        assert ids(heard("/alarm")) == ids(seen()) == [alarm["id"]]
    (capture,) = [row for row in exported(cli, "captures") if row["alarm"] == "1"]
    assert int(capture["first_frame"]) <= alarm["frame"] <= int(capture["last_frame"])
    assert (alarm["site"], alarm["model"], alarm["target"]) == (capture["site"], result["model"], "cat")
    assert (alarm["live"], alarm["score"]) == (True, pytest.approx(0.9, abs=0.02))
    assert any(each["alarming"] for each in health)
    assert (health[-1]["state"], health[-1]["alarming"], health[-1]["alarms"]) == ("ended", False, 1)


def test_old_photos_ring_nothing_unless_asked_to(cli, site_path, redness, hook, tmp_path):
    configure(site_path, webhook_url=hook.url)
    photo = write_photo(tmp_path / "cat.png", red(0.9))
    assert "--alarms-from-files" in cli("run", photo, "--model", redness).err
    assert hook.requests == []
    cli("run", photo, "--alarms-from-files")
    assert [(alarm["source"], alarm["live"]) for alarm in hook.alarms] == [(str(photo), False)]


def test_the_feed_does_not_wait_for_a_receiver_that_hangs(cli, site_path, redness, tmp_path, monkeypatch):
    monkeypatch.setitem(alarming.PATIENCE, False, 0)
    for number in range(30):
        write_photo(tmp_path / "photos" / f"{number}.png", red(0.6 + number / 100))
    with socket.create_server(("127.0.0.1", 0)) as mute:
        configure(site_path, webhook_url=f"http://127.0.0.1:{mute.getsockname()[1]}", alarms_from_files=True)
        outcome = cli("run", tmp_path / "photos", "--model", redness, "--json")
    # Not even the first attempt has timed out, or the message would give that as the reason.
    assert "Alarms not delivered to webhook: 30. They wait for the next run." in outcome.err
    assert outcome.json["frames"] == 30


def test_a_killed_run_goes_offline_and_its_alarm_is_sent_by_the_next(cli, site_path, redness, hook, broker, tmp_path):
    def saved():
        with closing(connect(site_path / "outbox.db")) as outbox:
            return "'webhook'" in "".join(outbox.iterdump())

    broker.start()
    hook.status = 503
    configure(site_path, mqtt_url=broker.url, webhook_url=hook.url)
    long = red_video(tmp_path / "long.mp4", [0.9] * 300)
    with broker.subscribed() as heard:
        with running(*EDGEGHOST, "run", long, "--realtime", "--model", redness, stderr=subprocess.DEVNULL):
            wait_for(lambda: heard("/alarm") and (site_path / "outbox.db").exists() and saved())
        wait_for(lambda: heard("/availability") == ["online", "offline"])
        hook.status = 200
        cli("run", write_photo(tmp_path / "empty.png", red(0.1)), "--alarms-from-files")
        assert ids(hook.alarms) == ids(heard("/alarm"))[:1]


def test_a_dead_thread_ends_the_run_after_saving(cli, site_path, redness, hook, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError("a fault of ours")

    monkeypatch.setattr(Webhook, "send", fail)
    monkeypatch.setitem(alarming.PATIENCE, True, 0)
    configure(site_path, webhook_url=hook.url)
    outcome = cli("run", red_video(tmp_path / "long.mp4", [0.9] * 300), "--realtime", "--model", redness, fails=True)
    assert "a fault of ours" in outcome.err
    assert 0 < len(exported(cli, "frames")) < 200
    assert b"webhook" in (site_path / "outbox.db").read_bytes()


def test_secrets_are_in_no_message_log_or_export(cli, site_path, clip, redness):
    dead = f"crew:hunter2@127.0.0.1:{free_port()}"
    secrets = {"mqtt_url": f"mqtt://{dead}", "webhook_url": f"http://{dead}/hunter2?key=hunter2"}
    secrets |= {"mqtt_password": "hunter2", "webhook_token": "hunter2", "alarm_command": "false hunter2"}
    configure(site_path, **secrets)
    outcomes = [cli("run", clip, "--realtime", "--model", redness), *(cli("export", table) for table in TABLES)]
    assert outcomes[0].err.count("Alarms not delivered") == 3
    assert "hunter2" not in repr([outcomes, Settings.load(site_path)])
    files = [path for path in site_path.rglob("*") if path.is_file()]
    assert [path.name for path in files if b"hunter2" in path.read_bytes()] == ["settings.toml"]


@pytest.mark.parametrize(
    ("settings", "told"),
    [
        ({"mqtt_url": "crew:hunter2@127.0.0.1"}, "mqtt://user:password@host"),
        ({"mqtt_url": "mqtt://crew:hunter2/x@127.0.0.1"}, "%2F"),
        ({"mqtt_url": "mqtt://crew:12#hunter2@127.0.0.1"}, "%23"),
        ({"mqtt_url": "mqtt://127.0.0.1:99999"}, "mqtt_url must"),
        ({"mqtt_url": "mqtt://127.0.0.1", "mqtt_password": "hunter2"}, "needs a user"),
        ({"mqtt_url": "mqtt://127.0.0.1", "mqtt_topic": "plant/#"}, "without + or #"),
        ({"mqtt_url": "mqtts://127.0.0.1", "alarm_ca_file": "none.pem"}, "none.pem"),
        ({"mqtt_url": "mqtts://127.0.0.1", "alarm_cert_file": "settings.toml"}, "PEM"),
        ({"webhook_url": "file:///hunter2"}, "webhook_url must"),
        ({"webhook_url": "http://two words/hunter2"}, "webhook_url must"),
        ({"webhook_url": "http://a..b/hunter2"}, "webhook_url must"),
        ({"webhook_url": "http://127.0.0.1", "webhook_token": "hunter2\nX: y"}, "one line"),
        ({"alarm_command": "no-such-program hunter2"}, "chmod +x"),
        ({"alarm_command": "true 'hunter2"}, "quotes"),
        ({"alarm_command": " "}, "name a program"),
    ],
)
def test_a_bad_setting_is_refused_unechoed_before_the_site_is_touched(cli, site_path, settings, told):
    configure(site_path, **settings)
    message = cli("run", write_photo(site_path.parent / "a.png", red(0.9)), "--alarms-from-files", fails=True).err
    assert told in message
    assert "hunter2" not in message
    assert [path.name for path in site_path.iterdir()] == ["settings.toml"]


def test_nothing_is_imported_or_made_until_it_is_configured(site_path, redness, tmp_path):
    command = [sys.executable, "-X", "importtime", *EDGEGHOST[1:], "run", write_photo(tmp_path / "a.png", red(0.9))]
    imported = subprocess.run([*command, "--model", redness], capture_output=True, text=True, check=True).stderr
    assert "edgeghost.monitor.loop" in imported
    assert not [name for name in ("paho", "prometheus", "alerts.webhook", "alerts.command") if name in imported]
    assert not os.access(site_path / "outbox.db", os.F_OK)
