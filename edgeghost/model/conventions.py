"""What each library's own metadata and config files say, in this product's settings.

A value of None states nothing, and the user is asked for it.
"""

import ast
import math
import re
from collections.abc import Mapping
from typing import Any

from edgeghost.model.labels import names_in, names_of
from edgeghost.model.settings import Settings

Config = Mapping[str, Any]

_NAME_KEYS = ("names", "classes", "labels", "class_names", "class_labels", "id2label")
_PIXEL_FORMATS = {"rgb8": "RGB", "bgr8": "BGR", "gray8": "grey"}
_PIXEL_RANGES = {
    "nominalrange_0_255": [0, 255],
    "normalized_0_1": [0, 1],
    "normalized_1_1": [-1, 1],
    "nominalrange_16_235": [16, 235],
}
_PILLOW_FILTERS = {0: "nearest", 1: "lanczos", 2: "bilinear", 3: "bicubic", 4: "area"}
# What a bare `size: 224` means to each of transformers' image processors.
_SQUARE = {"vit", "beit", "deit", "efficientnet", "siglip", "pvt"}
_SHORTER = {"bit", "clip", "convnext", "levit", "mobilenetv1", "mobilenetv2", "mobilevit", "poolformer"}


def from_metadata(metadata: Mapping[str, str]) -> Settings:
    """ONNX's standard picture metadata, Custom Vision's and Ultralytics' additions, and class names."""
    stated = {key.lower(): str(value) for key, value in metadata.items()}
    settings: Settings = {
        "classes": next((names_in(stated[key]) for key in _NAME_KEYS if key in stated), None),
        "channels": _PIXEL_FORMATS.get(stated.get("image.bitmappixelformat", "").lower()),
        "range": _PIXEL_RANGES.get(stated.get("image.nominalpixelrange", "").lower()),
    }
    if stated.get("customvision.preprocess.resizemethod") == "Stretch":
        settings["resize"] = "stretch"
    elif stated.get("customvision.preprocess.cropmethod") == "FullImageShorterSide":
        settings["resize"] = "shorter-side"
    if stated.get("task") == "classify" and "imgsz" in stated:
        sides = ast.literal_eval(stated["imgsz"])
        height, width = (sides, sides) if isinstance(sides, int) else sides
        settings |= {"channels": "RGB", "range": [0, 1], "mean": 0, "std": 1, "filter": "bilinear"}
        resize = "shorter-side" if width == height else "stretch"
        settings |= {"resize": resize, "size": [width, height], "crop": [width, height]}
    return settings


def from_config(config: Config, input_shape: tuple[int | None, ...]) -> Settings:
    """The config.json of transformers, or of timm."""
    names = names_of(config.get("id2label")) or names_of(config.get("label_names"))
    if names and all(re.fullmatch(r"LABEL_\d+", name) for name in names):
        names = None  # What transformers writes when nobody named the classes.
    independent = config.get("problem_type") == "multi_label_classification"
    settings = {"classes": names, "scores": "independent-logits" if independent else None}
    return settings | _timm(config.get("pretrained_cfg") or config, input_shape)


def from_preprocessor(config: Config, input_shape: tuple[int | None, ...]) -> Settings:
    """The preprocessor_config.json of transformers."""
    if "data_config" in config:
        return _timm(config["data_config"], input_shape)
    processor = config.get("image_processor_type") or config.get("feature_extractor_type") or ""
    family = re.sub("imageprocessor.*|featureextractor", "", processor.lower())
    flipped = config.get("do_flip_channel_order", config.get("do_flip_channels", family == "mobilevit"))
    resample = config.get("resample", 2 if family in ("vit", "mobilenetv1", "mobilenetv2") else 3)
    return {
        "channels": "BGR" if flipped else "RGB",
        "filter": _PILLOW_FILTERS.get(resample, resample),
        **_transformers_values(config, family),
        **_transformers_geometry(config, family),
    }


def _timm(config: Config, input_shape: tuple[int | None, ...]) -> Settings:
    if not {"input_size", "mean", "std", "interpolation"} <= config.keys():
        return {}
    settings = {"channels": "RGB", "range": [0, 1], "mean": config["mean"], "std": config["std"]}
    settings["filter"] = config["interpolation"]
    sides, kept = list(config["input_size"][1:]), config.get("crop_pct") or 0.875
    if input_shape[1:2] in ((1,), (3,)) and None not in input_shape[2:] and list(input_shape[2:]) != sides:
        sides = list(input_shape[2:])
        if [input_shape[1], *sides] == config.get("test_input_size"):
            kept = config.get("test_crop_pct", kept)
    resize = {"center": "shorter-side", "squash": "stretch"}.get(config.get("crop_mode") or "center")
    if resize is None:
        return settings
    crop = sides[::-1]
    return settings | {"resize": resize, "size": [math.floor(side / kept) for side in crop], "crop": crop}


def _transformers_values(config: Config, family: str) -> Settings:
    white = round(255 * config.get("rescale_factor", 1 / 255), 6) if config.get("do_rescale", True) else 255
    shift = 1 if config.get("rescale_offset") else 0
    settings: Settings = {"range": [-shift, white - shift], "mean": 0, "std": 1}
    if not config.get("do_normalize", "image_mean" in config or family not in ("", "mobilevit")):
        return settings
    usual = 0.5 if family in ("vit", "beit", "deit", "convnext", "mobilenetv1", "mobilenetv2") else None
    mean, std = config.get("image_mean", usual), config.get("image_std", usual)
    if mean is None or std is None:
        return {}
    if family == "efficientnet" and config.get("include_top", True):
        std = [each**2 for each in std]  # That processor divides twice.
    return settings | {"mean": mean, "std": std}


def _transformers_geometry(config: Config, family: str) -> Settings:
    size = config.get("size")
    if size is None or not config.get("do_resize", True):
        return {}
    crop = _sides(config.get("crop_size")) if config.get("do_center_crop", True) else None
    if isinstance(size, dict):
        shorter = "shortest_edge" in size
    elif family in _SQUARE | _SHORTER or "crop_pct" in config or crop is None:
        shorter = family in _SHORTER or "crop_pct" in config
    else:
        return {}
    if (sides := _sides(size)) is None:
        return {}
    if family == "levit" and shorter:
        sides = [int(256 / 224 * side) for side in sides]
    elif family == "convnext" and sides[0] >= 384:
        shorter, crop = False, None
    elif family in ("convnext", "poolformer") or config.get("crop_pct"):
        kept = config.get("crop_pct") or (0.9 if family == "poolformer" else 224 / 256)
        crop, sides = crop or sides, [int(side / kept) for side in sides]
    resize = "shorter-side" if shorter else "stretch"
    return {"resize": resize, "size": sides, "crop": crop, "crop_rounding": "down"}


def _sides(size: Any) -> list[int] | None:
    """Width and height, from any of the ways in which transformers writes a size."""
    if isinstance(size, dict):
        sides = [size.get("shortest_edge") or size.get(side) for side in ("width", "height")]
    else:
        sides = size[::-1] if isinstance(size, list) else [size, size]
    return None if None in sides else [int(side or 0) for side in sides]
