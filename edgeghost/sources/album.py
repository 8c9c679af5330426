"""A photo, or a folder of them, as a source."""

import hashlib
import io
import os
import zlib
from collections import Counter
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path

from edgeghost.errors import SourceError
from edgeghost.picture import Filter, Picture, Pixels, Size
from edgeghost.sources.frames import Frame, Source
from edgeghost.sources.photos import find_photos, open_photo


class Album(Source):
    """Each photo is one frame. One that is broken fails when its picture is used, so the rest go on."""

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self._photos = find_photos(path) if path.is_dir() else [path]
        if not self._photos:
            raise SourceError(f"There are no photos in {path}. For a video, give its file.")
        self.total = len(self._photos)

    def frames(self) -> Generator[Frame, None, None]:
        seen: Counter[str] = Counter()
        for number, path in enumerate(self._photos):
            # A photo is known by its content and name, so that a folder that has moved still counts once.
            seen[key := f"{fingerprint(path)}-{zlib.crc32(os.fsencode(path.name)):x}"] += 1
            yield Frame(number, 0.0, _Unopened(path), origin=f"{key}-{seen[key]}", photo=str(path))


def fingerprint(photo: Path | bytes) -> str:
    """What stands for a photo's content, whether it is a file or an upload."""
    digest = hashlib.sha256()
    with suppress(OSError), io.BytesIO(photo) if isinstance(photo, bytes) else photo.open("rb", buffering=0) as file:
        while chunk := file.read(1 << 18):
            digest.update(chunk)
    return digest.hexdigest()[:24]


class _Unopened(Picture):
    """Leaves all decoding to the thread that first uses it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._picture: Picture | None = None

    @property
    def size(self) -> Size:
        return self._opened().size

    def scaled(self, size: Size, method: Filter = "area") -> Pixels:
        return self._opened().scaled(size, method)

    def _opened(self) -> Picture:
        self._picture = self._picture or open_photo(self._path)
        return self._picture
