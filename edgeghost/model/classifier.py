"""A model that is understood well enough to give a picture a score."""

import hashlib
import json
import math
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from edgeghost.errors import ModelError
from edgeghost.model import outputs
from edgeghost.model.describe import describe
from edgeghost.model.facts import Fact, Facts
from edgeghost.model.files import ModelFiles, locate
from edgeghost.model.inputs import PictureInput
from edgeghost.model.runtime import Session
from edgeghost.model.settings import Settings, to_toml
from edgeghost.picture import ArrayPicture, Picture, Size

if TYPE_CHECKING:
    from edgeghost.model.graph import Graph

SAVED_GRAPH = "model.onnx"


@dataclass(frozen=True, slots=True)
class Prediction:
    """A picture's score and, if the model tells, where it saw most: x and y as fractions of the picture."""

    score: float
    where: tuple[float, float] | None = None


class Classifier:
    """An ONNX file with its preprocessing and classes. Several threads may use one at once."""

    def __init__(self, files: ModelFiles, session: Session, positive: Sequence[str] = ()) -> None:
        self._files, self._session = files, session
        self.path = files.graph
        self.size_bytes = files.size_bytes
        self.metadata = session.metadata
        facts = self._understand(positive)
        self.name: str = facts.get("name") or _name_of(self.path)
        facts.drop("name", "complete")
        self.understood: tuple[Fact, ...] = facts.listed()
        """Each setting, and where it came from."""
        self.settings: Settings = facts.settings()
        self.provider = session.confirm_provider()
        """What really runs the model."""
        # Sites file their scores under this: what goes into it can never change.
        identity = json.dumps([files.digests(), self.settings], sort_keys=True)
        self.id = hashlib.sha256(identity.encode()).hexdigest()[:12]

    @classmethod
    def load(
        cls, model: str | Path | None = None, *, positive: Sequence[str] = (), provider: str = "cpu"
    ) -> "Classifier":
        """Load an ONNX file, a folder that holds one, or `hf:owner/name`; by default, the shipped model."""
        files = ModelFiles.check(locate(model))
        session = Session(files.graph, provider=provider)
        return cls(files, session, [positive] if isinstance(positive, str) else positive)

    def input_size(self, picture_size: Size) -> Size:
        """The size that `prepare` asks a picture for."""
        return self._preprocess.scaled_size(picture_size)

    def prepare(self, picture: Picture) -> NDArray[Any]:
        """The model's input for a picture."""
        return self._preprocess(picture)

    def predict(self, prepared: NDArray[Any]) -> Prediction:
        """Run the model on what `prepare` gave."""
        results = self._session.run(self._outputs, prepared)
        row = outputs.first_row(results[0], self._batch)
        if len(row) != self._width:
            raise ModelError(
                f"{self.path.name} gives {len(row)} scores for one picture and {self._width} for another. "
                'Give it one size of input, with resize = "stretch" or a crop.'
            )
        score = self._scorer(row)
        if math.isnan(score):
            raise self._not_a_number()
        return Prediction(score, _peak(results[1]) if len(results) > 1 else None)

    def score(self, picture: Picture) -> float:
        """The probability that a picture shows the positive class."""
        return self.predict(self.prepare(picture)).score

    def save(self, folder: Path) -> None:
        """Write a copy that needs nothing else, from which `load(folder)` gives the same id and scores."""
        graph = Path(folder, SAVED_GRAPH)
        copies = [graph, *(graph.parent / name for name in self._files.side_files)]
        settings = to_toml({"name": self.name, **self.settings, "complete": True})
        graph.parent.mkdir(parents=True, exist_ok=True)
        graph.with_suffix(".toml").write_text(settings, encoding="utf-8")
        for original, copy in zip(self._files.paths, copies, strict=True):
            copy.parent.mkdir(parents=True, exist_ok=True)
            if not (copy.exists() and copy.samefile(original)):
                shutil.copyfile(original, copy)

    def _understand(self, positive: Sequence[str]) -> Facts:
        """Settle the input, try the model on a few pictures, and settle the output from what comes back."""
        model, session = self.path.name, self._session
        picture_input = PictureInput.find(session.inputs, model)
        self._batch = picture_input.batch
        facts = describe(self.path, session.metadata, picture_input.port.shape)
        graph = cache(self._parse_graph)
        outputs.settle_output(facts, session.outputs, session.metadata, model)
        picture_input.settle(facts, model)
        if facts.has_questions:
            outputs.ask_for_names_early(facts, graph, session.outputs, positive)
        facts.insist(model)
        self._preprocess = picture_input.preprocessing(facts, model)

        self._outputs = [facts["output"]]
        pictures = _trial_pictures(1 if "scores" in facts else 4)
        trials = [session.run(self._outputs, self.prepare(picture))[0] for picture in pictures]
        outputs.check_trials(trials, self._batch, model)
        rows = np.array([outputs.first_row(trial, self._batch) for trial in trials])
        if np.isnan(rows).any() or np.isposinf(rows).any():
            raise self._not_a_number()
        self._width = rows.shape[1]
        outputs.settle_kind(facts, graph, rows)
        outputs.settle_names(facts, graph, trials[0], self._width, positive)
        facts.insist(model)
        self.classes = outputs.settle_positive(facts, self._width, positive)
        facts.insist(model)
        self._scorer = outputs.Scorer(facts)
        maps = [port.name for port in session.outputs if port.name == outputs.WHERE and len(port.shape) == 3]
        if self._preprocess.shows_whole_picture:
            self._outputs += maps
        return facts

    def _parse_graph(self) -> "Graph":
        from edgeghost.model.graph import Graph

        return Graph(self.path)

    def _not_a_number(self) -> ModelError:
        return ModelError(
            f"{self.path.name} gives NaN or infinity instead of a score. "
            "Check its range, mean and std, or export it again in float32."
        )


def _trial_pictures(count: int) -> list[Picture]:
    """Unlike patterns, none of them flat: a model may rightly divide by a picture's spread."""
    ramp = np.arange(48 * 64 * 3).reshape(48, 64, 3)
    patterns = [ramp * 7 % 251, ramp // 37, ramp % 3 * 120 + ramp % 7, 255 - ramp // 37 % 64]
    return [ArrayPicture(pattern.astype(np.uint8)) for pattern in patterns[:count]]


def _peak(evidence: NDArray[Any]) -> tuple[float, float]:
    rows, columns = evidence.shape[-2:]
    row, column = divmod(int(evidence[0].argmax()), columns)
    return (column + 0.5) / columns, (row + 0.5) / rows


def _name_of(graph: Path) -> str:
    """The file's name or, where that says nothing, its folder's."""
    parts = [graph.stem, *reversed(graph.absolute().parent.parts[1:])]
    return next((part for part in parts if part not in ("model", "onnx")), graph.stem)
