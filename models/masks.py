"""Outline the animal in each portrait, with no outlines to learn from.

Over a set of pet portraits, the first principal component of DINOv2's patch features tells animal from
background. That gives a 16×16 map, which GrabCut pulls to the edges in the picture.
"""

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional
from transformers import AutoModel

from models.fitting import quick_precision
from models.photos import Pixels

TEACHER = "facebook/dinov2-small"
PATCHES = 16
CUT_SIDE = 160


@torch.inference_mode()
def outline_animals(portraits: list[Pixels]) -> list[Pixels]:
    """One mask a portrait, of its size: 255 on the animal, and 0 everywhere if none was found."""
    patches = _patch_features(portraits)
    sample = patches[::16].flatten(0, 1).float()
    centre = sample.mean(0)
    axis = torch.linalg.eigh(sample.T.cov()).eigenvectors[:, -1]
    projected = ((sample - centre) @ axis).view(-1, PATCHES, PATCHES)
    # An eigenvector's sign is arbitrary; the middle of a portrait is mostly animal.
    axis *= projected[:, 6:10, 6:10].mean().sign() * 3 / projected.std()
    return [
        _cut(portrait, _animal_map(features.float() - centre, axis))
        for portrait, features in zip(portraits, patches, strict=True)
    ]


def _patch_features(portraits: list[Pixels]) -> torch.Tensor:
    teacher = AutoModel.from_pretrained(TEACHER).eval()
    mean, deviation = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])
    features = []
    for portrait in portraits:
        resized = torch.from_numpy(cv2.resize(portrait, (14 * PATCHES,) * 2, interpolation=cv2.INTER_AREA))
        batch = ((resized / 255 - mean) / deviation).permute(2, 0, 1)[None]
        with quick_precision():
            features.append(teacher(batch).last_hidden_state[0, 1:].bfloat16())
    return torch.stack(features)


def _animal_map(patches: torch.Tensor, axis: torch.Tensor) -> NDArray[np.float32]:
    """Above 0 on the animal. Each patch is averaged with those that resemble it, which removes specks."""
    unit = functional.normalize(patches, dim=1)
    likeness = (15 * unit @ unit.T).softmax(1)
    return (likeness @ patches @ axis).view(PATCHES, PATCHES).numpy()


def _cut(portrait: Pixels, animal_map: NDArray[np.float32]) -> Pixels:
    height, width = portrait.shape[:2]
    evidence = cv2.resize(animal_map, (CUT_SIDE, CUT_SIDE), interpolation=cv2.INTER_CUBIC)
    likely = (evidence > 1.2).astype(np.uint8)
    if not 0.01 < likely.mean() < 0.95:  # GrabCut needs a sample of both sides.
        return np.full((height, width), 255 * (likely.mean() > 0.5), np.uint8)
    states = np.where(evidence > -1, cv2.GC_PR_BGD, cv2.GC_BGD).astype(np.uint8)
    states[likely > 0] = cv2.GC_PR_FGD
    states[cv2.erode(likely, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (17, 17))) > 0] = cv2.GC_FGD
    small = cv2.resize(portrait, (CUT_SIDE, CUT_SIDE), interpolation=cv2.INTER_AREA)
    cv2.grabCut(small, states, None, None, None, 2, cv2.GC_INIT_WITH_MASK)
    contours, _ = cv2.findContours(states & 1, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    mask = np.zeros_like(states)
    cv2.drawContours(mask, sorted(contours, key=cv2.contourArea)[-1:], -1, 255, cv2.FILLED)
    return cv2.resize(cv2.GaussianBlur(mask, (0, 0), 0.8), (width, height))
