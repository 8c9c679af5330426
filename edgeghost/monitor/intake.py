"""A source that is known to give pictures, framed and paced as the settings ask."""

from collections.abc import Iterator
from itertools import chain

from edgeghost.errors import SourceError
from edgeghost.settings import Settings
from edgeghost.sources.frames import Frame, Source
from edgeghost.sources.framing import Framing
from edgeghost.sources.live import LiveFeed


class Intake:
    """Waits for a first picture, so that a bad source or crop is refused before a site is touched."""

    def __init__(self, source: Source, settings: Settings) -> None:
        self.source = source
        self._framing = Framing.parse(settings.rotate, settings.crop)
        self._period = 1 / settings.fps if settings.fps else 0.0
        self._due = 0.0
        self._peeked: list[Frame] = []
        self._rest = source.frames()
        self.feed = LiveFeed(source) if source.live else None
        try:
            self._framing.picture((self.feed.first() if self.feed else self._first_readable()).picture).size  # noqa: B018
        except BaseException:
            self.close()
            raise

    def frames(self) -> Iterator[Frame]:
        """The frames of a source that isn't live."""
        frames, self._peeked = chain(iter(self._peeked), self._rest), []  # Lets go of them once they are read.
        return (self._framing.frame(frame) for frame in frames if frame.photo or self._is_due(frame))

    def take(self, timeout: float) -> tuple[Frame, float] | None:
        """The newest frame of a live source and the time of its arrival, if one comes and is due."""
        newest = self.feed.take(timeout) if self.feed else None
        return (self._framing.frame(newest[0]), newest[1]) if newest and self._is_due(newest[0]) else None

    def close(self) -> None:
        """Let go of the source."""
        self._rest.close()
        if self.feed:
            self.feed.close()

    def _is_due(self, frame: Frame) -> bool:
        if frame.offset < self._due - 1e-4:
            return False
        # Keep to the grid, or jitter would lower the rate; but don't catch up after a gap.
        self._due = max(self._due + self._period, frame.offset + self._period / 2)
        return True

    def _first_readable(self) -> Frame:
        failures = []
        for frame in self._rest:
            self._peeked.append(frame)
            try:
                frame.picture.within(64)
            except SourceError as error:
                failures.append(error)
            else:
                return frame
        others = f" Nor can the other {len(failures) - 1} be read." if len(failures) > 1 else ""
        raise SourceError(f"{failures[0]}{others}")
