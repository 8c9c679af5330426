"""`edgeghost doctor`, on devices that are made of files."""

import os
import time
from types import SimpleNamespace

import pytest
from support.models import constant_model, describe, redness_model
from support.sites import fill

from edgeghost.model import Classifier
from edgeghost.monitor import checks, device, doctor, speed
from edgeghost.monitor.device import Battery, read_device
from edgeghost.site import Site


@pytest.fixture(autouse=True)
def system(tmp_path, monkeypatch):
    """Writes the kernel's files of a device that has nothing else."""
    monkeypatch.setattr(device, "SYSTEM", tmp_path / "sys")
    monkeypatch.setattr(checks, "DEVICES", tmp_path / "sys" / "dev")
    monkeypatch.setattr(doctor, "measure_speed", lambda model: speed.measure_speed(model, seconds=0.01))
    monkeypatch.setenv("PATH", str(tmp_path / "sys" / "bin"))
    monkeypatch.setenv("EDGEGHOST_MIN_FREE_MB", "1")

    def write(folder, **files):
        (tmp_path / "sys" / folder).mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (tmp_path / "sys" / folder / name).write_text(f"{text}\n")
        return tmp_path / "sys" / folder

    return write


@pytest.fixture
def found(cli):
    """The checks by name. Every one that isn't ok has a remedy."""

    def run(*options, fails=False):
        result = cli("doctor", "--json", *options, fails=fails).json
        assert result["ok"] != fails
        assert all((check["status"] == "ok") == (not check["remedy"]) for check in result["checks"])
        return SimpleNamespace(json=result, **{check["name"]: check for check in result["checks"]})

    return run


def test_a_bare_device_is_ready_and_gets_no_site(found, site_path):
    result = found()
    assert result.cameras["status"] == "warning"
    assert result.json["model"]["id"] == Classifier.load().id
    assert min(result.json["speed"].values()) > 0
    assert result.json["device"] == {"battery": None, "temperature": None, "undervoltage": False, "clock_ok": True}
    assert not site_path.exists()


def test_the_site_s_model_is_checked_and_nothing_changes(found, site_path, tmp_path):
    classifier = Classifier.load(redness_model(tmp_path / "line.onnx", ["defect", "ok"], positive="defect"))
    with Site(site_path, create=True) as site:
        fill(site, [0.1, 0.9], model=classifier)

    def files():
        return {path: path.read_bytes() for path in site_path.rglob("*") if path.is_file()}

    before = files()
    assert found().json["model"]["id"] == found("--model", "line").json["model"]["id"] == classifier.id
    assert found("--model", "default").json["model"]["positive"] == ["cat"]
    assert files() == before


def test_what_was_understood_is_shown_with_its_origin(cli, tmp_path):
    model = describe(constant_model(tmp_path / "m.onnx", [2, -2]), classes=None, channels="BGR")
    (tmp_path / "labels.txt").write_text("hen\n\x1b[31mfox")
    shown = " ".join(cli("doctor", "--model", model, "--positive", "hen").out.split())
    assert 'channels = "BGR" # from m.toml' in shown
    assert r'classes = ["hen", "\u001b[31mfox"] # from labels.txt' in shown
    assert 'scores = "logits" # from the graph' in shown


def test_a_model_in_doubt_fails_with_the_lines_to_add(cli, found, tmp_path):
    model = constant_model(tmp_path / "m.onnx", [2, -2])
    assert 'channels = "RGB"' in cli("doctor", "--model", model, fails=True).out
    result = found("--model", model, fails=True)
    assert result.model["remedy"].startswith("Add these lines")
    assert result.disk["status"] == "ok"


def test_a_missing_provider_fails(found):
    assert "cpu" in found("--provider", "abacus", fails=True).model["remedy"]


