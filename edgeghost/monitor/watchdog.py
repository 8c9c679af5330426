"""Tells systemd that a run has started, and goes on telling it for as long as the loop really turns."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from edgeghost.monitor.status import Status
from edgeghost.parallel import Worker

PERIOD = 5.0


@contextmanager
def feeding_watchdog(status: Status) -> Iterator[None]:
    """Does nothing outside systemd. The loop also turns while paused or retrying a camera, which no restart cures."""
    if not (address := os.environ.get("NOTIFY_SOCKET")):
        yield
        return
    period = min(PERIOD, int(os.environ.get("WATCHDOG_USEC", 1 << 62)) / 4e6)
    done = threading.Event()

    def feed() -> None:
        seen = status.progress
        while not done.wait(period):
            if status.progress != seen:
                seen = status.progress
                _notify(address, f"WATCHDOG=1\nSTATUS={_describe(status)}")

    _notify(address, "READY=1")
    feeder = Worker(feed, "watchdog")
    try:
        yield
    finally:
        done.set()
        feeder.join()
    feeder.check()


def _describe(status: Status) -> str:
    """One line for `systemctl status`."""
    counts = f"{status.state.capitalize()}. Frames: {status.frames:,}. Alarms: {status.alarms:,}."
    problems = filter(None, (status.problem, status.log_problem, status.alarm_problem))
    return " ".join(" ".join([counts, *problems]).split())


def _notify(address: str, message: str) -> None:
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as line, suppress(OSError):
        target = f"\0{address[1:]}" if address.startswith("@") else address
        line.sendto(message.encode(errors="replace"), socket.MSG_DONTWAIT, target)
