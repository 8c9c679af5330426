"""Write PyTorch layers into an ONNX graph in 8 bits.

Sample pictures go through each layer as it is written, both exactly and as quantised. The exact values choose each
tensor's range, and the difference between the two corrects each bias.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn
from torch.nn import functional

from models.fitting import DEVIATION, MEAN

# Without VNNI, x86 sums pairs of byte products in 16 bits, which holds 2 × 255 × 64 and little more.
WEIGHT_LIMIT = 64


class Graph:
    """ONNX nodes and constants, named in the order in which they are added."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def add(self, operator: str, *inputs: Any, name: str | None = None, **attributes: Any) -> str:
        """Add a node and return its output's name. An input that isn't a name becomes a constant."""
        name = name or f"{operator}_{len(self.nodes)}"
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        self.nodes.append(helper.make_node(operator, names, [name], **attributes))
        return name

    def constant(self, value: Any, name: str | None = None) -> str:
        array = np.asarray(value)
        name = name or f"constant_{len(self.constants)}"
        self.constants.append(
            numpy_helper.from_array(array.astype(np.float32) if array.dtype == float else array, name)
        )
        return name


@dataclass(frozen=True)
class Maps:
    """A tensor of bytes in the graph, what its bytes mean, and the samples' values there."""

    name: str
    step: float
    zero: int
    exact: Tensor
    rounded: Tensor

    @classmethod
    def of_pixels(cls, name: str, samples: Tensor) -> "Maps":
        return cls(name, 1 / DEVIATION, MEAN, samples, samples)

    def as_floats(self, graph: Graph) -> str:
        return graph.add("DequantizeLinear", self.name, self.step, np.uint8(self.zero))


def quantise(graph: Graph, name: str, exact: Tensor, rounded: Tensor, *, relu: bool = False) -> Maps:
    """Round a float tensor to bytes. A range that starts at 0 does a ReLU's work."""
    exact = exact.relu() if relu else exact
    sample = exact.flatten()[:: 1 + exact.numel() // 400_000 * 2]
    low, high = min(0, sample.min().item()), sample.max().item()
    grids = [((high - low) * share / 255, round(-255 * low / (high - low))) for share in np.linspace(0.4, 1.1, 15)]
    step, zero = min(grids, key=lambda grid: (_round(sample, *grid) - sample).abs().pow(2.4).sum().item())
    return Maps(graph.add("QuantizeLinear", name, step, np.uint8(zero)), step, zero, exact, _round(rounded, step, zero))


def convolve(graph: Graph, maps: Maps, conv: nn.Conv2d, *, relu: bool = False) -> Maps:
    steps = conv.weight.abs().amax((1, 2, 3)).clamp(min=1e-5) / WEIGHT_LIMIT
    whole = (conv.weight / steps[:, None, None, None]).round()
    exact = conv(maps.exact)
    unbiased = functional.conv2d(
        maps.rounded, whole * steps[:, None, None, None], None, conv.stride, conv.padding, conv.dilation, conv.groups
    )
    bias = (exact - unbiased).mean((0, 2, 3))
    bias_steps = steps * maps.step
    name = graph.add(
        "Conv",
        maps.as_floats(graph),
        graph.add("DequantizeLinear", whole.to(torch.int8), steps, np.zeros(len(steps), np.int8), axis=0),
        graph.add("DequantizeLinear", (bias / bias_steps).round().clamp(-(2**30), 2**30).int(), bias_steps, axis=0),
        strides=conv.stride,
        dilations=conv.dilation,
        pads=conv.padding * 2,
        group=conv.groups,
    )
    return quantise(graph, name, exact, unbiased + bias[:, None, None], relu=relu)


def add(graph: Graph, one: Maps, other: Maps, *, relu: bool = False) -> Maps:
    name = graph.add("Add", one.as_floats(graph), other.as_floats(graph))
    return quantise(graph, name, one.exact + other.exact, one.rounded + other.rounded, relu=relu)


def average(graph: Graph, maps: Maps) -> Maps:
    name = graph.add("GlobalAveragePool", maps.as_floats(graph))
    return quantise(graph, name, *(values.mean((2, 3), keepdim=True) for values in (maps.exact, maps.rounded)))


def layers(graph: Graph, maps: Maps, module: nn.Module) -> Maps:
    """Write a stack of timm's MobileNetV4 blocks."""
    parts = list(module.children())
    if parts and isinstance(parts[0], nn.Conv2d):
        conv, norm = parts[:2]
        return convolve(graph, maps, nn.utils.fuse_conv_bn_eval(conv, norm), relu=isinstance(norm.act, nn.ReLU))
    result = maps
    for part in parts:
        result = layers(graph, result, part)
    return add(graph, maps, result) if getattr(module, "has_skip", False) else result


def _round(values: Tensor, step: float, zero: int) -> Tensor:
    return (values / step).round().clamp(-zero, 255 - zero) * step
