"""A look at a site that changes nothing. Opening a `Site` may migrate it, and closes runs that were cut off."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from edgeghost.errors import SiteError
from edgeghost.site.clock import Clock
from edgeghost.site.database import FILE_NAME, Database
from edgeghost.site.folder import Folder
from edgeghost.site.models import Models
from edgeghost.site.runs import Runs


@dataclass(frozen=True)
class Glance:
    """A site's models, and what it knows of the time. Where there is no site, it is blank."""

    models: Models | None = None
    clock_correction: float = 0.0
    last_run: float | None = None


@contextmanager
def peek(path: Path) -> Iterator[Glance]:
    """What the site in a folder holds."""
    database = path / FILE_NAME
    if database.is_file() and database.stat().st_size:
        folder = Folder(path)
        with closing(_ReadOnly(folder)) as db:
            clock = Clock(db)
            last_run = max((run.time for run in Runs(db, folder).all()), default=None)
            yield Glance(Models(db, folder, clock), clock.correction(), last_run)
    elif (path / "pictures").exists():
        raise SiteError(f"{database} is missing or empty. Put it back from a backup, or name another --site.")
    else:
        yield Glance()


class _ReadOnly(Database):
    def _connect(self) -> sqlite3.Connection:
        # Even a reader would leave WAL's side files behind. Where there are none, nobody is writing.
        mode = "mode=ro" if Path(f"{self.path}-wal").exists() else "immutable=1"
        return sqlite3.connect(f"{self.path.as_uri()}?{mode}", uri=True)

    def _migrate(self) -> None:
        self._version()  # It refuses a newer format, and another program's file.
