"""A decoded video frame as a picture, scaled straight from YUV."""

import threading
from typing import cast

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from edgeghost.picture import Filter, Picture, Pixels, Size, resize

_ANTIALIASED = {"area": "AREA", "bilinear": "BILINEAR", "bicubic": "BICUBIC", "lanczos": "LANCZOS"}
_per_thread = threading.local()


class DecodedPicture(Picture):
    """`aspect` is a pixel's width over its height."""

    def __init__(self, frame: av.VideoFrame, aspect: float = 1) -> None:
        self._frame, self._aspect = frame, aspect

    @property
    def size(self) -> Size:
        return round(self._frame.width * self._aspect), self._frame.height

    def scaled(self, size: Size, method: Filter = "area") -> Pixels:
        frame = self._frame
        if method not in _ANTIALIASED:
            return resize(self.scaled((frame.width, frame.height)), size, method)
        scaler, converter = _reformatters(size)
        # Shrinking in the frame's own format and converting what is left takes half the time of both at once.
        small = scaler.reformat(frame, *size, interpolation=_ANTIALIASED[method], threads=1)
        return cast(Pixels, np.ascontiguousarray(converter.reformat(small, format="rgb24", threads=1).to_ndarray()))


def _reformatters(size: Size) -> tuple[VideoReformatter, VideoReformatter]:
    """Setting one up costs more than using it, so each thread keeps a pair for each size."""
    kept: dict[Size, tuple[VideoReformatter, VideoReformatter]] = vars(_per_thread).setdefault("kept", {})
    if size not in kept:
        if len(kept) > 8:
            kept.clear()
        kept[size] = VideoReformatter(), VideoReformatter()
    return kept[size]
