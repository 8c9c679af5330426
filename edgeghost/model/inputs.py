"""Settles how pictures are fed to a model, from its input's shape and what is stated about it."""

from dataclasses import dataclass

from edgeghost.errors import ModelError
from edgeghost.model.facts import DEFAULT, GEOMETRY, GRAPH, Facts
from edgeghost.model.preprocess import Preprocessing
from edgeghost.model.runtime import Port
from edgeghost.model.settings import spell

MOST_BATCH_PIXELS = 2**25
_TYPES = {
    "tensor(float)": "float32",
    "tensor(float16)": "float16",
    "tensor(double)": "float64",
    "tensor(uint8)": "uint8",
    "tensor(int8)": "int8",
}
_GEOMETRY_USED = {
    "stretch": ("resize", "size", "crop", "crop_rounding"),
    "shorter-side": ("resize", "size", "crop", "crop_rounding"),
    "letterbox": ("resize", "size", "fill"),
    "area": ("resize", "pixels", "multiple"),
}


@dataclass(frozen=True)
class PictureInput:
    """A graph's one input, known to be able to hold a picture."""

    port: Port

    @classmethod
    def find(cls, ports: list[Port], model: str) -> "PictureInput":
        """The input, or a refusal of a model that takes something else."""
        if len(ports) != 1 or ports[0].type not in _TYPES or not 2 <= len(ports[0].shape) <= 4:
            takes = "; ".join(map(str, ports[:4])) or "nothing"
            raise ModelError(f"{model} isn't a picture classifier: it takes {takes}. Use one that is.")
        return cls(ports[0])

    @property
    def flat(self) -> bool:
        """Whether it takes a row of pixel values, as scikit-learn's models do."""
        return len(self.port.shape) == 2

    @property
    def _batched(self) -> bool:
        shape = self.port.shape
        return len(shape) != 3 or 3 not in (shape[0], shape[2])

    @property
    def batch(self) -> int:
        return (self.port.shape[0] or 1) if self._batched else 1

    @property
    def _axes(self) -> tuple[int | None, ...]:
        """The three axes of one picture."""
        if self.flat:
            return None, None, None
        axes = self.port.shape[1:] if self._batched else self.port.shape
        return axes if len(axes) == 3 else (1, *axes)

    def settle(self, facts: Facts, model: str) -> None:
        """Add what the shape shows to `facts`, and ask for what nothing states."""
        first, _, last = self._axes
        layouts = [layout for layout, depth in (("CHW", first), ("HWC", last)) if depth in (1, 3)]
        if not layouts and None not in (first, last):
            raise ModelError(f"{model} takes {self.port}, which is no grey or colour picture. Use another.")
        if layouts and facts.get("layout") not in (None, *layouts):
            raise _contradiction(facts, "layout", f"{model} takes {self.port}")
        if len(layouts) == 1:
            facts.offer({"layout": layouts[0]}, GRAPH)
        if "layout" not in facts:
            facts.ask('layout = "HWC"', 'each pixel\'s colours together; "CHW" for one colour after another')
        depth, height, width = self._axes if facts.get("layout") == "CHW" else (last, *self._axes[:2])
        _settle_colours(facts, depth, model)
        _settle_values(facts, _TYPES[self.port.type])
        _settle_geometry(facts, [width, height] if width and height else None, model)

    def preprocessing(self, facts: Facts, model: str) -> Preprocessing:
        """The preprocessing that fully settled `facts` describe."""
        width, height = facts.get("crop") or facts.get("size") or (facts["pixels"], 1)
        values = width * height * (1 if facts["channels"] == "grey" else 3)
        if self.flat and "size" in facts and self.port.shape[1] not in (None, values):
            raise _contradiction(facts, "size", f"{model} takes {self.port.shape[1]} values a picture")
        if self.batch * width * height > MOST_BATCH_PIXELS:
            raise ModelError(f"{model} takes {self.batch} large pictures at once. Export it with a batch of 1.")
        dtype, rank = _TYPES[self.port.type], len(self.port.shape)
        return Preprocessing(facts.settings(), dtype=dtype, rank=rank, batch=self.batch, flat=self.flat)


