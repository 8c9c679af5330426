import numpy as np
import pytest
from support.patrols import DAYLIGHT, patrol, review
from support.sites import fill
from support.videos import write_photo

from edgeghost.field import tuning
from edgeghost.field.drift import drift
from edgeghost.field.goals import Goal
from edgeghost.field.reporting import report
from edgeghost.field.review import next_captures
from edgeghost.field.scenes import MEASURED, RECENT, Scenes
from edgeghost.monitor.observer import Observer
from edgeghost.picture import LOOK
from edgeghost.site import removal
from edgeghost.site.journal import Journal

GOAL = Goal("fpr", 0.1)
DARK = DAYLIGHT * [0.3, 0.3, 1, 0.3, 0.3, 1, 0.3, 0.3]
SHIFTS = {
    "dark": DARK,
    "blurred": DAYLIGHT * [1, 0.9, 0.4, 1, 1, 1, 0.4, 0.4],
    "covered": DAYLIGHT * 0.02,
    "scene": DAYLIGHT + np.array([0, 0, 0, 0.1, 0.1, 0.2, 0, 0]),
}


@pytest.fixture
def tuned(site):
    review(site, patrol(site, 400), 100)
    tuning.apply_advice(site, tuning.tune(site, GOAL))
    return site


def test_the_columns_are_the_score_and_the_look():
    assert tuple(MEASURED) == ("score", *LOOK)


@pytest.mark.parametrize("cause", SHIFTS)
def test_a_shift_is_noticed_and_named_and_ends_the_certificate(tuned, cause):
    patrol(tuned, 150, seed=1)
    assert tuning.standing(tuned).certified
    first = min(patrol(tuned, 130, seed=2, look=SHIFTS[cause]))
    found = drift(tuned)
    assert (found.drifting, found.cause) == (True, cause)
    assert abs(found.since - first) <= 30
    assert (tuning.standing(tuned).certified, tuning.standing(tuned).lapsed) == (False, True)
    assert found.message in report(tuned).evaluation.notes


def test_an_onlooker_in_another_process_is_warned_too(tuned):
    patrol(tuned, 130, seed=2, look=DARK)
    journal = Journal(tuned, "camera 0", live=True)
    assert "darker" in Observer(tuned).look().drift
    journal.finish()


def test_a_certificate_outlives_a_harmless_correction_but_not_the_loss_of_its_labels(tuned):
    labels = tuned.labels.standing()
    dog = next(capture for capture, label in labels.items() if label == "dog")
    tuned.labels.add([(dog, "neither")])
    assert tuning.standing(tuned).certified
    tuned.labels.add([(capture, "dog") for capture, label in labels.items() if label == "cat"])
    assert str(tuning.standing(tuned)).endswith("its labels have changed")
    tuning.set_threshold(tuned, 0.6)
    tuning.undo_threshold(tuned)
    assert tuning.standing(tuned).lapsed
    tuned.labels.add(labels.items())
    assert tuning.standing(tuned).certified
    removal.forget(tuned, removal.plan_forgetting(tuned, run=1))
    assert tuning.standing(tuned).lapsed


def test_other_labels_make_up_for_no_forgotten_ones(site):
    truth = patrol(site, 400)
    review(site, truth, 250)
    tuning.apply_advice(site, tuning.tune(site, Goal("recall", 0.6)))
    labelled = site.labels.standing()
    for capture in [capture for capture in labelled if truth[capture] == "cat"]:
        removal.forget(site, removal.plan_forgetting(site, capture=capture))
    site.labels.add([(each, label) for each, label in truth.items() if label != "cat" and each not in labelled])
    assert tuning.standing(site).lapsed


def test_a_shift_of_the_scores_alone_is_noticed_without_looks(tuned):
    fill(tuned, np.linspace(0.7, 1, 130))
    assert drift(tuned).cause == "scores"


def test_a_capture_without_a_look_hides_no_shift(site):
    fill(site, [0.1])
    review(site, patrol(site, 400), 1)
    patrol(site, 130, seed=1, look=SHIFTS["covered"])
    assert drift(site).cause == "covered"


@pytest.mark.parametrize("covered", [2000, 2060, 2110])
def test_new_rooms_that_average_out_like_the_old_are_noticed_at_any_length_of_log(covered):
    rows = np.tile([0.1, *DAYLIGHT], (covered + RECENT, 1))
    rows[covered::2, 4] += 0.1
    rows[covered + 1 :: 2, 4] -= 0.1
    assert Scenes().departure(lambda start, stop: rows[start:stop], covered=covered, length=len(rows))


def test_fresh_labels_restore_the_certificate(tuned):
    truth = patrol(tuned, 400, seed=1, look=DARK)
    assert not tuning.tune(tuned, GOAL).certified
    assert set(next_captures(tuned, 300)) <= set(truth)
    review(tuned, truth, 100)
    assert not drift(tuned).drifting
    assert not tuning.standing(tuned).certified
    advice = tuning.tune(tuned, GOAL)
    assert (advice.certified, advice.labels) == (True, 100)
    tuning.apply_advice(tuned, advice)
    assert tuning.standing(tuned).certified
    assert report(tuned).to_json()["sampled"] == 200


def test_a_shift_that_passes_leaves_no_mark(tuned):
    patrol(tuned, 200, seed=1, look=SHIFTS["covered"])
    next_captures(tuned)
    patrol(tuned, 70, seed=2)
    assert not drift(tuned).drifting
    assert tuning.standing(tuned).certified
    assert tuning.tune(tuned, GOAL).labels == 100


def test_nights_are_no_drift_once_the_labels_cover_one(site):
    review(site, patrol(site, 200, look=DARK) | patrol(site, 200, seed=1), 50)
    patrol(site, 200, seed=2, look=DARK)
    assert not drift(site).drifting


def test_known_rooms_in_a_new_order_are_no_drift(site):
    rooms, truth = (DAYLIGHT, SHIFTS["scene"]), {}
    for visit in range(10):
        truth |= patrol(site, 20, seed=visit, look=rooms[visit % 2])
    review(site, truth, 50)
    patrol(site, 200, seed=10, look=rooms[0])
    assert not drift(site).drifting


def test_without_labels_there_is_nothing_to_drift_from(site):
    patrol(site, 200)
    patrol(site, 200, seed=1, look=DARK)
    assert not drift(site).drifting


def test_a_short_run_ends_with_the_warning(cli, site, tmp_path, redness):
    random = np.random.default_rng(0)
    for folder, light in ("day", 256), ("night", 60):
        for number in range(130):
            write_photo(tmp_path / folder / f"{number}.png", random.integers(0, light, (32, 32, 3), np.uint8))
    assert cli("run", tmp_path / "day", "--model", redness, "--json").json["drift"] is None
    site.labels.add([(capture, "neither") for capture in range(1, 31)])
    assert cli("run", tmp_path / "night", "--json").json["drift"] == drift(site).message is not None
