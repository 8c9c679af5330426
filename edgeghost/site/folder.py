"""The site's folder: where it is, who may read its files, and the room kept for labels."""

import os
import shutil
import stat
from collections.abc import Iterable
from pathlib import Path

RESERVE_BYTES = 8 << 20


def locate(path: str | Path | None = None) -> Path:
    """The folder named, else `EDGEGHOST_SITE`, else one in the user's data folder."""
    if chosen := path or os.environ.get("EDGEGHOST_SITE"):
        return Path(chosen).expanduser().absolute()
    import platformdirs

    return platformdirs.user_data_path("edgeghost") / "site"


class Folder:
    """Makes files that only their owner can read, unless the folder is set up for a group (mode 2770)."""

    def __init__(self, path: Path) -> None:
        self.path = path
        for_group = stat.S_ISGID | stat.S_IWGRP
        shared = path.stat().st_mode & for_group == for_group
        self._file_mode, self._folder_mode = (0o660, 0o2770) if shared else (0o600, 0o700)

    def make_folder(self, path: Path) -> None:
        """Make a folder inside the site, and its parents."""
        if not path.is_dir():
            self.make_folder(path.parent)
            path.mkdir(self._folder_mode, exist_ok=True)
            path.chmod(self._folder_mode)

    def write(self, name: str | Path, data: bytes, *, sync: bool = False) -> Path:
        """Write a new file. If that fails, nothing of it is left."""
        path = self.path / name
        self.make_folder(path.parent)
        try:
            with open(path, "wb", opener=self._open) as file:
                file.write(data)
                if sync:
                    file.flush()
                    os.fsync(file.fileno())
        except OSError:
            path.unlink(missing_ok=True)
            raise
        return path

    def copy_in(self, source: Path, target: Path) -> None:
        """Copy a folder's files into the site, and see them onto the disk."""
        for file in source.rglob("*"):
            if file.is_file():
                self.write(target / file.relative_to(source), file.read_bytes(), sync=True)

    def sync(self) -> None:
        """See every file onto the disk, which is quicker afterwards than one by one."""
        for path in self.path.rglob("*"):
            if path.is_file():
                with path.open("r+b") as file:
                    os.fsync(file.fileno())

    def remove(self, names: Iterable[str]) -> None:
        """Delete files of the site."""
        for name in names:
            (self.path / name).unlink(missing_ok=True)

    def touch(self, path: Path) -> None:
        """Make an empty file unless one is there."""
        if not path.exists():
            os.close(self._open(path, os.O_CREAT | os.O_WRONLY))

    def _open(self, path: str | Path, flags: int) -> int:
        descriptor = os.open(path, flags, self._file_mode)
        if self._file_mode & stat.S_IWGRP:  # The umask would take the group's rights away.
            os.fchmod(descriptor, self._file_mode)
        return descriptor

    def keep_reserve(self) -> None:
        """Hold some of the disk, to be given back when a label finds it full."""
        path, disk = self.path / "reserve", shutil.disk_usage(self.path)
        size = min(RESERVE_BYTES, disk.total // 16)
        if not path.exists() and disk.free > 2 * size and hasattr(os, "posix_fallocate"):
            with open(path, "wb", opener=self._open) as file:
                os.posix_fallocate(file.fileno(), 0, size)

    def release_reserve(self) -> None:
        """Give the reserve back if the disk is all but full."""
        path = self.path / "reserve"
        if shutil.disk_usage(self.path).free < 1 << 20 and os.access(path, os.W_OK):
            path.unlink(missing_ok=True)
