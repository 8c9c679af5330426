"""Ghost cats and dogs, drawn on a 100×100 grid as a brightness and an opacity."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

SIDE = 224
Point = tuple[float, float]
PALE, BODY, SHADE, DARK = 255, 215, 140, 25


class _Sketch:
    """A sheet whose two channels are brightness and cover, with an origin and a scale that can be moved."""

    def __init__(self) -> None:
        self.sheet = np.zeros((SIDE, SIDE, 2), np.uint8)
        self.move((0, 0), 1)

    def move(self, origin: Point, scale: float) -> None:
        self._origin, self._scale = np.array(origin), scale

    def shape(self, tone: int, *corners: Point) -> None:
        """A filled shape with rounded corners. A corner that is given twice stays sharp."""
        cv2.fillPoly(self.sheet, [self._curve(corners, closed=True)], (tone, 255), cv2.LINE_AA, 4)

    def line(self, tone: int, width: float, *points: Point) -> None:
        thickness = max(1, round(width * self._scale * SIDE / 100))
        cv2.polylines(self.sheet, [self._curve(points, closed=False)], False, (tone, 255), thickness, cv2.LINE_AA, 4)

    def oval(self, tone: int, centre: Point, width: float, height: float) -> None:
        angles = np.linspace(0, 2 * np.pi, 12, endpoint=False)
        self.shape(tone, *zip(centre[0] + width * np.cos(angles), centre[1] + height * np.sin(angles), strict=True))

    def _curve(self, corners: Sequence[Point], *, closed: bool) -> NDArray[np.int32]:
        points = np.array(corners, float)
        for _ in range(3):  # Chaikin's corner cutting.
            following = np.roll(points, -1, axis=0)
            cut = np.stack([3 * points + following, points + 3 * following], axis=1).reshape(-1, 2) / 4
            points = cut if closed else np.vstack([points[:1], cut[:-2], points[-1:]])
        return np.asarray((self._origin + points * self._scale) * SIDE / 100 * 16, np.int32)


def draw_figure(animal: str, rng: np.random.Generator) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """The brightness and opacity of a ghost `animal`, facing left in a pose that `rng` picks."""
    sketch = _Sketch()
    poses = POSES[animal]
    poses[rng.integers(len(poses))](sketch, rng)
    brightness, cover = cv2.split(sketch.sheet)
    small = cv2.resize(cover, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    glow = cv2.resize(cv2.GaussianBlur(small, (0, 0), 2.4), (SIDE, SIDE)) / np.float32(255)
    inside = cover / np.float32(255)
    mist = np.interp(np.arange(SIDE), [0.6 * SIDE, 0.95 * SIDE], [1, 0.35])[:, None]
    opacity = (inside * (1.15 - 0.3 * glow).clip(max=1) + (1 - inside) * 0.8 * glow) * mist
    return (brightness + (255 - cover)).astype(np.uint8), (255 * opacity).astype(np.uint8)


def _sitting_cat(sketch: _Sketch, rng: np.random.Generator) -> None:
    sketch.line(BODY, 5.5, (60, 86), (82, 88), (86, 68), (76, 56), (rng.uniform(78, 88), rng.uniform(42, 48)))
    _seated_body(sketch)
    for y in (62, 69, 76):
        sketch.line(SHADE, 1.3, (59 + (y - 62) / 4, y + 1), (62 + (y - 62) / 3, y), (65 + (y - 62) / 3, y + 1))
    _cat_head(sketch, rng, (46, 34), rng.uniform(0.95, 1.1))


def _walking_cat(sketch: _Sketch, rng: np.random.Generator) -> None:
    sketch.line(BODY, 5, (76, 56), (90, 48), (84, 30), (rng.uniform(80, 92), 19))
    _standing_body(sketch, rng, leg=5.5)
    for x in (50, 57, 64, 71):
        sketch.line(SHADE, 1.4, (x, 48), (x + 1.5, 52), (x, 57))
    _cat_head(sketch, rng, (28, 41), rng.uniform(0.8, 0.92))


def _sitting_dog(sketch: _Sketch, rng: np.random.Generator) -> None:
    sketch.line(BODY, 5.5, (64, 84), (78, 82), (rng.uniform(79, 85), 68))
    _seated_body(sketch)
    sketch.line(DARK + 60, 3, (35, 51), (46, 58), (57, 51))
    sketch.oval(PALE, (46, 60), 2.4, 2.4)
    _dog_head(sketch, rng, (46, 32), rng.uniform(0.95, 1.08))


def _walking_dog(sketch: _Sketch, rng: np.random.Generator) -> None:
    sketch.line(BODY, 4.5, (76, 54), (86, 50), (rng.uniform(85, 91), 37))
    _standing_body(sketch, rng, leg=7)
    sketch.oval(SHADE + 25, (62, 54), 8, 5.5)
    _dog_head(sketch, rng, (28, 39), rng.uniform(0.8, 0.92))


def _dog_in_profile(sketch: _Sketch, rng: np.random.Generator) -> None:
    sketch.line(BODY, 4.5, (76, 54), (86, 50), (rng.uniform(85, 91), 37))
    _standing_body(sketch, rng, leg=7)
    sketch.line(BODY, 16, (38, 54), (32, 36))
    sketch.line(DARK + 60, 3, (26, 46), (34, 46), (41, 41))
    sketch.shape(SHADE, (13, 37), (13, 47), (19, 47), (21, 37))
    sketch.shape(BODY, (42, 20), (22, 17), (20, 27), (6, 28), (7, 39), (28, 42), (42, 39))
    sketch.line(DARK + 40, 0.9, (11, 36.5), (19, 38), (24, 35))
    sketch.oval(DARK, (8.5, 30.5), 2.8, 2.4)
    sketch.oval(DARK, (25, 26.5), 1.9, 2.1)
    sketch.shape(SHADE, (31, 19), (41, 19), (46, 42), (33, 44))


def _seated_body(sketch: _Sketch) -> None:
    sketch.shape(BODY, (35, 42), (57, 42), (64, 62), (73, 80), (68, 92), (24, 92), (19, 80), (28, 62))
    sketch.shape(PALE, (38, 48), (54, 48), (53, 64), (46, 74), (39, 64))
    for x in (36, 46, 56):
        sketch.line(SHADE, 0.9, (x, 72), (x + (46 - x) / 8, 82), (x, 91))


def _standing_body(sketch: _Sketch, rng: np.random.Generator, *, leg: float) -> None:
    pace = rng.uniform(3, 8)
    for x, swing, tone in (
        (40, pace, SHADE + 30),
        (70, -pace, SHADE + 30),
        (35, -pace, BODY),
        (74, pace, BODY),
    ):
        sketch.line(tone, leg, (x, 60), (x + swing / 2 + 1, 74), (x + swing, 85), (x + swing - 3, 86))
    sketch.shape(BODY, (27, 44), (52, 47), (80, 44), (83, 68), (56, 68), (28, 72))


def _cat_head(sketch: _Sketch, rng: np.random.Generator, centre: Point, scale: float) -> None:
    sketch.move(centre, scale)
    tip, pupil = rng.uniform(13, 18), rng.uniform(0.9, 1.9)
    _upright_ears(sketch, tip)
    sketch.oval(BODY + 15, (0, 0), 19, 15.5)
    for side in (-1, 1):
        sketch.shape(DARK + 50, (side * 2.5, 1), (side * 5, -6), (side * 14, -5.5), (side * 11.5, 3))
        sketch.oval(PALE, (side * 8, -1.7), 3.2, 2.7)
        sketch.oval(DARK, (side * 8, -1.7), pupil, 3.2)
        sketch.line(DARK + 50, 0.7, (0, 6), (side, 9.5), (side * 4.5, 8.5))
        sketch.line(SHADE, 1.1, (side * 3.5, -14), (side * 3, -9))
        for drop in (-2, 2, 6):
            sketch.line(SHADE, 0.4, (side * 8, 6.5 + drop / 4), (side * 17, 5 + drop / 1.5))
            sketch.line(PALE, 0.4, (side * 17, 5 + drop / 1.5), (side * 27, 5 + drop * 1.3))
    sketch.shape(DARK + 50, (-3, 3.3), (3, 3.3), (0, 7), (0, 7))


def _dog_head(sketch: _Sketch, rng: np.random.Generator, centre: Point, scale: float) -> None:
    sketch.move(centre, scale)
    spitz = rng.random() < 0.4  # Upright ears and a short muzzle: the dogs that get taken for cats.
    muzzle = rng.uniform(0.6, 0.85) if spitz else rng.uniform(0.95, 1.1)
    if spitz:
        _upright_ears(sketch, rng.uniform(13, 18))
    sketch.oval(BODY + 15, (0, 0), 17.5 if spitz else 15.5, 16)
    for side in (-1, 1):
        if not spitz:
            sketch.shape(SHADE, (side * 8, -17), (side * 20, -14), (side * 27, 10), (side * 16, 15), (side * 14, -4))
        sketch.oval(DARK, (side * 7, -3.5), 2.5, 2.7)
        sketch.oval(PALE, (side * 7 - 0.7, -4.4), 0.7, 0.7)
    sketch.move((centre[0], centre[1] + 3 * scale), scale * muzzle)
    sketch.oval(SHADE + 30, (0, 7.5), 10.8, 9.3)
    sketch.oval(PALE, (0, 6.5), 10, 8.5)
    sketch.shape(SHADE - 20, (-4, 10), (4, 10), (4.5, 21), (-4.5, 21))
    for side in (-1, 1):
        sketch.line(DARK, 1, (0, 5), (0, 11), (side * 6, 12), (side * 8, 8))
    sketch.shape(DARK, (-6, -0.5), (6, -0.5), (4, 6), (-4, 6))


def _upright_ears(sketch: _Sketch, tip: float) -> None:
    for side in (-1, 1):
        point, inner = (side * tip, -27.0), (side * (tip - 0.7), -22.0)
        sketch.shape(BODY, (0, -10), point, point, (side * 20, 0))
        sketch.shape(SHADE, (side * 6, -11), inner, inner, (side * 16, -6))


POSES: dict[str, tuple[Callable[[_Sketch, np.random.Generator], None], ...]] = {
    "cat": (_sitting_cat, _walking_cat),
    "dog": (_sitting_dog, _walking_dog, _dog_in_profile),
}
