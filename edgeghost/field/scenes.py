"""Whether the newest captures look like any stretch of the earlier ones. No label is needed.

A window of captures is summed up by the mean and spread of its scores and picture statistics. It is familiar if
some earlier window is close to it in every one of them, so nights are familiar once a night has been seen.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from edgeghost.evaluation.arrays import Floats

Cause = Literal["covered", "dark", "blurred", "scene", "scores"]

WINDOW = 60
STEP = 10
"""Earlier windows start this many captures apart."""
PERSISTENCE = 2
"""This many windows in a row must be unfamiliar."""
SPREADS = 0.6
"""How many standard deviations a window's mean must move."""
CHUNK = 2000

NOTICEABLE = {
    "score": 0.25,
    "brightness": 0.2,
    "contrast": 0.2,
    "sharpness": 0.09,
    "red": 0.025,
    "blue": 0.025,
    "saturation": 0.06,
    "slope_x": 0.2,
    "slope_y": 0.2,
}
"""The least change in a mean that counts, however still the picture is. After the score come `picture.LOOK`."""
_COLUMN = {name: column for column, name in enumerate(NOTICEABLE)}
_RELATIVE = [_COLUMN[name] for name in ("brightness", "contrast", "sharpness", "slope_x", "slope_y")]
"""These are compared by their logarithms: light acts on them as a factor."""
_OFFSET = 0.01


@dataclass(frozen=True)
class Departure:
    """From this position in the log on, the captures are unlike the earlier ones."""

    start: int
    cause: Cause


class Scenes:
    """Compares the stretches of one log, and remembers those that it has summed up.

    `read(start, stop)` gives a row for each capture: its score, then its look, or NaN where it has none.
    """

    def __init__(self) -> None:
        self._known: dict[tuple[int, int], Floats] = {}

    def departure(self, read: Callable[[int, int], Floats], *, covered: int, length: int) -> Departure | None:
        """Where the log left behind all that its first `covered` captures showed, if it hasn't come back."""
        recent = length - PERSISTENCE * WINDOW
        if covered < WINDOW or recent < covered:
            return None
        now = _windows(read(recent, length), WINDOW)
        earlier = []
        for windows in self._chunks(read, 0, covered):
            if (_distances(now, windows).max(axis=2) <= 1).any():
                return None
            earlier.append(windows)
        known = np.concatenate(earlier)
        nearest = known[(_distances(now[-1:], known)[0] ** 2).sum(axis=1).argmin()]
        return Departure(self._start(read, known, covered, recent), _cause(now[-1], nearest))

    def _start(self, read: Callable[[int, int], Floats], known: Floats, covered: int, recent: int) -> int:
        """Find the first strange window by halving. The change is taken to lie in its middle."""
        familiar, strange = covered - WINDOW, recent
        while strange - familiar > STEP:
            middle = (familiar + strange) // 2
            if (_distances(_windows(read(middle, middle + WINDOW), WINDOW), known).max(axis=2) <= 1).any():
                familiar = middle
            else:
                strange = middle
        return max(covered, min(recent, strange + WINDOW // 2))

    def _chunks(self, read: Callable[[int, int], Floats], start: int, stop: int) -> Iterator[Floats]:
        """The windows of a stretch, newest first: on a steady site the search ends early."""
        for first in reversed(range(start, stop - WINDOW + 1, CHUNK)):
            span = first, min(stop, first + CHUNK + WINDOW - STEP)
            windows = self._known.get(span)
            if windows is None:
                windows = _windows(read(*span), STEP)
                if span[1] < stop:
                    self._known[span] = windows
            yield windows


def _windows(rows: Floats, step: int) -> Floats:
    """The mean and the spread of each column, in each window."""
    rows = rows.copy()
    rows[:, _RELATIVE] = np.log(rows[:, _RELATIVE].clip(0) + _OFFSET)
    windows = sliding_window_view(rows, WINDOW, axis=0)[::step]
    given = np.isfinite(windows)
    with np.errstate(invalid="ignore"):
        mean = np.where(given, windows, 0).sum(axis=2) / given.sum(axis=2)
        spread = np.sqrt(np.where(given, (windows - mean[..., None]) ** 2, 0).sum(axis=2) / given.sum(axis=2))
    return np.stack([mean, spread], axis=1)


def _distances(now: Floats, earlier: Floats) -> Floats:
    """How far each window is from each earlier one, by column: 1 is noticeable. What is missing differs by nothing."""
    scale = np.maximum(SPREADS * np.minimum(now[:, None, 1], earlier[:, 1]), list(NOTICEABLE.values()))
    return np.nan_to_num(np.abs(now[:, None, 0] - earlier[:, 0]) / scale)


def _cause(now: Floats, nearest: Floats) -> Cause:
    moved = dict(
        zip(NOTICEABLE, _distances(now[None], nearest[None])[0, 0] * np.sign(now[0] - nearest[0]), strict=True)
    )
    if moved["contrast"] < -1 and now[0, _COLUMN["contrast"]] < np.log(2.5 * _OFFSET):
        return "covered"
    if moved["brightness"] < -1:
        return "dark"
    if moved["sharpness"] < -1 or (max(moved["slope_x"], moved["slope_y"]) < -1 and moved["contrast"] > -1):
        return "blurred"
    return "scores" if max(moved, key=lambda name: abs(moved[name])) == "score" else "scene"
