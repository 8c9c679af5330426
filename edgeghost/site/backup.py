"""A consistent copy of a site, made while it is in use."""

import shutil
import tempfile
from pathlib import Path

from edgeghost import settings
from edgeghost.errors import InputError, SiteError
from edgeghost.site.database import FILE_NAME
from edgeghost.site.folder import Folder
from edgeghost.site.store import Site


def back_up(site: Site, target: Path) -> None:
    """Copy a site to a new folder, which is itself a site. The folder appears only when it is whole."""
    target = target.expanduser().absolute()
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{target} is in use, and a backup overwrites nothing. Name a new or empty folder.")
    if target.resolve().is_relative_to(site.path.resolve()):
        raise InputError("A backup can't lie inside its site. Name a folder elsewhere, best on another disk.")
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = Folder(Path(tempfile.mkdtemp(prefix=f"{target.name}.unfinished-", dir=target.parent)))
    try:
        _copy(site, draft)
        draft.sync()
        draft.path.replace(target)
    finally:
        shutil.rmtree(draft.path, ignore_errors=True)


def _copy(site: Site, draft: Folder) -> None:
    draft.touch(draft.path / FILE_NAME)
    site.db.copy_to(draft.path / FILE_NAME)
    if (site.path / settings.FILE_NAME).exists():
        draft.write(settings.FILE_NAME, (site.path / settings.FILE_NAME).read_bytes())
    with Site(draft.path) as copy:
        copy.db.rows("PRAGMA journal_mode = WAL")
        if problem := copy.db.damage():
            raise SiteError(f"{site.db.path} is damaged ({problem}), so no backup was made. Go back to the last one.")
        for model in site.models.all():
            draft.copy_in(model.path, draft.path / model.path.relative_to(site.path))
        for capture, *names in copy.db.rows("SELECT capture, plain, peak FROM pictures"):
            if not _copy_pictures(site, draft, names):
                _catch_up(site, copy, capture, names)


def _copy_pictures(site: Site, draft: Folder, names: list[str]) -> bool:
    try:
        for name in set(names):
            draft.write(name, (site.path / name).read_bytes())
    except FileNotFoundError:
        return False
    return True


def _catch_up(site: Site, copy: Site, capture: int, gone: list[str]) -> None:
    """A capture's pictures were replaced or evicted after the database was copied."""
    copy.folder.remove(gone)
    copy.db.change("DELETE FROM pictures WHERE capture = ?", capture)
    for row in site.db.rows("SELECT * FROM pictures WHERE capture = ?", capture):
        if _copy_pictures(site, copy.folder, row[1:3]):
            copy.db.change("INSERT INTO pictures VALUES (?, ?, ?, ?)", *row)
