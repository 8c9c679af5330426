"""Joins a run to the receivers of its alarms."""

import socket
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict

from edgeghost.alerts.dispatch import Dispatch
from edgeghost.alerts.receiver import Receiver, Sender
from edgeghost.field.export import timestamp
from edgeghost.monitor.loop import Monitor
from edgeghost.monitor.status import Alarm, Status
from edgeghost.parallel import Worker
from edgeghost.site.outbox import Outbox

PERIOD = 0.25
PATIENCE = {True: 2.0, False: 20.0}
"""Seconds that the end of a run waits for receivers that work, by whether it is live. Files raise alarms in bursts."""


@contextmanager
def sending_alarms(
    monitor: Monitor, receivers: Sequence[Receiver], tell: Callable[[str], object] = lambda _: None
) -> Iterator[None]:
    """Send the alarms that a run raises within the block. At its end, `tell` hears of those that weren't sent."""
    if not receivers:
        yield
        return
    status, done = monitor.status, threading.Event()
    identity = {"site": monitor.site.id, "device": socket.gethostname()}
    sender = Sender(**identity, source=status.source, health=lambda: identity | _health(status))
    dispatch = Dispatch(receivers, sender, Outbox(monitor.site, status.run))

    def post(alarm: Alarm) -> None:
        dispatch.post(asdict(alarm) | identity | {"time": timestamp(alarm.time), "live": status.live})

    def supervise() -> None:
        try:
            while not done.wait(PERIOD):
                dispatch.check()
                _report(dispatch, status)
        except BaseException:
            monitor.stop()  # A run that looks well but warns nobody is worse than one that has ended.
            raise

    _report(dispatch, status)
    monitor.listeners.append(post)
    supervisor = Worker(supervise, "alarms")
    try:
        yield
    finally:
        monitor.listeners.remove(post)
        done.set()
        supervisor.join()
        dispatch.close(PATIENCE[status.live])
        _report(dispatch, status)
        for sentence in _undelivered(dispatch):
            tell(sentence)
    supervisor.check()


def _report(dispatch: Dispatch, status: Status) -> None:
    status.alarms_waiting = {name: len(courier.waiting()) for name, courier in dispatch.couriers.items()}
    status.alarms_lost = {name: courier.lost for name, courier in dispatch.couriers.items()}
    status.alarm_problem = dispatch.problem()


def _undelivered(dispatch: Dispatch) -> Iterator[str]:
    fate = f"They may be lost. {dispatch.disk_problem}" if dispatch.disk_problem else "They wait for the next run."
    for name, courier in dispatch.couriers.items():
        why = f"; {courier.problem}" if courier.problem else ""
        if waiting := len(courier.waiting()):
            yield f"Alarms not delivered to {name}: {waiting:,}{why}. {fate}"
        if courier.lost:
            yield f"Alarms given up for {name}, as too old, too many or rejected: {courier.lost:,}."


def _health(status: Status) -> dict[str, object]:
    plain = "run", "state", "model", "target", "threshold", "frames", "dropped", "alarms", "labels", "drift"
    return {name: getattr(status, name) for name in plain} | {
        "alarming": status.alarming and status.state == "watching",
        "problem": status.problem or status.log_problem,
        "rate": round(status.rate, 1),
        "alarms_waiting": status.alarms_waiting,
        "alarm_problem": status.alarm_problem,
    }
