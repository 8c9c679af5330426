"""The whole model as one ONNX graph: find the likeliest animal, crop it, and look at it closely."""

import json
from dataclasses import replace

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper
from torch import Tensor, nn
from torch.nn import functional

from models.camera import Random, degrade
from models.collage import Studio
from models.crop import CLOSE_SIDE, choose_box, cut_out
from models.finder import SHRINK, Finder, finder_example
from models.fitting import to_batch
from models.photos import CAT, CLASSES, DOG
from models.quantise import Graph, Maps, add, average, convolve, layers

# 640×360 is exactly a half of 720p and a third of 1080p, which scalers do fastest.
DESCRIPTION = f"""classes = {json.dumps(CLASSES)}
scores = "probabilities"
channels = "RGB"
resize = "area"
pixels = {640 * 360}
multiple = 8
filter = "area"
"""


@torch.no_grad()
def build(finder: Finder, backbone: nn.Module, studio: Studio, rng: Random) -> onnx.ModelProto:
    """The quantised model, with a head of zeros."""
    scenes = [finder_example(studio, rng).pixels for _ in range(48)]
    close_ups = [studio.portrait(kind, CLOSE_SIDE) for kind in (CAT, DOG) * 32]
    close_ups += [studio.backdrop(CLOSE_SIDE, extent=(0.2, 1)).pixels for _ in range(32)]

    graph = Graph()
    cells, overview = _first_look(graph, finder, to_batch([degrade(each, rng) for each in scenes]))
    crop = cut_out(graph, *choose_box(graph, cells))
    looks = [_second_look(graph, backbone, crop, to_batch([degrade(each, rng) for each in close_ups])), overview]
    graph.add("Flatten", graph.add("Concat", *(look.as_floats(graph) for look in looks), axis=1), name="features")
    weight = graph.constant(np.zeros((len(CLASSES), sum(look.exact.shape[1] for look in looks))), "head.weight")
    graph.add("Gemm", "features", weight, graph.constant(np.zeros(len(CLASSES)), "head.bias"), transB=1, name="logits")
    graph.add("Softmax", "logits", name="probabilities")

    inputs = [helper.make_tensor_value_info("image", TensorProto.UINT8, [1, "height", "width", 3])]
    outputs = [
        helper.make_tensor_value_info("probabilities", TensorProto.FLOAT, [1, len(CLASSES)]),
        helper.make_tensor_value_info("where", TensorProto.FLOAT, [1, "rows", "columns"]),
    ]
    body = helper.make_graph(graph.nodes, "edgeghost", inputs, outputs, graph.constants)
    model = helper.make_model(body, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    helper.set_model_props(model, {"edgeghost": DESCRIPTION})
    return model


def _first_look(graph: Graph, finder: Finder, samples: Tensor) -> tuple[str, Maps]:
    """The finder's cells, and its features averaged over the whole picture."""
    # Halving the picture is folded into the first layer, which reads every other row and averages pairs of columns.
    # onnxruntime is slow on 3 channels, so each 4 pixels of a row are read as one of 12, which moves no data.
    first, _, rest = finder.stem
    grouped = graph.add("Transpose", graph.add("Reshape", "image", [1, 0, -1, 12]), perm=[0, 3, 1, 2])
    patches = _conv(_enlarged_in_fours(first.weight)[:, :, ::2] / SHRINK, first.bias, stride=(4, 1), dilation=(2, 1))
    stem = convolve(graph, Maps.of_pixels(grouped, _enlarged_in_fours(samples)), patches, relu=True)
    fine = layers(graph, layers(graph, stem, rest), finder.fine)
    coarse = layers(graph, fine, finder.coarse)

    near = layers(graph, fine, finder.from_fine)
    far = _stretch(graph, layers(graph, coarse, finder.from_coarse), like=near)
    mixed = layers(graph, add(graph, near, far, relu=True), finder.mix)
    return graph.add("Conv", mixed.as_floats(graph), finder.cells.weight, finder.cells.bias), average(graph, coarse)


def _second_look(graph: Graph, backbone: nn.Module, crop: str, samples: Tensor) -> Maps:
    """The backbone's last features before its ImageNet classifier."""
    first = nn.utils.fuse_conv_bn_eval(backbone.conv_stem, backbone.bn1)
    weight, samples = (functional.pad(each, (0, 0, 0, 0, 0, 1)) for each in (first.weight, samples))
    pixels = Maps.of_pixels(graph.add("Transpose", crop, perm=[0, 3, 1, 2]), samples)
    stem = convolve(graph, pixels, _conv(weight, first.bias, stride=first.stride, padding=first.padding), relu=True)
    pooled = average(graph, layers(graph, stem, backbone.blocks))
    return layers(graph, pooled, nn.Sequential(backbone.conv_head, backbone.norm_head))


def _stretch(graph: Graph, maps: Maps, *, like: Maps) -> Maps:
    as_pytorch = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
    name = graph.add("Resize", maps.name, "", "", graph.add("Shape", like.name), **as_pytorch)
    exact, rounded = (functional.interpolate(each, like.exact.shape[2:]) for each in (maps.exact, maps.rounded))
    return replace(maps, name=name, exact=exact, rounded=rounded)


def _enlarged_in_fours(values: Tensor) -> Tensor:
    enlarged = functional.interpolate(values, scale_factor=SHRINK)
    return enlarged.unflatten(3, (-1, 4)).permute(0, 4, 1, 2, 3).flatten(1, 2)


def _conv(weight: Tensor, bias: Tensor, **options: tuple[int, int]) -> nn.Conv2d:
    conv = nn.Conv2d(weight.shape[1], len(weight), weight.shape[2:], **options).requires_grad_(False)
    conv.weight.data, conv.bias.data = weight, bias
    return conv
