"""What a cheap camera in poor light does to a picture."""

import cv2
import numpy as np

from models.photos import Pixels

Random = np.random.Generator


def log_uniform(rng: Random, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def regrade(pixels: Pixels, *, gamma: float, gains: np.ndarray) -> Pixels:
    """Bend the tones by `gamma`, then scale each channel."""
    table = 255 * (np.arange(256)[:, None] / 255) ** gamma * gains
    return cv2.LUT(pixels, table.clip(0, 255).astype(np.uint8)[None])


def degrade(pixels: Pixels, rng: Random) -> Pixels:
    """Some of: a colour cast, dim or infrared light, shake, soft focus, noise and compression."""
    if rng.random() < 0.7:
        warmth = rng.normal(0.04, 0.1)
        exposure = log_uniform(rng, 0.16, 0.7) if rng.random() < 0.2 else rng.uniform(0.8, 1.15)
        pixels = regrade(pixels, gamma=log_uniform(rng, 0.75, 1.4), gains=exposure * np.exp([warmth, 0, -1.5 * warmth]))
    if rng.random() < 0.15:
        pixels = cv2.transform(pixels, np.tile(rng.dirichlet([3, 2, 1]), (3, 1)))
    if rng.random() < 0.1:
        pixels = cv2.blur(pixels, rng.permutation([1, 3 + 2 * rng.integers(1 + len(pixels) // 64)]).tolist())
    elif rng.random() < 0.2:
        pixels = cv2.GaussianBlur(pixels, (0, 0), log_uniform(rng, 0.5, len(pixels) / 70))
    if rng.random() < 0.25:
        noise = rng.standard_normal(pixels.shape[:2], np.float32)[..., None] * rng.uniform(1.5, 9)
        pixels = (pixels + noise).clip(0, 255).astype(np.uint8)
    if rng.random() < 0.25:
        _, jpeg = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 90))])
        pixels = cv2.imdecode(jpeg, cv2.IMREAD_COLOR)
    return pixels
