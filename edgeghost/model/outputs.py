"""Settles which output holds a model's scores, what kind they are, and which classes they stand for."""

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from edgeghost.classes import Classes, fold, listed, match, resolve
from edgeghost.errors import InputError, ModelError
from edgeghost.model.facts import DEFAULT, GRAPH, Facts
from edgeghost.model.runtime import Port
from edgeghost.model.settings import spell

if TYPE_CHECKING:
    from edgeghost.model.graph import Graph

WHERE = "where"
TRIAL = "a trial run"
NAMED = "--positive"
_SCORE_NAMES = ("probabilities", "probs", "prob", "output_probability", "softmax", "logits", "scores", "loss")
_NUMBERS = ("tensor(float)", "tensor(float16)", "tensor(double)")


def settle_output(facts: Facts, ports: list[Port], metadata: dict[str, str], model: str) -> None:
    """Choose the output that holds the scores, and refuse a model that is no classifier."""
    refusal = f"{model} isn't a classifier: it gives {'; '.join(map(str, ports[:4]))}"
    remedy = "Use a model that gives one score for each class."
    if "output" in facts:
        if facts["output"] not in (names := [port.name for port in ports]):
            raise ModelError(f"{model} has no output {facts['output']!r}. Use one of: {listed(names)}.")
        return
    if metadata.get("task", "classify") != "classify" and "imgsz" in metadata:
        raise ModelError(f"{model} isn't a classifier: its task is {metadata['task']}. {remedy}")
    if any("box" in port.name.lower() for port in ports):
        raise ModelError(f"{refusal}, as a detector does. {remedy}")
    fitting = [port for port in ports if port.name != WHERE and _could_be_scores(port)]
    if not fitting:
        raise ModelError(f"{refusal}. {remedy}")
    if len(fitting) > 1 and "classes" in facts:
        fitting = [port for port in fitting if len(facts["classes"]) in port.shape[-1:]] or fitting
    usual = [port for name in _SCORE_NAMES for port in fitting if port.name.lower() == name]
    if len(fitting) > 1 and not usual:
        others = listed([spell(port.name) for port in fitting[1:]])
        facts.ask(f"output = {spell(fitting[0].name)}", f"the one that holds class scores; or {others}")
    facts.offer({"output": (usual or fitting)[0].name}, GRAPH)


def _could_be_scores(port: Port) -> bool:
    wide = [side for side in port.shape[1:] if side != 1]
    return port.type.startswith("seq(map(") or (port.type in _NUMBERS and (len(wide) <= 1 or not any(wide)))


def first_row(output: Any, batch: int) -> NDArray[np.float64]:
    """The class scores of the first picture in a batch."""
    if isinstance(output, list):  # A ZipMap: one dictionary for each picture.
        return np.array([value for _, value in sorted(output[0].items())])
    return np.asarray(output.reshape(batch, -1)[0], np.float64)


def check_trials(trials: list[Any], batch: int, model: str) -> None:
    """Refuse what trial runs show to be no row of class scores."""
    output = trials[0]
    if isinstance(output, list) and output and isinstance(output[0], dict) and output[0]:
        return
    shape = list(np.shape(output))
    wide = [side for side in (shape[1:] if batch > 1 else shape) if side != 1]
    numeric = isinstance(output, np.ndarray) and output.dtype.kind == "f"
    steady = all(np.shape(trial) == np.shape(output) for trial in trials)
    if not (numeric and steady) or len(wide) > 1 or 0 in shape or (batch > 1 and shape[:1] != [batch]):
        raise ModelError(
            f"{model} isn't a classifier: its output is shaped {shape}. "
            "Use a model that gives one score for each class."
        )


def settle_kind(facts: Facts, graph: Callable[[], "Graph"], rows: NDArray[np.float64]) -> None:
    """Decide once whether the scores are probabilities or logits. `rows` are those of trial pictures."""
    single = rows.shape[1] == 1
    bounded = bool(((rows > -1e-3) & (rows < 1.01)).all())
    if "scores" in facts:
        if facts["scores"].endswith("probabilities") and not bounded:
            raise ModelError(
                f"{facts.origin('scores')} says that the scores are probabilities, but they range from "
                f'{rows.min():.3g} to {rows.max():.3g}. State scores = "logits" in {facts.settings_file}.'
            )
        # A library's config describes the network, to which an export may have added the last step.
        if facts.origin("scores").lower().endswith(".json") and graph().ending(facts["output"]) == "sigmoid":
            facts.replace("scores", "independent-probabilities", GRAPH)
        return
    ending = graph().ending(facts["output"])
    add_to_one = bounded and not single and np.allclose(rows.sum(axis=1), 1, atol=2e-3)
    if ending == "softmax" or (ending == "sigmoid" and single):
        facts.offer({"scores": "probabilities"}, GRAPH)
    elif ending == "sigmoid":
        facts.offer({"scores": "independent-probabilities"}, GRAPH)
    elif add_to_one and (ending == "other" or np.ptp(rows, axis=0).any()):
        facts.offer({"scores": "probabilities"}, TRIAL)
    elif ending == "linear" or not bounded:
        facts.offer({"scores": "logits"}, GRAPH if ending == "linear" else TRIAL)
    else:
        facts.ask('scores = "probabilities"', 'or "logits", if a softmax or sigmoid is still to be applied')


