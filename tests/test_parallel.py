import signal
import threading
import time
from collections import deque
from contextlib import closing
from itertools import count, islice

import numpy as np
import pytest

from edgeghost.parallel import ordered_map

WORKERS = pytest.mark.parametrize("workers", [1, 2, 5])


@WORKERS
@pytest.mark.parametrize("length", [0, 1, 60])
def test_results_keep_their_order_however_long_each_takes(workers, length):
    delays = np.random.default_rng(0).exponential(0.001, length)
    results = ordered_map(lambda n: time.sleep(delays[n]) or n, range(length), workers=workers)
    assert list(results) == list(range(length))


def test_the_threads_work_at_once():
    meeting = threading.Barrier(3, timeout=10)
    assert sorted(ordered_map(lambda _: meeting.wait(), range(3), workers=3)) == [0, 1, 2]


@WORKERS
def test_few_items_are_taken_ahead_and_none_after_closing(workers):
    items, before = count(), threading.active_count()
    results = ordered_map(str, items, workers=workers)
    assert list(islice(results, 3)) == ["0", "1", "2"]
    time.sleep(0.05)
    results.close()
    assert next(items) <= 3 + 2 * workers
    assert threading.active_count() <= before


@WORKERS
def test_ctrl_c_ends_it_at_any_moment(workers):
    def interrupted():
        with closing(ordered_map(str, count(), workers=workers)) as results:
            next(results)
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.001, 1)  # Again, in case a finaliser swallows it.
            deque(results, 0)

    before, old = threading.active_count(), signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        for _ in range(25):
            with pytest.raises(KeyboardInterrupt):
                interrupted()
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, old)
    assert threading.active_count() <= before


@WORKERS
def test_an_error_comes_after_every_earlier_result(workers):
    results = ordered_map(lambda n: n // 2 if n != 7 else 1 / 0, range(20), workers=workers)
    assert list(islice(results, 7)) == [0, 0, 1, 1, 2, 2, 3]
    with pytest.raises(ZeroDivisionError):
        next(results)


def test_items_are_drawn_on_the_callers_thread():
    """A user's source may hold something that only its own thread can use, such as an SQLite cursor."""
    drawers = (threading.get_ident() for _ in range(50))
    assert set(ordered_map(lambda drawer: time.sleep(0.001) or drawer, drawers, workers=3)) == {threading.get_ident()}
