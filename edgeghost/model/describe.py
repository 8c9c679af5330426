"""Gathers what is stated about a model: by its settings file, its metadata and its library's files."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from edgeghost.classes import fold
from edgeghost.errors import ModelError
from edgeghost.model import conventions
from edgeghost.model.facts import Facts
from edgeghost.model.labels import names_in
from edgeghost.model.settings import Settings, from_toml

METADATA_KEY = "edgeghost"
METADATA = "the model's metadata"
MOST_TEXT_BYTES = 16 * 2**20
CONFIG_FILES = ("preprocessor_config.json", "config.json", "metadata_properties.json")
LABEL_FILES = (
    *("labels.txt", "classes.txt", "class_names.txt", "synset.txt", "imagenet_classes.txt"),
    *("labels.json", "classes.json", "class_names.json", "class_indices.json", "imagenet_class_index.json"),
)

Shape = tuple[int | None, ...]


def describe(graph: Path, metadata: dict[str, str], input_shape: Shape) -> Facts:
    """Everything stated about the model in `graph`. Where two origins differ, the earlier one wins."""
    beside = _neighbours(graph)
    own = [name.lower() for name in (f"{graph.stem}.toml", f"{graph.name}.toml", "edgeghost.toml")]
    file = next((beside[name] for name in own if name in beside), None)
    facts = Facts(file or graph.with_suffix(".toml"))
    if file:
        facts.offer(from_toml(_text(file), file.name), file.name)
    if METADATA_KEY in metadata and not facts.get("complete"):
        facts.offer(from_toml(metadata[METADATA_KEY], METADATA), METADATA)
        if "classes" in facts and "resize" in facts:
            return facts  # It describes itself, so the files around it may well be another model's.
    if facts.get("complete"):
        return facts
    names_stated = "classes" in facts
    for origin, read in _library_origins(graph, beside, metadata, input_shape):
        try:
            settings = read()
        except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, SyntaxError) as error:
            raise ModelError(f"{origin} of {graph} can't be understood ({error}). Mend or replace it.") from None
        if not names_stated:
            _refuse_other_order(facts, settings.get("classes"), origin)
        facts.offer(settings, origin)
    return facts


def _neighbours(graph: Path) -> dict[str, Path]:
    """The files beside a graph, by their names in lower case."""
    # Hugging Face repositories keep their graphs in onnx/, and their configs above it.
    home = graph.absolute().parent
    folders = [home.parent, home] if home.name == "onnx" else [home]
    return {path.name.lower(): path for folder in folders for path in folder.glob("*") if path.is_file()}


def _library_origins(
    graph: Path, beside: dict[str, Path], metadata: dict[str, str], shape: Shape
) -> Iterator[tuple[str, Callable[[], Settings]]]:
    yield METADATA, partial(conventions.from_metadata, metadata)
    own_labels = [graph.stem.lower() + end for end in (".labels", ".labels.txt", "_labels.txt", ".names")]
    for name in (*own_labels, *CONFIG_FILES, *LABEL_FILES):
        if name in beside:
            yield beside[name].name, partial(_read_file, beside[name], shape)


def _read_file(path: Path, shape: Shape) -> Settings:
    text, name = _text(path), path.name.lower()
    if name not in CONFIG_FILES:
        return {"classes": names_in(text)}
    try:
        config: Any = json.loads(text)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if name == "metadata_properties.json":
        return conventions.from_metadata(config)
    return (conventions.from_config if name == "config.json" else conventions.from_preprocessor)(config, shape)


def _refuse_other_order(facts: Facts, names: list[str] | None, origin: str) -> None:
    ours, theirs = [[fold(name) for name in each or ()] for each in (facts.get("classes"), names)]
    if ours != theirs and sorted(ours) == sorted(theirs):
        raise ModelError(
            f"{facts.origin('classes')} and {origin} list the classes in different orders. "
            f"State the right one as classes = [...] in {facts.settings_file}."
        )


def _text(path: Path) -> str:
    if path.stat().st_size > MOST_TEXT_BYTES:
        raise ModelError(f"{path} is over the limit of 16 MiB for a model's settings. Move it away.")
    data = path.read_bytes()
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:  # A few class names are too little to tell one code page from another.
        raise ModelError(f"{path} isn't Unicode text. Save it as UTF-8.") from None
