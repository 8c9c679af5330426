"""One model's closed captures as NumPy columns: what the statistics stand on."""

import threading
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from edgeghost.classes import Classes
from edgeghost.site.database import Database
from edgeghost.site.models import StoredModel

_ROW = np.dtype(
    [
        ("id", "i8"),
        ("run", "i8"),
        ("time", "f8"),
        ("duration", "f8"),
        ("score", "f8"),
        ("draw", "f8"),
        ("has_picture", "?"),
    ]
)


@dataclass(frozen=True)
class Log:
    """Captures in the order in which they began, which is the order of their ids."""

    classes: Classes
    id: NDArray[np.int64]
    run: NDArray[np.int64]
    time: NDArray[np.float64]
    duration: NDArray[np.float64]
    score: NDArray[np.float64]
    draw: NDArray[np.float64]
    """A permanent random number below 1. It is 1 for a capture whose pictures were never saved."""
    label: NDArray[np.int32]
    """An index into `classes.labels`, or -1."""
    horizon: NDArray[np.int64]
    """The id of the newest closed capture when this one was first labelled, or 0."""
    answered: NDArray[np.int64]
    """0, or a number that is higher the later the capture was last labelled or skipped."""
    skipped: NDArray[np.bool_]
    """Whether its latest answer was a skip."""
    has_picture: NDArray[np.bool_]

    @property
    def evicted(self) -> NDArray[np.bool_]:
        """Whether its pictures were removed to make room."""
        return ~self.has_picture & (self.draw < 1)

    def __len__(self) -> int:
        return len(self.id)


class LogReader:
    """Reads a model's log, and on later calls only what has been added to it."""

    def __init__(self, db: Database, model: StoredModel) -> None:
        self._db, self._model = db, model
        self._lock = threading.Lock()
        self._revision: object = None
        self._restart()

    def read(self) -> Log:
        """The log as it is now."""
        with self._lock, self._db.reading():
            if (revision := self._db.note("revision")) != self._revision:
                self._revision = revision
                self._restart()
            self._read_captures()
            self._read_labels()
            columns, ids = self._columns, self._columns["id"]
            skips = np.zeros(len(self._answers), np.int64)
            for capture, turn in self._db.rows("SELECT capture, turn FROM skips"):
                skips[capture] = turn
            label, horizon, labelled = (column[ids] for column in self._answers.T)
            return Log(
                self._model.classes,
                **columns,
                label=(label - 1).astype(np.int32),
                horizon=horizon,
                answered=np.maximum(labelled, skips[ids]),
                skipped=skips[ids] > labelled,
            )

    def looks(self, first: int = 0, last: int = 1 << 62) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        """The ids of the closed captures from `first` to `last`, and a row of picture statistics for each."""
        rows = self._db.rows(
            "SELECT id, look FROM captures WHERE id BETWEEN ? AND ? AND model = ? AND closed AND look IS NOT NULL",
            *(first, last, self._model.id),
        )
        values = np.frombuffer(b"".join(look for _, look in rows), "<f4")
        return np.array([id_ for id_, _ in rows], np.int64), values.reshape(len(rows), -1 if rows else 0)

    def _restart(self) -> None:
        self._columns = {name: np.empty(0, _ROW[name]) for name in _ROW.names or ()}
        self._answers = np.empty((0, 3), np.int64)  # By capture id: its label + 1, horizon, and latest entry.
        self._unsettled = 0  # Captures from this id on may have opened or closed since they were read.
        self._last_label = 0

    def _read_captures(self) -> None:
        with self._db.cursor(
            "SELECT id, run, time, duration, score, draw, capture IS NOT NULL"
            " FROM captures LEFT JOIN pictures ON capture = id WHERE id >= ? AND model = ? AND closed ORDER BY id",
            *(self._unsettled, self._model.id),
        ) as cursor:
            rows = np.fromiter(cursor, _ROW)
        if len(rows):
            settled = np.searchsorted(self._columns["id"], self._unsettled)
            self._columns = {name: np.concatenate([old[:settled], rows[name]]) for name, old in self._columns.items()}
        end = (self._db.value("SELECT max(id) FROM captures") or 0) + 1
        self._unsettled = self._db.value("SELECT min(id) FROM captures WHERE NOT closed") or end
        self._answers = np.pad(self._answers, [(0, end - len(self._answers)), (0, 0)])

    def _read_labels(self) -> None:
        number = {name: position + 1 for position, name in enumerate(self._model.classes.labels)}
        added = self._db.rows(
            "SELECT capture, label, horizon, id FROM labels WHERE id > ? ORDER BY id", self._last_label
        )
        if not added:
            return
        first = {capture: horizon for capture, _, horizon, _ in reversed(added)}
        latest = {capture: (number.get(label, 0), first[capture], id_) for capture, label, _, id_ in added}
        captures, answers = list(latest), np.array(list(latest.values()))
        known = self._answers[captures, 1]
        answers[:, 1] = np.where(known, known, answers[:, 1])
        self._answers[captures] = answers
        self._last_label = added[-1][3]
