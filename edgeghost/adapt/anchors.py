"""A summary of a model's training pictures. It travels in the model, so that adapting can't forget them."""

import base64
import filecmp
import io
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING
from zipfile import BadZipFile

import numpy as np
from numpy.typing import ArrayLike, NDArray

from edgeghost.errors import ModelError
from edgeghost.model import Classifier
from edgeghost.model.files import DEFAULT_MODEL

if TYPE_CHECKING:
    import onnx

KEY = "edgeghost.anchors"
FULLER = ".anchors.npz"
"""Every run holds a model's metadata in memory, so the shipped model has fuller anchors in a file beside it."""

Matrix = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Anchors:
    """Some pictures' classes and logits, and their features along the main axes. No picture can be made from them."""

    kinds: NDArray[np.int16]
    logits: NDArray[np.float16]
    centre: Matrix
    axes: NDArray[np.int8]
    steps: Matrix
    """What one step of `places` along each of the `axes` is worth."""
    places: NDArray[np.int8]
    rest: Matrix
    """The deviation of each feature that the axes leave out."""

    @classmethod
    def of(
        cls, features: ArrayLike, kinds: ArrayLike, logits: ArrayLike, *, count: int = 1200, rank: int = 48
    ) -> "Anchors":
        """Sum up training pictures: for each a row of features, the index of its class, and the model's logits."""
        rows = np.asarray(features, np.float32)
        kept = np.random.default_rng(0).permutation(len(rows))[:count]
        centre = rows.mean(axis=0)
        rows = rows[kept] - centre
        axes = np.linalg.eigh(rows @ rows.T)[1][:, : -rank - 1 : -1].T @ rows
        axes /= np.linalg.norm(axes, axis=1, keepdims=True) + 1e-12
        places = rows @ axes.T
        (whole_axes, axis_steps), (whole_places, place_steps) = _rounded(axes), _rounded(places.T)
        return cls(
            kinds=np.asarray(kinds, np.int16)[kept],
            logits=np.asarray(logits, np.float16)[kept],
            centre=centre,
            axes=whole_axes,
            steps=axis_steps * place_steps,
            places=whole_places.T,
            rest=(rows - places @ axes).std(axis=0),
        )

    @classmethod
    def read(cls, model: Classifier) -> "Anchors | None":
        """A model's anchors, if it has any."""
        if KEY not in model.metadata:
            return None
        if filecmp.cmp(model.path, DEFAULT_MODEL, shallow=False):
            return cls._from_bytes(DEFAULT_MODEL.with_suffix(FULLER).read_bytes())
        try:
            return cls._from_bytes(base64.b64decode(model.metadata[KEY]))
        except (ValueError, TypeError, EOFError, BadZipFile):
            raise ModelError(f"The model's metadata {KEY} is damaged. Copy the model again.") from None

    @classmethod
    def _from_bytes(cls, packed: bytes) -> "Anchors":
        with np.load(io.BytesIO(packed)) as arrays:
            return cls(**arrays)

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez_compressed(file, **asdict(self))
        return file.getvalue()

    def store(self, model: "onnx.ModelProto") -> None:
        """Add these anchors to a model that has none."""
        model.metadata_props.add(key=KEY, value=base64.b64encode(self.to_bytes()).decode())

    @property
    def directions(self) -> Matrix:
        """The rows that `places` are multiples of."""
        return self.axes * self.steps[:, None]

    @property
    def features_along_axes(self) -> Matrix:
        """As much of the pictures' features as the axes hold."""
        return np.asarray(self.centre + self.places @ self.directions)

    @cached_property
    def features(self) -> Matrix:
        """The pictures' features, with noise in place of what the axes leave out."""
        noise = np.random.default_rng(0).standard_normal((len(self.kinds), len(self.centre)), np.float32)
        return np.asarray(self.features_along_axes + noise * self.rest)


def _rounded(rows: Matrix) -> tuple[NDArray[np.int8], Matrix]:
    """Each row as small whole numbers, which compress well, and what one step of it is worth."""
    steps = np.abs(rows).max(axis=1) / 63 + np.float32(1e-12)
    return (rows / steps[:, None]).round().astype(np.int8), steps
