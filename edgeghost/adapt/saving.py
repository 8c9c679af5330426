"""Where a new model's file goes. It arrives whole, and only once it has been seen to load."""

import re
import tempfile
from itertools import count
from pathlib import Path

from edgeghost.errors import InputError, ModelError
from edgeghost.model import Classifier
from edgeghost.model.classifier import SAVED_GRAPH
from edgeghost.model.runtime import Session
from edgeghost.site import Site, learnt


def check_destination(out: Path, old: Classifier) -> None:
    """Refuse a bad name before any time is spent."""
    if out.suffix.lower() != ".onnx" or out.is_dir() or not out.absolute().parent.is_dir():
        raise InputError(f"Can't write {out}. Name a file that ends in .onnx, in a folder that exists.")
    if out.exists() and out.samefile(old.path):
        raise InputError(f"{out} is the model that is being adapted. Name another file.")
    if out.exists() and out.stat().st_size and not _is_adapted(out):
        raise InputError(f"{out} exists, and only a model that `adapt` made is replaced. Name another file.")
    if (settings := out.with_suffix(".toml")).exists():
        raise InputError(f"{settings} describes another model, and would overrule the new one. Name another file.")


def save(file: bytes, name: str, place: Path | Site | None) -> tuple[Path, str]:
    """Put a model at a path, in a site, or by default here under an unused name. Returns its path and id."""
    place = place or _unused_path(name)
    with tempfile.TemporaryDirectory(dir=place.path if isinstance(place, Site) else place.parent) as folder:
        path = Path(folder, SAVED_GRAPH)
        path.write_bytes(file)
        new = Classifier.load(path)
        path = place.models.add(new).path / SAVED_GRAPH if isinstance(place, Site) else path.replace(place)
    return path.absolute(), new.id


def _is_adapted(file: Path) -> bool:
    try:
        return learnt.KEY in Session(file).metadata
    except ModelError:
        return False


def _unused_path(name: str) -> Path:
    stem = re.sub(r"[^\w-]+", "-", name)
    stems = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return Path(next(each for each in stems if not any(Path().glob(f"{each}.*"))) + ".onnx")
