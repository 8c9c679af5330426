"""Gathers what is stated about a model: by its settings file, its metadata and its library's files."""

from pathlib import Path

from edgeghost.errors import ModelError
from edgeghost.model.facts import Facts
from edgeghost.model.settings import from_toml

METADATA_KEY = "edgeghost"
METADATA = "the model's metadata"
MOST_TEXT_BYTES = 16 * 2**20


def describe(graph: Path, metadata: dict[str, str]) -> Facts:
    """Everything stated about the model in `graph`. Where two origins differ, the earlier one wins."""
    candidates = [graph.with_suffix(".toml"), graph.with_name(f"{graph.name}.toml")]
    candidates.append(graph.with_name("edgeghost.toml"))
    file = next((path for path in candidates if path.is_file()), None)
    facts = Facts(file or candidates[0])
    if file:
        facts.offer(from_toml(read_text(file), file.name), file.name)
    if facts.get("complete"):
        return facts
    if METADATA_KEY in metadata:
        facts.offer(from_toml(metadata[METADATA_KEY], METADATA), METADATA)
    return facts


def read_text(path: Path) -> str:
    """A small text file beside a model."""
    if path.stat().st_size > MOST_TEXT_BYTES:
        raise ModelError(f"{path} is over the limit of 16 MiB for a model's settings. Move it away.")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ModelError(f"{path} isn't UTF-8 text. Save it as UTF-8.") from None
