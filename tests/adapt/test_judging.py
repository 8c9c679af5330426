"""A new model is judged on what it didn't learn from, and its training pictures never flatter it."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support.stripes import CLASSES, COAT, FOGGY, ORDINARY, photograph, pixels, tiles
from support.videos import write_video

from edgeghost.adapt.anchors import Anchors
from edgeghost.adapt.course import Course
from edgeghost.adapt.examples import Example
from edgeghost.adapt.fitting import Change
from edgeghost.adapt.judging import forgetting, judge
from edgeghost.adapt.looking import without_misleading_mirrors
from edgeghost.adapt.network import Head, Network
from edgeghost.classes import Classes
from edgeghost.model import Classifier
from edgeghost.monitor.upload import add_photo
from edgeghost.site import Site

CAT = Classes.choose(CLASSES)


def photos(labels):
    return [Example(label=label, pictures=(Path(),), sequence=str(index)) for index, label in enumerate(labels)]


def course_of(examples, rows, model, **options):
    features = np.float32(rows).reshape(len(rows), 1, -1)
    return Course(examples, features, CAT, old=Network.of(Classifier.load(model)).head, **options)


def foggy_course(model, count=90, **options):
    random, labels = np.random.default_rng(0), CLASSES * (count // 3)
    return course_of(photos(labels), [tiles(FOGGY[label], random) for label in labels], model, **options)


def judged(course):
    return judge(course, "captures")


def test_learning_near_copies_by_heart_earns_nothing(stripes):
    """Each thing is seen five times, and its label is a coin's. Any split of an encounter would score perfectly."""
    random = np.random.default_rng(0)
    things, labels = random.normal(0, 1, (40, 64)), random.choice(CLASSES[:2], 40)
    order = random.permutation(np.arange(40).repeat(5))
    judgement = judged(course_of(photos(labels[order]), things[order] + random.normal(0, 0.2, (200, 64)), stripes))
    assert (judgement.verdict, judgement.trial.encounters) == ("keep", 40)
    assert judgement.trial.new.roc_auc.value < 0.7


@pytest.mark.parametrize(
    ("gap", "likeness", "label", "together"),
    [
        (1, 0, "cat", True),
        (60, 0, "cat", False),
        (60, 0.72, "cat", True),
        (600, 0.72, "cat", False),
        (1, 0, "dog", False),
    ],
)
def test_what_makes_two_captures_of_a_feed_one_encounter(stripes, gap, likeness, label, together):
    first, others = Example(label="cat", pictures=(Path(),), sequence="run 1", end=3), photos(["dog"] * 60)
    second = replace(first, label=label, start=3 + gap, end=6 + gap)
    rows = np.eye(62, 64)
    rows[1] = likeness * rows[0] + np.sqrt(1 - likeness**2) * rows[1]
    encounters = course_of([first, second, *others], rows, stripes).encounters
    assert (encounters[0] == encounters[1]) == together


def test_a_held_out_score_does_not_depend_on_its_own_label(stripes):
    course = foggy_course(stripes)
    among = np.arange(90) >= 18
    random = np.random.default_rng(0)
    rows = [tiles(FOGGY[label], random) for label in CLASSES * 30]
    relabelled = course_of(photos(["cat"] * 18 + list(CLASSES * 24)), rows, stripes)
    one, other = (each.logits(each.learn(among)) for each in (course, relabelled))
    assert one == pytest.approx(other, abs=1e-4)


def test_the_sampling_weights_decide(stripes):
    """Quiet views look like the cats that were missed. They are few among the labels, and most of the log."""
    random, labels = np.random.default_rng(0), ["cat"] * 40 + ["dog"] * 40 + ["neither"] * 10
    rows = [tiles(FOGGY["dog"] if label == "dog" else FOGGY["cat"], random) for label in labels]
    verdicts = {}
    for weight in 1, 60:
        examples = [replace(each, weight=weight if each.label == "neither" else 1) for each in photos(labels)]
        course = course_of(examples, rows, stripes)
        judgement, weights = judged(course), [each.weight for each in examples]
        assert judgement.trial.old.error_rate == pytest.approx(np.average(course.mistakes, weights=weights))
        verdicts[weight] = judgement
    assert verdicts[1].verdict == "better"
    assert verdicts[60].verdict == "keep" or verdicts[60].trial.new.counted.fp < verdicts[1].trial.new.counted.fp


def test_one_large_encounter_does_not_make_a_perfect_model_chance():
    random = np.random.default_rng(0)
    rows = np.eye(64)[[0] * 60 + [1] * 60] * 3 + random.normal(0, 0.3, (120, 64))
    rows[:45] = rows[0]
    course = Course(photos(["cat"] * 60 + ["dog"] * 60), np.float32(rows)[:, None], CAT)
    judgement = judged(course)
    assert judgement.trial.new.roc_auc.low < 0.5
    assert (judgement.verdict, judgement.reason) == ("new", "it has learnt the new classes")


