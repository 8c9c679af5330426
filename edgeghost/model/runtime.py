"""One onnxruntime session, on the provider that was asked for and no other."""

import json
import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import onnxruntime
from numpy.typing import NDArray

from edgeghost.errors import InputError, ModelError

_SUFFIX = "ExecutionProvider"
_REMOTE = {"azure"}
_FATAL_ONLY = 4


@dataclass(frozen=True)
class Port:
    """An input or output of a graph. A dimension that isn't fixed is None."""

    name: str
    type: str
    shape: tuple[int | None, ...]

    def __str__(self) -> str:
        shape = ", ".join("?" if side is None else str(side) for side in self.shape)
        return f"{self.name}: {self.type.removeprefix('tensor(').replace(')', '', 1)} [{shape}]"


def providers() -> dict[str, str]:
    """The providers that compute on this device: onnxruntime's full names, by their short ones."""
    offered = {_short(name): name for name in onnxruntime.get_available_providers()}
    return {short: name for short, name in offered.items() if short not in _REMOTE}


class Session:
    """A loaded graph. `run` may be called from several threads at once."""

    def __init__(self, path: Path, *, provider: str = "cpu") -> None:
        self._path = path
        self._provider = _short(provider)
        chain = _provider_chain(self._provider)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1  # A core to each frame is quicker.
        options.log_severity_level = _FATAL_ONLY  # Every failure also comes as an exception.
        # Idle threads spin by default, which costs several times the inference itself in battery.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._trace = None if self._provider == "cpu" else tempfile.TemporaryDirectory()
        if self._trace:
            options.enable_profiling = True
            options.profile_file_prefix = str(Path(self._trace.name, "trace"))
        try:
            self._session = onnxruntime.InferenceSession(path, options, providers=chain, enable_fallback=0)
        except Exception as error:  # onnxruntime's errors share no narrower base.
            raise ModelError(self._why_not_loaded(error)) from None
        self._session.disable_fallback()
        self.inputs = _ports(self._session.get_inputs())
        self.outputs = _ports(self._session.get_outputs())
        self.metadata: dict[str, str] = dict(self._session.get_modelmeta().custom_metadata_map)
        self._input_name = self.inputs[0].name if self.inputs else ""

    def run(self, outputs: list[str], tensor: NDArray[Any]) -> list[Any]:
        """The named outputs for one input."""
        try:
            results: list[Any] = self._session.run(outputs, {self._input_name: tensor})
        except Exception as error:
            raise ModelError(
                f"{self._path.name} can't run on an input shaped {list(tensor.shape)}: {_gist(error)}. "
                "Check the size that its settings state."
            ) from None
        return results

    def confirm_provider(self) -> str:
        """What really ran the calls so far, such as `cpu`, `cuda` or, where they share, `xnnpack+cpu`."""
        if self._trace is None:
            return self._provider
        # A provider that starts may still leave every node to the CPU, and only the trace tells.
        with self._trace:
            events = json.loads(Path(self._session.end_profiling()).read_bytes())
        self._trace = None
        ran = {_short(event["args"]["provider"]) for event in events if event.get("args", {}).get("provider")}
        if self._provider not in ran:
            raise ModelError(
                f"The {self._provider} provider didn't start, or can run no part of {self._path.name}. "
                "Check its drivers, or use --provider cpu."
            )
        return "+".join([self._provider, *sorted(ran - {self._provider})])

    def _why_not_loaded(self, error: Exception) -> str:
        if re.search("INVALID_PROTOBUF|ModelProto does not have a graph|Missing opset", str(error)):
            return f"{self._path} is cut short or isn't ONNX. Copy or export it again."
        remedy = "Export it again, or upgrade onnxruntime" if self._provider == "cpu" else "Try --provider cpu"
        return f"onnxruntime can't load {self._path}: {_gist(error)}. {remedy}."


def _provider_chain(provider: str) -> list[tuple[str, dict[str, str]]]:
    offered = providers()
    if provider in _REMOTE:
        raise InputError(f"The {provider} provider calls a remote service. Use one of: {', '.join(offered)}.")
    if provider not in offered:
        raise InputError(
            f"The installed onnxruntime has no {provider!r} provider. "
            f"Install a build that has it, or use one of: {', '.join(offered)}."
        )
    options = {
        "openvino": {"load_config": json.dumps({"CPU": {"INFERENCE_PRECISION_HINT": "f32"}})},
        "xnnpack": {"intra_op_num_threads": "1"},
    }
    chain = [provider, "cuda"] if provider == "tensorrt" and "cuda" in offered else [provider]
    return [(offered[name], options.get(name, {})) for name in chain]


def _short(provider: str) -> str:
    return provider.strip().lower().removesuffix(_SUFFIX.lower())


def _ports(ports: Sequence[Any]) -> list[Port]:
    return [
        Port(port.name, port.type, tuple(n if isinstance(n, int) and n > 0 else None for n in port.shape))
        for port in ports
    ]


def _gist(error: Exception) -> str:
    """onnxruntime's message without its codes, source lines and C++ signatures."""
    text = " ".join(str(error).split())
    text = re.sub(r"^\[ONNXRuntimeError\] : \d+ : \w+ : (Load model from .*? failed:)?", "", text)
    text = re.sub(r"\S+\.(cc|h):\d+ .*?\)( const)? ", "", text)
    return text[:240].strip(" .")
