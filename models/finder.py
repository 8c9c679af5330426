"""The first look: where in the whole picture is an animal, and how large is it?"""

import cv2
import numpy as np
import timm
import torch
from timm.layers import ConvNormAct
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import fuse_conv_bn_eval

from models.camera import Random, degrade, log_uniform
from models.collage import Collage, Studio, scale
from models.fitting import fit, to_batch
from models.photos import CAT, DOG, NEITHER

BACKBONE = "mobilenetv4_conv_small.e2400_r224_in1k"
SHRINK = 2  # The finder sees the model's input at half size.
CELL = 16
SIDE = 192
BATCH = 24
# A cat is looked at first, and a dog sooner than nothing.
INTEREST = (1.0, 0.4, 0.0)


class Finder(nn.Module):
    """For each 16-pixel cell: three class logits, the way to the animal's centre, and its log width and height.

    The way is measured in widths and heights of the animal, and those in cells.
    """

    def __init__(self) -> None:
        super().__init__()
        backbone = timm.create_model(BACKBONE, pretrained=True)
        self.stem = nn.Sequential(nn.Conv2d(3, 32, 2, stride=2), nn.ReLU(), backbone.blocks[0])
        self.fine, self.coarse = backbone.blocks[1:3], backbone.blocks[3:]
        self.from_fine = ConvNormAct(96, 64, apply_act=False)
        self.from_coarse = ConvNormAct(960, 64, apply_act=False)
        self.mix = ConvNormAct(64, 48, 3)
        self.cells = nn.Conv2d(48, 7, 1)
        self.cells.bias.data = torch.tensor([-2.0, -2, 2, 0, 0, 1.4, 1.4])

    def forward(self, pictures: Tensor) -> Tensor:
        fine = self.fine(self.stem(pictures))
        coarse = functional.interpolate(self.from_coarse(self.coarse(fine)), fine.shape[2:])
        return self.cells(self.mix((self.from_fine(fine) + coarse).relu())).float()


def train_finder(studio: Studio, rng: Random, *, steps: int) -> Finder:
    finder = Finder().eval()
    _imitate_stem(finder.stem, studio, rng)

    def loss() -> Tensor:
        collages = [finder_example(studio, rng) for _ in range(BATCH)]
        cells = finder(to_batch([degrade(collage.pixels, rng) for collage in collages]))
        return _loss(cells, torch.from_numpy(np.stack([_targets(collage) for collage in collages])))

    # The backbone moves slowly and keeps its batch statistics: it knows real animals, and the collages don't.
    new = nn.ModuleList([finder.from_fine, finder.from_coarse, finder.mix, finder.cells]).train()
    fit(finder, loss, steps=steps, rates={new: 3e-3, nn.ModuleList([finder.fine, finder.coarse]): 1e-4})
    return finder


def _imitate_stem(stem: nn.Sequential, studio: Studio, rng: Random) -> None:
    """Teach the stem to stand in for the backbone's own, whose overlapping patches cost twice as much."""
    backbone = timm.create_model(BACKBONE, pretrained=True).eval().requires_grad_(False)
    original = nn.Sequential(backbone.conv_stem, backbone.bn1, backbone.blocks[0])
    first = fuse_conv_bn_eval(backbone.conv_stem, backbone.bn1)
    squeeze = torch.tensor([[1, 0.5, 0], [0, 0.5, 1]])
    stem[0].weight.data, stem[0].bias.data = squeeze @ first.weight.data @ squeeze.T, first.bias.data

    def loss() -> Tensor:
        pictures = to_batch([degrade(studio.backdrop(64, extent=(0.15, 0.4)).pixels, rng) for _ in range(BATCH)])
        return functional.mse_loss(stem(pictures).float(), original(pictures).float())

    fit(stem, loss, steps=1500, rates={stem: 2e-3})


def finder_example(studio: Studio, rng: Random) -> Collage:
    if rng.random() < 0.04:
        return _drawn_example(studio, rng)
    collage = studio.backdrop(SIDE, extent=(0.45, 1))
    sizes = (
        [log_uniform(rng, 120, 260)]
        if rng.random() < 0.2
        else [log_uniform(rng, 26, 120) for _ in range(rng.integers(3))]
    )
    for _ in range(rng.integers(3)):
        studio.add_decoy(collage, size=log_uniform(rng, 26, 120), centre=rng.uniform(0, SIDE, 2))
    for size in sorted(sizes, reverse=True):
        margin = min(size / 3, SIDE / 3)
        centre = rng.uniform(margin, SIDE - margin, 2)
        studio.add_animal(collage, CAT if rng.random() < 0.65 else DOG, size=size, centre=centre)
        if rng.random() < 0.25:
            studio.add_decoy(collage, size=size * 0.55, centre=centre + rng.normal(0, size * 0.35, 2))
    return collage


def _drawn_example(studio: Studio, rng: Random) -> Collage:
    frame = studio.drawn()
    height, width = frame.pixels.shape[:2]
    left = rng.integers(width // 8, width * 7 // 8 - height)
    pixels, *masks = (
        scale(layer[:, left : left + height], (SIDE, SIDE))
        for layer in (frame.pixels, *(mask for _, mask in frame.animals))
    )
    return Collage(pixels, [(kind, mask) for (kind, _), mask in zip(frame.animals, masks, strict=True)])


def _targets(collage: Collage) -> np.ndarray:
    """For each cell: its weight as an example of cat, of dog and of neither, then its animal's box."""
    cells = SIDE // CELL
    targets = np.zeros((7, cells, cells), np.float32)
    targets[NEITHER] = 1
    x, y = np.meshgrid(np.arange(cells) + 0.5, np.arange(cells) + 0.5)
    for kind, mask in collage.animals:
        cover = cv2.resize(mask, (cells, cells), interpolation=cv2.INTER_AREA) / 255
        targets[NEITHER] *= cover < 0.03
        if cover.sum() < 0.4:
            continue
        left, top, width, height = np.array(cv2.boundingRect((mask > 100).view(np.uint8))) / CELL
        width, height = max(width, 1), max(height, 1)
        way = np.stack([(left + width / 2 - x) / width, (top + height / 2 - y) / height])
        weight = cover**2 * np.exp(-4 * (way**2).sum(0))
        weight /= weight.sum()  # A small animal counts as much as a large one.
        own = weight > targets[:NEITHER].sum(0)
        targets[kind] += weight
        targets[3:5, own] = way[:, own]
        targets[5:, own] = np.log([[width], [height]])
    return targets


def _loss(cells: Tensor, targets: Tensor) -> Tensor:
    log_odds = cells[:, :3].log_softmax(1)
    on_animal = targets[:, :NEITHER].sum(1)
    animals = (
        -(targets[:, :NEITHER] * log_odds[:, :NEITHER]).sum() - (on_animal * log_odds[:, :NEITHER].logsumexp(1)).sum()
    )
    # Only the most animal-like cells of a picture can draw the second look away.
    background = (-targets[:, NEITHER] * log_odds[:, NEITHER]).flatten(1).topk(6).values.sum() / 2
    box = (on_animal * functional.smooth_l1_loss(cells[:, 3:], targets[:, 3:], reduction="none", beta=0.1).sum(1)).sum()
    return (animals / 2 + background + box) / len(cells)
