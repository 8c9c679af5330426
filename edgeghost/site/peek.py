"""A look at a site that changes nothing. Opening a `Site` may migrate it, and closes runs that were cut off."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from edgeghost.errors import SiteError
from edgeghost.site.clock import Clock
from edgeghost.site.database import FILE_NAME, Database
from edgeghost.site.folder import Folder
from edgeghost.site.models import Models, StoredModel
from edgeghost.site.runs import Runs


@dataclass(frozen=True)
class Glance:
    """A site's models, oldest first, and what it knows of the time."""

    models: tuple[StoredModel, ...] = ()
    active_id: str | None = None
    clock_correction: float = 0.0
    last_run: float | None = None

    def model(self, name: str | None = None) -> StoredModel | None:
        """The model with that id or name; by default, the one in use."""
        return next((each for each in reversed(self.models) if (name or self.active_id) in (each.id, each.name)), None)


def peek(path: Path) -> Glance | None:
    """What the site in a folder holds, or None if there is none."""
    database = path / FILE_NAME
    if not (database.is_file() and database.stat().st_size):
        if (path / "pictures").exists():
            raise SiteError(f"{database} is missing or empty. Put it back from a backup, or name another --site.")
        return None
    folder = Folder(path)
    with closing(_ReadOnly(folder)) as db:
        clock = Clock(db)
        models = Models(db, folder, clock)
        last_run = max((run.time for run in Runs(db, folder).all()), default=None)
        return Glance(tuple(models.all()), models.active_id(), clock.correction(), last_run)


class _ReadOnly(Database):
    def _connect(self) -> sqlite3.Connection:
        # Even a reader would leave WAL's side files behind. Where there are none, nobody is writing.
        mode = "mode=ro" if Path(f"{self.path}-wal").exists() else "immutable=1"
        return sqlite3.connect(f"{self.path.as_uri()}?{mode}", uri=True)

    def _migrate(self) -> None:
        self._version()  # It refuses a newer format, and another program's file.
