"""Models from Hugging Face. One is downloaded the first time that it is named, and used offline after that."""

import os
import re
import tempfile
from pathlib import Path, PurePosixPath
from typing import Any

from platformdirs import user_cache_path

from edgeghost.errors import ModelError
from edgeghost.model.describe import CONFIG_FILES, LABEL_FILES, MOST_TEXT_BYTES
from edgeghost.model.files import MOST_BYTES, choose_graph, side_files

_PART = r"\w[\w.-]*"
_NAME = re.compile(rf"({_PART}/{_PART})(?:/((?:{_PART}/)*{_PART}\.onnx))?", re.ASCII)


def download(name: str) -> Path:
    """The local ONNX file for `owner/repository` or `owner/repository/path/file.onnx`."""
    if not (parts := _NAME.fullmatch(name)):
        raise ModelError(f"{name!r} names no repository. Write hf:owner/name, or hf:owner/name/file.onnx.")
    folder = user_cache_path("edgeghost") / "hub" / name.replace("/", "--")
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        # Only a whole download gets the final name, so a broken one is never taken for the model.
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            _fetch(parts[1], parts[2], Path(scratch, "model"))
            Path(scratch, "model").rename(folder)
    graphs = [path.relative_to(folder).as_posix() for path in folder.rglob("*.onnx")]
    return folder / choose_graph(graphs, str(folder))


def _fetch(repository: str, graph: str | None, folder: Path) -> None:
    hub = _client()
    try:
        info = hub.model_info(repository, files_metadata=True)
    except Exception as error:  # The client raises its HTTP library's errors as well as its own.
        raise _failure(repository, error) from None
    sizes = {file.rfilename: file.size or 0 for file in info.siblings or ()}

    def fetch(names: list[str], most: int) -> None:
        if sum(sizes.get(name, 0) for name in names) > most:
            raise ModelError(f"{repository} is over the limit of {most >> 20} MiB for {', '.join(names)}.")
        for name in filter(sizes.__contains__, names):
            try:
                hub.hf_hub_download(repository, name, revision=info.sha, local_dir=folder)
            except Exception as error:
                raise _failure(repository, error) from None

    place = f"{repository}/{graph}" if graph else repository
    graph = choose_graph([name for name in sizes if graph in (None, name)], place)
    beside = PurePosixPath(graph).parent
    fetch([graph], MOST_BYTES)
    fetch([str(beside / name) for name in side_files(folder / graph)], MOST_BYTES)
    texts = [*CONFIG_FILES, *LABEL_FILES, "edgeghost.toml", PurePosixPath(graph).with_suffix(".toml").name]
    fetch(sorted({*texts, *(str(beside / name) for name in texts)} & sizes.keys()), MOST_TEXT_BYTES)


def _client() -> Any:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # Read when the library is imported.
    try:
        from huggingface_hub import HfApi
    except ImportError:
        raise ModelError("Downloading a model needs one more package: pip install 'edgeghost[hub]'") from None
    return HfApi(endpoint=os.environ.get("HF_ENDPOINT"))


def _failure(repository: str, error: Exception) -> ModelError:
    status = getattr(getattr(error, "response", None), "status_code", None)
    if status in (401, 403, 404):
        return ModelError(
            f"Hugging Face has no model {repository} that you may read. "
            "Check the name; for a private or gated one, set HF_TOKEN."
        )
    return ModelError(
        f"{repository} couldn't be downloaded ({status or type(error).__name__}). "
        "Check the network, or download it elsewhere and copy its folder here."
    )
