"""The files of a model: finding them, and their size and hash."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from edgeghost.classes import listed
from edgeghost.errors import ModelError

DEFAULT_MODEL = Path(__file__).with_name("default.onnx")
HUB_PREFIX = "hf:"
MOST_GRAPH_BYTES = 2**31 - 1  # All that a protobuf can hold; larger models keep their weights in side files.
MOST_BYTES = 8 * 2**30
EXPORT_HINT = "Export it to ONNX first; the manual's page on models shows how."

_OTHER_FORMATS = {".pt", ".pth", ".bin", ".safetensors", ".h5", ".keras", ".tflite", ".pb", ".pkl", ".joblib"}
_SIDE_FILE_MARK = b"\x0a\x08location\x12"


@dataclass(frozen=True)
class ModelFiles:
    """An ONNX file, and the files that hold the rest of its weights, by their paths from its folder."""

    graph: Path
    side_files: tuple[str, ...]

    @classmethod
    def check(cls, graph: Path) -> "ModelFiles":
        """Make sure that the whole model is there and within the limits, before anything loads it."""
        size = graph.stat().st_size
        if size == 0:
            raise ModelError(f"{graph} is empty. Copy or download it again.")
        if size > MOST_GRAPH_BYTES:
            raise ModelError(f"{graph} is over the limit of 2 GiB for one ONNX file. Use a smaller model.")
        _refuse_pointer(graph)
        files = cls(graph, side_files(graph))
        for name, path in zip(files.side_files, files.paths[1:], strict=True):
            if Path(name).is_absolute() or ".." in Path(name).parts:
                raise ModelError(f"{graph} reads weights from outside its folder ({name}). Export it again.")
            if not path.is_file():
                raise ModelError(f"{graph.name} keeps its weights in {path}, which is missing. Copy it too.")
            _refuse_pointer(path)
        if files.size_bytes > MOST_BYTES:
            raise ModelError(f"{graph} and its weights are over the limit of 8 GiB. Use a smaller model.")
        return files

    @property
    def paths(self) -> list[Path]:
        return [self.graph, *(self.graph.parent / name for name in self.side_files)]

    @property
    def size_bytes(self) -> int:
        return sum(path.stat().st_size for path in self.paths)

    def digests(self) -> list[str]:
        """The SHA-256 of each file."""
        return [_digest(path) for path in self.paths]


def locate(model: str | Path | None) -> Path:
    """The ONNX file that `model` names: the default, a file, a folder or a Hugging Face repository."""
    if model is None or model == "default":
        return DEFAULT_MODEL
    if str(model).startswith(HUB_PREFIX):
        from edgeghost.model.hub import download

        return download(str(model).removeprefix(HUB_PREFIX))
    path = Path(model).expanduser()
    if path.is_dir():
        found = [*path.glob("*"), *path.glob("onnx/*")]
        return path / choose_graph([each.relative_to(path).as_posix() for each in found], str(path))
    if not path.is_file():
        like_repository = re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", str(model)) and path.suffix != ".onnx"
        hint = f"To download it from Hugging Face, write {HUB_PREFIX}{model}." if like_repository else ""
        raise ModelError(f"There is no model at {path}. {hint or 'Name an ONNX file, or a folder that holds one.'}")
    if path.suffix.lower() in _OTHER_FORMATS:
        raise ModelError(f"{path} isn't an ONNX file. {EXPORT_HINT}")
    return path


def choose_graph(names: list[str], place: str) -> str:
    """The one ONNX file among `names`, or the one with the usual name among variants."""
    graphs = sorted(name for name in names if name.lower().endswith(".onnx") and Path(name).name[0] != ".")
    if not graphs:
        raise ModelError(f"{place} holds no ONNX file. {EXPORT_HINT}")
    usual = [name for name in graphs if Path(name).name == "model.onnx"]
    variants = all(Path(name).name.startswith("model") for name in graphs)
    if len(graphs) > 1 and not (usual and variants):
        raise ModelError(f"{place} holds several models. Name one of them: {listed(graphs)}.")
    return min(usual or graphs, key=len)


def _refuse_pointer(path: Path) -> None:
    with path.open("rb") as file:
        if file.read(23) == b"version https://git-lfs":
            raise ModelError(f"{path} is a Git LFS pointer, not the model. Fetch it with: git lfs pull")


def side_files(graph: Path) -> tuple[str, ...]:
    """The files in which a graph keeps weights, by their paths from its folder."""
    # Importing onnx and parsing the graph would slow every start, and most models have no side files.
    if not _contains(graph, _SIDE_FILE_MARK):
        return ()
    from edgeghost.model.graph import Graph

    return Graph(graph).side_files()


def _contains(path: Path, mark: bytes) -> bool:
    window = b""
    with path.open("rb") as file:
        while mark not in window and (chunk := file.read(2**20)):
            window = window[-len(mark) :] + chunk
    return mark in window


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