def test_labels_that_are_no_fair_sample_never_prove_it_better(stripes):
    course = foggy_course(stripes)
    assert judged(course).verdict == "better"
    course.examples = [replace(each, weight=0) for each in course.examples]
    assert (judged(course).verdict, judged(course).trial.fair) == ("fix", False)


@pytest.mark.parametrize("threshold", [0.02, 0.97])
def test_a_moved_threshold_keeps_what_it_bought(stripes, threshold):
    trial = judged(foggy_course(stripes, threshold=threshold)).trial
    bought = "fn" if threshold < 0.5 else "fp"
    assert getattr(trial.new.counted, bought) <= getattr(trial.old.counted, bought)
    assert trial.new.error_rate < trial.old.error_rate


def test_false_alarms_of_the_feed_are_mended_even_if_their_stills_stay_quiet(stripes):
    rows = [tiles(COAT | {0: 0.45}, np.random.default_rng(0), 0)] * 5
    assert "nothing to mend" in judged(course_of(photos(["neither"] * 5), rows, stripes)).reason
    course = course_of([replace(each, logged=0.6) for each in photos(["neither"] * 5)], rows, stripes)
    judgement = judged(course)
    assert (judgement.verdict, judgement.mended) == ("fix", 5)
    assert course.scores(course.logits(judgement.change)).highest.max() < course.old.highest.min() / 2


def test_fewer_false_alarms_do_not_excuse_forgotten_cats(stripes):
    kinds = np.array([0, 1] * 20)
    anchors = Anchors.of(np.random.default_rng(0).normal(size=(40, 64)), kinds, np.tile([1.0, 0, -9], (40, 1)))
    course = foggy_course(stripes, anchors=anchors)
    never_a_cat = Change(1, Head(np.zeros((3, 64), "f4"), np.float32([-5, 0, 0])))
    assert forgetting(course, never_a_cat) == 0.5


def test_mirror_images_are_not_learnt_where_they_change_the_class():
    head, left, right = Head(np.eye(2, dtype="f4"), np.zeros(2, "f4")), [1, 0], [0, 1]
    arrows, animals = np.float32([[left, right] * 2] * 5), np.float32([[left, left] * 2] * 5)
    assert without_misleading_mirrors(arrows, head).tolist() == [[left, left]] * 5
    assert without_misleading_mirrors(animals, head).shape == animals.shape


def test_compare_shows_the_held_out_result(cli, foggy):
    result = cli("adapt", "--json").json
    outcome = cli("compare", "current", result["model_id"], "--json")
    assert (outcome.json["best"], "other encounters only" in outcome.err) == (result["name"], True)
    held_out = result["held_out"]["new"]["roc_auc"]["value"]
    assert outcome.json["models"][1]["metrics"]["roc_auc"]["value"] == pytest.approx(held_out, abs=0.002)


def test_training_photos_are_in_no_figure_even_under_other_names(cli, tmp_path, foggy, patrol):
    model = cli("adapt", "--apply", "--json").json["model"]
    assert "no test of it" in cli("evaluate", foggy, "--model", model, "--json").err
    mixed = photograph(tmp_path / "mixed", FOGGY, 4, seed=1)
    for photo in foggy.glob("*/*"):
        shutil.copy(photo, mixed / photo.parent.name / f"copy of {photo.name}")
    patrol(mixed)
    for command in ["report"], ["evaluate", mixed, "--model", model]:
        assert sum(cli(*command, "--json").json["confusion"].values()) == 12


def test_only_the_uploads_that_were_learnt_from_are_left_out(cli, tmp_path, stripes, site):
    def upload(folder, model):
        for photo in sorted(folder.glob("*/*")):
            site.labels.add([(add_photo(site, Classifier.load(model), photo.read_bytes()).id, photo.parent.name)])

    upload(learnt := photograph(tmp_path / "learnt", FOGGY, 6), stripes)
    model = cli("adapt", "--apply", "--json").json["model"]
    upload(learnt, model)
    upload(photograph(tmp_path / "new", FOGGY, 1, seed=1), model)
    assert sum(cli("report", "--json").json["confusion"].values()) == 3


def test_a_video_that_was_learnt_from_is_in_no_figure(cli, tmp_path, stripes, site_path):
    random = np.random.default_rng(0)
    scenes = [pixels(tiles(rows, random)) for rows in [FOGGY["cat"] | {0: 0}, ORDINARY["dog"]] * 6]
    video = write_video(tmp_path / "patrol.mp4", [scene for scene in scenes for _ in range(40)], fps=5)
    cli("run", video, "--model", stripes)
    with Site(site_path) as site:
        site.labels.add([(each.id, CLASSES[int(each.offset + 1) // 8 % 2]) for each in site.captures.all()])
    assert cli("adapt", "--apply", "--json").json["applied"]
    cli("run", video)
    outcome = cli("report", "--json")
    assert (sum(outcome.json["confusion"].values()), "was trained on" in outcome.err) == (0, True)
