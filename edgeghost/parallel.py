"""Work spread over the cores. Decoders and onnxruntime release the GIL, so threads are enough."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing, suppress
from queue import Empty, SimpleQueue
from typing import Any, Generic, TypeVar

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
    """As `map`, on several threads. Only a few items are taken ahead, so memory stays flat.

    The caller's thread draws the items, and works on them when it would else wait. So there is one thread to a core,
    even where drawing means decoding.
    """
    workers = workers or cores()
    waiting: SimpleQueue[_Job[Item, Result] | None] = SimpleQueue()
    begun: deque[_Job[Item, Result]] = deque()

    def help_out() -> None:
        while job := waiting.get():
            job.do()

    def oldest() -> Result:
        with suppress(Empty):
            while not begun[0].done and (job := waiting.get_nowait()):
                job.do()
        return begun.popleft().result()

    helpers = [Worker(help_out, "helper") for _ in range(workers - 1)]
    try:
        for item in items:
            begun.append(_Job(function, item))
            waiting.put(begun[-1])
            if len(begun) >= 2 * workers:
                yield oldest()
        while begun:
            yield oldest()
    finally:
        with suppress(Empty):
            while waiting.get_nowait():
                pass
        for _ in helpers:
            waiting.put(None)
        for helper in helpers:
            helper.join()


class _Job(Generic[Item, Result]):
    """In place of a Future, which Ctrl-C can leave locked for good. It can't land inside a SimpleQueue."""

    def __init__(self, function: Callable[[Item], Result], item: Item) -> None:
        self._function, self._item = function, item
        self._outcome: SimpleQueue[tuple[Result] | BaseException] = SimpleQueue()

    @property
    def done(self) -> bool:
        return not self._outcome.empty()

    def do(self) -> None:
        try:
            self._outcome.put((self._function(self._item),))
        except BaseException as error:
            self._outcome.put(error)
            if not isinstance(error, Exception):
                raise  # Ctrl-C doesn't wait its turn.

    def result(self) -> Result:
        if isinstance(outcome := self._outcome.get(), BaseException):
            raise outcome
        return outcome[0]


def map_all(function: Callable[[Item], Result], items: Sequence[Item], progress: Progress | None) -> list[Result]:
    """Every item's result, from all cores."""
    with closing(ordered_map(function, items)) as results:
        return list(progress(results, len(items)) if progress and items else results)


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
