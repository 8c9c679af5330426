"""Whether the newest captures look like any stretch of the earlier ones. No label is needed.

A window of captures is summed up by the mean and spread of their traits. It is familiar if some earlier window is
close to it in every trait, so nights are familiar once a night has been seen.
"""

from collections.abc import Callable, Iterator, Sequence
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
DROP = 0.6
"""If that share falls this far below what is usual at the site, they are new scenes whatever their mean."""
CHUNK = 2000
MOST_PICTURES = 1500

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


@dataclass(frozen=True, eq=False)
class _Known:
    """What an earlier stretch of the log showed."""

    pictures: Floats
    """The traits of some of its captures."""
    windows: Floats
    recurring: float
    """The share of its last pictures that looked like one before them: near 1 where a site repeats itself."""

    @classmethod
    def of(cls, traits: Floats) -> "_Known":
        return cls(_thinned(traits), _windows(traits), _share_seen(traits[-RECENT:], _thinned(traits[:-RECENT])))

    @classmethod
    def joined(cls, parts: Sequence["_Known"]) -> "_Known":
        pictures = _thinned(np.concatenate([part.pictures for part in parts]))
        return cls(pictures, np.concatenate([part.windows for part in parts]), min(part.recurring for part in parts))

    def holds(self, traits: Floats) -> bool:
        """Whether some captures are familiar. New rooms can average out like old ones, so single pictures count too."""
        alike = (_distances(_windows(traits), self.windows) <= 1).all(axis=2).any()
        return bool(alike) and _share_seen(traits, self.pictures) >= self.recurring - DROP


class Scenes:
    """Compares the stretches of one log, and remembers those that it has summed up."""

    def __init__(self, revision: object = None) -> None:
        self.revision = revision
        """Of the log: what is remembered holds for no other."""
        self._known: dict[int, tuple[int, _Known]] = {}

    def departure(self, read: Reader, *, covered: int, length: int) -> Departure | None:
        """Where the log left behind all that its first `covered` captures showed, if it hasn't come back."""
        recent = length - RECENT
        if covered < WINDOW or recent < covered:
            return None
        newest, earlier = _traits(read(recent, length)), []
        for chunk in self._chunks(read, covered):
            if chunk.holds(newest):
                return None
            earlier.append(chunk)
        known, now = _Known.joined(earlier), _windows(newest)
        distances = _distances(now, known.windows)
        if _share_seen(newest, known.pictures) < MOSTLY:
            cause = _cause(now[-1], known.windows[(distances[-1] ** 2).sum(axis=1).argmin()])
        elif (distances[..., _COLUMN["score"]] > 1).all():
            cause = "scores"
        else:
            return None
        return Departure(_start(read, known, covered, recent), cause)

    def _chunks(self, read: Reader, covered: int) -> Iterator[_Known]:
        """The covered part of the log, newest first: on a steady site the search ends early."""
        for start in reversed(range(0, covered - WINDOW + 1, CHUNK)):
            stop = min(covered, start + CHUNK + WINDOW - STEP)
            if start not in self._known or self._known[start][0] != stop:
                # The last chunk reaches back to a whole one's length, or too little would recur in it.
                self._known[start] = stop, _Known.of(_traits(read(max(0, min(start, stop - CHUNK)), stop)))
            yield self._known[start][1]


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


def _thinned(traits: Floats) -> Floats:
    return traits[:: 1 + len(traits) // MOST_PICTURES]


def _share_seen(traits: Floats, earlier: Floats) -> float:
    """The share of some pictures that look like an earlier one. Neighbours are alike, so every third will do."""
    traits = traits[::3]
    if (has_look := np.isfinite(earlier[:, -1])).any():
        earlier = earlier[has_look]  # One that was cut off before it got a look would match them all.
    differs = np.zeros((len(traits), len(earlier)), np.bool_)
    for column in range(_COLUMN["score"] + 1, len(_LEAST)):
        differs |= np.abs(traits[:, None, column] - earlier[:, column]) > _LEAST[column]
    return float((~differs).any(axis=1).mean())


def _start(read: Reader, known: _Known, covered: int, recent: int) -> int:
    """Find the first strange window by halving. The change is taken to lie in its middle."""
    familiar, strange = covered - WINDOW, recent
    while strange - familiar > STEP:
        middle = (familiar + strange) // 2
        if known.holds(_traits(read(middle, middle + WINDOW))):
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
    return "scores" if abs(moved["score"]) > 1 and max(moved, key=lambda name: abs(moved[name])) == "score" else "scene"
