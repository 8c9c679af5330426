"""Sharing the queue between people who review at the same time."""

import threading
import time
from collections.abc import Callable

HELD = 60.0
"""Seconds for which a reviewer keeps what they were dealt."""
MOST_REVIEWERS = 16


class Hands:
    """Deals each reviewer captures that the others don't hold. Only the order of review changes, never a weight."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._hands: dict[str, tuple[float, list[int]]] = {}

    def deal(self, reviewer: str, count: int, queue: Callable[[int], list[int]]) -> list[int]:
        """The first `count` of the queue that are free. What others hold comes last, so that nobody runs dry."""
        with self._lock:
            now = time.monotonic()
            others = [(name, hand) for name, hand in self._hands.items() if name != reviewer and now < hand[0]]
            held = {capture for _, (_, captures) in others for capture in captures}
            dealt = sorted(queue(count + len(held)), key=held.__contains__)[:count]
            self._hands = dict([*others, (reviewer, (now + HELD, dealt))][-MOST_REVIEWERS:])
            return dealt
