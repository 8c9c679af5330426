"""What a run tells the world: its state, and its alarms."""

from collections import deque
from dataclasses import dataclass, field
from typing import Literal

from edgeghost.monitor.scoring import Scored

State = Literal["watching", "lost", "paused", "ended"]


@dataclass(frozen=True)
class Alarm:
    """A capture's score has reached the threshold. `site.captures.at(run, frame)` finds it once it is logged."""

    id: str
    """Unique across sites."""
    run: int
    frame: int
    time: float
    offset: float
    source: str
    model: str
    target: str
    score: float
    threshold: float
    delay: float
    """Seconds from the arrival of the frame that confirmed it."""


@dataclass
class Status:
    """Kept current by the run. Other threads may read it at any time."""

    run: int
    source: str
    live: bool
    total: int | None
    model: str
    target: str
    threshold: float
    state: State = "watching"
    problem: str | None = None
    """Why the feed is lost."""
    log_problem: str | None = None
    """Why scores or pictures aren't being saved."""
    alarm_problem: str | None = None
    """Why alarms aren't reaching a receiver."""
    drift: str | None = None
    """How the scene has moved away from what the labels cover."""
    frames: int = 0
    carried: int = 0
    dropped: int = 0
    unlogged: int = 0
    """Frames whose scores were given up while the log couldn't be written."""
    captures: int = 0
    repeats: int = 0
    alarms: int = 0
    alarms_waiting: dict[str, int] = field(default_factory=dict)
    """By receiver, as is `alarms_lost`."""
    alarms_lost: dict[str, int] = field(default_factory=dict)
    labels: int = 0
    alarming: bool = False
    rate: float = 0.0
    """Frames a second, lately."""
    latency: float = 0.0
    """Seconds from the last frame's arrival to its score."""
    progress: float = 0.0
    """The monotonic time at which the loop last turned, with or without a frame."""
    latest: Scored | None = None
    trace: deque[tuple[float, float]] = field(default_factory=lambda: deque(maxlen=900))
    """The offset and score of recent frames. Copy it before looping over it."""
    unreadable: list[str] = field(default_factory=list)
    """A message for each photo that was passed over."""
