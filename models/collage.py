"""Scenes with animals in them, made from portraits and pet-free scenes.

A net that is trained on pasted animals learns to find pasting. So each way of pasting an animal is also used on
things that are no animal, and half the animals bring their own surroundings, and so their true edges.
"""

from dataclasses import dataclass, field

import cv2
import numpy as np

from edgeghost.sources.patrol import Patrol
from models.camera import Random, log_uniform, regrade
from models.coats import recoat
from models.photos import CAT, CLASSES, DOG, NEITHER, Photos, Pixels

# The demo walks seed 0, which stays unseen.
PATROL_SEED = 1000


@dataclass
class Collage:
    """A square picture, and the class and mask of each animal in it."""

    pixels: Pixels
    animals: list[tuple[int, Pixels]] = field(default_factory=list)


class Studio:
    """Makes collages from the photos and the masks of their animals."""

    def __init__(self, photos: Photos, masks: list[Pixels], rng: Random) -> None:
        self._photos, self._masks, self._rng = photos, masks, rng
        areas = np.array([mask.mean() / 255 for mask in masks])
        cut_off = np.array([np.mean([mask[0], mask[-1], mask[:, 0], mask[:, -1]]) / 255 for mask in masks])
        # A distant animal is seen whole, so portraits that show all of one are used more.
        weights = (areas > 0.04) * (0.2 + np.exp(-cut_off / 0.08))
        self._odds = {kind: np.cumsum(weights * (np.array(photos.kinds) == kind)) for kind in (CAT, DOG)}
        self._backdrops = [
            _without(*pair)
            for pair, area in zip(zip(photos.portraits, masks, strict=True), areas, strict=True)
            if area < 0.25
        ]
        self._patrol = Patrol(PATROL_SEED, 1200)

    def backdrop(self, side: int, *, extent: tuple[float, float]) -> Collage:
        """A piece of a scene, or of a portrait's background, whose side is `extent` of the photo's shorter one."""
        rng = self._rng
        photos = self._backdrops if rng.random() < 0.15 else self._photos.scenes
        photo = photos[rng.integers(len(photos))]
        height, width = photo.shape[:2]
        reach = round(min(height, width) * log_uniform(rng, *extent))
        top, left = rng.integers(height - reach + 1), rng.integers(width - reach + 1)
        piece = scale(photo[top : top + reach, left : left + reach], (side, side))
        # Six hundred scenes are soon learnt by heart, so they are also turned and recoloured.
        if rng.random() < 0.25:
            piece = cv2.rotate(piece, int(rng.integers(3)))
        if rng.random() < 0.2:
            piece = cv2.transform(piece, rng.permutation(np.eye(3)))
        return Collage(cv2.flip(piece, 1) if rng.random() < 0.5 else piece)

    def portrait(self, kind: int, side: int) -> Pixels:
        """Part of a portrait, turned a little, with nothing pasted."""
        rng = self._rng
        index = rng.choice(np.flatnonzero(np.array(self._photos.kinds) == kind))
        left, top, width, height = cv2.boundingRect(
            self._masks[index] if self._masks[index].any() else 255 - self._masks[index]
        )
        reach = min(256, max(64, np.sqrt(width * height)) * log_uniform(rng, 0.7, 1.5))
        stretch = side / reach * np.exp(np.array([1, -1]) * rng.normal(0, 0.1))
        centre = rng.normal([left + width / 2, top + height * 0.45], reach * 0.07).clip(reach / 2, 256 - reach / 2)
        pixels = scale(
            recoat(self._photos.portraits[index], self._masks[index], rng), np.round(256 * stretch).astype(int).tolist()
        )
        turn = _random_turn(rng, stretch * centre, np.full(2, side / 2))
        return cv2.warpAffine(pixels, turn, (side, side), borderMode=cv2.BORDER_REFLECT)

    def add_animal(self, collage: Collage, kind: int, *, size: float, centre: np.ndarray) -> None:
        """Paste an animal whose box has the area of a square of `size` pixels."""
        rng = self._rng
        index = self._pick(kind)
        pixels, mask = self._photos.portraits[index], self._masks[index]
        pixels = recoat(pixels, mask, rng)
        pasted = self._paste(collage, pixels, mask, size, centre)
        collage.animals.append((kind, pasted))

    def add_decoy(self, collage: Collage, *, size: float, centre: np.ndarray) -> None:
        """Paste something that is no animal, in the outline of one."""
        mask = self._masks[self._pick(self._rng.choice([CAT, DOG]))][::-2, ::2].copy()
        self._paste(collage, self.backdrop(len(mask), extent=(0.15, 0.6)).pixels, mask, size, centre)

    def drawn(self) -> Collage:
        """A frame of the demo's patrol, whole rather than square."""
        frame = int(self._rng.integers(len(self._patrol)))
        kind = CLASSES.index(self._patrol.truth(frame, frame))
        return Collage(self._patrol.draw(frame), [] if kind == NEITHER else [(kind, self._patrol.silhouette(frame))])

    def _pick(self, kind: int) -> int:
        odds = self._odds[kind]
        return int(np.searchsorted(odds, self._rng.uniform(0, odds[-1])))

    def _paste(self, collage: Collage, pixels: Pixels, mask: Pixels, size: float, centre: np.ndarray) -> Pixels:
        rng, side = self._rng, len(collage.pixels)
        left, top, width, height = cv2.boundingRect(mask)
        # Portraits were squeezed square, so their true shape is unknown: try them all.
        stretch = size / np.sqrt(width * height) * np.exp(np.array([1, -1]) * rng.normal(0.03, 0.12))
        layers = scale(cv2.merge([pixels, mask]), np.maximum(8, np.round(stretch * len(mask))).astype(int).tolist())
        turn = _random_turn(rng, stretch * [left + width / 2, top + height / 2], centre)
        layers = cv2.warpAffine(layers, turn, (side, side), borderMode=cv2.BORDER_REPLICATE)
        frame = cv2.warpAffine(np.ones(np.round(stretch[::-1] * len(mask)).astype(int), np.float32), turn, (side, side))
        pixels, shape = cv2.cvtColor(layers, cv2.COLOR_RGBA2RGB), layers[..., 3] * frame / 255
        cover = (
            _feather(shape, frame, size)
            if rng.random() < 0.5
            else cv2.GaussianBlur(shape, (0, 0), rng.uniform(0.3, 0.9))
        )
        pixels = _relight(pixels, collage.pixels, cover, rng)
        collage.pixels = cv2.blendLinear(pixels, collage.pixels, cover, 1 - cover)
        collage.animals = [(kind, (hidden * (1 - cover)).astype(np.uint8)) for kind, hidden in collage.animals]
        return (255 * shape * cover).astype(np.uint8)


