"""Labels: append-only, and on the disk before they are acknowledged."""

from collections.abc import Iterable
from typing import NamedTuple

from edgeghost.classes import NEITHER, UNSURE, Classes, match, resolve
from edgeghost.errors import InputError
from edgeghost.site.captures import Captures
from edgeghost.site.clock import Clock, current_user
from edgeghost.site.database import Database
from edgeghost.site.models import Models


class LabelEntry(NamedTuple):
    """One act of labelling. A `label` of None took the capture's label back."""

    id: int
    capture: int
    label: str | None
    author: str
    time: float


class Labels:
    """The latest label of a capture stands. It also holds for the same photo or clip under other models."""

    def __init__(self, db: Database, captures: Captures, models: Models, clock: Clock) -> None:
        self._db, self._captures, self._models, self._clock = db, captures, models, clock

    def add(
        self,
        labels: Iterable[tuple[int, str | None]],
        *,
        author: str | None = None,
        request: str | None = None,
    ) -> list[LabelEntry]:
        """Label captures, all or none. Names match in any letter case, and None takes a label back.

        Repeating a `request` stores nothing more, so a client may resend whatever wasn't acknowledged.
        """
        with self._db.writing():
            classes, stamp = self._classes(), (author or current_user(), self._clock.now())
            entries = []
            for capture, typed in labels:
                own = classes[self._captures.model_of(capture)]
                label = None if typed is None else resolve(typed, own.labels, what="label")
                entries.append(LabelEntry(self._append(capture, label, *stamp, request), capture, label, *stamp))
                for twin, model in self.twins(capture) if len(classes) > 1 else ():
                    self._append(twin, translate(label, own, classes[model]), *stamp, request)
            return entries

    def undo(self, capture: int, *, author: str | None = None) -> LabelEntry:
        """Restore what a capture's label was before its latest change."""
        with self._db.writing():
            history = self.history(capture)
            if not history:
                raise InputError(f"Capture {capture} has no label to undo.")
            earlier = history[-2].label if len(history) > 1 else None
            return self.add([(capture, earlier)], author=author)[0]

    def skip(self, capture: int) -> None:
        """Put a capture off until later."""
        with self._db.writing():
            self._captures.model_of(capture)
            self._db.change("UPDATE sqlite_sequence SET seq = seq + 1 WHERE name = 'labels'")
            self._db.change(
                "INSERT OR REPLACE INTO skips SELECT ?, seq FROM sqlite_sequence WHERE name = 'labels'", capture
            )

    def history(self, capture: int | None = None) -> list[LabelEntry]:
        """Every entry for one capture, or for all, oldest first."""
        select = "SELECT id, capture, label, author, time FROM labels"
        if capture is None:
            return [LabelEntry(*row) for row in self._db.rows(f"{select} ORDER BY id")]
        return [LabelEntry(*row) for row in self._db.rows(f"{select} WHERE capture = ? ORDER BY id", capture)]

    def standing(self) -> dict[int, str | None]:
        """The label of each capture that ever had one."""
        return dict(self._db.rows("SELECT capture, label FROM labels ORDER BY id"))

    def mark(self) -> tuple[int, int]:
        """The newest entry's id and the number of entries, by which `revised_since` knows today's labels."""
        newest, entries = self._db.rows("SELECT coalesce(max(id), 0), count(*) FROM labels")[0]
        return newest, entries

    def revised_since(self, newest: int, entries: int) -> bool:
        """Whether a label that was there at a `mark` has been changed, taken back or forgotten."""
        forgotten = self._db.value("SELECT count(*) FROM labels WHERE id <= ?", newest) < entries
        changed = (
            "SELECT 1 FROM labels AS late JOIN labels AS early USING (capture)"
            " WHERE late.id > ?1 AND early.id <= ?1 AND late.label IS NOT early.label LIMIT 1"
        )
        return bool(forgotten or self._db.value(changed, newest))

    def count(self) -> int:
        """How many captures have a label."""
        return int(self._db.value("SELECT count(label) FROM (SELECT label, max(id) FROM labels GROUP BY capture)"))

    def inherit(self, capture: int) -> None:
        """Give a new capture the label that the same photo or clip has under another model."""
        for twin, model in self.twins(capture):
            if not self.history(capture) and (history := self.history(twin)):
                classes, latest = self._classes(), history[-1]
                label = translate(latest.label, classes[model], classes[self._captures.model_of(capture)])
                if label is not None:
                    self._append(capture, label, latest.author, latest.time, None)

    def _append(self, capture: int, label: str | None, author: str, time: float, request: str | None) -> int:
        sent_before = "SELECT id FROM labels WHERE capture = ? AND request = ?"
        if request is not None and (stored := self._db.value(sent_before, capture, request)):
            return int(stored)
        return self._db.change(
            "INSERT INTO labels VALUES (NULL, ?, ?, ?, ?, ?, (SELECT coalesce(max(id), 0) FROM captures WHERE closed))",
            *(capture, label, author, time, request),
        )

    def twins(self, capture: int) -> list[tuple[int, str]]:
        """The captures of the same photo or clip under other models, each with its model."""
        return self._db.rows(
            "SELECT twin.id, twin.model FROM captures AS own JOIN captures AS twin USING (origin, offset, duration)"
            " WHERE own.id = ? AND twin.model != own.model AND twin.closed",
            capture,
        )

    def _classes(self) -> dict[str, Classes]:
        return {model.id: model.classes for model in self._models.all()}


def translate(label: str | None, source: Classes, target: Classes) -> str | None:
    """The label in another model's words, or None where it says nothing about that model's classes."""
    if label is None:
        return None
    if label == NEITHER and not all(match(name, source.labels) for name in target.labels):
        return None  # Neither fox nor hen may still be a cat.
    return label if label == UNSURE else match(label, target.labels)
