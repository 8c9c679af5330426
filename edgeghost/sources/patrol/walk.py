"""The patrol: one corridor after another, each with a cat, a dog or nothing in it."""

from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from edgeghost.picture import Pixels, Size
from edgeghost.sources.patrol.corridor import Corridor
from edgeghost.sources.patrol.ghost import Ghost

EMPTY = "neither"
# Dealt like a pack of cards, so that even a short patrol meets each in proportion.
PACK = ("cat",) * 4 + ("dog",) * 4 + (EMPTY,) * 2
ENCOUNTER_SECONDS = (1.8, 2.5)
GLIMPSE_SECONDS = 0.3


@dataclass(frozen=True)
class Encounter:
    """The frames spent in one corridor, and what haunts it."""

    number: int
    frames: range
    animal: str
    seed: int


class Patrol:
    """A walk of `seconds`, drawn a frame at a time. The same `seed` gives the same walk."""

    def __init__(self, seed: int, seconds: float, fps: float = 15, size: Size = (640, 360)) -> None:
        self.fps, self.size = fps, size
        self._length = round(seconds * fps)
        self.encounters = _plan(np.random.default_rng(seed), self._length, fps)

    def __len__(self) -> int:
        return self._length

    def draw(self, frame: int) -> Pixels:
        """The RGB picture of one frame."""
        corridor, ghost, progress = self._scene(frame)
        view = corridor.draw(progress)
        if ghost:
            ghost.haunt(view, progress)
        return view

    def silhouette(self, frame: int) -> Pixels:
        """How much of each pixel the ghost covers, from 0 to 255, however faint it is."""
        _, ghost, progress = self._scene(frame)
        mask = np.zeros(self.size[::-1], np.uint8)
        if ghost:
            window, _, cover = ghost.layer(progress)
            mask[window] = 255 * cover
        return mask

    def truth(self, first_frame: int, last_frame: int) -> str:
        """What a reviewer would call these frames, both ends included: `cat`, `dog` or `neither`.

        A cat outranks a dog. A mere glimpse of the corridor before or after doesn't count.
        """
        seen = Counter(self._encounter(frame).animal for frame in range(first_frame, last_frame + 1))
        enough = min(GLIMPSE_SECONDS * self.fps, seen.total() / 2)
        return next((animal for animal in ("cat", "dog") if animal in seen and seen[animal] >= enough), EMPTY)

    def _encounter(self, frame: int) -> Encounter:
        if not 0 <= frame < self._length:
            raise IndexError(f"The patrol has frames 0 to {self._length - 1}, not {frame}.")
        return self.encounters[bisect_right(self.encounters, frame, key=lambda each: each.frames.start) - 1]

    def _scene(self, frame: int) -> tuple[Corridor, Ghost | None, float]:
        encounter = self._encounter(frame)
        return *_stage(encounter, self.size), encounter.frames.index(frame) / len(encounter.frames)


def _plan(rng: np.random.Generator, length: int, fps: float) -> list[Encounter]:
    encounters: list[Encounter] = []
    pack: list[str] = []
    start = 0
    while start < length:
        pack = pack or rng.permutation(PACK).tolist()
        stop = start + max(1, round(rng.uniform(*ENCOUNTER_SECONDS) * fps))
        encounters.append(
            Encounter(len(encounters), range(start, min(stop, length)), pack.pop(), int(rng.integers(2**32)))
        )
        start = stop
    return encounters


@lru_cache(maxsize=4)
def _stage(encounter: Encounter, size: Size) -> tuple[Corridor, Ghost | None]:
    ghost = None if encounter.animal == EMPTY else Ghost(encounter.animal, encounter.seed + 1, size)
    return Corridor(encounter.seed, encounter.number, size), ghost
