"""Class names: which are positive, and how a typed label is matched to one."""

import difflib
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from edgeghost.errors import InputError

DEFAULT_POSITIVE = "cat"
DEFAULT_NEGATIVE = "dog"
NEITHER = "neither"
UNSURE = "unsure"
DOUBTS = frozenset({UNSURE, "?", "??", "???", "not sure", "unknown", "uncertain", "unclear", "不确定"})
"""How people write `unsure`, folded."""


def fold(name: str) -> str:
    """The form in which names are compared: no outer spaces, one letter case, one Unicode spelling."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def match(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` spells, in any letter case, singular or plural."""
    by_fold = {fold(each): each for each in known}
    typed = fold(name)
    spellings = [typed, typed.removesuffix("s"), typed.removesuffix("es"), f"{typed}s", f"{typed}es"]
    return next((by_fold[spelling] for spelling in spellings if spelling in by_fold), None)


def listed(names: Sequence[str], *, most: int = 8) -> str:
    """Names for a message: `cat, dog, neither`, cut short if there are many."""
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def resolve(name: str, known: Sequence[str], *, what: str) -> str:
    """As `match`, but an unknown name is an error that suggests the nearest right one."""
    if (found := match(name, known)) is not None:
        return found
    nearest = difflib.get_close_matches(fold(name), known, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    raise InputError(f"Unknown {what} {name!r}.{hint} Use one of: {listed(known)}.")


@dataclass(frozen=True)
class Classes:
    """A model's class names in output order, and those whose probabilities add up to the score."""

    names: tuple[str, ...]
    positive: tuple[str, ...]

    @classmethod
    def choose(cls, names: Sequence[str], positive: Sequence[str] = ()) -> "Classes":
        """Pick the positive classes by name; with none given, the class named `cat`."""
        if not positive and match(DEFAULT_POSITIVE, names) is None:
            raise InputError(f"Which class is the positive one? Name it with --positive: {listed(names)}.")
        chosen = {resolve(name, names, what="positive class") for name in positive or [DEFAULT_POSITIVE]}
        return cls(tuple(names), tuple(name for name in names if name in chosen))

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """What a capture can be labelled: positive classes, the others, `neither`, and last `unsure`."""
        extra = [name for name in (NEITHER, UNSURE) if match(name, self.names) is None]
        return tuple(dict.fromkeys([*self.positive, *self.names, *extra]))

    @property
    def negative(self) -> tuple[str, ...]:
        """The labels that count as negatives."""
        return tuple(name for name in self.labels if name not in self.positive and name != UNSURE)

    @property
    def target(self) -> str:
        """The positive class, as one name for display."""
        return " or ".join(self.positive)
