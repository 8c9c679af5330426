"""Builders of tiny ONNX models whose scores are known exactly."""

from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from edgeghost.model.settings import to_toml
from edgeghost.picture import ArrayPicture

FLOAT = TensorProto.FLOAT
node = helper.make_node
tensor = helper.make_tensor_value_info


def save_model(path, nodes, inputs, outputs, constants=None, metadata=None, **saving):
    """Write a graph. `constants` are arrays by name; `saving` goes to `onnx.save`."""
    weights = [numpy_helper.from_array(np.asarray(value), name) for name, value in (constants or {}).items()]
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("ai.onnx.ml", 3)]
    graph = helper.make_graph(nodes, "test", inputs, outputs, weights)
    model = helper.make_model(graph, opset_imports=opsets, ir_version=9)
    helper.set_model_props(model, metadata or {})
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(model, path, **saving)
    return path


def redness_model(path, classes=("cat", "dog", "neither"), *, channel=0, **settings):
    """A self-describing model that gives its first class the picture's mean red / 255.

    The other classes share the rest, and `where` is the reddest cell of the picture. With `channel` 1 or 2 it
    looks at green or blue. `settings` join its metadata: `positive="defect"`, say.
    """
    others = len(classes) - 1
    nodes = [
        node("Gather", ["image", "channel"], ["bytes"], axis=3),
        node("Cast", ["bytes"], ["where"], to=FLOAT),
        node("ReduceMean", ["where"], ["mean"], axes=[1, 2], keepdims=0),
        node("Div", ["mean", "white"], ["redness"]),
        node("Mul", ["redness", "slopes"], ["sloped"]),
        node("Add", ["sloped", "starts"], ["probabilities"]),
    ]
    constants = {
        "channel": np.int64(channel),
        "white": np.float32(255),
        "slopes": np.float32([[1] + [-1 / others] * others]),
        "starts": np.float32([[0] + [1 / others] * others]),
    }
    described = {
        "classes": list(classes),
        "scores": "probabilities",
        "channels": "RGB",
        "resize": "area",
        "pixels": 64 * 64,
        "multiple": 8,
        "filter": "area",
    }
    inputs = [tensor("image", TensorProto.UINT8, [1, "height", "width", 3])]
    outputs = [tensor("probabilities", FLOAT, [1, len(classes)]), tensor("where", FLOAT, [1, "h", "w"])]
    return save_model(path, nodes, inputs, outputs, constants, {"edgeghost": to_toml(described | settings)})


def colour_model(
    path, weights, bias, *, endings=(), shape=(1, 3, 8, 8), dtype=FLOAT, output_shape=None, metadata=None, **saving
):
    """A model that says nothing of itself. Its logits are each channel's mean @ `weights` + `bias`.

    `endings` are operators that follow, such as Softmax.
    """
    weights = np.float32(weights).reshape(-1, len(bias))
    planar = shape[1] == len(weights)
    output_shape = output_shape or [shape[0], len(bias)]
    names = [f"step{n}" for n in range(len(endings) + 1)]
    nodes = [
        node("Cast", ["input"], ["floats"], to=FLOAT),
        node("ReduceMean", ["floats"], ["means"], axes=[2, 3] if planar else [1, 2], keepdims=0),
        node("Gemm", ["means", "weights", "bias"], [names[0]]),
        *(node(ending, [names[n]], [names[n + 1]]) for n, ending in enumerate(endings)),
        node("Reshape", [names[-1], "shape"], ["output"]),
    ]
    sides = np.int64([side if isinstance(side, int) else -1 for side in output_shape])
    constants = {"weights": weights, "bias": np.float32(bias), "shape": sides}
    ports = [tensor("input", dtype, shape)], [tensor("output", FLOAT, output_shape)]
    return save_model(path, nodes, *ports, constants, metadata, **saving)


def constant_model(path, logits, **options):
    """A `colour_model` that gives the same logits for every picture."""
    return colour_model(path, np.zeros((3, len(logits))), logits, **options)


def describe(model, **settings):
    """Write the settings file beside a model: plain preprocessing, but for `settings`. None leaves one out."""
    plain = {"classes": ["cat", "dog"], "channels": "RGB", "resize": "stretch", "range": [0, 1]}
    stated = {key: value for key, value in (plain | settings).items() if value is not None}
    model.with_suffix(".toml").write_text(to_toml(stated), encoding="utf-8")
    return model


def flat_picture(red, green=0, blue=0, size=(40, 30)):
    return ArrayPicture(np.full((size[1], size[0], 3), (red, green, blue), np.uint8))
