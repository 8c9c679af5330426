"""The linear head, fitted to what the quantised graph really computes, on the crops that its finder really picks."""

import copy

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper
from sklearn.linear_model import LogisticRegression

from edgeghost.adapt.anchors import Anchors
from models.camera import Random, degrade, log_uniform
from models.collage import Collage, Studio
from models.crop import FOCUS
from models.photos import CAT, DOG, NEITHER

# The second look's features come first. The rest, from the first look, get no weight: they have learnt the
# collages too well. They are there for `edgeghost adapt`, whose classes may lie outside the crop.
CLOSE_FEATURES = 1280
# Strong, because a close fit to pedigree portraits does worse on everyday animals.
WEIGHT_DECAY = 0.14


def fit_head(model: onnx.ModelProto, studio: Studio, rng: Random, *, examples: int) -> None:
    features, kinds = gather(model, studio, rng, examples=examples)
    close = features[:, :CLOSE_FEATURES].astype(float)
    fitted = LogisticRegression(C=1 / (WEIGHT_DECAY * len(kinds)), max_iter=500).fit(close, kinds)
    weight = np.pad(fitted.coef_, [(0, 0), (0, features.shape[1] - CLOSE_FEATURES)]).astype(np.float32)
    bias = fitted.intercept_.astype(np.float32)
    constants = {constant.name: constant for constant in model.graph.initializer}
    for name, values in (("head.weight", weight), ("head.bias", bias)):
        constants[name].CopyFrom(numpy_helper.from_array(values, name))
    Anchors.of(features, kinds, features @ weight.T + bias).store(model)


def gather(model: onnx.ModelProto, studio: Studio, rng: Random, *, examples: int) -> tuple[np.ndarray, np.ndarray]:
    """The features and the class of each example, but for those whose animal the finder missed."""
    names = ["features", "crop.start", "crop.end"]
    probe = copy.deepcopy(model)
    probe.graph.output.extend(map(helper.make_empty_tensor_value_info, names))
    probe.graph.input.append(helper.make_tensor_value_info("crop.focus", TensorProto.FLOAT, []))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(probe.SerializeToString(), options)

    rows, kinds = [], []
    for _ in range(examples):
        kind, collage = _example(studio, rng)
        pixels = degrade(collage.pixels, rng) if rng.random() < 0.6 else collage.pixels
        # The finder knows these scenes to be empty. Make it commit to a spot, as it will in new ones.
        focus = np.array(FOCUS * (log_uniform(rng, 1, 16) if kind == NEITHER else 1), np.float32)
        features, (top, left), (bottom, right) = session.run(names, {"image": pixels[None], "crop.focus": focus})
        if all(mask[top:bottom, left:right].sum() > 0.4 * mask.sum() for _, mask in collage.animals):
            rows.append(features[0])
            kinds.append(kind)
    return np.array(rows), np.array(kinds)


def _example(studio: Studio, rng: Random) -> tuple[int, Collage]:
    draw = rng.random()
    if draw < 0.04:
        frame = studio.drawn()
        return frame.animals[0][0] if frame.animals else NEITHER, frame
    if draw < 0.36:
        return NEITHER, studio.backdrop(384, extent=(0.35, 1))
    kind = int(rng.choice([CAT, DOG]))
    if draw < 0.62:
        return kind, Collage(studio.portrait(kind, 320))
    collage = studio.backdrop(256, extent=(0.25, 0.8))
    size, centre = log_uniform(rng, 56, 220), rng.normal(128, 20, 2)
    if draw < 0.66:
        kind = NEITHER
        studio.add_decoy(collage, size=size, centre=centre)
    else:
        studio.add_animal(collage, kind, size=size, centre=centre)
    if rng.random() < 0.25:
        studio.add_decoy(collage, size=size * 0.5, centre=centre + rng.normal(0, size * 0.35, 2))
    return kind, collage
