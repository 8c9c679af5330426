"""The part of the graph between the two looks: from the finder's cells to a square of pixels."""

import numpy as np
from onnx import TensorProto

from models.finder import CELL, INTEREST, SHRINK
from models.quantise import Graph

CLOSE_SIDE = 176
MARGIN = 1.25
# Named in the graph: `edgeghost adapt` raises the least side, in pixels, to look at whole pictures.
LEAST, FOCUS = 112.0, 12.0


def choose_box(graph: Graph, cells: str) -> tuple[str, str]:
    """The centre and size, as columns of y and x in pixels, of a box around the most interesting cells.

    Each cell votes with its interest to a high power. One clear animal gets a tight box, and close rivals get one
    that takes them all in, so the score doesn't jump when the lead passes from one cell to another.
    """
    classes = graph.add("Softmax", graph.add("Slice", cells, [0], [3], [1]), axis=1)
    interest = graph.add("Mul", classes, np.reshape(INTEREST, (3, 1, 1)))
    where = graph.add("ReduceSum", interest, [1], keepdims=0, name="where")
    log_interest = graph.add("Log", graph.add("Add", graph.add("Reshape", where, [-1, 1]), 1e-12))
    votes = graph.add("Softmax", graph.add("Mul", log_interest, graph.constant(FOCUS, "crop.focus")), axis=0)

    index, columns = graph.add("Range", 0, graph.add("Size", where), 1), graph.add("Shape", where, start=2)
    places = graph.add("Concat", graph.add("Div", index, columns), graph.add("Mod", index, columns), axis=0)
    middles = graph.add("Add", _cast(graph, graph.add("Reshape", places, [2, -1]), TensorProto.FLOAT), 0.5)
    table = graph.add("Reshape", cells, [7, -1])
    sizes = graph.add("Exp", graph.add("Gather", table, [6, 5]))
    centres = graph.add("Add", middles, graph.add("Mul", graph.add("Gather", table, [4, 3]), sizes))

    centre = graph.add("MatMul", centres, votes)
    apart = graph.add("Mul", graph.add("Sub", centres, centre), np.sqrt(8))
    squares = graph.add("Add", graph.add("Mul", sizes, sizes), graph.add("Mul", apart, apart))
    log_size = graph.add("Mul", graph.add("Log", graph.add("MatMul", squares, votes)), 0.5)
    halfway_to_square = graph.add("Exp", graph.add("MatMul", [[0.75, 0.25], [0.25, 0.75]], log_size))
    scale = float(CELL * SHRINK)
    return graph.add("Mul", centre, scale), graph.add("Mul", halfway_to_square, scale * MARGIN)


def cut_out(graph: Graph, centre: str, size: str) -> str:
    """The box, moved inside the picture and scaled to a square, as [1, side, side, 4] bytes.

    The fourth channel is ignored. It lets onnxruntime use its fast kernel for the next layer.
    """
    centre, size = (graph.add("Reshape", column, [2]) for column in (centre, size))
    picture = _cast(graph, graph.add("Shape", "image", start=1, end=3), TensorProto.FLOAT)
    size = graph.add("Min", graph.add("Max", size, graph.constant(LEAST, "crop.least")), picture)
    start = graph.add("Max", graph.add("Sub", centre, graph.add("Mul", size, 0.5)), 0.0)
    start = graph.add("Min", start, graph.add("Sub", picture, size))
    corners = [
        graph.add("Cast", corner, to=TensorProto.INT64, name=name)
        for name, corner in (("crop.start", start), ("crop.end", graph.add("Add", start, size)))
    ]
    box = graph.add("Slice", "image", *corners, [1, 2])
    height, width = (graph.add("Shape", box, start=axis, end=axis + 1) for axis in (1, 2))
    rows = _resample(graph, graph.add("Flatten", box, axis=2), height, channels=[0])
    columns = _resample(graph, graph.add("Transpose", rows, perm=[1, 0]), width, channels=[0, 1, 2, 2])
    return graph.add("Reshape", graph.add("Transpose", columns, perm=[1, 0]), [1, CLOSE_SIDE, CLOSE_SIDE, 4])


def _resample(graph: Graph, lines: str, count: str, *, channels: list[int]) -> str:
    """Turn `count` lines of a matrix into CLOSE_SIDE, each the mean of two. A line has a row for each channel.

    Copying whole rows takes about a quarter of the time of onnxruntime's Resize.
    """
    length = _cast(graph, count, TensorProto.FLOAT)
    middles = graph.add("Mul", length, (np.arange(CLOSE_SIDE)[:, None] + 0.5) / CLOSE_SIDE)
    reach = graph.add("Max", graph.add("Mul", length, 0.25 / CLOSE_SIDE), 0.3)
    last = graph.add("Sub", count, 1)
    halves = []
    for direction in ("Sub", "Add"):
        nearest = graph.add("Min", _cast(graph, graph.add(direction, middles, reach), TensorProto.INT64), last)
        rows = graph.add("Reshape", graph.add("Add", graph.add("Mul", nearest, max(channels) + 1), channels), [-1])
        halves.append(graph.add("DequantizeLinear", graph.add("Gather", lines, rows), 0.5, np.uint8(0)))
    return graph.add("QuantizeLinear", graph.add("Add", *halves), 1.0, np.uint8(0))


def _cast(graph: Graph, name: str, kind: int) -> str:
    return graph.add("Cast", name, to=kind)
