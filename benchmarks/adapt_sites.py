"""Sites that differ from the photos that a model was trained on."""

import cv2
import numpy as np

from edgeghost.picture import resize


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


def negative(pixels, random):
    """Grey with light and dark exchanged, as some night sights show it."""
    return 255 - cv2.cvtColor(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)


def dirty(pixels, random):
    """Splashes of mud on the lens, always in the same places."""
    splashes = cv2.resize(
        np.random.default_rng(0).random((9, 9), np.float32), pixels.shape[1::-1], None, 0, 0, cv2.INTER_CUBIC
    )
    cover = (4 * splashes - 2.2).clip(0, 0.9)[..., None]
    return _bytes(pixels * (1 - cover) + cover * np.float32([95, 75, 50]))


def among(views, width, height, share):
    """A shift that shrinks a photo to `share` of a frame's area, and surrounds it with one of `views`."""

    def shift(pixels, random):
        frame = resize(views[random.integers(len(views))], (width, height)).copy()
        down, across = pixels.shape[:2]
        factor = min(np.sqrt(share * width * height / (down * across)), width / across, height / down)
        across, down = int(across * factor), int(down * factor)
        top, left = random.integers(height - down + 1), random.integers(width - across + 1)
        frame[top : top + down, left : left + across] = resize(pixels, (across, down))
        return frame

    return shift


def shifts(views):
    """Each kind of site, by name. `views` are what the cameras of a new place see."""
    cameras = mesh, inverted, negative, dirty, sodium, infrared, dark, blurred
    return {shift.__name__: shift for shift in cameras} | {"a new place": among(views, 640, 360, 1 / 8)}


def another_look(pixels, random):
    """The same view a moment later: the camera has moved a little, and the light has changed."""
    height, width = pixels.shape[:2]
    move = cv2.getRotationMatrix2D((width / 2, height / 2), random.uniform(-6, 6), random.uniform(1, 1.2))
    move[:, 2] += random.uniform(-0.06, 0.06, 2) * (width, height)
    moved = cv2.warpAffine(pixels, move, (width, height), borderMode=cv2.BORDER_REFLECT)
    return _bytes(moved * np.float32(random.uniform(0.8, 1.15)) + _noise(moved, random, 3))