def _settle_colours(facts: Facts, depth: int | None, model: str) -> None:
    if depth == 1:
        facts.replace("channels", "grey", GRAPH)
    elif "channels" not in facts:
        facts.ask('channels = "RGB"', '"BGR" if OpenCV or Caffe read its pictures' + ', or "grey"' * (not depth))
    elif depth == 3 and facts["channels"] == "grey":
        raise _contradiction(facts, "channels", f"{model} takes three colours")


def _settle_values(facts: Facts, dtype: str) -> None:
    if dtype == "uint8":
        # Bytes can't hold normalised values, so the graph does whatever a library's config describes.
        if "range" in facts and facts["range"] != [0, 255] and not facts.origin("range").lower().endswith(".toml"):
            facts.drop("range", "mean", "std")
        facts.offer({"range": [0, 255]}, GRAPH)
    if "range" not in facts:
        facts.ask("range = [0, 1]", "black and white, before mean and std; or [0, 255], or [-1, 1]")
        if "mean" not in facts and "std" not in facts:
            facts.ask("mean = 0", "subtracted next; ImageNet's is [0.485, 0.456, 0.406]")
            facts.ask("std = 1", "divided by last; ImageNet's is [0.229, 0.224, 0.225]")
    facts.offer({"mean": 0, "std": 1}, DEFAULT)
    depth = 1 if facts.get("channels") == "grey" else 3
    for key in ("mean", "std"):
        values = facts[key] if len(set(facts[key])) > 1 else facts[key][:1] * depth
        if len(values) != depth:
            raise _contradiction(facts, key, f"the model's pictures have {depth} channel{'s' * (depth > 1)}")
        facts.replace(key, values)


def _settle_geometry(facts: Facts, fixed: list[int] | None, model: str) -> None:
    resize = facts.get("resize")
    if resize is None:
        facts.ask('resize = "stretch"', 'or "shorter-side", which crops the centre, or "letterbox"')
        if "filter" not in facts:
            facts.ask('filter = "bilinear"', 'Pillow\'s; or "bicubic", or "linear" for OpenCV and TensorFlow')
    facts.offer({"filter": "bilinear"}, DEFAULT)
    if resize == "area":
        if fixed:
            raise _contradiction(facts, "resize", f"{model} takes only {fixed[0]}×{fixed[1]} pictures")
        if "pixels" not in facts:
            facts.ask("pixels = 50176", "about how many pixels a picture is scaled to")
        facts.offer({"multiple": 1}, DEFAULT)
    elif fixed:
        cropped = resize == "shorter-side" or (resize == "stretch" and facts.get("size") not in (None, fixed))
        facts.offer({"size": fixed, "crop": fixed if resize == "shorter-side" else None}, GRAPH)
        given = "crop" if "crop" in facts and resize != "letterbox" else "size"
        if resize and facts[given] != fixed:
            hint = f" (to crop to that, add crop = {fixed})" if cropped and given == "size" else ""
            raise _contradiction(facts, given, f"{model} takes {fixed[0]}×{fixed[1]} pictures{hint}")
    elif "size" not in facts:
        facts.ask("size = [224, 224]", "the width and height that pictures are scaled to")
    if resize:
        facts.offer({"fill": 0, "crop_rounding": "nearest"}, DEFAULT)
        facts.drop(*(key for key in GEOMETRY if key not in _GEOMETRY_USED[resize]))
        _check_crop_and_fill(facts)


def _check_crop_and_fill(facts: Facts) -> None:
    if "crop" not in facts:
        facts.drop("crop_rounding")
    elif "size" in facts and any(cut > side for cut, side in zip(facts["crop"], facts["size"], strict=True)):
        raise _contradiction(facts, "crop", f"pictures are first scaled to only {facts['size']}")
    if "fill" in facts and not (len(facts["fill"]) in (1, 3) and all(0 <= v <= 255 for v in facts["fill"])):
        raise _contradiction(facts, "fill", "a colour is one or three values from 0 to 255")


def _contradiction(facts: Facts, key: str, truth: str) -> ModelError:
    return ModelError(
        f"{facts.origin(key)} gives {key} = {spell(facts[key])[:80]}, but {truth}. "
        f"State the right {key} in {facts.settings_file}."
    )
