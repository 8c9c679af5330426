"""One receiver's alarms: in order, until each is taken, on a thread of their own."""

import threading
from collections import deque
from collections.abc import Iterable

from edgeghost.alerts.receiver import Message, Receiver, RejectedError, Sender, UndeliveredError
from edgeghost.parallel import Worker
from edgeghost.site.outbox import Letter

MOST_WAITING = 10_000
"""For each receiver. Beyond it the oldest are given up."""
LATE = 10.0
"""The age in seconds beyond which an alarm is marked as late."""
IDLE, FIRST_RETRY, LAST_RETRY = 0.25, 0.25, 8.0


class Courier:
    """Works from memory alone, so that no state of the disk can stop an alarm."""

    def __init__(self, receiver: Receiver, sender: Sender) -> None:
        self.receiver, self._sender = receiver, sender
        self._changed = threading.Condition()
        self._letters: deque[Letter] = deque()
        self._nudged = self._stopping = False
        self.problem: str | None = None
        """Why the last attempt failed."""
        self.lost = self._failures = 0
        self.worker = Worker(self._work, f"alarms to {receiver.name}")

    def add(self, letters: Iterable[Letter]) -> None:
        """Queue alarms, and have a receiver that was failing tried at once."""
        with self._changed:
            self._letters.extend(letters)
            while len(self._letters) > MOST_WAITING:
                self._letters.popleft()
                self.lost += 1
            self._nudged = True
            self._changed.notify_all()

    def waiting(self) -> list[Letter]:
        """What isn't delivered yet, oldest first."""
        with self._changed:
            return list(self._letters)

    def drain(self, seconds: float) -> None:
        """Wait until all is delivered, or one more attempt has failed."""
        with self._changed:
            failures, self._nudged = self._failures, True
            self._changed.notify_all()
            self._changed.wait_for(lambda: not self._letters or self._failures > failures, seconds)

    def stop(self) -> None:
        """Start no more deliveries."""
        with self._changed:
            self._stopping = True
            self._changed.notify_all()

    def _work(self) -> None:
        retry = FIRST_RETRY
        while not self._stopping:
            try:
                self._attempt()
                retry, pause = FIRST_RETRY, 0.0 if self._letters else IDLE
            except UndeliveredError as error:
                self.problem = str(error)
                self._failures += 1
                retry, pause = min(2 * retry, LAST_RETRY), retry
            with self._changed:
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._nudged or self._stopping, pause)
                self._nudged = False
        self.receiver.close(self._sender)

    def _attempt(self) -> None:
        with self._changed:
            letter = self._letters[0] if self._letters else None
        if letter is None:
            if self.receiver.tend(self._sender):
                self.problem = None
        elif self.receiver.max_age and not (letter.age_is_exact and letter.age() <= self.receiver.max_age):
            self._remove(letter, lost=True)
        else:
            self._deliver(letter)

    def _deliver(self, letter: Letter) -> None:
        try:
            self.receiver.send(self._sender, lambda: message(letter))
        except RejectedError as error:
            self.problem = str(error)
            self._remove(letter, lost=True)
        else:
            self.problem = None
            self._remove(letter, lost=False)

    def _remove(self, letter: Letter, *, lost: bool) -> None:
        with self._changed:
            if self._letters[0] is letter:  # Else newer ones have pushed it out meanwhile.
                self._letters.popleft()
                self.lost += lost


def message(letter: Letter) -> Message:
    """An alarm as its receiver gets it now."""
    age, exact = letter.age(), letter.age_is_exact
    return {**letter.alarm, "age": round(age, 3), "age_is_exact": exact, "late": age > LATE or not exact}
