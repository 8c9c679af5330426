"""Writes a run into the site from a thread of its own, so that a slow or full card never holds up scoring."""

import threading
import time
from dataclasses import replace
from itertools import accumulate

from edgeghost.errors import SiteError
from edgeghost.field.retention import Room, make_room
from edgeghost.parallel import Worker
from edgeghost.settings import Settings
from edgeghost.site import Site
from edgeghost.site.journal import CaptureEntry, Journal
from edgeghost.site.scores import FRAME

BACKLOG_BYTES = 16 << 20
"""Memory for what waits to be written. Beyond it the oldest pictures are given up, and then the oldest scores."""
RETRY = 1.0

Event = tuple[str, str, float]


class Recorder:
    """Whatever can't be written yet is kept, within a bound, and tried again."""

    def __init__(self, site: Site, journal: Journal, settings: Settings) -> None:
        self._site, self._journal, self._settings = site, journal, settings
        self._changed = threading.Condition()
        self._entries: list[CaptureEntry] = []
        self._events: list[Event] = []
        self._closing = False
        self.problem: str | None = None
        self.unlogged = 0
        self._writer = Worker(self._work, "recorder")

    def add(self, entries: list[CaptureEntry], *, wait: bool = False) -> None:
        """Queue entries. A file can `wait` for a slow card, and so loses nothing to it."""
        self._writer.check()
        with self._changed:
            while wait and self._entries and not self.problem and self._writer.is_alive():
                self._changed.wait(RETRY)
            self._entries += entries
            if self.problem or not wait:
                self._trim()
            self._changed.notify_all()

    def note(self, kind: str, detail: str) -> None:
        """Queue an event."""
        with self._changed:
            self._events = [*self._events[-999:], (kind, detail, time.time())]
            self._changed.notify_all()

    def close(self) -> None:
        """Write what is left, if that can be done."""
        with self._changed:
            self._closing = True
            self._changed.notify_all()
        self._writer.join()
        self.unlogged += sum(len(entry.frames) for entry in self._entries) // FRAME.size
        self._writer.check()

    def _work(self) -> None:
        closing = False
        while not closing:
            with self._changed:
                self._changed.wait_for(lambda: self._entries or self._events or self._closing)
                entries, events, closing = self._entries, self._events, self._closing
                self._entries, self._events = [], []
                self._changed.notify_all()
            try:
                self._write(entries, events)
            except (SiteError, OSError) as error:
                self._site.db.reconnect()
                self._report(f"Nothing is being logged. {error}")
                with self._changed:
                    self._entries[:0], self._events[:0] = entries, events
                    self._trim()
                    self._changed.wait_for(lambda: self._closing, RETRY)

    def _write(self, entries: list[CaptureEntry], events: list[Event]) -> None:
        room = Room.measure(self._site.path, self._settings)
        if (incoming := sum(map(_picture_bytes, entries))) > room.for_pictures:
            make_room(self._site, self._settings, incoming=incoming)
            room = Room.measure(self._site.path, self._settings)
        if not room.for_scores:
            raise SiteError(f"The disk that holds {self._site.path} is full. Free some space, and logging resumes.")
        totals = zip(entries, accumulate(map(_picture_bytes, entries)), strict=True)
        fitted = [entry if total <= room.for_pictures else _without_pictures(entry) for entry, total in totals]
        self._journal.write(fitted, events)
        if incoming > room.for_pictures:
            self._report("Pictures aren't being saved: the disk is nearly full. Free some space.")
        else:
            self._site.folder.keep_reserve()
            self._report(None)

    def _report(self, problem: str | None) -> None:
        if bool(problem) != bool(self.problem):
            self.note("log failing" if problem else "log restored", problem or "")
        self.problem = problem

    def _trim(self) -> None:
        entries = self._entries
        excess = sum(_picture_bytes(entry) + _score_bytes(entry) for entry in entries) - BACKLOG_BYTES
        for index, entry in enumerate(entries):
            if excess > 0:
                entries[index], excess = _without_pictures(entry), excess - _picture_bytes(entry)
        while excess > 0:
            lost = entries.pop(0)
            self.unlogged += len(lost.frames) // FRAME.size
            excess -= _score_bytes(lost)


def _without_pictures(entry: CaptureEntry) -> CaptureEntry:
    return replace(entry, plain=None, peak=None) if entry.plain else entry


def _picture_bytes(entry: CaptureEntry) -> int:
    return sum(len(still.jpeg) for still in {entry.plain, entry.peak} if still)


def _score_bytes(entry: CaptureEntry) -> int:
    return len(entry.frames) + 1000  # With the object that holds them.
