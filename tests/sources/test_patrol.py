from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from edgeghost.sources.patrol import Patrol


def difference(one, other):
    return np.abs(one.astype(int) - other).mean()


def test_a_frame_depends_on_the_seed_and_not_on_what_was_drawn_before():
    first = Patrol(3, 30).draw(100)
    again = Patrol(3, 30)
    for frame in range(0, 450, 40):
        again.draw(frame)
    assert np.array_equal(again.draw(100), first)
    assert not np.array_equal(Patrol(4, 30).draw(100), first)


@pytest.mark.parametrize("size", [(640, 360), (1280, 720), (241, 427), (32, 24)])
def test_frames_have_the_size_asked_for(size):
    patrol = Patrol(0, 6, fps=5, size=size)
    assert len(patrol) == 30
    for frame in range(0, 30, 3):
        picture = patrol.draw(frame)
        assert picture.shape == (size[1], size[0], 3)
        assert picture.dtype == np.uint8


@pytest.mark.parametrize("frame", [-1, 30])
def test_there_is_no_frame_outside_the_walk(frame):
    with pytest.raises(IndexError, match="0 to 29"):
        Patrol(0, 2).draw(frame)


def test_encounters_cover_the_walk_with_cats_dogs_and_empty_corridors():
    patrol = Patrol(0, 150)
    assert [frame for each in patrol.encounters for frame in each.frames] == list(range(len(patrol)))
    animals = Counter(each.animal for each in patrol.encounters)
    assert 65 <= animals.total() <= 75
    assert animals["cat"] / animals.total() == pytest.approx(0.4, abs=0.04)
    assert min(animals["dog"], animals["neither"]) >= 10


def test_a_ghost_is_in_the_picture_exactly_when_the_truth_says_so():
    patrol = Patrol(1, 40)
    for encounter in patrol.encounters:
        for frame in (encounter.frames[0], encounter.frames[-1]):
            haunted = (patrol.silhouette(frame) > 128).sum() > 500
            assert haunted == (patrol.truth(frame, frame) != "neither")


def test_the_picture_changes_more_between_encounters_than_within_one():
    patrol = Patrol(2, 20)
    for before, after in pairwise(patrol.encounters):
        last = patrol.draw(before.frames[-1])
        step = difference(last, patrol.draw(before.frames[-2]))
        assert difference(last, patrol.draw(after.frames[0])) > 2 * step > 0


def test_a_cat_outranks_a_dog_but_a_glimpse_does_not_count():
    patrol = Patrol(0, 150)
    dog, cat = next(
        (one.frames, other.frames)
        for one, other in pairwise(patrol.encounters)
        if (one.animal, other.animal) == ("dog", "cat")
    )
    assert patrol.truth(dog[0], dog[-1]) == "dog"
    assert patrol.truth(dog[0], cat[1]) == "dog"
    assert patrol.truth(dog[0], cat[9]) == "cat"
    assert patrol.truth(cat[0], cat[0]) == "cat"
