"""Photos: finding them in a folder, and reading one as an upright picture."""

import io
import os
import re
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from edgeghost.errors import SourceError
from edgeghost.picture import ArrayPicture, Picture

SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".avif"}


def is_photo(path: Path) -> bool:
    """Whether a file's name is that of a photo."""
    return path.suffix.lower() in SUFFIXES and not path.name.startswith(".")


def find_photos(folder: Path) -> list[Path]:
    """Every photo in and below a folder, in natural order."""
    found = [Path(root, name) for root, _, names in os.walk(folder) for name in names]
    return sorted(filter(is_photo, found), key=lambda p: re.sub(r"\d+", lambda n: n[0].zfill(20), str(p)))


def open_photo(photo: Path | str | bytes) -> Picture:
    """An upright picture, from a file or from a file's bytes."""
    try:
        image = Image.open(io.BytesIO(photo) if isinstance(photo, bytes) else photo)
        return ArrayPicture(np.asarray(ImageOps.exif_transpose(image).convert("RGB")))
    except OSError as error:
        name = "The picture" if isinstance(photo, bytes) else photo
        raise SourceError(f"{name} can't be read: {error}.") from None
