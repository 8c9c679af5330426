"""The device's battery, temperature and clock, where the system tells."""

import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

SYSTEM = Path("/sys/class")
EARLIEST_TIME = 1_735_689_600
"""The start of 2025. A clock that shows less was never set."""


@dataclass(frozen=True)
class Battery:
    percent: int
    charging: bool
    """Whether it is on outside power, full or not."""


@dataclass(frozen=True)
class Device:
    """One reading. What the system doesn't report is None."""

    battery: Battery | None
    temperature: float | None
    """Of the hottest sensor, in degrees Celsius."""
    undervoltage: bool
    """Whether a Raspberry Pi finds its power supply too weak."""
    clock_ok: bool

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def read_device(now: float | None = None) -> Device:
    """Read the sensors. `now` is the time to judge, if not the system's."""
    thousandths = [_number(path) for path in SYSTEM.glob("thermal/thermal_zone*/temp")]
    # A sensor that is absent or asleep reads as zero, or as far outside what a chip survives.
    degrees = [value / 1000 for value in thousandths if value and -60_000 < value < 150_000]
    monitors = [folder for folder in SYSTEM.glob("hwmon/*") if attribute(folder / "name") == "rpi_volt"]
    return Device(
        battery=_battery(),
        temperature=max(degrees, default=None),
        undervoltage=any(_number(folder / "in0_lcrit_alarm") for folder in monitors),
        clock_ok=(time.time() if now is None else now) >= EARLIEST_TIME,
    )


def attribute(path: Path) -> str:
    """One of the kernel's one-line files; empty if the driver has no answer."""
    try:
        return path.read_text(errors="replace").strip()
    except OSError:
        return ""


def _battery() -> Battery | None:
    for supply in sorted(SYSTEM.glob("power_supply/*")):
        # The scope `Device` marks the battery of a mouse or a headset.
        own = attribute(supply / "type") in ("Battery", "UPS") and attribute(supply / "scope") != "Device"
        if own and (percent := _number(supply / "capacity")) is not None:
            charging = attribute(supply / "status") in ("Charging", "Full", "Not charging")
            return Battery(min(100, max(0, percent)), charging)
    return None


def _number(path: Path) -> int | None:
    text = attribute(path)
    return int(text) if text.removeprefix("-").isdecimal() else None
