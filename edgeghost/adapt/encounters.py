"""Which examples show the same thing, and so must stay on one side of every test."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from edgeghost.adapt.anchors import Matrix
from edgeghost.adapt.examples import Example
from edgeghost.evaluation.arrays import Bools
from edgeghost.field.strata import Ints

SAME_PICTURE = 0.98
"""A cosine of features as they are."""
SAME_VIEW = 0.8
ALIKE = 0.6
SAME_KIND = 0.4
"""Cosines of how features differ from the usual ones. Unrelated pictures have about 0."""
NEXT_SECONDS = 5.0
NEAR_SECONDS = 120.0
NEAR_PHOTOS = 3
RECURRING = 3
"""This many mistakes on things that look alike must be mended."""
USUAL = 20
"""In finding a site's usual features, the ordinary ones count as this many pictures."""
_ROWS = 256


def peculiarities(features: Matrix, ordinary: Matrix) -> Matrix:
    """The direction in which each picture differs from the usual. Poor light makes all of a site's pictures alike."""
    return _unit(features - (features.sum(axis=0) + USUAL * ordinary) / (len(features) + USUAL))


def find_encounters(examples: Sequence[Example], features: Matrix, peculiar: Matrix) -> Ints:
    """Number the encounters: copies of a picture, and those with one label that look the same or come together."""
    label, sequence, frame, start, end = (
        np.array([getattr(each, name) for each in examples]) for name in ("label", "sequence", "frame", "start", "end")
    )
    label, sequence = (np.unique(each, return_inverse=True)[1] for each in (label, sequence))
    whole, timed = _unit(features), end > start

    def together(rows: slice) -> Bools:
        likeness = peculiar[rows] @ peculiar.T
        gap = np.maximum(start[rows, None] - end, start - end[rows, None])
        near = np.where(timed, gap <= NEAR_SECONDS, abs(frame[rows, None] - frame) <= NEAR_PHOTOS)
        neighbours = (sequence[rows, None] == sequence) & (timed & (gap <= NEXT_SECONDS) | near & (likeness > ALIKE))
        same_thing = (label[rows, None] == label) & (neighbours | (likeness > SAME_VIEW))
        return np.asarray(same_thing | (whole[rows] @ whole.T > SAME_PICTURE))

    return _linked(len(examples), together)


def find_recurring(peculiar: Matrix, encounters: Ints, truth: Bools, mistakes: Bools) -> Bools:
    """The mistakes with several like them: of their encounter, or more alike than anything on the other side is."""
    recurring = np.zeros_like(mistakes)
    for index in np.flatnonzero(mistakes):
        likeness, same_side = peculiar @ peculiar[index], truth == truth[index]
        alike = (likeness > likeness[~same_side].max(initial=SAME_KIND)) | (encounters == encounters[index])
        if (kind := alike & same_side & mistakes).sum() >= RECURRING:
            recurring |= kind
    return recurring


def deal(encounters: Ints, labels: Ints, folds: int) -> Ints:
    """A fold for each example. Whole encounters are dealt out, the largest first, so that classes spread evenly."""
    _, first, which, sizes = np.unique(encounters, return_index=True, return_inverse=True, return_counts=True)
    fold = np.empty(len(first), np.intp)
    fold[np.lexsort((first, -sizes, labels[first]))] = np.arange(len(first)) % folds
    return fold[which]


def _linked(count: int, together: Callable[[slice], Bools]) -> Ints:
    """Number the connected groups. Pairs are looked at a few rows at a time, so that memory stays small."""
    groups = np.arange(count)
    for top in range(0, count, _ROWS):
        rows, columns = np.nonzero(together(slice(top, top + _ROWS)))
        links = coo_array((np.ones(len(rows), np.bool_), (groups[top + rows], groups[columns])), (count, count))
        groups = connected_components(links, directed=False)[1][groups]
    return groups


def _unit(rows: Matrix) -> Matrix:
    return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-12))
