"""A site's feed as an onlooker sees it, whether it runs in this process, in another, or not at all."""

import math
import time
from dataclasses import dataclass, field
from typing import Literal

from edgeghost.monitor.drift_watch import DriftWatch
from edgeghost.monitor.status import Status
from edgeghost.site import Capture, Site
from edgeghost.site.runs import Run

FeedState = Literal["watching", "reading", "lost", "stalled", "paused", "ended", "idle"]
"""`reading` is a file or a folder being scored. A `stalled` run is alive, but has stopped giving scores."""

STALLED = 5.0
"""Seconds without a sign of life, beyond the usual time between frames, after which a run has stalled."""
TRACE = 20.0
"""Seconds of scores in a trace."""
MOMENT = 6
"""How many captures `around` looks back over."""


@dataclass(frozen=True)
class Feed:
    """One look at a feed. What can't be known from another process is None."""

    state: FeedState
    problem: str | None = None
    source: str | None = None
    run: int | None = None
    frame: int | None = None
    score: float | None = None
    alarming: bool = False
    alarms: int | None = None
    rate: float | None = None
    dropped: int | None = None
    log_problem: str | None = None
    alarm_problem: str | None = None
    drift: str | None = None
    preview: bool = False
    """Whether its frames can be had from this process."""
    trace: list[tuple[float, float]] = field(default_factory=list)
    """Recent frames, each as its seconds before the newest and its score."""


class Observer:
    """Reads a run's `Status` if it has one, and otherwise what the site has logged."""

    def __init__(self, site: Site, status: Status | None = None) -> None:
        self._site, self._status = site, status
        self._began, self._drift = time.monotonic(), DriftWatch(site)
        self._sign: object = None
        self._sign_seen = self._looked = -math.inf

    def look(self) -> Feed:
        """The feed now. Of several, this process's comes first, and then the newest live one."""
        status = self._status
        if status and status.state != "ended":
            return self._from_status(status)
        if others := [run for run in self._site.runs.running() if not (status and run.id == status.run)]:
            return self._from_log(max(others, key=lambda run: (run.live, run.id)))
        return self._from_status(status) if status else Feed("idle")

    def _from_status(self, status: Status) -> Feed:
        state: FeedState = status.state
        if state != "ended" and time.monotonic() - (status.progress or self._began) > STALLED:
            state = "stalled"
        elif state == "watching" and not status.live:
            state = "reading"
        latest, scoring = status.latest, state in ("watching", "reading")
        return Feed(
            state,
            status.problem,
            status.source,
            status.run,
            frame=latest.frame.number if latest else None,
            score=latest.score if latest and scoring else None,
            alarming=status.alarming and scoring,
            alarms=status.alarms,
            rate=status.rate if scoring else 0.0,
            dropped=status.dropped,
            log_problem=status.log_problem,
            alarm_problem=status.alarm_problem,
            drift=status.drift,
            preview=True,
            trace=_trace(list(status.trace)),
        )

    def _from_log(self, run: Run) -> Feed:
        events = self._site.runs.events(run.id)
        turn = next((event for event in reversed(events) if event.kind in ("watching", "lost", "paused")), None)
        logging = next((event for event in reversed(events) if event.kind.startswith("log ")), None)
        frames = self._site.scores.recent(run.id, 600)
        last, span = frames[-1] if frames else None, frames[-30:]
        period = (span[-1].offset - span[0].offset) / (len(span) - 1) if len(span) > 1 else 0.0
        silence = self._silence((run.id, last and last.frame, turn), last.time if last and run.live else None)

        state: FeedState = "watching" if run.live else "reading"
        if turn and turn.kind != "watching":
            state = "lost" if turn.kind == "lost" else "paused"
        elif silence > STALLED + period:
            state = "stalled"

        scoring = last is not None and state in ("watching", "reading")
        newest = self._site.captures.recent(1, run=run.id) if scoring else []
        return Feed(
            state,
            turn.detail if turn and state == "lost" else None,
            run.source,
            run.id,
            frame=last.frame if last else None,
            score=last.score if last and scoring else None,
            alarming=any(capture.alarm and not capture.closed for capture in newest),
            rate=1 / period if scoring and run.live and period else None,
            log_problem=logging.detail if logging and logging.kind == "log failing" else None,
            drift=self._drift.warning(),
            trace=_trace([(frame.offset, frame.score) for frame in frames]),
        )

    def _silence(self, sign: object, logged: float | None) -> float:
        """Seconds since `sign` last changed. The wall clock may jump, so it counts only while nobody was looking."""
        now = time.monotonic()
        if sign != self._sign:
            unseen = self._site.clock.now() - logged if logged and now - self._looked > STALLED else 0.0
            self._sign, self._sign_seen = sign, now - max(0.0, unseen)
        self._looked = now
        return now - self._sign_seen


def around(site: Site, run: int, frame: int, *, alarm: bool, patience: float = 2.5) -> list[Capture]:
    """The alarms, or the quiet captures, that someone who was shown a frame may mean, likeliest first.

    People react late, so the captures before it count too. The log trails the feed, so this waits for it.
    """
    deadline = time.monotonic() + patience
    while True:
        logged = any(last.frame >= frame for last in site.scores.recent(run, 1))
        begun = [each for each in site.captures.recent(10 * MOMENT, run=run) if each.first_frame <= frame]
        found = [each for each in begun if each.alarm == alarm][:MOMENT]
        if (logged and all(each.closed or each.picture() for each in found)) or time.monotonic() > deadline:
            return found
        time.sleep(0.05)


def _trace(frames: list[tuple[float, float]]) -> list[tuple[float, float]]:
    end = frames[-1][0] if frames else 0.0
    return [(round(end - offset, 2), round(score, 3)) for offset, score in frames if end and end - offset <= TRACE]
