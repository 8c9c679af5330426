"""The site's own copies of its models, and which of them is in use."""

import json
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from edgeghost.classes import Classes
from edgeghost.errors import InputError, SiteError
from edgeghost.site.clock import Clock
from edgeghost.site.database import Database
from edgeghost.site.folder import Folder
from edgeghost.site.learnt import Described, Learnt
from edgeghost.site.thresholds import Thresholds


class Keepable(Described, Protocol):
    """What a site needs of a classifier in order to keep it."""

    @property
    def id(self) -> str: ...
    @property
    def name(self) -> str: ...
    def save(self, folder: Path, /) -> object: ...


@dataclass(frozen=True)
class StoredModel:
    """A model that the site has a copy of. `Classifier.load(path)` runs it."""

    id: str
    name: str
    classes: Classes
    path: Path


class Models:
    """The models that a site has used."""

    def __init__(self, db: Database, folder: Folder, clock: Clock) -> None:
        self._db, self._folder, self._clock = db, folder, clock

    def all(self) -> list[StoredModel]:
        """Every model, oldest first."""
        rows = self._db.rows("SELECT id, name, classes, positive FROM models ORDER BY rowid")
        return [
            StoredModel(id_, name, Classes(tuple(json.loads(names)), tuple(json.loads(positive))), self._path(id_))
            for id_, name, names, positive in rows
        ]

    def find(self, name: str) -> StoredModel | None:
        """The model with that id, or the newest with that name."""
        return next((model for model in reversed(self.all()) if name in (model.id, model.name)), None)

    def get(self, name: str | None = None) -> StoredModel:
        """The model with that id or name; by default, the one in use."""
        name = name or self.active_id()
        if name is None:
            raise SiteError(f"Nothing has been scored in {self._folder.path}. Start with: edgeghost run")
        if (model := self.find(name)) is None:
            known = ", ".join(f"{each.id} ({each.name})" for each in self.all())
            raise InputError(f"This site has no model {name!r}. It has: {known}.")
        return model

    def active_id(self) -> str | None:
        """The id of the model in use, if the site has one."""
        active: str | None = self._db.value("SELECT model FROM choices ORDER BY id DESC LIMIT 1")
        return active

    def add(self, model: Keepable) -> StoredModel:
        """Keep a copy of a model, without putting it to use. One that was adapted brings its starting threshold."""
        record = Learnt.of(model)
        thresholds = Thresholds(self._db, self._clock)
        with self._db.writing():
            if not self.find(model.id) or not self._path(model.id).exists():
                self._copy(model)
            names, positive = json.dumps(model.classes.names), json.dumps(model.classes.positive)
            self._db.change("INSERT OR IGNORE INTO models VALUES (?, ?, ?, ?)", model.id, model.name, names, positive)
            if record.files:
                self._db.set_note(f"learnt by {model.id}", record.files)
            if record.threshold is not None and not thresholds.history(model.id):
                thresholds.set(model.id, record.threshold, evidence={"certified": False, "with_model": True})
        return self.get(model.id)

    def use(self, model_id: str, *, switch: bool = False) -> None:
        """Make a kept model the site's. With `switch`, feeds that run the old one change over too."""
        with self._db.writing():
            if (active := self.active_id()) != self.get(model_id).id:
                self._choose(model_id, active if switch else None, self._db.value("SELECT max(id) FROM choices"))

    def undo(self) -> StoredModel:
        """Switch back to the model before this one."""
        with self._db.writing():
            earlier = self._db.rows(
                "SELECT model, previous FROM choices WHERE id = (SELECT previous FROM choices ORDER BY id DESC LIMIT 1)"
            )
            if not earlier:
                raise InputError("This site has no earlier model to go back to.")
            self._choose(earlier[0][0], self.active_id(), earlier[0][1])
        return self.get()

    def learnt(self, model_id: str) -> list[int]:
        """The ids of a model's captures that show photos or video which it was trained on."""
        if not (files := self._db.note(f"learnt by {model_id}")):
            return []
        record = Learnt(files=files)
        select = "SELECT id, origin, offset, offset + duration FROM captures WHERE origin IS NOT NULL AND model = ?"
        return [capture for capture, *stretch in self._db.rows(select, model_id) if record.has_stretch(*stretch)]

    def switches(self) -> list[tuple[str, str]]:
        """The old and the new id of every switch so far, in order."""
        return self._db.rows("SELECT replaces, model FROM choices WHERE replaces IS NOT NULL ORDER BY id")

    def _choose(self, model_id: str, replaces: str | None, previous: int | None) -> None:
        self._db.change(
            "INSERT INTO choices VALUES (NULL, ?, ?, ?, ?)", model_id, replaces, previous, self._clock.now()
        )

    def _path(self, model_id: str) -> Path:
        return self._folder.path / "models" / model_id

    def _copy(self, model: Keepable) -> None:
        shutil.rmtree(self._path(model.id), ignore_errors=True)
        with tempfile.TemporaryDirectory(dir=self._folder.path) as scratch:
            model.save(Path(scratch))
            self._folder.copy_in(Path(scratch), self._path(model.id))
