"""Sites that differ from the photos that a model was trained on."""

import cv2
import numpy as np


def _bytes(values):
    return values.clip(0, 255).astype(np.uint8)


def _noise(pixels, random, deviation):
    return deviation * random.standard_normal(pixels.shape, np.float32)


def infrared(pixels, random):
    """Grey, with red things pale, lit from the camera so that the corners are dark, soft and grainy."""
    grey = 255 * (pixels @ np.float32([0.8, 0.2, 0]) / 255) ** 0.6
    down, across = (np.linspace(-1, 1, side, dtype=np.float32) ** 2 for side in grey.shape)
    grey = cv2.GaussianBlur(grey * np.exp(-0.7 * (down[:, None] + across)), (0, 0), min(grey.shape) / 200)
    return cv2.cvtColor(_bytes(grey + _noise(grey, random, 8)), cv2.COLOR_GRAY2RGB)


def dark(pixels, random):
    """A fifth of the light, and the sensor's noise."""
    return _bytes(pixels * np.float32(0.2) + _noise(pixels, random, 4))


def blurred(pixels, random):
    """A lens out of focus."""
    return cv2.GaussianBlur(pixels, (0, 0), min(pixels.shape[:2]) / 80)


def sodium(pixels, random):
    """Orange lamps through haze."""
    return _bytes((pixels * np.float32(0.5) + 100) * np.float32([1.1, 0.65, 0.15]))


def mesh(pixels, random):
    """A camera behind a wire guard."""
    step = min(pixels.shape[:2]) // 8
    down, across = np.ogrid[: pixels.shape[0], : pixels.shape[1]]
    wire = ((down + across) % step < step / 8) | ((down - across) % step < step / 8)
    return np.where(wire[..., None], np.uint8(70), pixels)


def inverted(pixels, random):
    """A camera that hangs upside down."""
    return cv2.rotate(pixels, cv2.ROTATE_180)


SHIFTS = {shift.__name__: shift for shift in (mesh, inverted, sodium, infrared, dark, blurred)}


def another_look(pixels, random):
    """The same view a moment later: the camera has moved a little, and the light has changed."""
    height, width = pixels.shape[:2]
    move = cv2.getRotationMatrix2D((width / 2, height / 2), random.uniform(-6, 6), random.uniform(1, 1.2))
    move[:, 2] += random.uniform(-0.06, 0.06, 2) * (width, height)
    moved = cv2.warpAffine(pixels, move, (width, height), borderMode=cv2.BORDER_REFLECT)
    return _bytes(moved * np.float32(random.uniform(0.8, 1.15)) + _noise(moved, random, 3))
