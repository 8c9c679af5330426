"""A picture whose pixels are made on demand, at the size that is asked for."""

from abc import ABC, abstractmethod
from typing import Literal

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
"""Height × width × 3, in R, G, B order."""

Size = tuple[int, int]
"""Width, height."""

Filter = Literal["area", "nearest", "linear", "bilinear", "bicubic", "lanczos"]
"""`bilinear`, `bicubic` and `lanczos` are Pillow's and antialias. `area` is the quickest that antialiases.
`linear` is the bilinear filter of OpenCV and TensorFlow, which doesn't."""


class Picture(ABC):
    """An upright picture. Sources scale as they decode, so a full-size RGB copy is seldom made."""

    @property
    @abstractmethod
    def size(self) -> Size:
        """The full size."""

    @abstractmethod
    def scaled(self, size: Size, method: Filter = "area") -> Pixels:
        """The whole picture at exactly `size`. Callers don't write to the result."""

    def within(self, longest: int) -> Pixels:
        """The picture, shrunk if need be so that neither side exceeds `longest`."""
        width, height = self.size
        factor = min(1.0, longest / max(width, height))
        return self.scaled((max(1, round(width * factor)), max(1, round(height * factor))))


class ArrayPicture(Picture):
    """RGB pixels that are already in memory."""

    def __init__(self, pixels: Pixels) -> None:
        self._pixels = pixels

    @property
    def size(self) -> Size:
        return self._pixels.shape[1], self._pixels.shape[0]

    def scaled(self, size: Size, method: Filter = "area") -> Pixels:
        return resize(self._pixels, size, method)


def resize(pixels: Pixels, size: Size, method: Filter = "area") -> Pixels:
    """Scale pixels to `size` with the named filter."""
    if size == pixels.shape[1::-1]:
        return pixels
    if method == "area":
        return _shrink(pixels, size)
    if method == "linear":
        return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_LINEAR))
    from PIL import Image

    return np.asarray(Image.fromarray(pixels).resize(size, Image.Resampling[method.upper()]))


def _shrink(pixels: Pixels, size: Size) -> Pixels:
    # OpenCV's area filter is several times quicker at exactly one half, so halve while that fits.
    while pixels.shape[1] >= 2 * size[0] and pixels.shape[0] >= 2 * size[1]:
        width, height = pixels.shape[1] // 2, pixels.shape[0] // 2
        even = pixels[: 2 * height, : 2 * width]
        pixels = np.asarray(cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA))
    # For a slight shrink the linear filter hardly aliases, and it is much the quicker.
    slight = 1.25 * size[0] >= pixels.shape[1] and 1.25 * size[1] >= pixels.shape[0]
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_LINEAR if slight else cv2.INTER_AREA))


def encode_jpeg(pixels: Pixels, *, quality: int = 85) -> bytes:
    """The pixels as a JPEG file."""
    _, data = cv2.imencode(".jpg", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, quality])
    return data.tobytes()


LOOK = ("brightness", "contrast", "sharpness", "red", "blue", "saturation", "slope_x", "slope_y")
"""What `look` measures."""


def look(pixels: Pixels) -> NDArray[np.float32]:
    """A few statistics, each within -1 to 1, that move when the light, the focus or the place does."""
    small = resize(pixels, (160, 120))
    grey = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY)
    brightness, contrast = (float(each[0, 0]) for each in cv2.meanStdDev(grey))
    red, green, blue, _ = cv2.mean(small)
    saturation = cv2.mean(cv2.cvtColor(small, cv2.COLOR_RGB2HSV))[1]
    edges, slope_x, slope_y = (
        cv2.norm(change, cv2.NORM_L1) / grey.size
        for change in (cv2.Laplacian(grey, cv2.CV_16S), *cv2.spatialGradient(grey))
    )
    # Sharpness is fine detail over coarse, so that it doesn't fall with the light.
    sharpness = edges / (edges + slope_x + slope_y + 1)
    levels = (
        brightness,
        contrast,
        255 * sharpness,
        red - green,
        blue - green,
        saturation,
        slope_x / 4,
        slope_y / 4,
    )
    return np.array(levels, np.float32) / np.float32(255)
