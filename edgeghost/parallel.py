"""Work spread over the cores. Decoders and onnxruntime release the GIL, so threads are enough."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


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
    remaining, turn, room, stopping = iter(items), threading.Lock(), threading.Semaphore(2 * workers), False
    begun: deque[Future[list[Result]]] = deque()  # One result each, or none after the last item.

    def do_next() -> None:
        future: Future[list[Result]] = Future()
        try:
            with turn:
                begun.append(future)
                drawn = list(islice(remaining, 1))
            future.set_result([function(item) for item in drawn])
        except BaseException as error:
            future.set_exception(error)
            if not isinstance(error, Exception):
                raise  # Ctrl-C doesn't wait its turn.

    def help_out() -> None:
        while room.acquire() and not stopping:
            do_next()

    helpers = [Worker(help_out, "helper") for _ in range(workers - 1)]
    try:
        while True:
            while not (begun and begun[0].done()) and room.acquire(blocking=False):
                do_next()
            if not (results := begun.popleft().result()):
                return
            room.release()
            yield results.pop()
    finally:
        stopping = True
        room.release(workers)
        for helper in helpers:
            helper.join()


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
