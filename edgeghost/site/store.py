"""The site as one object."""

from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self

from edgeghost.errors import SiteError
from edgeghost.site.captures import Captures
from edgeghost.site.clock import Clock
from edgeghost.site.database import FILE_NAME, Database
from edgeghost.site.folder import Folder, locate
from edgeghost.site.labels import Labels
from edgeghost.site.models import Models
from edgeghost.site.runs import Runs
from edgeghost.site.scores import Scores
from edgeghost.site.thresholds import Thresholds

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from edgeghost.site.log import Log, LogReader


class Site:
    """One folder with the log, pictures and settings of a deployment. Threads and processes may share it."""

    def __init__(self, path: str | Path | None = None, *, create: bool = False) -> None:
        self.path = locate(path)
        self._check(create)
        self.folder = Folder(self.path)
        self.db = Database(self.folder)
        self.clock = Clock(self.db)
        self.models = Models(self.db, self.folder, self.clock)
        self.thresholds = Thresholds(self.db, self.clock)
        self.runs = Runs(self.db, self.folder)
        self.captures = Captures(self.db)
        self.scores = Scores(self.db)
        self.labels = Labels(self.db, self.captures, self.models, self.clock)
        self._readers: dict[str, LogReader] = {}
        self.runs.recover()

    @staticmethod
    def exists(path: str | Path | None = None) -> bool:
        """Whether there is a site in that folder, or in the default one."""
        return (locate(path) / FILE_NAME).exists()

    @property
    def id(self) -> str:
        """Random, and the same in every copy of the site."""
        return str(self.db.note("id"))

    def log(self, model_id: str | None = None) -> "Log":
        """The closed captures of a model (by default, the one in use). A second call reads only what is new."""
        return self._reader(model_id).read()

    def looks(
        self, model_id: str | None = None, *, first: int = 0, last: int = 1 << 62
    ) -> "tuple[NDArray[np.int64], NDArray[np.float32]]":
        """Capture ids from `first` to `last`, and for each the statistics that `picture.LOOK` names."""
        return self._reader(model_id).looks(first, last)

    def note(self, key: str) -> Any:
        """The JSON value kept under a key, or None."""
        return self.db.note(key)

    def set_note(self, key: str, value: object) -> None:
        """Keep a JSON value under a key."""
        self.db.set_note(key, value)

    def revise(self) -> None:
        """Tell readers of the log that closed captures have changed or gone."""
        with self.db.writing():
            self.set_note("revision", (self.note("revision") or 0) + 1)

    def close(self) -> None:
        """Let go of the database."""
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self.close()

    def _reader(self, model_id: str | None) -> "LogReader":
        from edgeghost.site.log import LogReader  # NumPy is slow to import, and labelling needs none.

        model = self.models.get(model_id)
        return self._readers.setdefault(model.id, LogReader(self.db, model))

    def _check(self, create: bool) -> None:
        database = self.path / FILE_NAME
        if database.is_file() and database.stat().st_size:
            return
        if (self.path / "pictures").exists():
            raise SiteError(
                f"{database} is missing or empty, but its pictures are there, and were left as they are. "
                "Put it back from a backup, or choose another folder with --site."
            )
        if not create:
            raise SiteError(f"There is no site in {self.path}. Make one with `edgeghost run`, or name one with --site.")
        if self.path.exists() and not self.path.is_dir():
            raise SiteError(f"{self.path} is a file. A site is a folder: name one with --site.")
        self.path.mkdir(0o700, parents=True, exist_ok=True)
