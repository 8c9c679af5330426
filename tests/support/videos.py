"""Videos that tests build."""

import csv
import io
from fractions import Fraction

import av
import cv2
import numpy as np


def write_video(path, frames, *, fps=10, codec="libx264", pixels="yuv420p", offsets=None, options=None):
    """Encode RGB frames, evenly spaced or at the given offsets in seconds."""
    quick = {"libx264": {"preset": "ultrafast", "crf": "16"}, "libx265": {"x265-params": "log-level=none"}}
    with av.open(f"file:{path}", "w") as container:
        stream = container.add_stream(codec, rate=fps, options=options or quick.get(codec))
        stream.cctx.pix_fmt, stream.cctx.time_base = pixels, Fraction(1, 1000)
        for number, picture in enumerate(frames):
            if number == 0:
                stream.cctx.height, stream.cctx.width = picture.shape[:2]
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
            frame.pts, frame.time_base = round(1000 * (offsets[number] if offsets else number / fps)), Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def red(score, size=(64, 64)):
    """A frame to which `redness_model` gives that score."""
    return np.full((size[1], size[0], 3), (round(255 * score), 60, 60), np.uint8)


def red_video(path, scores, **options):
    return write_video(path, map(red, scores), **options)


def write_photo(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, pixels[..., ::-1])[1].tobytes())
    return path


def read_photo(path, size=None):
    pixels = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA) if size else pixels


def exported(cli, table, *options):
    """The rows of `edgeghost export`."""
    return list(csv.DictReader(io.StringIO(cli("export", table, *options).out)))
