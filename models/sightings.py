"""Examples for the second look: the crops that the quantised finder really picks."""

import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper

from models.camera import Random, degrade, log_uniform
from models.collage import Collage, Studio, scale
from models.crop import FOCUS
from models.photos import CAT, DOG, NEITHER, Photos, Pixels


@dataclass(frozen=True)
class Sighting:
    """A crop as the camera gave it and as it was before, its class, and the model's features for it."""

    kind: int
    pixels: Pixels
    clean: Pixels
    features: np.ndarray


def sightings(model: onnx.ModelProto, studio: Studio, rng: Random, *, side: int) -> Iterator[Sighting]:
    """Endless examples, but for those whose animal the finder missed.

    Pictures of every class have one `side`: the first look's features give a picture's size away.
    """
    look = _probe(model)
    while True:
        kind, collage = _example(studio, rng, side)
        pixels = degrade(collage.pixels, rng) if rng.random() < 0.7 else collage.pixels
        # The finder knows these scenes to be empty. Make it commit to a spot, as it will in new ones.
        features, box = look(pixels, FOCUS * (log_uniform(rng, 1, 16) if kind == NEITHER else 1))
        if all(mask[box].sum() > 0.4 * mask.sum() for _, mask in collage.animals):
            yield Sighting(kind, pixels[box], collage.pixels[box], features)


def portrait_sightings(model: onnx.ModelProto, photos: Photos, rng: Random, *, side: int) -> Iterator[Sighting]:
    """The portraits as they were taken, in a random order."""
    look = _probe(model)
    for index in rng.permutation(len(photos.portraits)):
        pixels = scale(photos.portraits[index], (side, side))
        features, box = look(pixels, FOCUS)
        yield Sighting(photos.kinds[index], pixels[box], pixels[box], features)


def _probe(model: onnx.ModelProto) -> Callable[[Pixels, float], tuple[np.ndarray, tuple[slice, slice]]]:
    """A function from a picture and the finder's focus to the model's features and the box that it looked at."""
    names = ["features", "crop.start", "crop.end"]
    probe = copy.deepcopy(model)
    probe.graph.output.extend(map(helper.make_empty_tensor_value_info, names))
    probe.graph.input.append(helper.make_tensor_value_info("crop.focus", TensorProto.FLOAT, []))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(probe.SerializeToString(), options)

    def look(pixels: Pixels, focus: float) -> tuple[np.ndarray, tuple[slice, slice]]:
        inputs = {"image": pixels[None], "crop.focus": np.array(focus, np.float32)}
        features, (top, left), (bottom, right) = session.run(names, inputs)
        return features[0], np.s_[top:bottom, left:right]

    return look


def _example(studio: Studio, rng: Random, side: int) -> tuple[int, Collage]:
    draw = rng.random()
    if draw < 0.04:
        frame = studio.drawn()
        return frame.animals[0][0] if frame.animals else NEITHER, frame
    kind = int(rng.choice([CAT, DOG]))
    if draw < 0.3:
        return kind, Collage(studio.portrait(kind, side))
    collage = studio.backdrop(side, extent=(0.35, 1))
    if draw < 0.62:
        return NEITHER, collage
    size, centre = log_uniform(rng, 56, 0.75 * side), rng.normal(side / 2, side / 12, 2)
    if draw < 0.66:
        kind = NEITHER
        studio.add_decoy(collage, size=size, centre=centre)
    else:
        studio.add_animal(collage, kind, size=size, centre=centre)
    if rng.random() < 0.25:
        studio.add_decoy(collage, size=size * 0.5, centre=centre + rng.normal(0, size * 0.35, 2))
    return kind, collage
