"""A corridor in perspective.

Its four sides are painted flat, side by side, on one long strip. A fixed table says which point of the strip
each pixel sees, so a step forward is only a later slice of the strip.
"""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from edgeghost.picture import Pixels, Size

Colour = NDArray[np.float64]

SIDE = 192  # Columns of the strip for each side: left wall, right wall, ceiling, floor.
METRE = 64  # Rows of the strip for each metre of corridor.
SIGHT = 13  # Metres to the far end.
STRIDE = 2.2  # Metres walked along one corridor.
HALF_WIDTH, HALF_HEIGHT = 1.55, 1.2
ROWS = round((SIGHT + STRIDE) * METRE) + 2

# Wall paint and lamp light. Neighbours in this list differ clearly in colour and brightness.
SCHEMES = (
    ((70, 150, 150), (215, 255, 245)),
    ((170, 62, 48), (255, 170, 140)),
    ((62, 92, 170), (190, 215, 255)),
    ((190, 150, 62), (255, 235, 175)),
    ((96, 66, 140), (225, 190, 255)),
    ((92, 150, 78), (235, 255, 205)),
    ((150, 78, 112), (255, 205, 225)),
    ((140, 150, 162), (240, 245, 255)),
)
PIPE_PAINTS = ((205, 90, 50), (185, 190, 195), (220, 180, 60), (70, 135, 190), (85, 160, 110))
HAZARD = (235, 195, 45)


class Corridor:
    """One stretch of the plant, painted by `seed` in the colours of `scheme`."""

    def __init__(self, seed: int, scheme: int, size: Size) -> None:
        rng = np.random.default_rng(seed)
        self._size = size
        self._strip = _paint_strip(rng, *np.array(SCHEMES[scheme % len(SCHEMES)], float))
        self._heading = 0.5 + (-1) ** scheme * rng.uniform(0.12, 0.36)

    def draw(self, progress: float) -> Pixels:
        """The view when `progress`, from 0 to 1, of the stretch has been walked."""
        width, height = self._size
        where, fractions, shade = _perspective(self._size)
        step = 2 * np.pi * progress
        left = round(width / 2 * (self._heading + 0.012 * np.sin(step)))
        top = round(height / 4 * (0.62 + 0.025 * np.sin(2 * step)))
        view = np.s_[top : top + height, left : left + width]
        ahead = self._strip[round(progress * STRIDE * METRE) :]
        flat = cv2.remap(ahead, where[view], fractions[view], cv2.INTER_LINEAR)
        return np.asarray(cv2.multiply(flat, shade[view], dst=flat, scale=1 / 255))


@cache
def _perspective(size: Size) -> tuple[NDArray[np.int16], NDArray[np.uint16], Pixels]:
    """The strip's coordinates and the light for a view that is larger than `size`, to leave room to sway."""
    width, height = size[0] * 3 // 2 + 1, size[1] * 5 // 4 + 1
    focal = 0.8 * max(size[1], size[0] * 9 / 16)
    x, y = np.meshgrid((np.arange(width) - width / 2 + 0.25) / focal, (np.arange(height) - height / 2 + 0.25) / focal)
    to_wall, to_level = HALF_WIDTH / np.abs(x), HALF_HEIGHT / np.abs(y)
    on_wall, depth = to_wall < to_level, np.minimum(to_wall, to_level)
    across = np.where(on_wall, y * depth / HALF_HEIGHT, x * depth / HALF_WIDTH)
    side = np.where(on_wall, x > 0, 2 + (y > 0))
    column = side * SIDE + (across + 1) / 2 * (SIDE - 1)
    row = np.minimum(depth, SIGHT) * METRE
    corners = 1 - 0.45 * np.abs(across) ** 8
    light = corners * np.clip(1.08 - depth / SIGHT, 0.06, 1) ** 1.25
    where, fractions = cv2.convertMaps(column.astype(np.float32), row.astype(np.float32), cv2.CV_16SC2)
    return np.asarray(where), np.asarray(fractions), np.dstack([(255 * light).astype(np.uint8)] * 3)


