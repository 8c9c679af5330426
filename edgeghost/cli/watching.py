"""What the terminal shows of a run: a live line or a progress bar, alarms, and trouble."""

import math
import queue
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING

from edgeghost.cli.output import say
from edgeghost.monitor.loop import Monitor
from edgeghost.monitor.status import Alarm, Status
from edgeghost.parallel import Worker
from edgeghost.report.text import printable
from edgeghost.sources.frames import Source

if TYPE_CHECKING:
    from rich.console import RenderableType

REFRESH = 0.25
HEARTBEAT = 60.0
"""Seconds between status lines where there is no terminal."""


@contextmanager
def watching(monitor: Monitor, *, most_alarms: float = math.inf) -> Iterator[None]:
    """Show a run from another thread, so that a stalled terminal can't stall it. A folder lists no alarms."""
    status, done = monitor.status, threading.Event()
    raised: queue.SimpleQueue[Alarm] = queue.SimpleQueue()

    def hear(alarm: Alarm) -> None:
        if alarm.source == status.source and status.alarms <= most_alarms:
            raised.put(alarm)

    monitor.listeners.append(hear)
    news = _News(status, raised)
    with ExitStack() as stack:
        tell, refresh = stack.enter_context(_terminal(status)) if sys.stderr.isatty() else _plain(status)

        def show() -> None:
            finished = False
            while not finished:
                finished = done.wait(REFRESH)
                with suppress(OSError):  # The terminal has gone; the run goes on.
                    for message, style in news.since_last():
                        tell(message, style)
                    refresh()

        shower = Worker(show, "terminal")
        try:
            yield
        finally:
            done.set()
            shower.join(2)
        shower.check()


def summary(status: Status, source: Source) -> tuple[dict[str, object], str]:
    """A finished run, for a program and for a person."""
    counts = ["run", "source", "model", "threshold", "frames", "dropped", "carried", "captures", "repeats", "alarms"]
    result = {name: getattr(status, name) for name in counts} | {
        "unreadable": status.unreadable,
        "damaged": source.damaged,
        "drift": status.drift,
    }
    totals = _count(status.frames, "frame"), _count(status.captures, "capture"), _count(status.alarms, "alarm")
    lines = [f"Run {status.run}: {', '.join(totals)}."]
    if status.dropped:
        lines.append(f"{_count(status.dropped, 'frame')} came faster than they could be scored, and were dropped.")
    if status.repeats:
        lines.append(f"This model had scored {status.repeats:,} of the captures before. They count once.")
    if status.unreadable:
        lines.append(f"{_count(len(status.unreadable), 'photo')} couldn't be read, as named above.")
    if source.damaged:
        lines.append(f"The video is damaged in {_count(source.damaged, 'place')}; what could be decoded was scored.")
    if status.drift:
        lines.append(status.drift)
    return result, "\n".join([*lines, "Next: edgeghost label, then edgeghost report."])


class _News:
    """What has happened that deserves a line of its own."""

    def __init__(self, status: Status, alarms: queue.SimpleQueue[Alarm]) -> None:
        self._status, self._alarms = status, alarms
        self._told = self._conditions()
        self._unreadable = 0

    def since_last(self) -> Iterator[tuple[str, str]]:
        while not self._alarms.empty():
            alarm = self._alarms.get()
            when = (
                time.strftime("%H:%M:%S", time.localtime(alarm.time)) if self._status.live else f"{alarm.offset:.1f} s"
            )
            yield f"ALARM {when}  {alarm.target}, score {alarm.score:.3f}", "bold red"
        for message in self._status.unreadable[self._unreadable :]:
            self._unreadable += 1
            yield message, "yellow"
        told, self._told = self._told, self._conditions()
        for before, (message, style) in zip(told, self._told, strict=True):
            if message and message != before[0]:
                yield message, style

    def _conditions(self) -> list[tuple[str, str]]:
        status = self._status
        feed = {
            "watching": ("Watching again.", "green"),
            "lost": (f"FEED LOST: {status.problem} Retrying.", "bold yellow"),
            "paused": ("PAUSED: nothing is being scored.", "bold yellow"),
            "ended": ("", ""),
        }
        return [
            feed[status.state],
            (f"LOG FAILING: {status.log_problem}", "bold yellow")
            if status.log_problem
            else ("Logging again.", "green"),
            (f"ALARM DELIVERY: {status.alarm_problem}", "bold yellow")
            if status.alarm_problem
            else ("Sending alarms again.", "green"),
            (f"DRIFT: {status.drift}" if status.drift else "", "yellow"),
            (f"Now looking for {status.target} with model {status.model}, threshold {status.threshold:.6g}.", "cyan"),
        ]


def _line(status: Status) -> str:
    score = f"score {status.latest.score:.2f}" if status.latest else "starting"
    parts = [
        f"{'ALARM ' if status.alarming else ''}{score}"
        if status.state in ("watching", "ended")
        else status.state.upper(),
        _count(status.alarms, "alarm"),
        f"{status.rate:.1f} frames/s",
        f"{status.dropped:,} dropped" if status.dropped else "",
        _count(status.labels, "label"),
        "LOG FAILING" if status.log_problem else "",
        "ALARM DELIVERY FAILING" if status.alarm_problem else "",
    ]
    return " · ".join(filter(None, parts))


Show = tuple[Callable[[str, str], None], Callable[[], None]]


def _plain(status: Status) -> Show:
    last = time.monotonic()

    def refresh() -> None:
        nonlocal last
        if time.monotonic() - last > HEARTBEAT:
            last = time.monotonic()
            say(f"{_count(status.frames, 'frame')} · {_line(status)}")

    return lambda message, _style: say(message), refresh


@contextmanager
def _terminal(status: Status) -> Iterator[Show]:
    from rich.console import Console
    from rich.live import Live
    from rich.progress_bar import ProgressBar
    from rich.table import Table
    from rich.text import Text

    def draw() -> "RenderableType":
        troubled = status.state in ("lost", "paused") or status.log_problem
        line = Text(_line(status), "bold yellow" if troubled else "bold red" if status.alarming else "", no_wrap=True)
        if status.live or not status.total:
            return line
        row, done = Table.grid(padding=(0, 1)), status.frames + len(status.unreadable)
        row.add_row(ProgressBar(status.total, done, width=16), f"{min(1, done / status.total):4.0%}", line)
        return row

    console = Console(stderr=True)
    live = Live(console=console, get_renderable=draw, auto_refresh=False, transient=True, redirect_stdout=False)
    with live:
        yield lambda message, style: console.print(Text(printable(message), style)), live.refresh


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
