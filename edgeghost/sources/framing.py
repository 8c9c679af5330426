"""Turning and cropping, for a camera that is mounted sideways or sees too much."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from edgeghost.errors import InputError
from edgeghost.picture import Filter, Picture, Pixels, Size, resize
from edgeghost.sources.frames import Frame

_TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}


@dataclass(frozen=True)
class Framing:
    """A clockwise turn in degrees, then a crop: left, top, width, height, in pixels or all as fractions."""

    rotate: int = 0
    crop: tuple[float, ...] = ()

    @classmethod
    def parse(cls, rotate: int, crop: str) -> "Framing":
        """Check the values of `--rotate` and `--crop`."""
        if rotate not in (0, *_TURNS):
            raise InputError(f"--rotate, or the setting rotate, is 0, 90, 180 or 270 degrees clockwise; got {rotate}.")
        try:
            box = tuple(float(part) for part in crop.replace(",", " ").split())
            if crop and not (len(box) == 4 and all(0 <= side < 1e6 for side in box) and min(box[2:]) > 0):
                raise ValueError
        except ValueError:
            raise InputError(
                f"--crop is LEFT,TOP,WIDTH,HEIGHT in pixels (100,0,640,480) or fractions (0.25,0,0.5,1); got {crop!r}."
            ) from None
        return cls(rotate, box)

    def picture(self, picture: Picture) -> Picture:
        """The picture as it should be scored and stored."""
        turned = _Turned(picture, self.rotate) if self.rotate else picture
        return _Cropped(turned, self.crop) if self.crop else turned

    def frame(self, frame: Frame) -> Frame:
        """The frame, with its picture framed. Another view of a file is another thing to count."""
        if not (self.rotate or self.crop):
            return frame
        origin = frame.origin and f"{frame.origin} {self.rotate} {self.crop}"
        return replace(frame, picture=self.picture(frame.picture), origin=origin)


class _Turned(Picture):
    def __init__(self, picture: Picture, degrees: int) -> None:
        self._picture, self._degrees = picture, degrees

    @property
    def size(self) -> Size:
        return self._swap(self._picture.size)

    def scaled(self, size: Size, method: Filter = "area") -> Pixels:
        return np.asarray(cv2.rotate(self._picture.scaled(self._swap(size), method), _TURNS[self._degrees]))

    def _swap(self, size: Size) -> Size:
        return size if self._degrees == 180 else (size[1], size[0])


class _Cropped(Picture):
    def __init__(self, picture: Picture, box: tuple[float, ...]) -> None:
        self._picture, self._box = picture, box

    @property
    def size(self) -> Size:
        left, top, right, bottom = self._edges()
        return right - left, bottom - top

    def scaled(self, size: Size, method: Filter = "area") -> Pixels:
        (width, height), (left, top, right, bottom) = self._picture.size, self._edges()
        # Let the source shrink the whole picture as far as the wanted part allows.
        across, down = min(1, size[0] / (right - left)), min(1, size[1] / (bottom - top))
        whole = self._picture.scaled((round(width * across), round(height * down)), method)
        x, y = int(left * across), int(top * down)
        part = whole[y : y + min(size[1], bottom - top), x : x + min(size[0], right - left)]
        return resize(np.ascontiguousarray(part), size, method)

    def _edges(self) -> tuple[int, int, int, int]:
        width, height = self._picture.size
        across, down = (width, height) if max(self._box) <= 1 else (1, 1)
        x, y, w, h = self._box
        left, top, right, bottom = round(x * across), round(y * down), round((x + w) * across), round((y + h) * down)
        if not (left < right <= width and top < bottom <= height):
            raise InputError(f"--crop must lie inside the picture, which is {width}×{height} after any turn.")
        return left, top, right, bottom
