"""Frames become captures and alarms."""

from collections.abc import Callable

from edgeghost.monitor.boundaries import Boundaries
from edgeghost.monitor.scoring import Scored
from edgeghost.monitor.smoothing import Moment, RunningMedian
from edgeghost.picture import Pixels, encode_jpeg, look
from edgeghost.site.journal import CaptureEntry, Still
from edgeghost.site.scores import FRAME
from edgeghost.sources.frames import Frame

PICTURE_SIDE = 960
"""The longer side of a stored picture, at most."""
SETTLED = 1.0
"""Seconds into a capture at which its plain picture is taken: by then what started it is in view."""


class OpenCapture:
    """A capture that is gathering frames. Its score is the peak of their running median."""

    def __init__(self, first: Moment, model: str, time: float) -> None:
        self._last = self._peak = self._plain = first
        frame = first.scored.frame  # Not kept: its picture is megabytes.
        self._number, self._offset, self._photo, self._origin = frame.number, frame.offset, frame.photo, frame.origin
        self._model, self.time = model, time
        self._plain_area = 0.0
        self._frames = bytearray()
        self._shown: tuple[Still | None, Still | None] = None, None
        self._look: bytes | None = None
        self._shown_alarm = self.alarm = False

    @property
    def score(self) -> float:
        return self._peak.score

    def add(self, moment: Moment, changed_area: float = 0) -> None:
        """Take in a frame. `changed_area` is how much of a steady view something now covers."""
        scored, self._last = moment.scored, moment
        self._frames += FRAME.pack(scored.frame.number, scored.frame.offset, scored.score, scored.carried)
        if (moment.score, scored.score) > (self._peak.score, self._peak.scored.score):
            self._peak = moment
        # The score has no say in the plain picture: it shows the most of what came, or else an early frame.
        early = self._plain.offset - self._offset < SETTLED / 2 and changed_area >= self._plain_area
        if early or changed_area > 1.25 * self._plain_area + 0.001:
            self._plain, self._plain_area = moment, changed_area

    def entry(self, *, end: float | None = None) -> CaptureEntry:
        """The capture so far, with the frames since the last entry. An `end`, in seconds into the source, closes it."""
        last = self._last.scored.frame
        # Pictures are saved early in case the power goes, again for an alarm, and finally when it closes.
        due = self._shown[0] is None and last.offset - self._offset >= SETTLED
        if due or end is not None or self.alarm != self._shown_alarm:
            self._take_pictures()
        frames, self._frames = bytes(self._frames), bytearray()
        return CaptureEntry(
            self._model,
            self._number,
            last.number,
            self.time,
            self._offset,
            duration=round((last.offset if end is None else end) - self._offset, 6),
            score=self.score,
            frames=frames,
            alarm=self.alarm,
            closed=end is not None,
            plain=self._shown[0],
            peak=self._shown[1],
            where=self._peak.scored.where,
            look=self._look,
            photo=self._photo,
            origin=self._origin,
        )

    def _take_pictures(self) -> None:
        kept = {still.frame: still for still in self._shown if still}
        plain, peak = self._plain.scored.frame, self._peak.scored.frame
        for frame in (plain, peak):
            if frame.number not in kept:
                pixels: Pixels = frame.picture.within(PICTURE_SIDE)
                kept[frame.number] = Still(frame.number, encode_jpeg(pixels))
                if frame is plain:
                    self._look = look(pixels).tobytes()
        self._shown, self._shown_alarm = (kept[plain.number], kept[peak.number]), self.alarm


def photo_entry(scored: Scored, model: str, time: float, threshold: float) -> CaptureEntry:
    """A photo is a whole capture. Any thread may call this."""
    moment = Moment(scored, scored.score, scored.thumbnail)
    capture = OpenCapture(moment, model, time)
    capture.add(moment)
    capture.alarm = scored.score >= threshold
    return capture.entry(end=moment.offset)


class Capturer:
    """Cuts one unbroken feed of one model's scores into captures, and raises each one's alarm once."""

    def __init__(self, model: str, clock: Callable[[float], float], alarm: Callable[[Frame, float], None]) -> None:
        self.model, self._clock, self._alarm = model, clock, alarm
        self._median = RunningMedian()
        self._state: tuple[Boundaries, OpenCapture] | None = None
        self._closed: list[CaptureEntry] = []
        self._offset = self._period = 0.0

    @property
    def alarming(self) -> bool:
        """Whether the open capture has raised its alarm."""
        return self._state is not None and self._state[1].alarm

    def add(self, scored: Scored, threshold: float) -> None:
        """Take in the next frame."""
        for moment in self._median.add(scored):
            self._take(moment, threshold)

    def close(self, threshold: float) -> None:
        """End the open capture: the feed has ended, or broken off."""
        for moment in self._median.flush():
            self._take(moment, threshold)
        if self._state:
            self._closed.append(self._state[1].entry(end=self._offset + self._period))
            self._state = None

    def entries(self) -> list[CaptureEntry]:
        """What there is to log since the last call."""
        closed, self._closed = self._closed, []
        return [*closed, self._state[1].entry()] if self._state else closed

    def _take(self, moment: Moment, threshold: float) -> None:
        if self._state is None:
            self._state, self._period = (Boundaries(moment), self._open(moment)), 0.0
        else:
            self._period = moment.offset - self._offset
            if self._state[0].starts_capture(moment):
                self._closed.append(self._state[1].entry(end=moment.offset))
                self._state = self._state[0], self._open(moment)
        self._offset = moment.offset
        boundaries, capture = self._state
        capture.add(moment, boundaries.covered)
        if not capture.alarm and capture.score >= threshold:
            capture.alarm = True
            self._alarm(moment.scored.frame, capture.score)

    def _open(self, moment: Moment) -> OpenCapture:
        return OpenCapture(moment, self.model, self._clock(moment.offset))
