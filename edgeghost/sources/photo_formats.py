"""Decodes photos: JPEG at no more than the scale that is needed, and every other format through Pillow."""

import io
import math
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from typing import BinaryIO

import cv2
import numpy as np
import simplejpeg
from PIL import ExifTags, Image, UnidentifiedImageError

from edgeghost.errors import SourceError
from edgeghost.picture import Filter, Picture, Pixels, Size, resize

MOST_PIXELS = 300_000_000
LARGE = 32_000_000
"""Photos of more pixels are decoded one at a time, and reduced to about this before they are kept."""

PREVIEW_SIDE = 960
"""A JPEG is decoded at least this large. That costs hardly more, and the stored picture needs no second go."""

# Not everything that Pillow can open: some of its readers start other programs.
_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "PPM", "WEBP", "TIFF", "AVIF", "JPEG2000")
_DAMAGE = re.compile("premature end|bad huffman code|bad arithmetic code|instead of RST", re.IGNORECASE)
# How many times its size a picture must keep for a filter to give what it would from the whole one.
_HEADROOM = {"area": 1, "bilinear": 3, "bicubic": 3, "lanczos": 3, "linear": math.inf, "nearest": math.inf}
_one_large_photo = threading.Lock()

# Pillow's own limit is below what a phone takes. It warns about that, and about harmless faults in EXIF.
Image.MAX_IMAGE_PIXELS = MOST_PIXELS
warnings.filterwarnings("ignore", module=r"PIL\.")


def read_photo(file: BinaryIO, name: str) -> Picture:
    """The picture in an open file, whatever the file is called."""
    with _explained(name):
        formats = _with_heif() if file.read(8).endswith(b"ftyp") else _FORMATS
        image = Image.open(file, formats=formats)
        pixels = image.width * image.height
        if pixels > MOST_PIXELS:
            raise Image.DecompressionBombError
        if image.format in ("JPEG", "MPO"):
            orientation = _orientation(image)
            # Phones append whole videos to a JPEG, and the picture itself can't be longer than this.
            length = min(file.seek(0, io.SEEK_END), 8 * pixels + 2**26)
            file.seek(0)
            return JpegPhoto(file.read(length), image, orientation, name)
        with _turn(pixels):
            return DecodedPhoto(image)


