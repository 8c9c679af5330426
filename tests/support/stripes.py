"""A small world for `adapt`: grey pictures of 8×8 tiles, whose bright rows are what they show.

A cat is row 0 and a dog row 1. The other rows are free for what a site adds; the last two hardly vary otherwise.
"""

import numpy as np
import onnx
from support.models import FLOAT, node, save_model, tensor
from support.videos import write_photo

from edgeghost.adapt.anchors import Anchors
from edgeghost.model.settings import to_toml
from edgeghost.site import Site

CLASSES = ("cat", "dog", "neither")
ORDINARY = {"cat": {0: 1}, "dog": {1: 1}, "neither": {}}
FOGGY = {"cat": {0: 0.3, 2: 0.8, 6: 1.2}, "dog": {1: 0.3, 3: 0.8, 6: -1.2}, "neither": {}}
"""A site where the model misses most cats, though something else gives them away."""
COAT = {0: 0.8, 6: 1.2, 7: -1.2}


def tiles(rows, random, noise=0.7):
    values = random.normal(0, noise, (8, 8)) * np.repeat([1, 0.2], [6, 2])[:, None]
    for row, brightness in rows.items():
        values[row] += brightness
    return values


def pixels(values):
    return (127.5 + 40 * values).clip(0, 255).astype(np.uint8)[..., None].repeat(8, 0).repeat(8, 1).repeat(3, 2)


def stripes_model(path, *, anchors=True, layer="Gemm", softmax=True):
    """Its features are the tiles, so its head can learn anything that a row shows."""
    weight, bias = np.eye(3, 8, dtype=np.float32).repeat(8, 1) * np.float32([[1], [1], [0]]), np.float32([-4, -4, 0])
    nodes = [node("ReduceMean", ["input"], ["grey"], axes=[1]), node("Flatten", ["grey"], ["tiles"])]
    if layer == "Gemm":
        nodes += [node("Gemm", ["tiles", "weight", "bias"], ["logits"])]
    else:
        nodes += [node("MatMul", ["tiles", "weight"], ["sums"]), node("Add", ["sums", "bias"], ["logits"])]
    nodes += [node("Softmax", ["logits"], ["output"])] * softmax
    described = {"classes": list(CLASSES), "channels": "RGB", "resize": "stretch", "filter": "area"}
    described |= {"range": [-127.5 / 40, 127.5 / 40], "scores": "probabilities" if softmax else "logits"}
    ports = [tensor("input", FLOAT, [1, 3, 8, 8])], [tensor(nodes[-1].output[0], FLOAT, [1, 3])]
    save_model(path, nodes, *ports, {"weight": weight.T, "bias": bias}, {"edgeghost": to_toml(described)})
    if anchors:
        random, kinds, model = np.random.default_rng(0), np.arange(600) % 3, onnx.load(path)
        features = np.array([tiles(ORDINARY[CLASSES[kind]], random).ravel() for kind in kinds])
        Anchors.of(features, kinds, features @ weight.T + bias).store(model)
        onnx.save(model, path)
    return path


def photograph(folder, things, each, *, seed=0):
    """A folder of class folders, with so many photos of each thing."""
    random = np.random.default_rng(seed)
    for name, rows in things.items():
        for number in range(each):
            write_photo(folder / name / f"{number:03}.png", pixels(tiles(rows, random)))
    return folder


def photograph_one(folder, rows, count, *, seed=0):
    """Photos of one and the same thing."""
    thing, random = tiles(rows, np.random.default_rng(0), 0.3), np.random.default_rng(seed)
    for number in range(count):
        write_photo(folder / f"{number:03}.png", pixels(thing + tiles({}, random, 0.15)))
    return folder


def label_by_folder(site_path, *, wrongly=lambda name: name):
    """Label every capture of the model in use after the folder that its photo lies in."""
    with Site(site_path) as site:
        captures = map(site.captures.get, site.log().id.tolist())
        site.labels.add([(each.id, wrongly(each.source.replace("\\", "/").split("/")[-2])) for each in captures])