def test_a_slow_model_is_a_warning(found, monkeypatch):
    monkeypatch.setattr(doctor, "measure_speed", lambda model: speed.Speed(2.0, 7.5, 4))
    assert found().speed["status"] == "warning"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("site.db", "not a database " * 99, "damaged"),
        ("settings.toml", "fsp = 5", "no setting"),
        ("settings.toml", "rotate = 45", "90, 180 or 270"),
        ("settings.toml", 'webhook_url = "ftp://localhost/"', "webhook_url"),
        ("settings.toml", 'mqtt_url = "mqtt://localhost:99999"', "mqtt_url"),
        ("settings.toml", 'alarm_command = "no-such-program"', "alarm_command"),
    ],
)
def test_a_damaged_site_fails_and_is_left_alone(found, site_path, name, content, cause):
    site_path.mkdir()
    (site_path / name).write_text(content)
    assert cause in found(fails=True).site["detail"]
    assert [(path.name, path.read_text()) for path in site_path.iterdir()] == [(name, content)]


def test_pictures_without_their_database_fail(found, site_path):
    (site_path / "pictures").mkdir(parents=True)
    assert "missing or empty" in found(fails=True).site["detail"]


def test_a_site_in_use_is_read_as_it_stands(found, site, tmp_path):
    classifier = Classifier.load(redness_model(tmp_path / "new.onnx"))
    fill(site, [0.5], model=classifier)
    assert found().json["model"]["id"] == classifier.id


def test_the_positive_class_is_the_one_that_a_run_would_remember(found, site, redness):
    fill(site, [0.5], model=Classifier.load(positive=["dog"]))
    assert found("--model", redness).json["model"]["positive"] == ["dog"]


def test_a_full_disk_fails(found, monkeypatch):
    monkeypatch.setenv("EDGEGHOST_MIN_FREE_MB", "1e15")
    assert found(fails=True).disk["status"] == "failed"


def test_a_folder_that_cannot_be_written_fails(found, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    assert "is a file" in found("--site", tmp_path / "file", fails=True).permissions["detail"]
    access = os.access  # Tests may run as root, whom no mode stops.
    monkeypatch.setattr(os, "access", lambda path, mode: access(path, mode) and not mode & os.W_OK)
    assert str(tmp_path) in found(fails=True).permissions["detail"]


def test_cameras_are_listed_without_codecs_and_metadata_nodes(found, system):
    system("video4linux/video0", name="HD Webcam", index=0)
    system("video4linux/video1", name="HD Webcam", index=1)
    system("video4linux/video10", name="bcm2835-codec-decode", index=0)
    assert "usermod" in found(fails=True).cameras["remedy"]
    node = system("dev", video0="") / "video0"
    assert found().json["cameras"] == [{"source": str(node), "name": "HD Webcam", "usable": True}]


def test_a_pi_camera_needs_rpicam(found, system):
    system("video4linux/video0", name="unicam-image", index=0)
    assert "rpicam-apps" in found(fails=True).cameras["remedy"]
    listing = "echo 'Available cameras'; echo '0 : imx708 [4608x2592 10-bit RGGB] (/base/soc)'"
    (system("bin", **{"rpicam-vid": f"#!/bin/sh\n{listing}"}) / "rpicam-vid").chmod(0o755)
    assert found().cameras["detail"] == "picam (imx708)"


def test_a_low_battery_and_heat_are_warnings(found, system):
    system("power_supply/AC", type="Mains")
    system("power_supply/a-mouse", type="Battery", scope="Device", capacity=99)
    system("power_supply/battery", type="Battery", capacity=12, status="Discharging")
    for zone, reading in enumerate([45000, 83500, "", -274000]):
        system(f"thermal/thermal_zone{zone}", temp=reading)
    assert (read_device().battery, read_device().temperature) == (Battery(12, charging=False), 83.5)
    result = found()
    assert (result.battery["status"], result.temperature["status"]) == ("warning", "warning")
    system("power_supply/battery", status="Charging")
    assert found().battery["status"] == "ok"
    system("hwmon/hwmon1", name="rpi_volt", in0_lcrit_alarm=1)
    assert "voltage" in found().battery["detail"]


def test_a_clock_that_was_never_set_or_went_back_is_a_warning():
    now = time.time()
    assert "never set" in checks.check_clock(read_device(90), 90, None).detail
    assert "before the site's last run" in checks.check_clock(read_device(), now, now + 86400).detail
    assert checks.check_clock(read_device(), now, now - 5).status == "ok"
