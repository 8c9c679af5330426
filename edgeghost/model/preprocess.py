"""From a picture to the tensor that a model was trained on."""

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import DTypeLike, NDArray

from edgeghost.model.settings import Settings
from edgeghost.picture import Picture, Pixels, Size

MOST_ASPECT = 32
"""A longer strip than this is squeezed, so that a picture one pixel high can't ask for gigabytes."""


class Preprocessing:
    """Resizes, crops, orders and normalises as a model's settled settings say."""

    def __init__(self, settings: Settings, *, dtype: DTypeLike, rank: int, batch: int, flat: bool) -> None:
        self._settings = settings
        self._resize: str = settings["resize"]
        self._channels: str = settings["channels"]
        self._planar: bool = settings["layout"] == "CHW"
        self._crop: list[int] | None = settings.get("crop")
        self._dtype = np.dtype(dtype)
        self._rank, self._batch, self._flat = rank, batch, flat
        black, white = settings["range"]
        mean, std = np.array(settings["mean"]), np.array(settings["std"])
        across = (-1, 1, 1) if self._planar else (-1,)
        self._gain = ((white - black) / 255 / std).astype(np.float32).reshape(across)
        self._offset = ((black - mean) / std).astype(np.float32).reshape(across)
        self._plain = bool((self._gain == 1).all() and (self._offset == 0).all())

    @property
    def shows_whole_picture(self) -> bool:
        """Whether the input's corners are the picture's."""
        return self._crop is None and self._resize != "letterbox"

    def scaled_size(self, picture: Size) -> Size:
        """The size that a picture is scaled to, before any crop or padding."""
        width, height = min(picture[0], MOST_ASPECT * picture[1]), min(picture[1], MOST_ASPECT * picture[0])
        if self._resize == "area":
            step = self._settings["multiple"]
            factor = math.sqrt(self._settings["pixels"] / (width * height)) / step
            return max(1, round(width * factor)) * step, max(1, round(height * factor)) * step
        across, down = self._settings["size"]
        if self._resize == "stretch":
            return across, down
        if self._resize == "letterbox":
            factor = min(across / width, down / height)
            return max(1, round(width * factor)), max(1, round(height * factor))
        # torchvision and transformers both round the longer side down.
        return max(across, down * width // height), max(down, across * height // width)

    def __call__(self, picture: Picture) -> NDArray[Any]:
        pixels = picture.scaled(self.scaled_size(picture.size), self._settings["filter"])
        if self._resize == "letterbox":
            pixels = self._padded(pixels)
        elif self._crop:
            pixels = self._centre(pixels, *self._crop)
        return self._batched(self._values(pixels))

    def _padded(self, pixels: Pixels) -> Pixels:
        (width, height), (down, across) = self._settings["size"], pixels.shape[:2]
        canvas = np.full((height, width, 3), self._settings["fill"], np.uint8)
        top, left = (height - down) // 2, (width - across) // 2
        canvas[top : top + down, left : left + across] = pixels
        return canvas

    def _centre(self, pixels: Pixels, width: int, height: int) -> Pixels:
        # Libraries differ here, and one pixel's shift can move a score by several hundredths.
        whole = round if self._settings["crop_rounding"] == "nearest" else math.floor
        top, left = whole((pixels.shape[0] - height) / 2), whole((pixels.shape[1] - width) / 2)
        return pixels[top : top + height, left : left + width]

    def _values(self, pixels: Pixels) -> NDArray[Any]:
        values: NDArray[Any] = pixels
        if self._channels == "BGR":
            values = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
        elif self._channels == "grey":
            values = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)[..., None]
        if self._planar:
            values = values.transpose(2, 0, 1)
        if not self._plain:
            values = values.astype(np.float32, order="C")
            values *= self._gain
            values += self._offset
            if self._dtype.kind != "f":
                limits = np.iinfo(self._dtype.name)
                values = values.round().clip(limits.min, limits.max)
        return np.ascontiguousarray(values, self._dtype)

    def _batched(self, values: NDArray[Any]) -> NDArray[Any]:
        if self._flat:
            values = values.reshape(-1)
        elif self._channels == "grey" and self._rank == 3:
            values = values[0] if self._planar else values[..., 0]
        if values.ndim < self._rank:
            values = values[None]
        return values if self._batch == 1 else values.repeat(self._batch, axis=0)
