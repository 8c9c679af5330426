"""What goes onto a device. Nothing here installs anything: deploy/check does, on a scratch system."""

import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
from support.programs import free_port, need

from deploy.bundle import checksums
from deploy.device import configure, kiosk
from edgeghost.console import Console
from edgeghost.errors import InputError
from edgeghost.monitor.checks import FoundCamera
from edgeghost.settings import Settings

DEPLOY = Path(__file__).parents[2] / "deploy"
DEVICE = DEPLOY / "device"


def test_the_scripts_pass_shellcheck():
    subprocess.run([need("shellcheck"), DEVICE / "edgeghost", *DEPLOY.rglob("*.sh")], check=True)


def test_the_units_are_valid(tmp_path):
    for unit in DEVICE.glob("*.service"):
        (tmp_path / unit.name).write_text(re.sub(r"ExecStart=\S+", "ExecStart=/bin/true", unit.read_text()))
    command = [need("systemd-analyze"), "verify", *tmp_path.glob("*.service")]
    assert "edgeghost" not in subprocess.run(command, check=True, capture_output=True, text=True).stderr


def test_the_services_exposure_is_at_most_2_5():
    options = "--offline=true", "--threshold=25"
    subprocess.run([need("systemd-analyze"), "security", *options, DEVICE / "edgeghost.service"], check=True)


@pytest.mark.parametrize(
    ("fault", "told"),
    [("no bundle", "bundle.py"), ("damaged", "Copy it again"), ("arch", "is for sparc"), ("python", "--python 3.")],
)
def test_the_installer_refuses_a_bundle_that_cannot_work(tmp_path, fault, told):
    if not Path("/usr/bin/python3").exists():
        pytest.skip("the system has no Python of its own")
    bundle = shutil.copytree(DEVICE, tmp_path / "USB stick")
    arch = "sparc" if fault == "arch" else sysconfig.get_platform().rpartition("-")[2]
    (bundle / "ARCHITECTURE").write_text(arch)
    if fault != "no bundle":
        (bundle / "SHA256SUMS").write_text(checksums(bundle))
    if fault == "damaged":
        (bundle / "edgeghost.service").write_text("")
    done = subprocess.run(["sh", bundle / "install.sh"], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert told in done.stderr


def test_a_new_site_gets_the_camera_and_an_upgrade_keeps_the_settings(tmp_path, monkeypatch):
    monkeypatch.setattr(configure, "find_cameras", lambda: [FoundCamera("picam", "imx708")])
    configure.configure(tmp_path)
    assert Settings.load(tmp_path) == Settings(source="picam")

    edited = '# Mine.\nSource = "1"\nlan_names = "gate"\nfps = 5'
    (tmp_path / "settings.toml").write_text(edited)
    configure.configure(tmp_path)
    assert (tmp_path / "settings.toml").read_text() == edited
    configure.configure(tmp_path, source='rtsp://a:"\\猫@127.0.0.1', lan=True)
    assert Settings.load(tmp_path) == Settings(source='rtsp://a:"\\猫@127.0.0.1', lan=True, lan_names="gate", fps=5)


def test_every_example_in_the_first_settings_is_a_setting(tmp_path):
    (tmp_path / "settings.toml").write_text(re.sub(r"# (\w+ = )", r"\1", configure.FIRST))
    assert Settings.load(tmp_path).rotate == 90
    (tmp_path / "settings.toml").write_text("rotat = 90")
    with pytest.raises(InputError, match="rotate"):
        configure.configure(tmp_path, lan=True)


@pytest.mark.parametrize("lan", [False, True])
def test_the_kiosks_private_start_page_leads_into_the_console(site, tmp_path, lan):
    (site.path / "settings.toml").write_text(
        f'port = {free_port()}\nlan = {str(lan).lower()}\nlan_address = "127.0.0.1"'
    )
    with Console(site.path, Settings.load(site.path)) as console:
        link = console.open().link
        page = kiosk.start_page(site.path, tmp_path)
    assert f'url={link}"' in page.read_text()
    assert page.stat().st_mode & 0o077 == 0
