"""The training photos, read from the `train` folders alone."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

CLASSES = ("cat", "dog", "neither")
CAT, DOG, NEITHER = range(3)

Pixels = NDArray[np.uint8]


@dataclass(frozen=True)
class Photos:
    """RGB close-ups of pets with the class of each, and whole scenes with no pet in them."""

    portraits: list[Pixels]
    kinds: list[int]
    scenes: list[Pixels]


def read_photos(data: Path) -> Photos:
    cats, dogs = (_read_folder(data / "portraits" / "train" / CLASSES[kind]) for kind in (CAT, DOG))
    scenes = _read_folder(data / "scenes" / "train" / CLASSES[NEITHER])
    return Photos(cats + dogs, [CAT] * len(cats) + [DOG] * len(dogs), scenes)


def _read_folder(folder: Path) -> list[Pixels]:
    files = sorted(folder.glob("*.jpg"))
    if not files:
        raise SystemExit(f"{folder} holds no .jpg files. models/README.md says how to lay out the data.")
    return [cv2.imread(str(file), cv2.IMREAD_COLOR_RGB) for file in files]
