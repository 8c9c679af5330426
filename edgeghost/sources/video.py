"""Video files and network streams, decoded by FFmpeg."""

import hashlib
import re
import time
import zlib
from collections.abc import Generator, Iterator
from pathlib import Path

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from edgeghost.errors import SourceError
from edgeghost.parallel import cores
from edgeghost.sources.decoded import DecodedPicture
from edgeghost.sources.frames import Frame, Source
from edgeghost.sources.framing import Framing

MAX_PIXELS = 8192 * 8192
PATIENCE = 5.0
"""Seconds that a stream may take to answer."""
_TEXT_CODECS = {"ansi", "bintext", "idf", "xbin"}  # FFmpeg would play a text file.


def redact(url: str) -> str:
    """An address without its user, password, query, or anything in its path that is named like a secret."""
    url = re.sub(r"(?<=://).*@", "", url, flags=re.DOTALL)
    return re.sub(r"(?i)(?:[?#]|(?:user|pass|pwd|token|key|auth|secret)\w*=).*", "", url, flags=re.DOTALL)


class Video(Source):
    """A file, or an address. An address that has no end is live."""

    def __init__(self, address: Path | str, *, realtime: bool = False) -> None:
        self._address, self._is_file = address, isinstance(address, Path)
        self.name = str(address) if isinstance(address, Path) else redact(address)
        self._opened: InputContainer | None = self._open()
        stream, duration = self._stream(self._opened), self._opened.duration
        self.endless = not self._is_file and not duration
        self.live = self.endless or realtime
        if duration:
            self.total = stream.frames or round(duration / av.time_base * (stream.guessed_rate or 0)) or None
        self._origin = None if self.endless else _identify(address, duration)

    def frames(self) -> Generator[Frame, None, None]:
        container, self._opened = self._opened or self._open(), None
        with container:
            stream = self._stream(container)
            aspect, number = float(stream.sample_aspect_ratio or 1), 0
            timeline = _Timeline(1 / float(stream.guessed_rate or 25))
            began, framing = time.monotonic(), Framing()
            for decoded, checksum in self._decode(container, stream):
                if number == 0:
                    began, framing = time.monotonic(), Framing(round(-decoded.rotation / 90) % 4 * 90)
                offset = timeline.offset(decoded.time)
                if self.live and not self.endless:
                    time.sleep(max(0, began + offset - time.monotonic()))
                picture = framing.picture(DecodedPicture(decoded, aspect))
                yield Frame(number, offset, picture, self._origin, checksum=checksum)
                number += 1
            if number == 0:
                raise SourceError(
                    f"{self.name} gave no frame of its {stream.codec_context.codec.canonical_name} video. "
                    "It may be cut off or damaged; check that another player shows it."
                )

    def _decode(self, container: InputContainer, stream: VideoStream) -> Iterator[tuple[av.VideoFrame, int | None]]:
        codec = stream.codec_context
        codec.options = {"max_pixels": str(MAX_PIXELS)}
        # Each thread holds frames, and holds a live feed back by one, so there are more only where one can't keep up.
        within_one_thread = 1920 * 1088 if self.live else 1280 * 720
        codec.thread_count = 1 if codec.width * codec.height <= within_one_thread else min(cores(), 4)
        codec.thread_type = "AUTO"
        # A codec that predicts frames repeats a still scene exactly, so only whole pictures can show a freeze.
        summed = self.endless and codec.name == "mjpeg"
        try:
            for packet in container.demux(stream):
                try:
                    frames = codec.decode(packet)
                except av.FFmpegError:
                    self.damaged += 1
                    continue
                for frame in frames:
                    yield frame, zlib.crc32(packet) if summed else None
        except av.FFmpegError as error:
            if self._is_file and isinstance(error, av.InvalidDataError):
                self.damaged += 1
                return
            raise self._failure(error) from None

    def _open(self) -> InputContainer:
        try:
            if self._is_file:
                return av.open(f"file:{self._address}")
            url = str(self._address)
            return av.open(url, container_options={**_stream_options(url)}, timeout=PATIENCE)
        except av.FFmpegError as error:
            raise self._failure(error) from None

    def _stream(self, container: InputContainer) -> VideoStream:
        for stream in container.streams.video:
            codec = stream.codec_context
            if codec is None:
                raise SourceError(f"{self.name} holds video in a codec that FFmpeg can't decode. Convert it to H.264.")
            if codec.width * codec.height > MAX_PIXELS:
                raise SourceError(f"{self.name} is {codec.width}×{codec.height}; video may be up to 8192×8192.")
            if codec.name not in _TEXT_CODECS and not stream.disposition & av.stream.Disposition.attached_pic:
                return stream
        raise SourceError(f"{self.name} holds no video. Give a video, a photo, a folder or a camera.")

    def _failure(self, error: av.FFmpegError) -> SourceError:
        # The error's own text holds the whole address, password and all.
        reason = "no answer" if isinstance(error, av.ExitError) else error.strerror
        if self._is_file:
            return SourceError(f"{self.name} isn't a video or a photo that can be read ({reason}). Is it whole?")
        certificate = ", its certificate" if self.name.startswith(("rtsps", "https")) else ""
        return SourceError(
            f"Can't read {self.name} ({reason}). Check the address, the password{certificate} and the network."
        )


class _Timeline:
    """Seconds since the first frame. They never go back, even where time stamps are missing or start again."""

    def __init__(self, period: float) -> None:
        self._period, self._last, self._start = period, -period, 0.0

    def offset(self, stamp: float | None) -> float:
        expected = self._last + self._period
        if stamp is not None and (self._last < 0 or stamp - self._start < self._last):
            self._start = stamp - expected
        self._last = expected if stamp is None else stamp - self._start
        return round(self._last, 6)


def _stream_options(url: str) -> dict[str, str]:
    # Look at little of a stream before starting: what is read meanwhile is stale when it is scored.
    options = {"analyzeduration": "500000", "fpsprobesize": "0"}
    if url.startswith("rtsp"):
        options["rtsp_transport"] = "tcp"
    if url.startswith(("rtsps", "https")):
        import ssl

        # FFmpeg looks for certificates where the machine that built it kept them, and ignores SSL_CERT_FILE.
        options["tls_verify"] = "1"
        if authorities := ssl.get_default_verify_paths().cafile:
            options["ca_file"] = authorities
    return options


def _identify(address: Path | str, duration: int | None) -> str:
    """A hash of a file's size and of samples from all through it, which is quick however long it is."""
    digest = hashlib.sha256(repr(duration).encode())
    if isinstance(address, str):
        digest.update(redact(address).encode())
    else:
        size = address.stat().st_size
        with address.open("rb") as file:
            for start in range(0, size, max(1 << 16, size // 64)):
                file.seek(start)
                digest.update(f"{size}".encode() + file.read(1 << 16))
    return digest.hexdigest()[:24]
