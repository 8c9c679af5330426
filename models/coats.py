"""Everyday coats for show breeds.

The portraits are of pedigree animals. Most cats that a camera meets are black, piebald or ginger, and a model that
has never seen those takes them for dogs.
"""

import cv2
import numpy as np

from models.camera import Random
from models.photos import Pixels

BLACK, WHITE, GINGER = (26, 24, 25), (215, 210, 200), (200, 135, 75)
COATS = (
    (BLACK, BLACK),
    (BLACK, BLACK),
    (BLACK, WHITE),
    (BLACK, WHITE),
    (None, WHITE),
    (GINGER, WHITE),
    (GINGER, GINGER),
)
SHARE = 0.4


def recoat(portrait: Pixels, mask: Pixels, rng: Random) -> Pixels:
    """Sometimes the portrait with its animal dyed in patches of two colours. Fur and features show through."""
    if rng.random() > SHARE:
        return portrait
    size = portrait.shape[1::-1]
    grey = cv2.cvtColor(portrait, cv2.COLOR_RGB2GRAY)
    shading = cv2.addWeighted(grey, 1.4, cv2.blur(grey, (41, 41)), -0.4, 0)
    relief = (np.arange(256)[:, None] + 15) / (cv2.mean(shading, mask)[0] + 15)
    main, second = (
        portrait if colour is None else _dye(shading, relief, colour, rng) for colour in COATS[rng.integers(len(COATS))]
    )
    # White grows from the belly up.
    field = rng.standard_normal((7, 7)) + np.linspace(-1.2, 0.6, 7)[:, None] + rng.normal(0, 0.3)
    field = cv2.resize(field.astype(np.float32), size, interpolation=cv2.INTER_CUBIC)
    patches = (0.5 + 5 * field).clip(0, 1)
    coat = cv2.blendLinear(second, main, patches, 1 - patches)
    cover = cv2.blur(mask, (3, 3)) / np.float32(255)
    return cv2.blendLinear(coat, portrait, cover, 1 - cover)


def _dye(shading: Pixels, relief: np.ndarray, colour: tuple[int, int, int], rng: Random) -> Pixels:
    contrast = {BLACK: 1.4, WHITE: 0.4, GINGER: 0.7}[colour]
    # Exposed for the room, a black animal is little more than an outline.
    table = (
        (relief**contrast * colour * rng.uniform(0.25 if colour == BLACK else 0.8, 1.1)).clip(0, 255).astype(np.uint8)
    )
    return cv2.LUT(cv2.cvtColor(shading, cv2.COLOR_GRAY2RGB), table[None])
