"""Class names, as lists and label files spell them."""

import ast
import json
import re
from contextlib import suppress
from typing import Any

_NUMBERED = re.compile(r"(\d+)\s*[\s:,;=]\s*(\S.*)")
_WORDNET_ID = re.compile(r"^n\d{8}\s+")


def names_in(text: str) -> list[str] | None:
    """The names in JSON, in a Python literal, or in plain text with one name a line."""
    if text.lstrip().startswith(("[", "{")):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return names_of(parse(text.strip()))
        return None
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    numbered = {match[1]: match[2] for line in lines if (match := _NUMBERED.fullmatch(line))}
    if len(numbered) == len(lines) and (names := names_of(numbered)):
        lines = names
    elif len(lines) == 1:
        lines = re.split("[,;\t]", lines[0])
    return [name for line in lines if (name := _WORDNET_ID.sub("", line).strip(' "'))] or None


def names_of(value: Any) -> list[str] | None:
    """The names in a list, or in a mapping between names and the positions 0, 1, 2 and so on."""
    if isinstance(value, dict):
        if all(type(position) is int for position in value.values()):
            value = {position: name for name, position in value.items()}
        by_position = {str(position): name for position, name in value.items()}
        value = [by_position.get(str(position)) for position in range(len(by_position))]
    if not isinstance(value, list) or not value:
        return None
    # Keras's ImageNet index pairs each name with its WordNet id.
    names = [name[-1] if isinstance(name, list) and name else name for name in value]
    return [str(name) for name in names] if all(type(name) in (str, int) for name in names) else None
