"""What is known about a model, where each piece came from, and what must still be asked."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from edgeghost.errors import ModelError
from edgeghost.model.settings import CHECKS, Settings, checked

GRAPH = "the graph"
DEFAULT = "the default"
GEOMETRY = ("resize", "size", "crop", "crop_rounding", "pixels", "multiple", "fill")


@dataclass(frozen=True)
class Fact:
    """One setting of a model, and what stated it."""

    key: str
    value: Any
    origin: str


class Facts:
    """Settings gathered from several origins, the most trusted first."""

    def __init__(self, settings_file: Path) -> None:
        self.settings_file = settings_file
        self._facts: dict[str, Fact] = {}
        self._questions: list[str] = []

    def __contains__(self, key: str) -> bool:
        return key in self._facts

    def __getitem__(self, key: str) -> Any:
        return self._facts[key].value

    def get(self, key: str) -> Any:
        """The value of `key`, or None."""
        fact = self._facts.get(key)
        return fact.value if fact else None

    def origin(self, key: str) -> str:
        """What stated `key`."""
        return self._facts[key].origin

    def offer(self, settings: Mapping[str, Any], origin: str) -> None:
        """Take the settings that are not yet known. None states nothing."""
        # Sizes mean something only beside their own way of resizing.
        overruled = GEOMETRY if settings.get("resize") and "resize" in self else ()
        new = {
            key: value
            for key, value in settings.items()
            if value is not None and key not in self and key not in overruled
        }
        self._facts |= {key: Fact(key, value, origin) for key, value in checked(new, origin).items()}

    def replace(self, key: str, value: Any, origin: str | None = None) -> None:
        """Restate a setting."""
        self._facts[key] = Fact(key, value, origin or self.origin(key))

    def drop(self, *keys: str) -> None:
        """Forget settings that turn out to have no effect."""
        self._facts = {key: fact for key, fact in self._facts.items() if key not in keys}

    def ask(self, line: str, note: str) -> None:
        """Note a line that the user has to add."""
        self._questions.append(f"  {line}  # {note}")

    @property
    def has_questions(self) -> bool:
        return bool(self._questions)

    def insist(self, model: str) -> None:
        """Stop with every open question at once."""
        if self._questions:
            raise ModelError(
                f"{model} doesn't say all that its scores depend on. Add these lines to "
                f"{self.settings_file}, with the values that it was trained with:\n" + "\n".join(self._questions)
            )

    def listed(self) -> tuple[Fact, ...]:
        """Every fact, in the order of the manual."""
        return tuple(self._facts[key] for key in CHECKS if key in self)

    def settings(self) -> Settings:
        """Every value, without its origin."""
        return {fact.key: fact.value for fact in self.listed()}
