"""What only a model's nodes can tell. Models that describe themselves never import this."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import onnx
from google.protobuf.message import DecodeError, Message

from edgeghost.errors import ModelError

Ending = Literal["softmax", "sigmoid", "linear", "other"]

_ENDINGS: dict[str, Ending] = {
    "Softmax": "softmax",
    "Sigmoid": "sigmoid",
    "HardSigmoid": "sigmoid",
    "LogSoftmax": "linear",  # Log-probabilities are logits: their softmax is the probabilities.
    **dict.fromkeys(["Gemm", "MatMul", "Conv", "Einsum", "BatchNormalization"], "linear"),
    **dict.fromkeys(["QGemm", "QLinearMatMul", "QLinearConv", "MatMulInteger", "ConvInteger"], "linear"),
}
_ARITHMETIC = {"Add", "Sub", "Mul", "Div", "Neg", "Sum", "Mean"}
_KEEP_THE_KIND = {
    *("Identity", "Cast", "Dropout", "ZipMap", "QuantizeLinear", "DequantizeLinear"),
    *("Reshape", "Flatten", "Squeeze", "Unsqueeze", "Transpose", "Expand", "Gather", "Slice", "Split"),
    *("GlobalAveragePool", "GlobalMaxPool", "AveragePool", "MaxPool", "ReduceMean", "ReduceMax"),
}


class Graph:
    """A parsed ONNX file, without the weights of its side files."""

    def __init__(self, path: Path) -> None:
        try:
            self._model = onnx.load(path, format="protobuf", load_external_data=False)
        except DecodeError:
            raise ModelError(f"{path} is cut short or isn't ONNX. Copy or export it again.") from None
        self._makers = {name: node for node in self._model.graph.node for name in node.output}

    def side_files(self) -> tuple[str, ...]:
        """The files that hold weights, as the graph spells them."""
        entries = (entry for tensor in _tensors(self._model) for entry in tensor.external_data)
        return tuple(sorted({entry.value for entry in entries if entry.key == "location"}))

    def class_names(self) -> list[str] | None:
        """The names that a scikit-learn export keeps in its nodes."""
        for node in self._model.graph.node:
            for attribute in node.attribute:
                if attribute.name == "classlabels_strings":
                    return [name.decode(errors="replace") for name in attribute.strings]
        return None

    def ending(self, output: str, depth: int = 12) -> Ending:
        """The last step that decides whether `output` holds probabilities or logits."""
        node = self._makers.get(output)
        while node is not None and node.op_type in _KEEP_THE_KIND:
            node = self._makers.get(node.input[0])
        if node is None or depth == 0:
            return "other"
        if node.op_type in _ARITHMETIC:
            # A bias or a temperature leaves logits as they are; arithmetic on probabilities could be anything.
            before = {self.ending(name, depth - 1) for name in node.input}
            return "other" if before & {"softmax", "sigmoid"} else "linear"
        return _ENDINGS.get(node.op_type, "other")


def _tensors(message: Message) -> Iterator[onnx.TensorProto]:
    """Every tensor, wherever it sits: initialisers, attributes, branches and functions."""
    if isinstance(message, onnx.TensorProto):
        yield message
        return
    for field, value in message.ListFields():
        if field.message_type is not None:
            for part in [value] if isinstance(value, Message) else value:
                yield from _tensors(part)
