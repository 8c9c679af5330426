"""What rate this device can hold with a model."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from edgeghost.model import Classifier
from edgeghost.parallel import cores
from edgeghost.picture import encode_jpeg, resize
from edgeghost.sources.photos import open_photo

FRAME_SIZE = (1280, 720)


@dataclass(frozen=True)
class Speed:
    """Frames a second, each decoded from a 720p JPEG as a USB camera sends it, scaled and scored."""

    one_core: float
    all_cores: float
    cores: int


def measure_speed(classifier: Classifier, *, seconds: float = 0.5) -> Speed:
    """Score frames for `seconds` on one core, and then on all."""
    blobs = np.random.default_rng(0).integers(0, 256, (90, 160, 3), np.uint8)
    frame = encode_jpeg(resize(blobs, FRAME_SIZE), quality=70)

    def rate(_worker: int = 0) -> float:
        began, frames = time.perf_counter(), 0
        while frames == 0 or time.perf_counter() - began < seconds:
            classifier.score(open_photo(frame))
            frames += 1
        return frames / (time.perf_counter() - began)

    classifier.score(open_photo(frame))  # The first run at a new size plans its memory.
    alone = rate()
    with ThreadPoolExecutor(cores()) as pool:
        return Speed(round(alone, 1), round(sum(pool.map(rate, range(cores()))), 1), cores())
