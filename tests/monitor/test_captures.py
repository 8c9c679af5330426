"""Captures are honest units: on drawn footage always, and on footage made of real photos where they are at hand."""

import cv2
import numpy as np
import pytest
from support.filming import FPS, HEIGHT, WIDTH, Visit, cut, film
from support.videos import read_photo, red

from edgeghost.monitor.boundaries import LONGEST
from edgeghost.site.scores import FRAME


def blotches(seed, size, cells):
    coarse = np.random.default_rng(seed).integers(0, 255, (*cells[::-1], 3), np.uint8)
    return cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)


@pytest.fixture(params=["drawn", "real"])
def props(request):
    """A room, a long wall to walk along, and two animals."""
    if request.param == "drawn":
        scenes = [blotches(seed, (WIDTH, HEIGHT), (12, 7)) // 2 + 16 * seed for seed in range(8)]
        animals = [blotches(seed, (64, 64), (4, 4)) for seed in (20, 21)]
    else:
        data = request.getfixturevalue("data")
        scenes = [read_photo(path, (WIDTH, HEIGHT)) for path in sorted(data.glob("scenes/val/neither/*"))[20:28]]
        animals = [read_photo(path) for path in sorted(data.glob("portraits/val/cat/*"))[::150]]
    return scenes[0], np.hstack(scenes), *animals


def during(captures, start, end):
    return [each for each in captures if each.offset < end - 0.3 and each.offset + each.duration > start + 0.3]


def steady(scores):
    return [(red(0.5), score) for score in scores]


@pytest.mark.parametrize("score", [0.9, 0.05], ids=["seen", "missed"])
@pytest.mark.parametrize("camera", [{}, {"shake": 4}, {"shake": 3, "speed": 60}], ids=["fixed", "in hand", "following"])
def test_an_animal_that_stays_is_a_few_captures(props, camera, score):
    room, wall, animal, _ = props
    visit = Visit(animal, 3, 33, score, side=100, at=(110, 40))
    captures, alarms = cut(film(wall if "speed" in camera else room, 36, [visit], **camera))
    assert 1 <= len(during(captures, 3, 33)) <= 3
    assert (1 <= len(alarms) <= 3) if score > 0.5 else not alarms


@pytest.mark.parametrize(
    ("camera", "side"),
    [({}, 30), ({"shake": 4}, 60), ({"shake": 3, "speed": 80}, 60)],
    ids=["fixed", "hand", "walking"],
)
def test_a_missed_animal_is_in_a_plain_picture(props, camera, side):
    room, wall, animal, _ = props
    captures, alarms = cut(film(wall if "speed" in camera else room, 12, [Visit(animal, 5, 8, 0.03, side)], **camera))
    assert not alarms
    assert 1 <= sum(5 <= each.plain.frame / FPS < 8 for each in captures) <= 2


@pytest.mark.parametrize("start", [5, 5.1], ids=["at a glance", "between glances"])
def test_a_small_missed_animal_that_darts_through_is_in_a_plain_picture(props, start):
    room, _, animal, _ = props
    captures, _ = cut(film(room, 8, [Visit(animal, start - 0.01, start + 0.19, 0.03, side=24)]))
    assert any(round(start * FPS) <= each.plain.frame <= round(start * FPS) + 1 for each in captures)


@pytest.mark.parametrize(
    "second",
    [{"start": 8}, {"start": 6}, {"start": 4, "at": (20, 60), "side": 50, "walks_in": True}],
    ids=["later", "in its place", "beside it"],
)
def test_a_second_cat_raises_a_second_alarm(props, second):
    room, _, one, other = props
    first = Visit(one, 2, 6 if second["start"] > 4 else 12, 0.9, at=(220, 70))
    _, alarms = cut(film(room, 12, [first, Visit(other, **{"end": 14, "score": 0.9, "at": first.at, **second})]))
    assert len(alarms) == 2


def test_a_walk_gives_a_capture_every_few_seconds(props):
    captures, _ = cut(film(props[1], 25, shake=3, speed=80))
    assert 4 <= len(captures) <= 11


def test_the_threshold_moves_no_boundary_and_decides_every_alarm(props):
    _, wall, one, other = props
    footage = list(film(wall, 14, [Visit(one, 2, 5, 0.9), Visit(other, 8, 11, 0.6)], shake=2, speed=70))
    results = {threshold: cut(footage, threshold) for threshold in (0, 0.3, 0.75, 1)}
    assert len({tuple((each.first_frame, each.score) for each in captures) for captures, _ in results.values()}) == 1
    for threshold, (captures, alarms) in results.items():
        assert [each.alarm for each in captures] == [each.score >= threshold for each in captures]
        assert len(alarms) == sum(each.alarm for each in captures)
    logged = [frame for each in results[0][0] for frame, *_ in FRAME.iter_unpack(each.frames)]
    assert logged == list(range(len(footage)))


@pytest.mark.parametrize(
    ("scores", "peak"),
    [
        ([0, 0, 1, 0, 0], 0),
        ([1, 0, 0, 0], 0),
        ([0, 0, 0, 1], 0),
        ([0, 0.8, 0.9, 0], 0.8),
        ([0.9], 0.9),
        ([0.9, 0.2], 0.2),
    ],
)
def test_a_capture_scores_the_peak_of_a_running_median(scores, peak):
    captures, alarms = cut(steady(scores))
    assert max(each.score for each in captures) == peak
    assert len(alarms) == (peak >= 0.5)


def test_a_flickering_score_in_a_still_picture_is_one_alarm():
    captures, alarms = cut(steady(([0.9] * 10 + [0.05] * 70) * 5))
    assert (len(captures), len(alarms)) == (1, 1)


def test_a_sleeping_cat_is_cut_only_at_the_greatest_length():
    captures, _ = cut(steady([0.9] * round(1.1 * LONGEST * FPS)))
    assert [each.duration for each in captures] == pytest.approx([LONGEST, 0.1 * LONGEST])


def test_a_score_does_not_spill_over_a_cut():
    captures, _ = cut([(red(score), score) for score in [0.9] * 10 + [0.1] * 10 + [0.7] * 10])
    assert [(each.first_frame, each.score) for each in captures] == [(0, 0.9), (10, 0.1), (20, 0.7)]
