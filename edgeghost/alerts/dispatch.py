"""Hands each alarm to every receiver's courier, and keeps a copy of whatever waits on the disk."""

import threading
import time
from collections.abc import Sequence

from edgeghost.alerts.courier import Courier
from edgeghost.alerts.receiver import Message, Receiver, Sender
from edgeghost.errors import SiteError
from edgeghost.parallel import Worker
from edgeghost.site.outbox import Letter, Outbox

PERIOD = 0.5


class Dispatch:
    """Every alarm arrives at least once, or is counted as lost. One that arrives twice has the same id."""

    def __init__(self, receivers: Sequence[Receiver], sender: Sender, outbox: Outbox) -> None:
        self.couriers = {receiver.name: Courier(receiver, sender) for receiver in receivers}
        self.disk_problem: str | None = None
        self._outbox = outbox
        self._saved: set[Letter] = set()
        self._adopted = self._closing = False
        self._posted = threading.Event()
        self._save()
        self._keeper = Worker(self._keep, "outbox")

    def post(self, alarm: Message) -> None:
        """Send an alarm, which has an `id`. Returns at once."""
        for name, courier in self.couriers.items():
            courier.add([Letter(name, alarm)])
        self._posted.set()

    def problem(self) -> str | None:
        """What stands in the alarms' way, in sentences."""
        failing = [f"{name}: {problem}." for name, courier in self.couriers.items() if (problem := courier.problem)]
        return " ".join(filter(None, [*failing, self.disk_problem])) or None

    def check(self) -> None:
        """Raise whatever has killed one of the threads."""
        for worker in (self._keeper, *(courier.worker for courier in self.couriers.values())):
            worker.check()

    def close(self, patience: float) -> None:
        """Deliver what can be within some seconds, and leave the rest to the next run."""
        deadline = time.monotonic() + patience
        for courier in self.couriers.values():
            courier.drain(deadline - time.monotonic())
        for courier in self.couriers.values():
            courier.stop()
        stopped = time.monotonic()
        for courier in self.couriers.values():
            courier.worker.join(stopped + courier.receiver.grace - time.monotonic())
        self._closing = True
        self._posted.set()
        self._keeper.join()
        self._save()
        self.check()

    def _keep(self) -> None:
        while not self._closing:
            self._posted.wait(PERIOD)
            self._posted.clear()
            self._save()

    def _save(self) -> None:
        try:
            self._adopt()
            waiting = [letter for courier in self.couriers.values() for letter in courier.waiting()]
            if (wanted := set(waiting)) != self._saved:
                new = [letter for letter in waiting if letter not in self._saved]
                self._outbox.update(add=new, remove=self._saved - wanted)
                self._saved = wanted
            self.disk_problem = None
        except SiteError as error:
            self.disk_problem = str(error)

    def _adopt(self) -> None:
        if not self._adopted and not self._closing:
            left = self._outbox.adopt(self.couriers)
            self._saved, self._adopted = set(left), True
            for name, courier in self.couriers.items():
                courier.add(letter for letter in left if letter.receiver == name)