def scale(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    shrinking = size[0] < 0.8 * pixels.shape[1]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR)


def _random_turn(rng: Random, source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """A mirroring or not, and a tilt, that take `source` to `target`. Cats sleep at every angle."""
    angle = rng.uniform(-180, 180) if rng.random() < 0.15 else rng.normal(0, 14)
    turn = cv2.getRotationMatrix2D((0, 0), angle, 1) * [rng.choice([-1, 1]), 1, 0]
    turn[:, 2] = target - turn[:, :2] @ source
    return turn


def _feather(shape: np.ndarray, frame: np.ndarray, size: float) -> np.ndarray:
    """A cover that takes in the animal's own surroundings and fades out before the edge of its photo."""
    reach, edge = (2 * round(size * 0.3) + 1,) * 2, (2 * round(size * 0.06) + 1,) * 2
    return np.minimum(4 * cv2.blur(shape, reach), 2 * cv2.blur(frame, edge) - 1).clip(0, 1)


def _relight(pixels: Pixels, scene: Pixels, cover: np.ndarray, rng: Random) -> Pixels:
    """Lend the pasted thing some of the brightness and colour of what it covers, so that it doesn't stand out."""
    place = (cover > 0.5).view(np.uint8)
    theirs, own = (np.array(cv2.mean(each, place)[:3]) + 25 for each in (scene, pixels))
    return regrade(pixels, gamma=log_uniform(rng, 0.85, 1.25), gains=(theirs / own) ** rng.uniform(0, 0.5))


def _without(portrait: Pixels, mask: Pixels) -> Pixels:
    """The widest strip of the portrait that lies beside its animal, mirrored out to a square."""
    left, top, width, height = cv2.boundingRect(mask)
    strips = [
        portrait[: max(0, top - 12)],
        portrait[top + height + 12 :],
        portrait[:, : max(0, left - 12)],
        portrait[:, left + width + 12 :],
    ]
    strip = max(strips, key=np.size) if width and max(map(np.size, strips)) else np.zeros_like(portrait)
    return cv2.copyMakeBorder(strip, 0, 256 - strip.shape[0], 0, 256 - strip.shape[1], cv2.BORDER_REFLECT)
