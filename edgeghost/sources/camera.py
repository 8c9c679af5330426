"""Cameras on the device: USB ones through OpenCV, and the Raspberry Pi's through `rpicam-vid`."""

import itertools
import shutil
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Generator

import av
import cv2
import numpy as np

from edgeghost.errors import SourceError
from edgeghost.picture import Filter, Picture, Pixels, Size, resize
from edgeghost.sources.decoded import DecodedPicture
from edgeghost.sources.frames import Frame, Source

WIDTH, HEIGHT, RATE = 1280, 720, 30


class Camera(Source):
    """A camera by number or by device path."""

    live = endless = True

    def __init__(self, device: int | str) -> None:
        self._device = device
        self.name = f"camera {device}"

    def frames(self) -> Generator[Frame, None, None]:
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        camera = cv2.VideoCapture(self._device, cv2.CAP_V4L2 if sys.platform == "linux" else cv2.CAP_ANY)
        try:
            if not camera.isOpened():
                raise SourceError(
                    f"Can't open {self.name}. `edgeghost doctor` lists the cameras; "
                    "or give a video, a folder or a stream; or try `edgeghost demo`."
                )
            # Uncompressed, USB 2 carries only a few frames a second of this size.
            camera.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
            camera.set(cv2.CAP_PROP_FRAME_WIDTH, WIDTH)
            camera.set(cv2.CAP_PROP_FRAME_HEIGHT, HEIGHT)
            for number in itertools.count():
                read, pixels = camera.read()
                if not read:
                    raise SourceError(
                        f"{self.name} gives no picture. Check its cable, and that no other program has it. "
                        "A Raspberry Pi camera is `edgeghost run picam`."
                    )
                picture = _BgrPicture(np.asarray(pixels))
                yield Frame(number, number / RATE, picture, checksum=zlib.crc32(pixels[::16].tobytes()))
        finally:
            camera.release()


class _BgrPicture(Picture):
    def __init__(self, pixels: Pixels) -> None:
        self._pixels = pixels

    @property
    def size(self) -> Size:
        return self._pixels.shape[1], self._pixels.shape[0]

    def scaled(self, size: Size, method: Filter = "area") -> Pixels:
        return np.asarray(cv2.cvtColor(resize(self._pixels, size, method), cv2.COLOR_BGR2RGB))


class PiCamera(Source):
    """A Raspberry Pi camera. OpenCV opens its device but can't read it, so the system's own program does."""

    live = endless = True

    def __init__(self, index: int = 0) -> None:
        self.name = f"picam:{index}" if index else "picam"
        program = shutil.which("rpicam-vid") or shutil.which("libcamera-vid")
        if program is None:
            raise SourceError("picam needs the program rpicam-vid. Install it: sudo apt install rpicam-apps-lite")
        # Rows are padded to a multiple of 128 bytes, which this width already is.
        options = f"--width {WIDTH} --height {HEIGHT} --framerate {RATE} --codec yuv420 --camera {index}"
        self._command = [program, *f"{options} --timeout 0 --nopreview --flush --verbose 0 --output -".split()]

    def frames(self) -> Generator[Frame, None, None]:
        with (
            tempfile.TemporaryFile() as messages,
            subprocess.Popen(
                self._command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=messages
            ) as self._process,
        ):
            assert self._process.stdout
            size, number = WIDTH * HEIGHT * 3 // 2, 0
            try:
                while len(data := self._process.stdout.read(size)) == size:
                    frame = av.VideoFrame.from_numpy_buffer(np.frombuffer(data, np.uint8).reshape(-1, WIDTH), "yuv420p")
                    frame.colorspace = 1  # BT.709, which rpicam-vid uses from 720p up.
                    yield Frame(number, number / RATE, DecodedPicture(frame), checksum=zlib.crc32(data[::97]))
                    number += 1
            finally:
                self._process.kill()
            messages.seek(0)
            said = messages.read().decode(errors="replace").strip().rpartition("\n")[2] or "no message"
        raise SourceError(f"rpicam-vid stopped ({said}). Check the ribbon cable with: rpicam-hello --list-cameras")

    def interrupt(self) -> None:
        if process := getattr(self, "_process", None):
            process.kill()
