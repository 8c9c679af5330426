"""How closely EdgeGhost's scores for real exports match those of each library's own pipeline.

    pip install torch torchvision timm transformers onnxscript ultralytics
    python -m benchmarks.real_exports PHOTOS [--count 40] [--keep FOLDER]

PHOTOS is any folder of real photos, some of cats. Every fifth is also tried as a 12-megapixel JPEG, which EdgeGhost
decodes at a reduced scale. The ImageNet models' score is the sum of their five house-cat classes.
"""

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path

os.environ |= {"ORT_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
os.environ |= {"YOLO_OFFLINE": "True", "YOLO_AUTOINSTALL": "False", "YOLO_VERBOSE": "False"}

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from PIL import Image, ImageOps

from edgeghost.model import Classifier
from edgeghost.sources.photos import find_photos, open_photo

CATS = list(range(281, 286))
TOLERANCE = 0.02


def upright(photo):
    return ImageOps.exif_transpose(Image.open(photo)).convert("RGB")


def export(network, repository, configs, folder):
    """Export as a user would, and put the repository's own config files beside the graph."""
    torch.onnx.export(network, (torch.zeros(1, 3, 224, 224),), folder / "model.onnx", verbose=False)
    for name in configs:
        shutil.copyfile(hf_hub_download(repository, name), folder / name)
    return Classifier.load(folder, positive=[str(number) for number in CATS])


def timm_resnet(folder, photos):
    import timm

    network = timm.create_model("resnet18.a1_in1k", pretrained=True).eval()
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(network))
    logits = torch.cat([network(transform(upright(photo))[None]) for photo in photos])
    return export(network, "timm/resnet18.a1_in1k", ["config.json"], folder), logits.softmax(1)[:, CATS].sum(1)


def transformers_resnet(folder, photos):
    from transformers import AutoImageProcessor, AutoModelForImageClassification

    name = "microsoft/resnet-50"
    network = AutoModelForImageClassification.from_pretrained(name).eval()
    processor = AutoImageProcessor.from_pretrained(name)
    logits = torch.cat([network(**processor(upright(photo), return_tensors="pt")).logits for photo in photos])
    return export(network, name, ["config.json", "preprocessor_config.json"], folder), logits.softmax(1)[:, CATS].sum(1)


def ultralytics_yolo(folder, photos):
    os.environ["YOLO_CONFIG_DIR"] = str(folder)
    from ultralytics import YOLO, settings
    from ultralytics.data.augment import classify_transforms
    from ultralytics.nn.tasks import ClassificationModel

    settings.update({"sync": False})
    torch.manual_seed(0)
    network = ClassificationModel("yolo11n-cls.yaml", nc=2, verbose=False)
    network.names = {0: "dark", 1: "light"}
    batch = torch.stack([classify_transforms(224)(upright(photo)) for photo in photos])
    teach_brightness(network, batch)
    torch.save({"model": network.eval(), "train_args": {"task": "classify", "imgsz": 224}}, folder / "yolo.pt")
    yolo = YOLO(folder / "yolo.pt")
    scores = torch.stack([yolo.predict(photo, imgsz=224, verbose=False)[0].probs.data[1] for photo in photos])
    return Classifier.load(yolo.export(format="onnx", imgsz=224, simplify=False), positive=["light"]), scores


@torch.enable_grad()
def teach_brightness(network, batch):
    """Untrained weights give every photo the same score, which would prove nothing. Train a little."""
    lightness = batch.mean((1, 2, 3)).argsort().argsort() / (len(batch) - 1)
    targets = torch.stack([1 - lightness, lightness], 1)
    optimiser = torch.optim.Adam(network.train().parameters(), 1e-3)
    for _ in range(40):
        chosen = torch.randperm(len(batch))[:8]
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(network(batch[chosen]), targets[chosen]).backward()
        optimiser.step()
    torch.optim.swa_utils.update_bn([batch], network)


def enlarged(photo, folder):
    image = ImageOps.contain(upright(photo), (4031, 4031), Image.Resampling.LANCZOS)
    image.save(large := folder / f"{photo.stem}-large.jpg", quality=92)
    return large


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--keep", type=Path, help="leave the exports in this folder")
    options = parser.parse_args()
    found = find_photos(options.photos)
    photos = found[:: max(1, len(found) // options.count)][: options.count]
    print("| export | scores from | to | greatest gap | among large JPEGs | mean gap |\n|---|---|---|---|---|---|")
    worst = 0
    with tempfile.TemporaryDirectory() as scratch, torch.no_grad():
        everything = photos + [enlarged(photo, Path(scratch)) for photo in photos[::5]]
        for library in (timm_resnet, transformers_resnet, ultralytics_yolo):
            folder = (options.keep or Path(scratch)) / library.__name__
            folder.mkdir(parents=True, exist_ok=True)
            classifier, theirs = library(folder, everything)
            gaps = np.abs(theirs.numpy() - [classifier.score(open_photo(photo)) for photo in everything])
            figures = theirs.min(), theirs.max(), gaps[: len(photos)].max(), gaps[len(photos) :].max(), gaps.mean()
            print(f"| {library.__name__} | {' | '.join(f'{figure:.4f}' for figure in figures)} |", flush=True)
            worst = max(worst, gaps.max())
    sys.exit(f"A score is off by more than {TOLERANCE}." if worst > TOLERANCE else 0)


if __name__ == "__main__":
    main()
