"""Work spread over the cores. Decoders and onnxruntime release the GIL, so threads are enough."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing, suppress
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[Iterable[Any], int], Iterable[Any]]
"""Passes on the results, of which there will be so many, while it shows how far they have got."""


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def ordered_map(
    function: Callable[[Item], Result], items: Iterable[Item], *, workers: int | None = None
) -> Generator[Result, None, None]:
    """As `map`, on several threads, of which the caller's is one. Only a few items are taken ahead.

    The threads take turns at drawing an item. So there is one to a core even where drawing means decoding, and a
    frame stays in the cache of the core that made it.
    """
    workers = workers or cores()
    remaining, turn, stopping = iter(items), threading.Lock(), False
    # Ctrl-C can leave a Semaphore or a Future locked for good. It can't land inside a SimpleQueue, which is in C.
    tickets: SimpleQueue[None] = SimpleQueue()
    begun: deque[SimpleQueue[list[Result] | BaseException]] = deque()  # One result each, or none after the last item.

    def do_next() -> None:
        outcome: SimpleQueue[list[Result] | BaseException] = SimpleQueue()
        try:
            with turn:
                begun.append(outcome)
                drawn = list(islice(remaining, 0 if stopping else 1))
            outcome.put([function(item) for item in drawn])
        except KeyboardInterrupt:
            raise  # It doesn't wait its turn.
        except BaseException as error:
            outcome.put(error)

    def help_out() -> None:
        while not stopping:
            tickets.get()
            do_next()

    for _ in range(2 * workers):
        tickets.put(None)
    helpers = [Worker(help_out, "helper") for _ in range(workers - 1)]
    try:
        while True:
            with suppress(Empty):
                while not begun or begun[0].empty():
                    tickets.get_nowait()
                    do_next()
            if isinstance(results := begun.popleft().get(), BaseException):
                raise results
            if not results:
                return
            tickets.put(None)
            yield results.pop()
    finally:
        stopping = True
        for _ in helpers:
            tickets.put(None)
        for helper in helpers:
            helper.join()


def map_all(function: Callable[[Item], Result], items: Sequence[Item], progress: Progress | None) -> list[Result]:
    """Every item's result, from all cores."""
    with closing(ordered_map(function, items)) as results:
        return list(progress(results, len(items)) if progress else results)


class Worker(threading.Thread):
    """A background thread whose death is not silent: `check` raises what killed it."""

    def __init__(self, work: Callable[[], object], name: str) -> None:
        super().__init__(name=name, daemon=True)
        self._work = work
        self._error: BaseException | None = None
        self.start()

    def run(self) -> None:
        try:
            self._work()
        except BaseException as error:
            self._error = error

    def check(self) -> None:
        """Raise, in the calling thread, whatever ended this one."""
        if self._error is not None:
            raise self._error
