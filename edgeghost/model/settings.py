"""The settings that describe a model, as TOML: in a file beside it, or in its `edgeghost` metadata."""

import difflib
import json
import reprlib
import tomllib
from collections.abc import Callable, Mapping
from typing import Any, get_args

from edgeghost.classes import fold
from edgeghost.errors import ModelError
from edgeghost.picture import Filter

Settings = dict[str, Any]
Check = Callable[[Any], Any]
"""Gives a value in its one standard form, or raises a ValueError that says what it should have been."""

LONGEST_SIDE = 4096


def _text(value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError("a name in quotes")
    return value.strip()


def _names(value: Any) -> list[str]:
    names = value if isinstance(value, list | tuple) else [value]
    if not names or not all(type(name) in (str, int) and str(name).strip() for name in names):
        raise ValueError('a list of names, such as ["ok", "defect"]')
    return [str(name).strip() for name in names]


def _flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError("true or false")
    return value


def _one_of(*choices: str) -> Check:
    def check(value: Any) -> str:
        typed = fold(str(value)).replace("_", "-").replace(" ", "-").replace("gray", "grey")
        for choice in choices:
            if fold(choice) == typed:
                return choice
        raise ValueError(f"one of {', '.join(map(json.dumps, choices))}")

    return check


def _count(most: int) -> Check:
    def check(value: Any) -> int:
        if type(value) not in (int, float) or not 1 <= value <= most or value != int(value):
            raise ValueError(f"a whole number from 1 to {most}")
        return int(value)

    return check


def _size(value: Any) -> list[int]:
    sides = value if isinstance(value, list | tuple) else [value, value]
    try:
        width, height = map(_count(LONGEST_SIDE), sides)
    except ValueError:
        raise ValueError(f"one side or [width, height], in whole pixels up to {LONGEST_SIDE}") from None
    return [width, height]


def _numbers(value: Any) -> list[float]:
    numbers = value if isinstance(value, list | tuple) else [value]
    if not numbers or not all(type(each) in (int, float) and abs(each) <= 1e6 for each in numbers):
        raise ValueError("a number, or a list of numbers")
    return [float(each) for each in numbers]


def _range(value: Any) -> list[float]:
    ends = _numbers(value)
    if len(ends) != 2 or ends[0] == ends[1]:
        raise ValueError("the values of black and of white, such as [0, 1], [-1, 1] or [0, 255]")
    return ends


def _divisors(value: Any) -> list[float]:
    numbers = _numbers(value)
    if min(numbers) < 1e-6:
        raise ValueError("above zero")
    return numbers


CHECKS: dict[str, Check] = {
    "name": _text,
    "classes": _names,
    "positive": _names,
    "output": _text,
    "output_class": _text,
    "scores": _one_of("probabilities", "logits", "independent-probabilities", "independent-logits"),
    "layout": _one_of("CHW", "HWC"),
    "channels": _one_of("RGB", "BGR", "grey"),
    "resize": _one_of("stretch", "shorter-side", "letterbox", "area"),
    "size": _size,
    "crop": _size,
    "crop_rounding": _one_of("nearest", "down"),
    "pixels": _count(LONGEST_SIDE**2),
    "multiple": _count(256),
    "fill": _numbers,
    "filter": _one_of(*get_args(Filter)),
    "range": _range,
    "mean": _numbers,
    "std": _divisors,
    "complete": _flag,
}
_OTHER_NAMES = {"labels": "classes", "names": "classes", "scale": "range", "interpolation": "filter"}


def checked(settings: Mapping[str, Any], origin: str) -> Settings:
    """The settings in standard form. An unknown key or a wrong value is an error that names `origin`."""
    result: Settings = {}
    for typed, value in settings.items():
        key = fold(typed).replace("-", "_")
        if key not in CHECKS:
            nearest = _OTHER_NAMES.get(key) or next(iter(difflib.get_close_matches(key, CHECKS)), None)
            hint = f"Did you mean {nearest}?" if nearest else f"The keys are {', '.join(CHECKS)}."
            raise ModelError(f"{origin} has the unknown key {reprlib.repr(typed)}. {hint}")
        if key in result:
            raise ModelError(f"{origin} states {key} twice. Remove one.")
        try:
            result[key] = CHECKS[key](value)
        except ValueError as wanted:
            raise ModelError(f"In {origin}, {key} must be {wanted}, not {reprlib.repr(value)}.") from None
    return result


def from_toml(text: str, origin: str) -> Settings:
    """Read and check settings."""
    try:
        return checked(tomllib.loads(text), origin)
    except (ValueError, RecursionError) as error:
        raise ModelError(f'{origin} isn\'t valid TOML: {error}. Write lines such as channels = "RGB".') from None


def to_toml(settings: Mapping[str, Any]) -> str:
    """The settings as text that `from_toml` reads back."""
    return "".join(f"{key} = {spell(settings[key])}\n" for key in CHECKS if key in settings)


def spell(value: object) -> str:
    """One value as TOML, which writes strings, numbers and lists as JSON does but also escapes DEL."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
