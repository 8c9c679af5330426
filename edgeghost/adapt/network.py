"""An ONNX classifier taken apart: a frozen backbone that gives features, and a linear head that can be replaced."""

import copy
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from edgeghost.adapt.anchors import Anchors, Matrix
from edgeghost.errors import ModelError
from edgeghost.model import Classifier
from edgeghost.model.describe import METADATA_KEY
from edgeghost.model.runtime import Session
from edgeghost.model.settings import Settings, to_toml

LEAST_CROP = "crop.least"
"""A model that looks closely at one part of the picture may give this name to that part's least side."""
MOST_BYTES = 2**30


@dataclass(frozen=True, eq=False)
class Head:
    """A linear layer with a row of `weight` for each class."""

    weight: Matrix
    bias: Matrix

    def logits(self, features: Matrix) -> Matrix:
        return features @ self.weight.T + self.bias


@dataclass(frozen=True, eq=False)
class Network:
    """A classifier's graph, and the place of its head in it."""

    classifier: Classifier
    graph: onnx.ModelProto
    head: Head
    features: str
    """The name of what goes into the head."""
    tail: tuple[onnx.NodeProto, ...]
    """The nodes from there to the output."""

    @classmethod
    def of(cls, classifier: Classifier) -> "Network":
        """Find the head: a linear layer in float32, then at most a softmax."""
        if classifier.size_bytes > MOST_BYTES:
            raise _refusal(classifier, "it is over the limit of 1 GiB")
        if classifier.settings["scores"].startswith("independent") or "output_class" in classifier.settings:
            raise _refusal(classifier, "it doesn't share one probability out among its classes")
        model = onnx.load(classifier.path, format="protobuf")
        if (found := _find_head(model.graph, classifier.settings["output"])) is None:
            raise _refusal(classifier, "it doesn't end in a linear layer (Gemm, or MatMul and Add) in float32")
        return cls(classifier, model, *found)

    def versions(self) -> list["Network"]:
        """This network and, if it crops to an animal, one that doesn't: other classes may lie outside the crop."""
        crops = any(constant.name == LEAST_CROP for constant in self.graph.graph.initializer)
        return [self, self._uncropped()] if crops else [self]

    def _uncropped(self) -> "Network":
        model = copy.deepcopy(self.graph)
        (least,) = (constant for constant in model.graph.initializer if constant.name == LEAST_CROP)
        least.CopyFrom(numpy_helper.from_array(np.full_like(numpy_helper.to_array(least), 1e6), LEAST_CROP))
        return Network(self.classifier, model, self.head, self.features, self.tail)

    def backbone(self) -> Callable[[NDArray[Any]], Matrix]:
        """A function from a prepared picture to its features. Several threads may call it at once."""
        probe = copy.deepcopy(self.graph)
        probe.graph.output.append(helper.make_empty_tensor_value_info(self.features))
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, self.classifier.path.name)
            path.write_bytes(probe.SerializeToString())
            session = Session(path)
        width = self.head.weight.shape[1]
        return lambda prepared: session.run([self.features], prepared)[0].reshape(-1, width)[0]

    def rebuilt(self, head: Head, settings: Settings, anchors: Anchors | None, notes: Mapping[str, str]) -> bytes:
        """A self-describing file with another head. `settings` go over the old ones, and `notes` are its metadata."""
        model = copy.deepcopy(self.graph)
        graph, output = model.graph, self.classifier.settings["output"]
        for node in self.tail:
            graph.node.remove(node)
        needed = {name for node in graph.node for name in node.input}
        old = {name for node in self.tail for name in (*node.input, *node.output)} - needed - {self.features}
        for listing in (graph.initializer, graph.input, graph.value_info):
            for entry in [entry for entry in listing if entry.name in old]:
                listing.remove(entry)
        _add_head(graph, head, self.features, output, softmax=self.tail[0].op_type == "Softmax")

        described = self.classifier.settings | settings | {"complete": True}
        if described["classes"] != self.classifier.settings["classes"]:
            # Any other output, such as where the model looks, is about the old classes.
            for entry in [entry for entry in graph.output if entry.name != output]:
                graph.output.remove(entry)
        helper.set_model_props(model, {METADATA_KEY: to_toml(described), **notes})
        if anchors:
            anchors.store(model)
        return bytes(model.SerializeToString())


def _find_head(graph: onnx.GraphProto, output: str) -> tuple[Head, str, tuple[onnx.NodeProto, ...]] | None:
    makers = {name: node for node in graph.node for name in node.output}
    tail = []
    for optional in ("Softmax", "Add"):
        if output in makers and makers[output].op_type == optional:
            tail.append(makers[output])
            output = next((name for name in makers[output].input if name in makers), "")
    if output not in makers or makers[output].op_type not in ("Gemm", "MatMul"):
        return None
    tail.append(layer := makers[output])
    options = {each.name: helper.get_attribute_value(each) for each in layer.attribute}
    made = {name for node in tail for name in node.output}
    _, *names = (name for node in reversed(tail) for name in node.input if name and name not in made)
    constants = {each.name: each for each in graph.initializer if each.data_type == onnx.TensorProto.FLOAT}
    shared = made.intersection(name for node in graph.node if node not in tail for name in node.input)
    unusual = any(options.get(key, usual) != usual for key, usual in (("alpha", 1), ("beta", 1), ("transA", 0)))
    if shared or unusual or not constants.keys() >= set(names):
        return None
    weight, *biases = (numpy_helper.to_array(constants[name]) for name in names)
    weight = weight if options.get("transB") else weight.T
    bias = sum((each.ravel() for each in biases), np.zeros(len(weight), np.float32))
    return (Head(weight, bias), layer.input[0], tuple(tail)) if weight.ndim == 2 and len(weight) > 1 else None


def _add_head(graph: onnx.GraphProto, head: Head, features: str, output: str, *, softmax: bool) -> None:
    logits = "logits" if softmax else output
    constants = {"head.weight": head.weight, "head.bias": head.bias}
    graph.initializer.extend(numpy_helper.from_array(value.astype("f4"), name) for name, value in constants.items())
    graph.node.append(helper.make_node("Gemm", [features, *constants], [logits], transB=1))
    if softmax:
        graph.node.append(helper.make_node("Softmax", [logits], [output]))
    for entry in graph.output:
        if entry.name in (logits, output) and entry.type.tensor_type.shape.dim:
            entry.type.tensor_type.shape.dim[-1].dim_value = len(head.bias)


def _refusal(classifier: Classifier, reason: str) -> ModelError:
    return ModelError(
        f"{classifier.name} can't be adapted: {reason}. Retrain it where it was made, "
        "or learn your classes on the shipped model: edgeghost adapt FOLDER --model default"
    )
