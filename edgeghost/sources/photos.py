"""Photos: finding them in a folder, and reading one as an upright picture."""

import io
import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path

from edgeghost.errors import SourceError
from edgeghost.picture import Picture

SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".apng", ".gif", ".bmp", ".dib", ".tif", ".tiff"}
    | {".webp", ".avif", ".heic", ".heif", ".hif", ".jp2", ".pbm", ".pgm", ".ppm", ".pnm"}
)
MOST_BYTES = 2 * 2**30
_SYSTEM_FOLDERS = {"__macosx", "@eadir", "$recycle.bin", "#recycle", "system volume information", "lost+found"}
_DIGITS = re.compile("[0-9]+")


def is_photo(path: Path | str) -> bool:
    """Whether a file is named as a photo is. What it really holds is found out when it is opened."""
    return Path(path).suffix.lower() in SUFFIXES


def is_system(name: str) -> bool:
    """Whether a file or folder is one that systems leave beside people's own."""
    return name.startswith(".") or name.lower() in _SYSTEM_FOLDERS


def find_photos(folder: Path) -> list[Path]:
    """Every photo in and below a folder, with `2.jpg` before `10.jpg`."""
    return list(_walk(Path(folder), set()))


def open_photo(photo: Path | str | bytes) -> Picture:
    """An upright picture, from a file or from a file's bytes.

    A JPEG is decoded only once the size that is wanted is known, so `scaled` too can raise a SourceError.
    """
    from edgeghost.sources.photo_formats import read_photo

    if isinstance(photo, bytes):
        return read_photo(io.BytesIO(photo), "The picture")
    try:
        status = Path(photo).stat()
        if not stat.S_ISREG(status.st_mode):
            raise SourceError(f"{photo} isn't a file. Name a photo.")
        if status.st_size == 0:
            raise SourceError(f"{photo} is empty. Copy it again.")
        if status.st_size > MOST_BYTES:
            raise SourceError(f"{photo} is over the limit of 2 GiB for a photo. Scale it down.")
        with Path(photo).open("rb") as file:
            return read_photo(file, str(photo))
    except OSError as error:
        raise SourceError(f"{photo} can't be opened: {error.strerror}.") from None


def _walk(folder: Path, visited: set[Path]) -> Iterator[Path]:
    # Linked folders are followed, but each only once: a loop must end, and no photo may count twice.
    if (real := folder.resolve()) in visited:
        return
    visited.add(real)
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: _natural(entry.name))
    except OSError as error:
        raise SourceError(f"The folder {folder} can't be read: {error.strerror}.") from None
    for entry in entries:
        if is_system(entry.name):
            continue
        if entry.is_dir():
            yield from _walk(folder / entry.name, visited)
        elif entry.name[entry.name.rfind(".") :].lower() in SUFFIXES:
            yield folder / entry.name


def _natural(name: str) -> tuple[str, str]:
    return _DIGITS.sub(lambda digits: digits[0].zfill(24), name.casefold()), name
