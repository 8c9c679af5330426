"""What every kind of receiver has in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import SplitResult, urlsplit

from edgeghost.errors import InputError

TIMEOUT = 5.0
"""Seconds to wait for each step of a talk with another machine."""

Message = Mapping[str, Any]


class UndeliveredError(Exception):
    """The receiver didn't take an alarm, but may later. The text is a clause that holds no secret."""


class RejectedError(UndeliveredError):
    """The receiver will never take this alarm."""


@dataclass(frozen=True)
class Sender:
    """The run that alarms come from."""

    site: str
    device: str
    source: str
    health: Callable[[], Message]


class Receiver(ABC):
    """All of its methods are called from one thread, which may wait as long as it likes."""

    name: str
    max_age = 0.0
    """Seconds after which an alarm is no longer wanted, or 0 if it always is."""
    grace = 1.0
    """Seconds that the end of a run waits for a delivery that is under way."""

    @abstractmethod
    def send(self, sender: Sender, message: Callable[[], Message]) -> None:
        """Deliver one alarm, or raise `UndeliveredError`. Call `message` last, so that its age is right."""

    def tend(self, sender: Sender) -> bool:
        """Called several times a second while no alarm waits. Returns whether the receiver is known to be there."""
        return False

    def close(self, sender: Sender) -> None:  # noqa: B027
        """Say goodbye."""


def parse_address(url: str, setting: str, schemes: tuple[str, str], *, path: bool) -> SplitResult:
    """Split an address. It is never echoed, because it may hold a password."""
    try:
        address = urlsplit(url.strip())
        host, _ = (address.hostname or "").encode("idna"), address.port
        surplus = address.fragment or (not path and (address.path.strip("/") or address.query))
        if address.scheme in schemes and host and not surplus and min(host) > ord(" "):
            return address
    except ValueError:
        pass
    examples = " or ".join(f"{scheme}://user:password@host:port{'/path' * path}" for scheme in schemes)
    raise InputError(
        f"{setting} must look like {examples}, where only the host is needed. "
        "In a password, write / as %2F, ? as %3F and # as %23."
    )


def reason(error: Exception) -> str:
    """Why a connection failed, without anything that the other side said."""
    return getattr(error, "strerror", None) or ("no answer" if isinstance(error, TimeoutError) else "a broken answer")
