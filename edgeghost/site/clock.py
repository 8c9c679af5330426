"""The time that a site stamps on things, and who did them."""

import getpass
import os
import time
from pathlib import Path

from edgeghost.site.database import Database

_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")


class Clock:
    """The system's clock, unless someone has given the site the right time since the device started."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def now(self) -> float:
        """Seconds since 1970."""
        return time.time() + self.correction()

    def correction(self) -> float:
        """What to add to the system's clock. It lapses when that clock is set or the device restarts."""
        given = self._db.note("clock")
        holds = given and given["boot"] == boot_id() and abs(given["started"] - _started()) < 60
        return float(given["correction"]) if holds else 0.0

    def set(self, now: float) -> None:
        """Take the time from a better clock. The system's own is left alone, so no privilege is needed."""
        self._db.set_note("clock", {"correction": now - time.time(), "boot": boot_id(), "started": _started()})


def boot_id() -> str:
    """What changes when the device restarts; empty where the system doesn't tell."""
    return _BOOT_ID.read_text() if _BOOT_ID.exists() else ""


def _started() -> float:
    return time.time() - time.monotonic()


def current_user() -> str:
    """The login name to record beside a label or a threshold."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container may run under a number that has no name.
        return f"uid {os.getuid()}"
