"""The checks of the device itself: cameras, disk, permissions, clock, battery and temperature."""

import os
import re
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from edgeghost.monitor import device
from edgeghost.monitor.device import Device, attribute

DEVICES = Path("/dev")
LOW_BATTERY = 20
HOT = 80.0
"""Degrees Celsius at which a Raspberry Pi starts to slow down."""

# A Raspberry Pi has a dozen video devices that are codecs, or stages of a camera that only rpicam-vid can drive.
_PI_CAMERA_PORT = re.compile("unicam|rp1-cfe")
_NO_CAMERA = re.compile("codec|isp|rpivid|hevc|vdec|venc|vpu|rga", re.IGNORECASE)


@dataclass(frozen=True)
class Check:
    """One finding. A failure stops EdgeGhost from working; a warning may. Both come with a remedy."""

    name: str
    status: Literal["ok", "warning", "failed"]
    detail: str
    remedy: str | None = None


@dataclass(frozen=True)
class FoundCamera:
    source: str
    """What `edgeghost run` takes."""
    name: str
    usable: bool = True


def find_cameras() -> list[FoundCamera]:
    """The cameras that the system lists. None is opened, so a running feed isn't disturbed."""
    cameras = []
    for node in sorted(device.SYSTEM.glob("video4linux/video*"), key=lambda path: (len(path.name), path.name)):
        name = attribute(node / "name")
        internal = _PI_CAMERA_PORT.search(name) or (_NO_CAMERA.search(name) and "usb" not in str(node.resolve()))
        # A USB camera's later nodes carry its metadata.
        if attribute(node / "index") in ("", "0") and not internal:
            path = DEVICES / node.name
            cameras.append(FoundCamera(str(path), name, os.access(path, os.R_OK | os.W_OK)))
    return cameras + _pi_cameras()


def _pi_cameras() -> list[FoundCamera]:
    if not (program := shutil.which("rpicam-vid") or shutil.which("libcamera-vid")):
        return []
    try:
        done = subprocess.run([program, "--list-cameras"], capture_output=True, stdin=subprocess.DEVNULL, timeout=10)
    except (OSError, subprocess.TimeoutExpired):
        return []
    listed = re.findall(r"^(\d+) : (\S+)", (done.stdout + done.stderr).decode(errors="replace"), re.MULTILINE)
    return [FoundCamera("picam" if number == "0" else f"picam:{number}", sensor) for number, sensor in listed]


def check_cameras(cameras: list[FoundCamera]) -> Check:
    """Whether there is a camera, and this user may open it."""
    found = "; ".join(f"{camera.source} ({camera.name})" for camera in cameras)
    if barred := [camera.source for camera in cameras if not camera.usable]:
        remedy = "Run: sudo usermod -aG video $USER, and log in again. In a container, pass it with --device."
        status: Literal["warning", "failed"] = "failed" if len(barred) == len(cameras) else "warning"
        return Check("cameras", status, f"{found}. This user can't open {', '.join(barred)}.", remedy)
    if cameras:
        return Check("cameras", "ok", found)
    if sys.platform != "linux":
        return Check("cameras", "warning", "Only Linux lists its cameras.", "Try the first with: edgeghost run 0")
    if any(_PI_CAMERA_PORT.search(attribute(name)) for name in device.SYSTEM.glob("video4linux/*/name")):
        remedy = "Run: sudo apt install rpicam-apps-lite. Then check the ribbon cable, and that you are in group video."
        return Check("cameras", "failed", "A Raspberry Pi camera is connected, but rpicam-vid doesn't list it.", remedy)
    remedy = "Plug one in, or give `edgeghost run` a stream, a video or a folder. `edgeghost demo` needs none."
    return Check("cameras", "warning", "None found.", remedy)


def check_disk(site: Path, least_mb: float) -> Check:
    """Whether the site's disk has the room that the settings ask for."""
    free_mb = shutil.disk_usage(_nearest_existing(site)).free / 1e6
    detail = f"{free_mb / 1000:.1f} GB free for {site}" if free_mb >= 1000 else f"{free_mb:.0f} MB free for {site}"
    if free_mb >= least_mb:
        return Check("disk", "ok", detail)
    remedy = "Free some space, put the site on a larger disk with --site or, on a small disk, lower that setting."
    detail += f", less than the {least_mb:g} MB of the setting min_free_mb."
    return Check("disk", "failed", detail, remedy)


def check_permissions(site: Path) -> Check:
    """Whether this user may write to the site, or make it."""
    place = _nearest_existing(site)
    if not place.is_dir():
        return Check("permissions", "failed", f"{place} is a file, and a site is a folder.", "Name one with --site.")
    barred = [] if os.access(place, os.R_OK | os.W_OK | os.X_OK) else [place]
    if place == site and not barred:
        needed = [*site.glob("*.db*"), *(path for path in site.iterdir() if path.is_dir())]
        barred = [path for path in needed if not os.access(path, os.R_OK | os.W_OK)]
    if barred:
        remedy = "Join the group that owns it (see ls -ld) and log in again, or name another folder with --site."
        return Check("permissions", "failed", f"This user can't write to {barred[0]}.", remedy)
    return Check("permissions", "ok", f"This user may {'write to' if place == site else 'make'} the site.")


def check_clock(reading: Device, now: float, latest: float | None) -> Check:
    """Whether the time is plausible. `latest` is the last time that the site recorded."""
    shown = time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(now))
    remedy = "Set it: sudo date -s 'YYYY-MM-DD HH:MM'. Until then times are wrong, but order and durations are right."
    if not reading.clock_ok:
        return Check("clock", "warning", f"It shows {shown}, so it was never set.", remedy)
    if latest is not None and now < latest - 60:
        return Check("clock", "warning", f"It shows {shown}, which is before the site's last run.", remedy)
    return Check("clock", "ok", shown)


def check_battery(reading: Device) -> Check:
    """The charge, and whether the supply is strong enough."""
    if reading.undervoltage:
        remedy = "Use a stronger supply or a shorter cable: the device slows down, and may lose power."
        return Check("battery", "warning", "The supply's voltage is too low.", remedy)
    if (battery := reading.battery) is None:
        return Check("battery", "ok", "The system reports none.")
    if battery.percent < LOW_BATTERY and not battery.charging:
        return Check("battery", "warning", f"{battery.percent}%", "Charge it, or save power with: run --fps 5")
    return Check("battery", "ok", f"{battery.percent}%{', on outside power' * battery.charging}")


def check_temperature(reading: Device) -> Check:
    """Whether heat is slowing the processor."""
    if reading.temperature is None:
        return Check("temperature", "ok", "The system reports none.")
    if reading.temperature >= HOT:
        remedy = "Give it shade, air or a heat sink, or lower the rate with: run --fps 10"
        return Check("temperature", "warning", f"{reading.temperature:.0f} °C, hot enough to slow it down.", remedy)
    return Check("temperature", "ok", f"{reading.temperature:.0f} °C")


def _nearest_existing(path: Path) -> Path:
    return next(each for each in (path, *path.parents) if os.access(each, os.F_OK))
