"""Each model's threshold, and how it came to be."""

import json
from dataclasses import dataclass
from typing import Any

from edgeghost.errors import InputError
from edgeghost.site.clock import Clock, current_user
from edgeghost.site.database import Database

DEFAULT_THRESHOLD = 0.5


@dataclass(frozen=True)
class ThresholdChange:
    """One entry of a model's history. `goal` and `evidence` are JSON values, or None."""

    id: int
    value: float
    goal: Any
    evidence: Any
    previous: int | None
    undo: bool
    author: str
    time: float


def check_threshold(value: float) -> float:
    """Refuse what can't be compared with a probability."""
    if not 0 <= value <= 1:
        raise InputError(f"A threshold lies between 0 and 1, such as 0.7; got {value:g}.")
    return value


class Thresholds:
    """An append-only history. A change is on the disk before it returns."""

    def __init__(self, db: Database, clock: Clock) -> None:
        self._db, self._clock = db, clock

    def current(self, model_id: str) -> float:
        """The threshold in force."""
        value = self._db.value("SELECT value FROM thresholds WHERE model = ? ORDER BY id DESC LIMIT 1", model_id)
        return DEFAULT_THRESHOLD if value is None else float(value)

    def history(self, model_id: str) -> list[ThresholdChange]:
        """Every change, oldest first."""
        rows = self._db.rows(
            "SELECT id, value, goal, evidence, previous, undo, author, time FROM thresholds"
            " WHERE model = ? ORDER BY id",
            model_id,
        )
        return [
            ThresholdChange(id_, value, json.loads(goal), json.loads(evidence), previous, bool(undo), *rest)
            for id_, value, goal, evidence, previous, undo, *rest in rows
        ]

    def set(
        self,
        model_id: str,
        value: float,
        *,
        goal: Any = None,
        evidence: Any = None,
        author: str | None = None,
    ) -> ThresholdChange:
        """Put a threshold in force, with the goal and the evidence that led to it."""
        with self._db.writing():
            latest = self._db.value("SELECT max(id) FROM thresholds WHERE model = ?", model_id)
            return self._append(model_id, check_threshold(value), goal, evidence, latest, False, author)

    def undo(self, model_id: str, *, author: str | None = None) -> ThresholdChange:
        """Go back one change. Repeating it goes further back, as far as the default."""
        with self._db.writing():
            history = self.history(model_id)
            if not history or (history[-1].undo and history[-1].previous == 0):
                raise InputError(f"Nothing to undo: the threshold is the default, {DEFAULT_THRESHOLD}.")
            target = next((change for change in history if change.id == history[-1].previous), None)
            if target is None:
                return self._append(model_id, DEFAULT_THRESHOLD, None, None, 0, True, author)
            return self._append(model_id, target.value, target.goal, target.evidence, target.previous, True, author)

    def _append(
        self,
        model_id: str,
        value: float,
        goal: Any,
        evidence: Any,
        previous: int | None,
        undo: bool,
        author: str | None,
    ) -> ThresholdChange:
        rest = (previous, undo, author or current_user(), self._clock.now())
        id_ = self._db.change(
            "INSERT INTO thresholds VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(model_id, value, json.dumps(goal), json.dumps(evidence), *rest),
        )
        return ThresholdChange(id_, value, goal, evidence, *rest)
