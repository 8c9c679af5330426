"""A figure that drifts across the view, out of one wall."""

import cv2
import numpy as np
from numpy.typing import NDArray

from edgeghost.picture import Pixels, Size
from edgeghost.sources.patrol.figures import draw_figure

TINTS = ((205, 255, 240), (205, 235, 255), (235, 225, 255), (240, 255, 225))
Window = tuple[slice, slice]


class Ghost:
    """One `animal`. Its pose, size, path and faintness follow from `seed`."""

    def __init__(self, animal: str, seed: int, size: Size) -> None:
        rng = np.random.default_rng(seed)
        self._size = size
        brightness, opacity = draw_figure(animal, rng)
        tint = np.array(TINTS[rng.integers(len(TINTS))]) / 255
        colours = (np.arange(256)[:, None] * tint).astype(np.uint8)
        self._direction = int(rng.choice([-1, 1]))
        self._sprite = np.dstack([colours[brightness], opacity])[:, :: -self._direction].copy()
        faint, shy = rng.random() < 0.25, rng.random() < 0.25
        self._strength = rng.uniform(0.15, 0.35) if faint else rng.uniform(0.75, 1)
        self._height = rng.uniform(0.36, 0.66)
        self._wall = 0.5 - self._direction * rng.uniform(0.14, 0.3)
        # The share of the figure that is out of the wall, at the start and at the end.
        self._emerged = (0.5, 0.62) if shy else (0.75, rng.uniform(1.1, 1.5))
        self._phase = rng.uniform(0, 2 * np.pi)

    def layer(self, progress: float) -> tuple[Window, Pixels, NDArray[np.float32]]:
        """Where in the view the ghost is, its colours there, and how much of each pixel it covers."""
        width, height = self._size
        side = max(2, round(min(width, height) * self._height * (1 + 0.15 * progress)))
        emerged = np.interp(progress, (0, 1), self._emerged)
        centre = self._wall * width + self._direction * (emerged - 0.5) * side
        left = int(np.clip(centre - side / 2, 0, width - side))
        top = int(np.clip(height * (0.56 + 0.02 * np.sin(self._phase + 5 * progress)) - side / 2, 0, height - side))
        sprite = cv2.resize(self._sprite, (side, side), interpolation=cv2.INTER_LINEAR)
        beyond_wall = self._direction * (left + np.arange(side) - self._wall * width) / side
        clear = np.clip(0.5 + 7 * beyond_wall, 0, 1).astype(np.float32)
        cover = np.multiply(sprite[..., 3], clear / 255, dtype=np.float32)
        return (
            np.s_[top : top + side, left : left + side],
            np.asarray(cv2.cvtColor(sprite, cv2.COLOR_RGBA2RGB)),
            cover,
        )

    def haunt(self, view: Pixels, progress: float) -> None:
        """Draw the ghost into `view`."""
        window, colours, cover = self.layer(progress)
        weight = cover * np.float32(self._strength)
        view[window] = cv2.blendLinear(colours, view[window], weight, 1 - weight)
