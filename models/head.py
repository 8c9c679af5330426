"""The linear head, fitted to what the quantised graph really computes."""

from collections.abc import Iterable
from itertools import islice

import numpy as np
import onnx
from onnx import numpy_helper
from sklearn.linear_model import LogisticRegression

from edgeghost.adapt.anchors import Anchors
from models.photos import CAT, DOG
from models.sightings import Sighting

CLOSE_FEATURES = 1280
# Each look's columns among the features, its weight decay, and its say in the answer. The decay is strong, because a
# close fit to pedigree portraits does worse on everyday animals. The first look is a poor judge alone, but it sees
# the whole picture, and so doubts a speck that merely resembles a cat from close up.
LOOKS = ((np.s_[:CLOSE_FEATURES], 0.3, 0.65), (np.s_[CLOSE_FEATURES:], 0.1, 0.35))
# Added to each class's logit. A running dog is harder to tell than any portrait of one, so it has the benefit of doubt.
LEANING = (0, 0.5, 0)
ANCHOR_PORTRAITS, ANCHOR_EXAMPLES, ANCHOR_RANK = {CAT: 600, DOG: 200}, 1200, 160


def fit_head(model: onnx.ModelProto, examples: Iterable[Sighting]) -> None:
    """Write the head into the model, with the anchors that `edgeghost adapt` needs."""
    features, kinds = _columns(examples)
    weights, bias = [], np.array(LEANING)
    for columns, decay, say in LOOKS:
        fitted = LogisticRegression(C=1 / (decay * len(kinds)), max_iter=500)
        fitted.fit(features[:, columns].astype(float), kinds)
        weights.append(say * fitted.coef_)
        bias += say * fitted.intercept_
    weight = np.hstack(weights)
    for constant, values in zip(_head(model), (weight, bias), strict=True):
        constant.CopyFrom(numpy_helper.from_array(np.float32(values), constant.name))
    Anchors.of(features, kinds, features @ weight.T + bias).store(model)


def fuller_anchors(model: onnx.ModelProto, examples: Iterable[Sighting], portraits: Iterable[Sighting]) -> Anchors:
    """With plain portraits, and axes enough to tell breeds apart: else silencing a poster hides its breed."""
    features, kinds = _columns(portraits)
    chosen = np.concatenate([np.flatnonzero(kinds == kind)[:count] for kind, count in ANCHOR_PORTRAITS.items()])
    others, other_kinds = _columns(islice(examples, ANCHOR_EXAMPLES))
    features, kinds = np.vstack([features[chosen], others]), np.append(kinds[chosen], other_kinds)
    weight, bias = map(numpy_helper.to_array, _head(model))
    return Anchors.of(features, kinds, features @ weight.T + bias, count=len(kinds), rank=ANCHOR_RANK)


def _columns(examples: Iterable[Sighting]) -> tuple[np.ndarray, np.ndarray]:
    features, kinds = zip(*((each.features, each.kind) for each in examples), strict=True)
    return np.array(features), np.array(kinds)


def _head(model: onnx.ModelProto) -> tuple[onnx.TensorProto, onnx.TensorProto]:
    constants = {constant.name: constant for constant in model.graph.initializer}
    return constants["head.weight"], constants["head.bias"]
