"""From labels as people type them, in cells or as folder names, to classes."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from edgeghost.classes import DEFAULT_NEGATIVE, DEFAULT_POSITIVE, DOUBTS, NEITHER, UNSURE, Classes, fold, match
from edgeghost.errors import InputError
from edgeghost.evaluation.arrays import Bools
from edgeghost.tables.table import BLANKS

YES = frozenset({"1", "true", "yes", "y", "positive", "pos", "是"})
NO = frozenset({"0", "-1", "false", "no", "n", "negative", "neg", "否"})
NOT_YET = BLANKS | {"unlabelled", "unlabeled", "unsorted"}
MOST_CLASSES = 1000


@dataclass(frozen=True, eq=False)
class Labelling:
    """The class of each item: one of `classes.labels`, or empty."""

    classes: Classes
    labels: NDArray[np.str_]
    notes: tuple[str, ...]

    @property
    def usable(self) -> Bools:
        usable: Bools = (self.labels != "") & (self.labels != UNSURE)
        return usable

    @property
    def left_out(self) -> dict[str, int]:
        causes = {"unlabelled": "", UNSURE: UNSURE}
        return {cause: int(np.count_nonzero(self.labels == label)) for cause, label in causes.items()}


def sort_labels(
    typed: Sequence[str],
    *,
    where: Callable[[int], str],
    positive: Sequence[str] = (),
    negative: Sequence[str] = (),
    known: Sequence[str] = (),
    slips: bool = True,
) -> Labelling:
    """Settle the classes. `where` names an item's place for a message, and `known` names are never misspelt.

    With `negative` given, any label that is in neither list is an error. Without `slips`, no name is suspect.
    """
    spellings = Counter(typed)
    if len(spellings) > MOST_CLASSES:
        raise InputError(f"There are over {MOST_CLASSES} different labels. Check that these are the classes.")
    if both := [name for name in negative if match(name, positive)]:
        raise InputError(f"{both[0]!r} can't be both positive and negative. Leave it out of --negative.")
    declared = [*positive, *negative, *known, NEITHER]
    trusted = [*declared, DEFAULT_POSITIVE, DEFAULT_NEGATIVE]
    names: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for spelling, number in spellings.most_common():
        names[spelling] = _name(spelling, declared, [*counts, *trusted])
        if names[spelling] not in ("", UNSURE):
            counts[names[spelling]] += number
    labels = np.array([names[spelling] for spelling in typed], dtype=np.str_)

    def place(name: str) -> str:
        return where(int(np.argmax(labels == name)))

    others = [name for name in counts if slips and name not in trusted]
    for name in others:
        if meant := _misspelt(name, counts):
            raise InputError(
                f"{place(name)}: is {name!r} a misspelling of {meant!r}? Correct it or, "
                "if it is a class of its own, name each negative class with --negative."
            )
    classes = _classes(counts, positive, negative, known)
    negatives = [name for name in counts if name not in classes.positive]
    if negative and (stray := [name for name in negatives if match(name, [*negative, NEITHER]) is None]):
        raise InputError(f"{place(stray[0])}: {stray[0]!r} is named by neither --positive nor --negative.")
    odd = [name for name in negatives[1:] if name in others and not negative and counts[name] * 20 <= counts.total()]
    notes = [f"{place(name)}: the rare label {name!r} counts as a negative." for name in odd[:3]]
    return Labelling(classes, labels, tuple(notes))


def _name(spelling: str, declared: Sequence[str], seen: Sequence[str]) -> str:
    # A spreadsheet turns the label 1 into 1.0, and pasted text brings invisible characters.
    tidy = re.sub(r"^(-?\d+)[.,]0+$", r"\1", " ".join(re.sub("[\u200b\ufeff]", "", spelling).split()))
    if name := match(tidy, reversed(declared)) if tidy else None:
        return UNSURE if fold(name) == UNSURE else name
    if fold(tidy) in NOT_YET:
        return ""
    return UNSURE if fold(tidy) in DOUBTS else match(tidy, seen) or tidy


def _classes(counts: Counter[str], positive: Sequence[str], negative: Sequence[str], known: Sequence[str]) -> Classes:
    found = sorted(counts, key=lambda name: name == NEITHER)
    if not positive and found and {fold(name) for name in found} <= YES | NO:
        positive = [name for name in found if fold(name) in YES] or ["1"]
    wanted = list(positive or [DEFAULT_POSITIVE])
    # A test may lack its positives altogether, but only if what it does hold is plainly negative.
    expected = [*negative, *known, DEFAULT_NEGATIVE, NEITHER, *NO]
    unexplained = [name for name in found if match(name, expected) is None]
    absent = [name for name in wanted if match(name, found) is None]
    lone = positive and len(found) == 1 and not any(_one_slip(fold(name), fold(found[0])) for name in absent)
    if absent == wanted and (lone or not unexplained):
        found += absent
    elif known:
        wanted = [name for name in wanted if name not in absent]  # A model's classes needn't all be tested.
    chosen = Classes.choose(found, wanted if positive else ())
    if len(found) == len(chosen.positive):
        lacking = negative or known or [DEFAULT_NEGATIVE] * (match(DEFAULT_POSITIVE, chosen.positive) is not None)
        found += [name for name in lacking if match(name, found) is None]
    return Classes(tuple(found), chosen.positive)


def _misspelt(name: str, counts: Counter[str]) -> str | None:
    """The label of which this one looks like a slip, or like a version with something added."""
    for other, number in counts.most_common():
        rarer = counts[name] * 2 <= number or counts[name] == 1
        # With two labels in all, a near miss such as `rat` may well be the other class.
        third = len(counts) > 2
        suspect = rarer or (third and other in (DEFAULT_POSITIVE, DEFAULT_NEGATIVE))
        slip = suspect and _one_slip(fold(name), fold(other))
        padded = third and counts[name] * 10 <= number and len(other) > 2 and fold(other) in fold(name).replace(" ", "")
        if other != name and (slip or padded):
            return other
    return None


def _one_slip(first: str, second: str) -> bool:
    """Whether one letter added, dropped, changed or swapped with the next makes one word of the other."""
    left, right = first, second
    while left and left[:1] == right[:1]:
        left, right = left[1:], right[1:]
    while left and left[-1:] == right[-1:]:
        left, right = left[:-1], right[:-1]
    if max(len(first), len(second)) < 3 or (left + right).isdigit():
        return False  # Short names, and numbered ones, differ by one character on purpose.
    return max(len(left), len(right)) == 1 or (len(left) == 2 and left == right[::-1])
