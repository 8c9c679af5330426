"""Alarms that wait for a receiver, in a file of their own: a busy log never holds them up, and no backup has them."""

import json
import sqlite3
import time
import uuid
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import Any

from edgeghost.errors import SiteError
from edgeghost.site.clock import boot_id
from edgeghost.site.store import Site

FILE_NAME = "outbox.db"
_BOOT = boot_id() or uuid.uuid4().hex
_TABLE = """
    CREATE TABLE IF NOT EXISTS waiting (
        receiver TEXT, id TEXT, alarm TEXT, time REAL, boot TEXT, uptime REAL, run INTEGER, UNIQUE (receiver, id)
    )
"""


def _uptime() -> float:
    """Unlike the monotonic clock, this one runs on while a device sleeps."""
    return time.clock_gettime(time.CLOCK_BOOTTIME) if hasattr(time, "CLOCK_BOOTTIME") else time.monotonic()


@dataclass(frozen=True, eq=False)
class Letter:
    """One alarm for one receiver, and when it was raised."""

    receiver: str
    alarm: Mapping[str, Any]
    raised: float = field(default_factory=time.time)
    boot: str = _BOOT
    uptime: float = field(default_factory=_uptime)

    @property
    def age_is_exact(self) -> bool:
        """A device without a clock battery can't know how long it was off."""
        return self.boot == _BOOT

    def age(self) -> float:
        """Seconds since the alarm. Setting the clock changes it only if the device has restarted meanwhile."""
        return _uptime() - self.uptime if self.age_is_exact else max(time.time() - self.raised, _uptime())


class Outbox:
    """One run's part of the file. Runs that share a site each deliver their own alarms."""

    def __init__(self, site: Site, run: int) -> None:
        self._site, self._run = site, run
        self.path = site.path / FILE_NAME

    def adopt(self, receivers: Collection[str]) -> list[Letter]:
        """Take over what ended runs have left for these receivers, oldest first."""
        if not self.path.exists():
            return []
        with self._writing() as connection:
            others = [run.id for run in self._site.runs.running() if run.id != self._run]
            left = "receiver IN (SELECT value FROM json_each(?1)) AND run NOT IN (SELECT value FROM json_each(?2))"
            values = json.dumps(list(receivers)), json.dumps(others)
            select = f"SELECT receiver, alarm, time, boot, uptime FROM waiting WHERE {left} ORDER BY rowid"
            letters = [Letter(row[0], json.loads(row[1]), *row[2:]) for row in connection.execute(select, values)]
            connection.execute(f"UPDATE waiting SET run = ?3 WHERE {left}", (*values, self._run))
        return letters

    def update(self, *, add: Collection[Letter], remove: Collection[Letter]) -> None:
        """Both changes or neither, and on the disk when this returns."""
        with self._writing() as connection:
            connection.executemany(
                "DELETE FROM waiting WHERE receiver = ? AND id = ?",
                [(each.receiver, each.alarm["id"]) for each in remove],
            )
            connection.executemany("INSERT OR REPLACE INTO waiting VALUES (?, ?, ?, ?, ?, ?, ?)", map(self._row, add))

    def _row(self, letter: Letter) -> tuple[object, ...]:
        when = letter.raised, letter.boot, letter.uptime
        return letter.receiver, letter.alarm["id"], json.dumps(letter.alarm), *when, self._run

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        """Alarms are rare, so each change opens the file anew, and a disk that comes back needs no care."""
        try:
            self._site.folder.touch(self.path)
            with closing(sqlite3.connect(self.path, isolation_level=None)) as connection, connection:
                connection.execute("BEGIN IMMEDIATE")
                connection.execute(_TABLE)
                yield connection
        except (sqlite3.DatabaseError, OSError) as error:
            damaged = type(error) is sqlite3.DatabaseError
            remedy = "Delete it, and a new one is made." if damaged else "Check that its disk is writable and has room."
            raise SiteError(f"Can't keep waiting alarms in {self.path} ({error}). {remedy}") from error
