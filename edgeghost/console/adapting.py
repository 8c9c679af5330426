"""`adapt` in the background, so that a browser can follow it, leave and come back."""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from edgeghost.errors import EdgeGhostError
from edgeghost.site import Site

Item = TypeVar("Item")


@dataclass(frozen=True)
class Progress:
    """How the latest attempt stands. `done` and `total` count labelled captures."""

    running: bool = False
    done: int = 0
    total: int = 0
    result: dict[str, Any] | None = None
    error: str | None = None


class Adapting:
    """One attempt at a time."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._closing = False
        self.progress = Progress()

    def start(self) -> None:
        """Begin, unless an attempt is under way."""
        with self._lock:
            if not self.progress.running:
                self.progress = Progress(running=True)
                self._thread = threading.Thread(target=self._learn, name="adapt")
                self._thread.start()

    def close(self) -> None:
        """Give up an attempt that is still reading pictures, and wait for any other."""
        self._closing = True
        if self._thread:
            self._thread.join()

    def _learn(self) -> None:
        ended = Progress(error="Learning failed. The device's terminal has the details.")
        try:
            from edgeghost.adapt.learn import adapt_site

            ended = Progress(result=adapt_site(self._site, progress=self._count).to_json())
        except (EdgeGhostError, OSError) as error:
            ended = Progress(error=str(error))
        finally:
            self.progress = ended

    def _count(self, items: Iterable[Item], total: int) -> Iterator[Item]:
        for done, item in enumerate(items, 1):
            if self._closing:
                raise EdgeGhostError("The console was stopped.")
            self.progress = replace(self.progress, done=done, total=total)
            yield item
