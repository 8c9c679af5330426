"""Make the default model: `python -m models.train --data DIR`."""

import argparse
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np
import onnx
import torch

from edgeghost.adapt.anchors import FULLER
from models.camera import Random
from models.close_look import pretrained, train_close_look
from models.collage import Studio
from models.finder import Finder, train_finder
from models.head import fit_head, fuller_anchors
from models.masks import outline_animals
from models.network import build
from models.photos import read_photos
from models.sightings import portrait_sightings, sightings

SHIPPED = Path(__file__).parents[1] / "edgeghost" / "model" / "default.onnx"
FINDER_STEPS = 5000
CLOSE_STEPS = 2000
HEAD_EXAMPLES = 16_000

T = TypeVar("T")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds portraits/ and scenes/")
    parser.add_argument("--out", type=Path, default=SHIPPED, help="the ONNX file to write (default: the shipped one)")
    parser.add_argument(
        "--keep", type=Path, help="a folder in which to keep, and find again, the masks and the two nets"
    )
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    # One thread, so that sums are made in one order.
    torch.set_num_threads(1)
    cv2.setNumThreads(0)

    def start(stage: int) -> Random:
        """Each stage has its own random numbers, so that it doesn't matter whether the earlier ones were kept."""
        torch.manual_seed(options.seed)
        cv2.setRNGSeed(options.seed)
        return np.random.default_rng([options.seed, stage])

    photos = read_photos(options.data)
    start(0)
    masks = _kept(options.keep, "masks.pt", lambda: torch.from_numpy(np.stack(outline_animals(photos.portraits))))

    def stage(number: int) -> tuple[Studio, Random]:
        rng = start(number)
        return Studio(photos, list(masks.numpy()), rng), rng

    finder, close_look = Finder().eval().requires_grad_(False), pretrained()
    finder.load_state_dict(
        _kept(options.keep, "finder.pt", lambda: train_finder(*stage(1), steps=FINDER_STEPS).state_dict())
    )
    crops = sightings(build(finder, close_look, *stage(2)), *stage(3), side=320)
    close_look.load_state_dict(
        _kept(options.keep, "close-look.pt", lambda: train_close_look(crops, steps=CLOSE_STEPS).state_dict())
    )
    model = build(finder, close_look, *stage(4))
    fit_head(model, islice(sightings(model, *stage(5), side=480), HEAD_EXAMPLES))
    onnx.checker.check_model(model, full_check=True)
    onnx.save(model, options.out)
    examples, portraits = sightings(model, *stage(6), side=480), portrait_sightings(model, photos, start(7), side=480)
    options.out.with_suffix(FULLER).write_bytes(fuller_anchors(model, examples, portraits).to_bytes())
    print(f"Wrote {options.out}.")


def _kept(folder: Path | None, name: str, make: Callable[[], T]) -> T:
    if folder and (folder / name).exists():
        return torch.load(folder / name)
    result = make()
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
        torch.save(result, folder / name)
    return result


if __name__ == "__main__":
    main()
