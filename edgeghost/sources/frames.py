"""What every source gives: numbered, timed pictures."""

from abc import ABC, abstractmethod
from collections.abc import Generator
from dataclasses import dataclass

from edgeghost.picture import Picture


@dataclass(frozen=True, slots=True)
class Frame:
    """One picture of a source. Nothing is decoded to RGB until the picture is asked for."""

    number: int
    offset: float
    """Seconds into the source."""
    picture: Picture
    origin: str | None = None
    """Identifies the content of a file, so that scoring it twice counts once."""
    photo: str | None = None
    """The path, if this is a photo: a capture of its own."""
    checksum: int | None = None
    """Of a sensor's picture, which noise keeps from ever repeating unless the camera has frozen."""


class Source(ABC):
    """A camera, stream, video or set of photos."""

    name: str
    """Fit to store and show: it holds no secret."""
    live: bool = False
    """Whether frames come at their own pace, so that a slow reader misses some."""
    endless: bool = False
    """Whether the end of its frames is a fault, to be cured by starting again."""
    total: int | None = None
    """About how many frames there are."""
    damaged: int = 0
    """How many stretches of data couldn't be decoded."""

    @abstractmethod
    def frames(self) -> Generator[Frame, None, None]:
        """Connect, and yield frames from number 0. Failure raises `SourceError`."""

    def interrupt(self) -> None:  # noqa: B027
        """From another thread, end a read that would otherwise wait for ever. Most give up by themselves."""
