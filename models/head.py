"""The linear head, fitted to what the quantised graph really computes."""

from collections.abc import Iterable

import numpy as np
import onnx
from onnx import numpy_helper
from sklearn.linear_model import LogisticRegression

from edgeghost.adapt.anchors import Anchors
from models.sightings import Sighting

CLOSE_FEATURES = 1280
# Each look's columns among the features, its weight decay, and its say in the answer. The decay is strong, because a
# close fit to pedigree portraits does worse on everyday animals. The first look is a poor judge alone, but it sees
# the whole picture, and so doubts a speck that merely resembles a cat from close up.
LOOKS = ((np.s_[:CLOSE_FEATURES], 0.3, 0.65), (np.s_[CLOSE_FEATURES:], 0.1, 0.35))
# Added to each class's logit. A running dog is harder to tell than any portrait of one, so it has the benefit of doubt.
LEANING = (0, 0.5, 0)


def fit_head(model: onnx.ModelProto, examples: Iterable[Sighting]) -> None:
    """Write the head into the model, with the anchors that `edgeghost adapt` needs."""
    features, kinds = map(np.array, zip(*((each.features, each.kind) for each in examples), strict=True))
    weights, bias = [], np.array(LEANING)
    for columns, decay, say in LOOKS:
        fitted = LogisticRegression(C=1 / (decay * len(kinds)), max_iter=500)
        fitted.fit(features[:, columns].astype(float), kinds)
        weights.append(say * fitted.coef_)
        bias += say * fitted.intercept_
    weight = np.hstack(weights)
    constants = {constant.name: constant for constant in model.graph.initializer}
    for name, values in (("head.weight", weight), ("head.bias", bias)):
        constants[name].CopyFrom(numpy_helper.from_array(np.float32(values), name))
    Anchors.of(features, kinds, features @ weight.T + bias).store(model)