def _paint_strip(rng: np.random.Generator, paint: Colour, light: Colour) -> Pixels:
    sides = [_wall(rng, paint), _wall(rng, paint), _ceiling(rng, paint), _floor(rng, paint)]
    spacing = round(rng.uniform(2.2, 3.2) * METRE)
    pools = 0.8 + 0.2 * np.cos(2 * np.pi * np.arange(ROWS // 8) * 8 / spacing)
    grime = rng.uniform(0.86, 1, (ROWS // 8, 48))
    lighting = (grime * pools[:, None])[..., None] * (128 + light / 2)
    strip = cv2.multiply(np.hstack(sides), cv2.resize(lighting.astype(np.uint8), (4 * SIDE, ROWS)), scale=1 / 235)
    for row in range(spacing, ROWS, spacing):
        strip[row - 20 : row + 20, 2 * SIDE + 76 : 2 * SIDE + 116] = light * 0.55
        strip[row - 16 : row + 16, 2 * SIDE + 80 : 2 * SIDE + 112] = light
    return np.asarray(cv2.blur(strip, (1, 3)))


def _blank(colour: Colour) -> Pixels:
    return np.repeat(np.full((1, SIDE, 3), colour, np.uint8), ROWS, axis=0)


def _wall(rng: np.random.Generator, paint: Colour) -> Pixels:
    """Column 0 meets the ceiling."""
    wall = _blank(paint)
    wall[:, 128:] = _blank(paint * 0.55)[:, 128:]
    wall[:, 125:128] = np.minimum(paint * 1.35, 255)
    bay = round(1.7 * METRE)
    for row in range(int(rng.integers(bay)), ROWS - bay, bay):
        wall[row : row + 7] //= 2
        wall[row + 7 : row + 9] = np.minimum(paint * 1.25, 255)
        fitting = (_door, _switchboard, _vent, _warning)[rng.integers(4)]
        fitting(wall[row + 26 : row + 90], rng)
    _pipes(wall, rng, (5, 22) if rng.random() < 0.7 else (10,))
    return wall


def _door(bay: Pixels, rng: np.random.Generator) -> None:
    steel = rng.uniform(85, 135) * np.array([0.95, 1, 1.05])
    bay[:, 44:] = steel * 0.35
    bay[4:-4, 48:] = steel
    bay[18:-18, 62:92] = steel * 0.4
    bay[21:-21, 65:89] = (170, 235, 225) if rng.random() < 0.5 else (250, 215, 130)
    bay[9:19, 120:124] = 225
    bay[4:-4, 174:] = _stripes(len(bay) - 8, SIDE - 174)


def _switchboard(bay: Pixels, rng: np.random.Generator) -> None:
    bay[4:-4, 62:140] = (30, 34, 38)
    bay[7:-7, 65:137] = (112, 120, 124)
    bay[13:-13, 71:93] = (18, 70, 48)
    trace = np.column_stack([rng.integers(74, 90, 8), np.linspace(15, 48, 8).astype(int)])
    cv2.polylines(bay, [trace], False, (120, 255, 170), 1, cv2.LINE_AA)
    for row in range(16, 52, 10):
        for column in (104, 115, 126):
            lamp = ((255, 80, 60), (110, 255, 120), (255, 215, 80), (40, 44, 48))[rng.integers(4)]
            cv2.circle(bay, (column, row), 3, lamp, cv2.FILLED, cv2.LINE_AA)


def _vent(bay: Pixels, rng: np.random.Generator) -> None:
    top = rng.integers(56, 140)
    bay[8:-8, top : top + 42] = (120, 124, 128)
    for column in range(top + 4, top + 38, 6):
        bay[12:-12, column : column + 4] = (20, 22, 26)


def _warning(bay: Pixels, rng: np.random.Generator) -> None:
    top = int(rng.integers(58, 76))
    cv2.fillPoly(bay, [np.array([(top, 32), (top + 40, 12), (top + 40, 52)])], HAZARD, cv2.LINE_AA)
    bay[30:34, top + 13 : top + 29] = bay[30:34, top + 32 : top + 37] = 20


def _ceiling(rng: np.random.Generator, paint: Colour) -> Pixels:
    ceiling = _blank(paint * 0.3 + 22)
    for row in range(0, ROWS, METRE):
        ceiling[row : row + 8] //= 2
    _pipes(ceiling, rng, (14, 36, 150))
    return ceiling


def _floor(rng: np.random.Generator, paint: Colour) -> Pixels:
    floor = _blank(paint * 0.3 + 48)
    floor[:, 32::32] //= 2
    floor[::40] //= 2
    if rng.random() < 0.5:
        floor[:, 4:16] = floor[:, -16:-4] = _stripes(ROWS, 12)
    else:
        floor[:, 20:24] = floor[:, -24:-20] = HAZARD
    return floor


def _pipes(side: Pixels, rng: np.random.Generator, columns: tuple[int, ...]) -> None:
    for column in columns:
        bore = int(rng.integers(9, 16))
        roundness = 0.25 + 0.85 * np.sin(np.linspace(0.15, np.pi, bore)) ** 2
        pipe = np.minimum(roundness[:, None] * PIPE_PAINTS[rng.integers(len(PIPE_PAINTS))], 255).astype(np.uint8)
        side[:, column : column + bore] = pipe
        for row in range(int(rng.integers(90)), ROWS, 90):
            side[row : row + 5, column - 1 : column + bore + 1] = cv2.resize(pipe[None] // 2, (bore + 2, 1))


def _stripes(rows: int, columns: int) -> Pixels:
    yellow = np.add.outer(np.arange(rows), np.arange(columns)) // 12 % 2
    return np.where(yellow[..., None], HAZARD, 24).astype(np.uint8)
