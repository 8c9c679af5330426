"""The second look: an ImageNet backbone, taught to see through a poor camera."""

from collections.abc import Iterator
from itertools import islice

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from models.collage import scale
from models.crop import CLOSE_SIDE
from models.finder import BACKBONE, BATCH
from models.fitting import fit, to_batch
from models.photos import CLASSES, Pixels
from models.sightings import Sighting

TEACHER_SIDE = 192


def pretrained() -> nn.Module:
    return timm.create_model(BACKBONE, pretrained=True, num_classes=0).eval().requires_grad_(False)


def train_close_look(examples: Iterator[Sighting], *, steps: int) -> nn.Module:
    """For a spoilt crop it must give the features that it used to give for the clean one, and the right class.

    The first keeps what ImageNet taught it about animals in poses and places that the portraits lack.
    """
    backbone, teacher = pretrained(), pretrained().to(memory_format=torch.channels_last)
    head = nn.Linear(backbone.head_hidden_size, len(CLASSES))
    nn.init.zeros_(head.weight)

    def loss() -> Tensor:
        batch = list(islice(examples, BATCH))
        features = backbone(_squares([each.pixels for each in batch], CLOSE_SIDE)).float()
        wanted = teacher(_squares([each.clean for each in batch], TEACHER_SIDE)).float()
        drift = functional.mse_loss(features, wanted) / wanted.var(0).mean()
        kinds = torch.tensor([each.kind for each in batch])
        return drift + functional.cross_entropy(head(features).float(), kinds, label_smoothing=0.05) / 3

    fit(nn.ModuleList([backbone, head]), loss, steps=steps, rates={backbone: 4e-5, head: 2e-4})
    return backbone


def _squares(crops: list[Pixels], side: int) -> Tensor:
    return to_batch([scale(crop, (side, side)) for crop in crops])