def settle_names(facts: Facts, graph: Callable[[], "Graph"], output: Any, width: int, positive: Sequence[str]) -> None:
    """Find a name for each of the `width` scores."""
    keys = sorted(output[0]) if isinstance(output, list) else []
    if keys and isinstance(keys[0], str):
        facts.replace("classes", keys, GRAPH)  # A score under its own name can't be in the wrong order.
    if "classes" not in facts:
        facts.offer({"classes": graph().class_names()}, GRAPH)
    positive = positive or facts.get("positive") or ()
    if "classes" not in facts and width == 1 and len(positive) == 1:
        facts.offer({"classes": list(positive)}, NAMED)
    elif "classes" not in facts and positive and all(re.fullmatch(r"[\d, ]+", name) for name in positive):
        facts.offer({"classes": keys or list(range(width))}, DEFAULT)
    if "classes" not in facts:
        example = spell([f"name {n}" for n in range(1, min(width, 3) + 1)])
        what = f"all {width} class names in output order" if width > 1 else "the class whose score it gives"
        facts.ask(f"classes = {example}", f"{what}; or put them in labels.txt, one a line")
    elif (count := len(facts["classes"])) != width and (count, width) != (2, 1):
        raise ModelError(
            f"{facts.origin('classes')} names {count} classes, but the model gives {width} scores. "
            f"State all the classes, in output order, in {facts.settings_file}."
        )


def ask_for_names_early(facts: Facts, graph: Callable[[], "Graph"], ports: list[Port], positive: Sequence[str]) -> None:
    """While the input is in doubt nothing can run, but the shape may let one message ask for everything."""
    shape = next(port.shape for port in ports if port.name == facts["output"])
    if "classes" not in facts and (fixed := [side for side in shape[1:] or shape if side]):
        settle_names(facts, graph, None, max(fixed), positive)


def settle_positive(facts: Facts, width: int, positive: Sequence[str]) -> Classes:
    """Choose the positive classes, and for a single score the class that it stands for."""
    names = facts["classes"]
    origin = NAMED if positive else facts.origin("positive") if "positive" in facts else DEFAULT
    typed = positive or facts.get("positive") or (names if len(names) == 1 else ())
    classes = Classes.choose(names, [name for each in typed for name in _spelt_out(each, names)])
    if len(names) > 1 and set(classes.positive) == set(names):
        raise InputError(f"Every class is named as positive, so all scores would be 1: {listed(names)}.")
    facts.replace("positive", list(classes.positive), origin)
    if (len(names), width) != (2, 1):
        facts.drop("output_class")
    elif "output_class" in facts:
        facts.replace("output_class", resolve(facts["output_class"], names, what="output_class"))
    elif classes.positive == (names[1],):
        # Some mean the second class by a single score and some the positive one. Here both agree.
        facts.offer({"output_class": names[1]}, DEFAULT)
    else:
        note = f"the class that a high score means (in Keras the second); or {spell(names[0])}"
        facts.ask(f"output_class = {spell(names[1])}", note)
    return classes


def _spelt_out(typed: str, names: Sequence[str]) -> list[str]:
    """The classes that `typed` means: a name, a number, a synonym as in `tabby, tabby cat`, or a list."""
    if match(typed, names) is not None:
        return [typed]
    if typed.strip().isdecimal() and int(typed) < len(names):
        return [names[int(typed)]]
    plain = fold(typed).replace("_", " ")
    found = [name for name in names if plain in map(fold, name.replace("_", " ").split(","))]
    if len(set(found)) > 1:
        raise InputError(f"{typed!r} could mean {' or '.join(map(repr, found[:4]))}. Name one in full.")
    if not found and "," in typed:
        return [name for part in typed.split(",") for name in _spelt_out(part, names)]
    return found or [typed]


class Scorer:
    """Turns one row of a model's output into the probability of the positive classes."""

    def __init__(self, facts: Facts) -> None:
        names, positive = facts["classes"], facts["positive"]
        self._logits: bool = facts["scores"].endswith("logits")
        self._independent: bool = facts["scores"].startswith("independent")
        self._inverted: bool = "output_class" in facts and facts["output_class"] not in positive
        self._columns = [0] if "output_class" in facts else [n for n, c in enumerate(names) if c in positive]

    def __call__(self, row: NDArray[np.float64]) -> float:
        """The score, or NaN if any of the row is."""
        if self._logits:
            with np.errstate(all="ignore"):
                alone = self._independent or len(row) == 1
                row = np.exp(-np.logaddexp(0, -row) if alone else row - np.logaddexp.reduce(row))
        values = row.tolist()
        chosen = [values[column] for column in self._columns]
        score: float = max(chosen) if self._independent else sum(chosen)
        if not -np.inf < sum(values) < np.inf:
            return np.nan
        return min(1.0, max(0.0, 1 - score if self._inverted else score))
