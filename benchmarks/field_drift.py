"""False drift warnings on steady sites with days and nights, and how soon real shifts are noticed.

The pictures are lit, darkened and blurred by this script, and measured by the product. The scores don't move with
them, which is the harder case. Without --data the places are the demo's drawn corridors.
Run: python -m benchmarks.field_drift [--sites 2] [--data FOLDER]
"""

import argparse
from pathlib import Path

import cv2
import numpy as np
from rich.console import Console
from rich.table import Table

from benchmarks.field_world import Population
from edgeghost.field.scenes import Scenes
from edgeghost.picture import look

POPULATION = Population.normal(0.1, 0.99, "over-confident")
SIZE = (320, 240)
VIEWS = 40
GAINS = np.geomspace(0.2, 1.4, 12)
PER_DAY, DAYS, DAYS_COVERED = 1000, 30, 2
CHECK_EVERY, PATIENCE, STARTS = 20, 200, 10
CAMERAS = {"fixed camera": 1, "walked through 4 rooms": 4, "every capture elsewhere": VIEWS}
"""How many places each kind of site shows."""


def photos(data):
    """A function that gives the place with some number."""
    if data is None:
        from edgeghost.sources.patrol import Patrol

        patrol = Patrol(0, 600, fps=1)
        return lambda number: patrol.draw(number % len(patrol))
    paths = sorted((data / "scenes" / "train" / "neither").glob("*.jpg"))
    return lambda number: cv2.imread(str(paths[number % len(paths)]), cv2.IMREAD_COLOR_RGB)


def views(photo, places, random):
    """Views of some places. A fixed camera shakes a little, and in a third of the views something passes."""
    numbers, found = random.integers(10_000, size=places), []
    for view in range(VIEWS):
        pixels = cv2.resize(photo(numbers[view * places // VIEWS]), (400, 300), interpolation=cv2.INTER_AREA)
        left, top = random.integers(4 if places == 1 else 60, size=2)
        pixels = pixels[top : top + SIZE[1], left : left + SIZE[0]].copy()
        if random.random() < 1 / 3:
            pixels[100:200, 100:200] = cv2.resize(photo(random.integers(10_000)), (100, 100))
        found.append(pixels)
    return found


def lit(pixels, gain, noise):
    """Dusk is red, and the night is dim and noisy."""
    dusk = np.exp(-(np.log(gain / 0.55) ** 2) / 0.08)
    tint = (gain * (1 + 0.15 * dusk), gain, gain * (1 - 0.15 * dusk), 0)
    return cv2.addWeighted(
        cv2.multiply(pixels, tint), 1, noise, 0.1 / max(gain, 0.2) ** 0.5, -1 / max(gain, 0.2) ** 0.5
    )


SHIFTS = {
    "dark": lambda pixels: pixels // 8,
    "blurred": lambda pixels: cv2.GaussianBlur(pixels, (0, 0), 4),
    "covered": lambda pixels: np.full_like(pixels, pixels.mean() / 6),
}


def looks(pictures, random):
    """The look of each view in each light."""
    noise = random.normal(10, 4, (*SIZE[::-1], 3)).clip(0).astype(np.uint8) * 3
    return np.array([[look(lit(pixels, gain, noise)) for gain in GAINS] for pixels in pictures])


def timeline(places, random):
    """Each capture's view, light and score. The weather wanders, and cats are three times as common at night."""
    size = PER_DAY * (DAYS + DAYS_COVERED)
    daylight = np.clip(0.5 + 2 * np.sin(2 * np.pi * np.arange(size) / PER_DAY), 0, 1)
    weather = np.exp(np.interp(np.arange(size), np.arange(0, size, 200), random.normal(0, 0.15, size // 200)))
    light = np.abs(np.log(GAINS / (0.25 + 0.75 * daylight * weather)[:, None])).argmin(axis=1)
    stay = 15 if places < VIEWS else 1
    place = np.repeat(random.integers(places, size=size), stay)[:size]
    view = place * (VIEWS // places) + random.integers(VIEWS // places, size=size)
    return view, light, POPULATION.draw(random, size, 0.15 - 0.1 * daylight)[1]


def warnings(rows, first):
    """The departure, or None, as the log grows from `first` captures to its whole length."""
    scenes = Scenes()
    for length in range(first + CHECK_EVERY, len(rows) + 1, CHECK_EVERY):
        yield scenes.departure(lambda start, stop: rows[start:stop], covered=PER_DAY * DAYS_COVERED, length=length)


def site(photo, places, random):
    """A month's false warnings, and for each shift, begun at several times, how many captures it took to notice."""
    pictures = views(photo, places, random)
    view, light, scores = timeline(places, random)
    rows = np.column_stack([scores, looks(pictures, random)[view, light]])
    warned = np.array([each is not None for each in warnings(rows, PER_DAY * DAYS_COVERED)])
    shifts = {name: [shift(each) for each in pictures] for name, shift in SHIFTS.items()}
    # Where every capture is somewhere else, the only new thing is to stay in one place.
    shifts["new place"] = views(photo, places if places < VIEWS else 1, random)
    delays = {}
    for name, changed in shifts.items():
        new, delays[name] = looks(changed, random), []
        for start in random.integers(PER_DAY * DAYS_COVERED, PER_DAY * DAYS, size=STARTS):
            span, shifted = slice(start, start + PATIENCE), rows[: start + PATIENCE].copy()
            shifted[span, 1:] = new[view[span], light[span]]
            found = (CHECK_EVERY * turn for turn, each in enumerate(warnings(shifted, start), 1) if each)
            delays[name].append(next(found, np.inf))
    return int(np.count_nonzero(np.diff(warned.astype(int), prepend=0) == 1)), delays


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sites", type=int, default=2, help="of each kind")
    parser.add_argument("--data", type=Path, help="a folder with scenes/train/neither, for real photos")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    photo, shifts = photos(options.data), (*SHIFTS, "new place")
    table = Table("site", f"false warnings in {DAYS} days", *shifts)
    table.caption = f"{options.sites} sites each. Shifts: noticed within {PATIENCE} captures, and the median delay."
    for camera, places in CAMERAS.items():
        false, delays = zip(
            *(site(photo, places, np.random.default_rng(seed)) for seed in range(options.sites)), strict=True
        )
        pooled = (np.concatenate([each[name] for each in delays]) for name in shifts)
        cells = (f"{np.isfinite(each).mean():.0%}, {np.median(each):.0f}" for each in pooled)
        table.add_row(camera, f"mean {np.mean(false):.2f}, most {max(false)}", *cells)
    Console(width=120).print(table)


if __name__ == "__main__":
    main()
