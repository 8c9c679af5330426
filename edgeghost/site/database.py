"""The SQLite file: connections, transactions, migrations, and its failures in plain words."""

import json
import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from edgeghost.errors import SiteError
from edgeghost.site.folder import Folder

FILE_NAME = "site.db"
APPLICATION_ID = 0x45476873
MIGRATIONS = sorted(Path(__file__).with_name("migrations").glob("*.sql"))
"""One script a format version. A released script never changes."""
PATIENCE = 60.0
"""Seconds to wait for another writer."""


class Database:
    """Any thread may use it; each gets a connection of its own."""

    def __init__(self, folder: Folder) -> None:
        self.path = folder.path / FILE_NAME
        self._folder = folder
        self._connections: dict[int, sqlite3.Connection] = {}
        folder.touch(self.path)
        try:
            self._migrate()
        except BaseException:
            self.close()
            raise

    def rows(self, sql: str, *values: object) -> list[Any]:
        """Run a statement and fetch its rows."""
        with self._explained():
            return self._connection.execute(sql, values).fetchall()

    def value(self, sql: str, *values: object) -> Any:
        """The first value of the first row, or None."""
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    @contextmanager
    def cursor(self, sql: str, *values: object) -> Iterator[sqlite3.Cursor]:
        """Rows that are too many to fetch at once."""
        with self._explained():
            yield self._connection.execute(sql, values)

    def change(self, sql: str, *values: object) -> int:
        """Run a statement that writes. For an INSERT, the result is the new row's id."""
        with self._explained():
            return self._connection.execute(sql, values).lastrowid or 0

    def change_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        """Run a statement that writes, once for each row of values."""
        with self._explained():
            self._connection.executemany(sql, rows)

    @contextmanager
    def writing(self, *, durable: bool = True) -> Iterator[None]:
        """All or nothing. A durable transaction is on the disk when the block ends, and may use the reserve."""
        if not self._connection.in_transaction:
            self.change(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            if durable:
                self._folder.release_reserve()
        with self._transaction("BEGIN IMMEDIATE"):
            yield

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Several reads that see one moment."""
        with self._transaction("BEGIN"):
            yield

    def note(self, key: str) -> Any:
        """The JSON value kept under a key, or None."""
        return json.loads(self.value("SELECT value FROM notes WHERE key = ?", key) or "null")

    def set_note(self, key: str, value: object) -> None:
        """Keep a JSON value under a key."""
        with self.writing():
            self.change("INSERT OR REPLACE INTO notes VALUES (?, ?)", key, json.dumps(value))

    def copy_to(self, path: Path) -> None:
        """Write a consistent, compact copy into an empty file."""
        self.change("VACUUM INTO ?", str(path))

    def damage(self) -> str | None:
        """What SQLite's integrity check finds, if anything."""
        found: str = self.value("PRAGMA integrity_check")
        return None if found == "ok" else found

    def compact(self) -> None:
        """Give the pages of deleted rows back to the disk."""
        with self._explained():
            self._connection.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(PASSIVE)")

    def reconnect(self) -> None:
        """Drop this thread's connection, which may have outlived its disk."""
        if connection := self._connections.pop(threading.get_ident(), None):
            connection.close()

    def close(self) -> None:
        """Close every thread's connection. Later use opens new ones."""
        while self._connections:
            self._connections.popitem()[1].close()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        connection = self._connection
        if connection.in_transaction:
            yield
            return
        with self._explained(), connection:
            connection.execute(begin)
            yield

    @property
    def _connection(self) -> sqlite3.Connection:
        thread = threading.get_ident()
        if thread not in self._connections:
            with self._explained():
                self._connections[thread] = self._connect()
        return self._connections[thread]

    def _connect(self) -> sqlite3.Connection:
        self._folder.release_reserve()
        # WAL needs side files, which can't be made on read-only media. There nothing changes, so say so.
        frozen = not os.access(self.path.parent, os.W_OK) and not Path(f"{self.path}-wal").exists()
        address = f"{self.path.as_uri()}?{'immutable=1' if frozen else 'mode=rw'}"
        connection = sqlite3.connect(address, PATIENCE, isolation_level=None, check_same_thread=False, uri=True)
        connection.execute("PRAGMA journal_size_limit = 8388608")
        return connection

    def _migrate(self) -> None:
        with self.reading():
            version = self._version()
        if version == len(MIGRATIONS):
            return
        with self._only_migrator():
            for number in range(self._version() + 1, len(MIGRATIONS) + 1):
                if number == 1:
                    self.change("PRAGMA auto_vacuum = INCREMENTAL")
                    self.rows("PRAGMA journal_mode = WAL")
                stamp = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {number};"
                script = MIGRATIONS[number - 1].read_text(encoding="utf-8")
                with self._explained(), self._connection as connection:
                    connection.executescript(f"BEGIN IMMEDIATE; {script}\n{stamp}")

    @contextmanager
    def _only_migrator(self) -> Iterator[None]:
        with self._explained():
            lock = hold_lock(self._folder, "migration", patience=PATIENCE)
        try:
            yield
        finally:
            lock.close()

    def _version(self) -> int:
        version: int = self.value("PRAGMA user_version")
        if self.value("PRAGMA application_id") != APPLICATION_ID and self.rows("SELECT 1 FROM sqlite_master"):
            raise SiteError(f"{self.path} belongs to another program. Choose another folder with --site.")
        if version > len(MIGRATIONS):
            raise SiteError(
                f"{self.path.parent} was written by a newer EdgeGhost (format {version}; this one reads up to "
                f"{len(MIGRATIONS)}). Upgrade EdgeGhost. The site was left as it is."
            )
        return version

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if type(error) not in (sqlite3.DatabaseError, sqlite3.OperationalError):
                raise  # A broken constraint is a bug, not a state of the disk.
            raise SiteError(_explain(error, self.path)) from error


def _explain(error: sqlite3.DatabaseError, path: Path) -> str:
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return f"{path} is damaged ({error}) and was left as it is. Use a backup with --site, or a new site."
    if code == sqlite3.SQLITE_FULL:
        return f"The disk that holds {path.parent} is full. Free some space and try again."
    return f"Can't use {path} ({error}). Check that its disk is mounted, has room, and that you may write to it."


def hold_lock(folder: Folder, name: str, *, patience: float = 0) -> sqlite3.Connection:
    """Take a lock that lasts until it is closed or the process dies. SQLite's own works on every system."""
    path = lock_path(folder, name)
    folder.make_folder(path.parent)
    folder.touch(path)
    lock = sqlite3.connect(path, patience, isolation_level=None, check_same_thread=False)
    lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    return lock


def is_locked(folder: Folder, name: str) -> bool:
    """Whether a living process holds the lock."""
    try:
        probe = sqlite3.connect(f"{lock_path(folder, name).as_uri()}?mode=ro", 0, uri=True)
    except sqlite3.OperationalError:
        return False
    try:
        probe.execute("PRAGMA schema_version")
    except sqlite3.OperationalError as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    finally:
        probe.close()
    return False


def lock_path(folder: Folder, name: str) -> Path:
    """The empty file behind a lock."""
    return folder.path / "locks" / name
