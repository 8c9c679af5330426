"""Pictures in a terminal, two pixels to a character. That needs no more than colour, so it works over SSH."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from rich.color import Color
from rich.console import Console, ConsoleOptions, RenderResult
from rich.segment import Segment
from rich.style import Style

from edgeghost.picture import Pixels
from edgeghost.sources.photos import open_photo

GAP = 2
_SHADES = " .:-=+*#%@"


class PictureRow:
    """A Rich renderable: pictures side by side, as large as fits in the terminal's width and in `rows` lines."""

    def __init__(self, paths: Sequence[Path], *, rows: int) -> None:
        self._pictures = [open_photo(path) for path in paths]
        self._rows = max(2, rows)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        aspects = [picture.size[0] / picture.size[1] for picture in self._pictures]
        room = options.max_width - GAP * (len(aspects) - 1)
        height = 2 * max(1, min(self._rows, int(room / sum(aspects) / 2)))
        sizes = [(max(1, min(room, int(aspect * height))), height) for aspect in aspects]
        scaled = [picture.scaled(size) for picture, size in zip(self._pictures, sizes, strict=True)]
        draw = _shaded if console.color_system is None or console.no_color or options.ascii_only else _coloured
        for top in range(0, height, 2):
            for index, pixels in enumerate(scaled):
                yield Segment(" " * GAP * bool(index))
                yield from draw(pixels[top : top + 2])
            yield Segment.line()


def _coloured(pair: Pixels) -> list[Segment]:
    upper, lower = ([Color.from_rgb(*pixel) for pixel in row] for row in pair.tolist())
    return [Segment("▀", Style.from_color(above, below)) for above, below in zip(upper, lower, strict=True)]


def _shaded(pair: Pixels) -> list[Segment]:
    levels = np.asarray(pair.mean(axis=(0, 2)) * len(_SHADES) / 256, int)
    return [Segment("".join(_SHADES[level] for level in levels))]