class JpegPhoto(Picture):
    """A JPEG file, decoded on demand at 1, 1/2, 1/4 or 1/8 of its size."""

    def __init__(self, data: bytes, header: Image.Image, orientation: int, name: str) -> None:
        self._data, self._orientation, self._name = data, orientation, name
        self._stored_size, self._cmyk = header.size, header.mode == "CMYK"
        self._progressive = "progressive" in header.info  # Its decoder holds the whole picture at any scale.
        self._decoded: tuple[int, Pixels] | None = None

    @property
    def size(self) -> Size:
        return self._stored_size[::-1] if self._orientation > 4 else self._stored_size

    def scaled(self, size: Size, method: Filter = "area") -> Pixels:
        width, height = self._stored_size
        wanted = size[::-1] if self._orientation > 4 else size
        spare = min(width / wanted[0], height / wanted[1]) / _HEADROOM[method]
        step = next((n for n in (8, 4, 2) if n <= min(spare, max(width, height) / PREVIEW_SIDE)), 1)
        while step < 8 and width * height > 2 * LARGE * step**2:
            step *= 2
        decoded = self._decoded
        if decoded is None or decoded[0] > step or (decoded[0] < step and method != "area"):
            with _explained(self._name), _turn(width * height // (1 if self._progressive else step**2)):
                decoded = self._decoded = step, self._decode(step)
        step, pixels = decoded
        if method == "area" or step == 1:
            return resize(_upright(pixels, self._orientation), size, method)
        # The last reduced pixel of a row may be only partly picture; counting it whole would shift the rest.
        box = (0, 0, width / step, height / step)
        small = Image.fromarray(pixels).resize(wanted, Image.Resampling[method.upper()], box)
        return _upright(np.asarray(small), self._orientation)

    def _decode(self, step: int) -> Pixels:
        width, height = self._stored_size
        if not self._cmyk:
            try:
                least = {"min_width": math.ceil(width / step), "min_height": math.ceil(height / step)}
                return np.asarray(simplejpeg.decode_jpeg(self._data, **least))
            except ValueError as error:
                if _DAMAGE.search(str(error)):
                    raise
        # Pillow is slower, but takes CMYK, odd subsampling, and the stray bytes that some cameras write.
        image = Image.open(io.BytesIO(self._data), formats=["JPEG"])
        image.draft(None, (max(1, width // step), max(1, height // step)))
        return np.asarray(image.convert("RGB"))


class DecodedPhoto(Picture):
    """A photo in a format that can only be decoded whole. Of an animation, the first frame."""

    def __init__(self, image: Image.Image) -> None:
        image.load()
        orientation = _orientation(image)
        self._size = image.size[::-1] if orientation > 4 else image.size
        self._pixels = _upright(_reduced(image), orientation)
        image.close()

    @property
    def size(self) -> Size:
        return self._size

    def scaled(self, size: Size, method: Filter = "area") -> Pixels:
        return resize(self._pixels, size, method)


def _reduced(image: Image.Image) -> Pixels:
    """RGB pixels, no more than LARGE of them. Going by strips spares a second copy of a large photo."""
    step = math.ceil(math.sqrt(image.width * image.height / LARGE))
    white = _white(image)
    if step == 1:
        return np.asarray(_rgb(image, white))
    tops = range(0, image.height, 256 * step)
    strips = (image.crop((0, top, image.width, min(top + tops.step, image.height))) for top in tops)
    return np.concatenate([np.asarray(_rgb(strip, white).reduce(step)) for strip in strips])


def _white(image: Image.Image) -> int | None:
    """The value of white in a grey picture of more than 8 bits, which Pillow would clip instead of scaling."""
    if image.mode.startswith("I;16"):
        return 65535
    if image.mode in ("I", "F"):
        brightest = np.nanmax(image.getextrema())
        return next((white for white in (1, 255, 65535) if brightest <= white), 2**31 - 1)
    return None


def _rgb(image: Image.Image, white: int | None) -> Image.Image:
    """Transparency is dropped, as it is by the libraries that models are trained with."""
    if white:
        levels = np.nan_to_num(np.asarray(image, np.float32)) * (255 / white)
        image = Image.fromarray(levels.round().clip(0, 255).astype(np.uint8))
    return image if image.mode == "RGB" else image.convert("RGB")


def _orientation(image: Image.Image) -> int:
    try:
        value = image.getexif().get(ExifTags.Base.Orientation)
    except Exception:  # Viewers show a photo with broken EXIF as it is stored, and so does this.
        return 1
    return value if isinstance(value, int) and 1 <= value <= 8 else 1


def _upright(pixels: Pixels, orientation: int) -> Pixels:
    """Undo one of EXIF's eight orientations."""
    if orientation > 4:
        pixels = np.asarray(cv2.transpose(pixels))
    flip = (None, 1, -1, 0)[(orientation - 1) % 4]
    return pixels if flip is None else np.asarray(cv2.flip(pixels, flip))


def _turn(pixels: int) -> AbstractContextManager[object]:
    return _one_large_photo if pixels > LARGE else nullcontext()


@cache
def _with_heif() -> tuple[str, ...]:
    import pillow_heif

    pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
    return "AVIF", "HEIF"


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except Image.DecompressionBombError:
        limit = f"{MOST_PIXELS // 10**6} megapixels"
        raise SourceError(f"{name} is over the limit of {limit}. Scale it down.") from None
    except UnidentifiedImageError:
        raise SourceError(f"{name} is no picture, or its start is damaged. Save it as JPEG or PNG.") from None
    except MemoryError:
        raise SourceError(f"{name} is too large for this device's memory. Scale it down.") from None
    except Exception as error:  # Decoders raise almost anything when their input is damaged.
        reason = " ".join(str(error).split())[:120].rstrip(".")
        raise SourceError(f"{name} is cut short or damaged ({reason}). Copy it again.") from None
