"""Whether the newest captures look like any stretch of the earlier ones. No label is needed.

A window of captures is summed up by the mean and spread of their traits. It is familiar if some earlier window is
close to it in every trait, so nights are familiar once a night has been seen.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from edgeghost.evaluation.arrays import Floats

Cause = Literal["covered", "dark", "blurred", "scene", "scores"]
Reader = Callable[[int, int], Floats]
"""Gives a row for each capture between two positions: its score, then its `picture.LOOK`, or NaN where it has none."""

WINDOW = 60
STEP = 10
"""Windows start this many captures apart."""
RECENT = 120
"""Every window within this many of the newest captures must be unfamiliar."""
SPREADS = 0.6
"""How many standard deviations a window's mean must move."""
MOSTLY = 0.75
"""If this share of the pictures each look like some earlier one, they are old scenes in a new order."""
CHUNK = 2000

MEASURED = {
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
"""The least change that counts, however still the picture is, for each column that is read."""
NOTICEABLE = MEASURED | {"depth": 0.15, "detail": 0.1, "grain": 0.1}
"""The same for every trait. The last three are ratios that light doesn't move, so they tell places apart."""
_LEAST = np.array(list(NOTICEABLE.values()))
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
    """Compares the stretches of one log, and remembers those that it has summed up."""

    def __init__(self) -> None:
        self._known: dict[tuple[int, int], tuple[Floats, Floats]] = {}

    def departure(self, read: Reader, *, covered: int, length: int) -> Departure | None:
        """Where the log left behind all that its first `covered` captures showed, if it hasn't come back."""
        recent = length - RECENT
        if covered < WINDOW or recent < covered:
            return None
        newest = _traits(read(recent, length))
        now, earlier = _windows(newest), []
        for traits, windows in self._chunks(read, covered):
            if _familiar(now, windows):
                return None
            earlier.append((traits, windows))
        seen, known = map(np.concatenate, zip(*earlier, strict=True))
        if not _mostly_seen(newest, seen[:: 1 + len(seen) // CHUNK]):
            nearest = known[(_distances(now[-1:], known)[0] ** 2).sum(axis=1).argmin()]
            return Departure(_start(read, known, covered, recent), _cause(now[-1], nearest))
        if (_distances(now, known)[..., _COLUMN["score"]] > 1).all():
            return Departure(_start(read, known, covered, recent), "scores")
        return None

    def _chunks(self, read: Reader, stop: int) -> Iterator[tuple[Floats, Floats]]:
        """The traits and windows of the log up to `stop`, newest first: on a steady site the search ends early."""
        for first in reversed(range(0, stop - WINDOW + 1, CHUNK)):
            span = first, min(stop, first + CHUNK + WINDOW - STEP)
            chunk = self._known.get(span)
            if chunk is None:
                traits = _traits(read(*span))
                chunk = traits, _windows(traits)
                if span[1] < stop:
                    self._known[span] = chunk
            yield chunk


def _traits(rows: Floats) -> Floats:
    rows = rows.copy()
    rows[:, _RELATIVE] = np.log(rows[:, _RELATIVE].clip(0) + _OFFSET)
    brightness, contrast, _, slope_x, slope_y = rows[:, _RELATIVE].T
    return np.column_stack([rows, contrast - brightness, (slope_x + slope_y) / 2 - contrast, slope_x - slope_y])


def _windows(traits: Floats) -> Floats:
    """The mean and the spread of each trait, in each window."""
    blocks = traits[: len(traits) // STEP * STEP].reshape(-1, STEP, len(_LEAST))
    given = np.isfinite(blocks)
    values = np.where(given, blocks, 0)
    count, total, squares = (
        sliding_window_view(each.sum(axis=1), WINDOW // STEP, axis=0).sum(axis=2) for each in (given, values, values**2)
    )
    with np.errstate(invalid="ignore"):
        mean = total / count
        return np.stack([mean, np.sqrt((squares / count - mean**2).clip(0))], axis=1)


def _distances(now: Floats, earlier: Floats) -> Floats:
    """How far each window is from each earlier one, by trait: 1 is noticeable. What is missing differs by nothing."""
    scale = np.maximum(SPREADS * np.minimum(now[:, None, 1], earlier[:, 1]), _LEAST)
    return np.asarray(np.fmax(np.abs(now[:, None, 0] - earlier[:, 0]) / scale, 0))


def _familiar(now: Floats, earlier: Floats) -> bool:
    return bool((_distances(now, earlier) <= 1).all(axis=2).any())


def _mostly_seen(newest: Floats, seen: Floats) -> bool:
    """Whether most of the newest pictures, one by one, look like some earlier picture."""
    differs = np.zeros((len(newest), len(seen)), np.bool_)
    for column in range(_COLUMN["score"] + 1, len(_LEAST)):
        differs |= np.abs(newest[:, None, column] - seen[:, column]) > _LEAST[column]
    return bool((~differs).any(axis=1).mean() >= MOSTLY)


def _start(read: Reader, known: Floats, covered: int, recent: int) -> int:
    """Find the first strange window by halving. The change is taken to lie in its middle."""
    familiar, strange = covered - WINDOW, recent
    while strange - familiar > STEP:
        middle = (familiar + strange) // 2
        if _familiar(_windows(_traits(read(middle, middle + WINDOW))), known):
            familiar = middle
        else:
            strange = middle
    return max(covered, min(recent, strange + WINDOW // 2))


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
