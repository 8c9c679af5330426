"""What has changed between two pictures, allowing for noise, a shaking hand and automatic exposure."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edgeghost.picture import Pixels, resize

COLUMNS, ROWS = 64, 48
CELLS = COLUMNS * ROWS
TOLERANCE = 12
"""How far a cell may stray, out of 255, beyond what a slide of about half a cell would explain."""

Mask = NDArray[Any]
_NEIGHBOURS, _BLOB = np.ones((3, 3), np.uint8), np.ones((2, 2), np.uint8)
_WINDOW = cv2.createHanningWindow((COLUMNS, ROWS), cv2.CV_32F)


def thumbnail(pixels: Pixels) -> Pixels:
    """The grid of cells on which change is judged, whatever the picture's shape."""
    return resize(resize(pixels, (4 * COLUMNS, 4 * ROWS), "linear"), (COLUMNS, ROWS))


@dataclass(frozen=True, slots=True)
class Change:
    """How a picture differs from a view."""

    cells: Mask
    """The cells that changed, where they lie in the view."""
    area: float
    """Their share of the picture."""
    panned: float = 0.0
    """The share of the view that has slid out of sight."""

    @property
    def elsewhere(self) -> bool:
        """Whether the camera now looks at something else, as opposed to something having come into view."""
        if self.panned > 0.35 or self.area > 0.6:
            return True
        if self.area < 0.04:
            return False
        blocks = cv2.resize(self.cells, (4, 4), interpolation=cv2.INTER_AREA)
        return int(np.count_nonzero(blocks > 8)) >= 12


class View:
    """A thumbnail to hold others against."""

    def __init__(self, small: Pixels) -> None:
        self._small = small

    def change(self, small: Pixels) -> Change:
        """The least change that explains a thumbnail: as it is, or slid and brightened to fit."""
        plain = self.change_in_place(small)
        if plain.area < 0.002:
            return plain
        grey = _grey(small)
        (x, y), _ = cv2.phaseCorrelate(self._grey.copy(), grey.copy(), _WINDOW)
        if not (abs(x) < COLUMNS / 2 and abs(y) < ROWS / 2):
            return plain
        # What slides in from outside can't be judged, so the view itself fills that part.
        back = np.array([[1, 0, -x], [0, 1, -y]])
        slid = cv2.warpAffine(small, back, (COLUMNS, ROWS), self._small.copy(), borderMode=cv2.BORDER_TRANSPARENT)
        ratios = ((self._grey[::4, ::4] + 1) / (_grey(slid)[::4, ::4] + 1)).ravel()
        ratios.sort()
        gain = min(max(float(ratios[len(ratios) // 2]), 0.6), 1.6)
        fitted = self.change_in_place(cv2.convertScaleAbs(slid, alpha=gain))
        kept = (1 - abs(x) / COLUMNS) * (1 - abs(y) / ROWS)
        return Change(fitted.cells, fitted.area, 1 - kept) if fitted.area < 0.9 * kept * plain.area else plain

    def change_in_place(self, small: NDArray[Any]) -> Change:
        """The change, if the camera hasn't moved. Lone cells and thin edges don't count."""
        cells = cv2.erode(cv2.bitwise_not(cv2.inRange(small, *self._range)), _BLOB)
        return Change(cells, cv2.countNonZero(cells) / CELLS)

    def has_colours_of(self, small: Pixels) -> bool:
        """Whether the middle of a thumbnail has much the same colours, however they lie."""
        return cv2.compareHist(self._colours, _colours(small), cv2.HISTCMP_BHATTACHARYYA) < 0.45

    def has_middle_of(self, small: Pixels) -> bool:
        """Whether this view's very middle is still near the middle of a thumbnail, whatever lies around it."""
        middle, near = self._grey[16:-16, 24:-24], _grey(small)[10:-10, 18:-18]
        return bool(middle.std() > 5 and cv2.matchTemplate(near, middle, cv2.TM_CCOEFF_NORMED).max() > 0.85)

    @cached_property
    def _range(self) -> tuple[NDArray[Any], NDArray[Any]]:
        darkest, lightest = cv2.erode(self._small, _NEIGHBOURS), cv2.dilate(self._small, _NEIGHBOURS)
        return (
            cv2.addWeighted(self._small, 0.4, darkest, 0.6, -TOLERANCE),
            cv2.addWeighted(self._small, 0.4, lightest, 0.6, TOLERANCE),
        )

    @cached_property
    def _grey(self) -> NDArray[np.float32]:
        return _grey(self._small)

    @cached_property
    def _colours(self) -> NDArray[Any]:
        return _colours(self._small)


def _grey(small: NDArray[Any]) -> NDArray[np.float32]:
    return cv2.cvtColor(small, cv2.COLOR_RGB2GRAY).astype(np.float32)


def _colours(small: Pixels) -> NDArray[Any]:
    middle = small[ROWS // 6 : -ROWS // 6, COLUMNS // 6 : -COLUMNS // 6]
    return cv2.calcHist([middle], [0, 1, 2], None, [6, 6, 6], [0, 256] * 3)
