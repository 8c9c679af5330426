"""A decoded video frame as a picture, scaled straight from YUV."""

import threading
from typing import cast

import av
import cv2
import numpy as np
from av.video.plane import VideoPlane
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from edgeghost.picture import Filter, Picture, Pixels, Size, resize

_ANTIALIASED = {"area": "AREA", "bilinear": "BILINEAR", "bicubic": "BICUBIC", "lanczos": "LANCZOS"}
_PLANAR_BYTES = {"yuv420p", "yuvj420p", "yuv422p", "yuvj422p"}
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
        if method == "area" and _can_halve(frame, size):
            small = _halved(frame)
        else:
            small = scaler.reformat(frame, *size, interpolation=_ANTIALIASED[method], threads=1)
        return cast(Pixels, np.ascontiguousarray(converter.reformat(small, format="rgb24", threads=1).to_ndarray()))


def _can_halve(frame: av.VideoFrame, size: Size) -> bool:
    even = not (size[0] % 2 or size[1] % 2)
    return even and (frame.width, frame.height) == (2 * size[0], 2 * size[1]) and frame.format.name in _PLANAR_BYTES


def _halved(frame: av.VideoFrame) -> av.VideoFrame:
    """What the shipped model asks of 720p. OpenCV does it in a fraction of FFmpeg's time."""
    small = av.VideoFrame(frame.width // 2, frame.height // 2, frame.format.name)
    small.colorspace, small.color_range = frame.colorspace, frame.color_range
    for whole, half in zip(map(_rows, frame.planes), map(_rows, small.planes), strict=True):
        cv2.resize(whole, half.shape[::-1], half, interpolation=cv2.INTER_AREA)
    return small


def _rows(plane: VideoPlane) -> NDArray[np.uint8]:
    return np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, -1)[:, : plane.width]


def _reformatters(size: Size) -> tuple[VideoReformatter, VideoReformatter]:
    """Setting one up costs more than using it, so each thread keeps a pair for each size."""
    kept: dict[Size, tuple[VideoReformatter, VideoReformatter]] = vars(_per_thread).setdefault("kept", {})
    if size not in kept:
        if len(kept) > 8:
            kept.clear()
        kept[size] = VideoReformatter(), VideoReformatter()
    return kept[size]
