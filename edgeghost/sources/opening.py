"""From what a user types to a source."""

import re
from pathlib import Path

from edgeghost.errors import SourceError
from edgeghost.sources.frames import Source

SCHEMES = ("rtsp", "rtsps", "http", "https")


def open_source(name: str | Path, *, realtime: bool = False) -> Source:
    """A camera's number or device path, `picam`, a stream's address, a video, a photo or a folder."""
    # Each kind imports its own decoder, so that a run pays only for the one it uses.
    text = str(name)
    if address := re.fullmatch(r"([a-zA-Z][\w+]*)(://.*)", text, re.DOTALL):
        from edgeghost.sources.video import Video

        if (scheme := address[1].lower()) not in SCHEMES:
            raise SourceError(f"Can't read {scheme}:// addresses. Use one of: {', '.join(SCHEMES)}.")
        return Video(scheme + address[2], realtime=realtime)
    path = Path(name).expanduser().absolute()
    if isinstance(name, str) and (named := re.fullmatch(r"([0-9]{1,3})|picam(?::([0-9]))?|/dev/v.*", text)):
        from edgeghost.sources.camera import Camera, PiCamera

        if text.startswith("picam"):
            return PiCamera(int(named[2] or 0))
        return Camera(int(text) if named[1] else text)
    if not (text and (path.is_file() or path.is_dir())):
        shown = text.rpartition("@")[2] if ":" in text else text  # A mistyped address may hold a password.
        raise SourceError(f"There is no file or folder {shown!r}. A camera is a number or picam; a stream, rtsp://…")
    from edgeghost.sources.photos import is_photo

    if path.is_dir() or is_photo(path):
        from edgeghost.sources.album import Album

        return Album(path)
    from edgeghost.sources.video import Video

    return Video(path, realtime=realtime)
