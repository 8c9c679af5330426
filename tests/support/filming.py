"""Footage made from photos: a fixed, a handheld or a walking camera, with animals that come and go."""

from dataclasses import dataclass

import cv2
import numpy as np

from edgeghost.monitor.captures import Capturer
from edgeghost.monitor.scene import thumbnail
from edgeghost.monitor.scoring import Scored
from edgeghost.picture import ArrayPicture
from edgeghost.sources.frames import Frame

WIDTH, HEIGHT, FPS = 320, 180, 10


@dataclass
class Visit:
    """An animal in view from `start` to `end`, in seconds, to which the model gives about `score`."""

    picture: np.ndarray
    start: float
    end: float
    score: float
    side: int = 70
    at: tuple = (120, 70)
    roam: float = 2
    walks_in: bool = False

    def draw(self, frame, time):
        x = self.at[0] + self.roam * np.sin(time * 0.7)
        y = self.at[1] + self.roam / 3 * np.sin(time * 1.1)
        if self.walks_in:
            x -= (self.at[0] + self.side) * max(0, 1 - min(time - self.start, self.end - time) / 2)
        scale = self.side / self.picture.shape[0]
        small = cv2.resize(self.picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        cv2.warpAffine(
            small, np.array([[1, 0, x], [0, 1, y]]), frame.shape[1::-1], frame, borderMode=cv2.BORDER_TRANSPARENT
        )
        return self.score * np.clip(1 + 2 * x / self.side, 0, 1)


def film(scenery, seconds, visits=(), *, shake=0.0, speed=0.0, seed=0):
    """Yield each frame and its score. The camera shakes by some pixels, and pans at `speed` pixels a second."""
    random = np.random.default_rng(seed)
    noise = random.integers(0, 8, (HEIGHT + 64, WIDTH, 3), np.uint8)
    for number in range(round(seconds * FPS)):
        time = number / FPS
        wobble = shake * (np.sin(time * np.array([1.3, 1.7, 0.9])) + random.normal(0, 0.25, 3))
        view = np.array([[1, 0, -speed * time], [0, 1, 0]], float)
        frame = cv2.warpAffine(scenery, view, (WIDTH, HEIGHT), borderMode=cv2.BORDER_WRAP)
        score = max([0.03, *(visit.draw(frame, time) for visit in visits if visit.start <= time < visit.end)])
        if shake:
            hand = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), wobble[2] / 4, 1.12)
            hand[:, 2] += wobble[:2]
            frame = cv2.warpAffine(frame, hand, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REFLECT)
        top = random.integers(64)
        yield cv2.add(frame, noise[top : top + HEIGHT]), float(np.clip(score * random.uniform(0.7, 1.05), 0, 1))


def cut(footage, threshold=0.5):
    """The captures of some footage, and the frames that raised alarms."""
    alarms = []
    capturer = Capturer("model", lambda offset: offset, lambda frame, score: alarms.append(frame))
    for number, (pixels, score) in enumerate(footage):
        frame = Frame(number, number / FPS, ArrayPicture(pixels))
        capturer.add(Scored(frame, score, None, thumbnail(pixels), 0.0), threshold)
    capturer.close(threshold)
    return capturer.entries(), alarms
