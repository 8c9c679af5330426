import numpy as np
import pytest
from scipy.stats import beta

from edgeghost.classes import Classes
from edgeghost.errors import InputError
from edgeghost.field.advice import advise
from edgeghost.field.goals import Goal

CLASSES = Classes(("cat", "dog", "neither"), ("cat",))


def table(size, seed=0, *, digits=None):
    random = np.random.default_rng(seed)
    labels = random.choice(CLASSES.names, size)
    scores = 40 * (random.normal(size=size) + np.select([labels == "cat", labels == "dog"], [2, 0], -1))
    return labels, scores if digits is None else scores.round(digits)


def slowly(labels, scores, goal):
    """Try every score against the exact binomial bound."""
    passing = []
    for threshold in np.unique(scores):
        fired = scores >= threshold
        if goal.kind == "fpr":
            good, limit = ~fired[labels == goal.among if goal.among else labels != "cat"], 1 - goal.value
        else:
            good, limit = fired[labels == "cat"] if goal.kind == "recall" else labels[fired] == "cat", goal.value
        if good.any() and beta.ppf(0.025, good.sum(), (~good).sum() + 1) >= limit:
            passing.append(threshold)
    return (max if goal.kind == "recall" else min)(passing)


@pytest.mark.parametrize("digits", [None, -1])
@pytest.mark.parametrize(
    "goal", [Goal("recall", 0.9), Goal("fpr", 0.05), Goal("fpr", 0.1, "dog"), Goal("precision", 0.8)], ids=str
)
def test_a_labelled_table_is_certified_as_the_exact_binomial_bound_would(goal, digits):
    labels, scores = table(500, digits=digits)
    advice = advise(labels, scores, CLASSES, goal)
    assert advice.certified
    assert ((scores >= advice.threshold) == (scores >= slowly(labels, scores, goal))).all()
    assert advice.bound <= goal.value if goal.is_ceiling else advice.bound >= goal.value


@pytest.mark.parametrize(("cats", "certified"), [(35, False), (36, True)])
def test_recall_of_nine_tenths_takes_36_cats(cats, certified):
    advice = advise(["cat"] * cats + ["dog"] * 50, [0.9] * cats + [0.1] * 50, CLASSES, Goal("recall", 0.9))
    assert (advice.certified, advice.threshold) == (certified, 0.9)
    assert ("at least 36 captures labelled cat" in " ".join(advice.sentences())) != certified


def test_the_hint_of_more_labels_is_about_right():
    labels, scores = table(45)
    advice = advise(labels, scores, CLASSES, Goal("fpr", 0.02))
    assert advice.status == "needs_labels"
    needed = np.log(0.025) / np.log(0.98) / (labels != "cat").mean()
    assert needed <= 45 + advice.more_labels <= 1.7 * needed


def test_unsure_captures_count_against_certifying():
    labels, scores = ["dog"] * 80 + ["cat"] * 20 + ["unsure"] * 2, [0.1] * 80 + [0.9] * 22
    assert advise(labels[:-2], scores[:-2], CLASSES, Goal("fpr", 0.05)).certified
    advice = advise(labels, scores, CLASSES, Goal("fpr", 0.05))
    assert (advice.status, advice.threshold) == ("unsure", 0.9)


def test_a_goal_beyond_the_model_is_called_so():
    advice = advise(["cat", "dog"] * 200, [0.3, 0.3, 0.8, 0.8] * 100, CLASSES, Goal("precision", 0.9))
    assert (advice.status, advice.threshold, advice.certified) == ("unreachable", None, False)


def test_a_few_quiet_dogs_do_not_put_a_goal_beyond_the_model():
    advice = advise(["dog"] * 3, [0.1, 0.2, 0.3], CLASSES, Goal("fpr", 0.001))
    assert advice.status == "unknown"
    assert "nothing labelled cat" in advice.reason


@pytest.mark.parametrize(
    ("only", "goal"),
    [
        ("cat", Goal("recall", 0.5)),
        ("cat", Goal("precision", 0.5)),
        ("cat", Goal("fpr", 0.5)),
        ("dog", Goal("cost", 1)),
    ],
)
def test_one_class_alone_gives_no_threshold(only, goal):
    advice = advise([only] * 100, np.linspace(0, 1, 100), CLASSES, goal)
    assert advice.threshold is None
    assert "nothing labelled" in advice.reason


@pytest.mark.parametrize("costs", ["5:1", "1:1", "2:30"])
def test_the_least_cost_is_the_least(costs):
    labels, scores = table(300)
    goal = Goal.of_costs(costs)

    def cost(threshold):
        return goal.value * (scores[labels == "cat"] < threshold).sum() + (scores[labels != "cat"] >= threshold).sum()

    advice = advise(labels, scores, CLASSES, goal)
    assert (cost(advice.threshold), advice.certified) == (min(map(cost, scores)), False)


def test_the_trade_counts_the_captures_that_change_sides():
    labels, scores = table(400)
    advice = advise(labels, scores, CLASSES, Goal("recall", 0.9), current=60)
    between = labels[(scores >= advice.threshold) & (scores < 60)]
    assert advice.change == {name: (between == name).sum() for name in CLASSES.names}
    assert f"{(between == 'cat').sum()} more cat captures found" in advice.sentences()[-1]


def test_a_threshold_is_short_unless_the_scores_are_close():
    labels, goal = ["cat"] * 50 + ["dog"] * 50, Goal("recall", 0.9)
    assert advise(labels, [0.87654321] * 50 + [0.1] * 50, CLASSES, goal).threshold == 0.876
    assert advise(labels, [0.99999994] * 50 + [0.9999999] * 50, CLASSES, goal).threshold == 0.99999994


@pytest.mark.parametrize(
    "make",
    [
        lambda: Goal("recall", 90),
        lambda: Goal("fpr", float("nan")),
        lambda: Goal("false_alarms_per_hour", -1),
        lambda: Goal("recall", 0.9, "dog"),
        lambda: Goal("fpr", 0.1, "cat").resolved(CLASSES),
        lambda: Goal.of_costs("5"),
        lambda: Goal.of_costs("5:0"),
        lambda: advise(["cat", "dog"], [1, 0], CLASSES, Goal("false_alarms_per_hour", 1)),
        lambda: advise(["cat", "fox"], [1, 0], CLASSES, Goal("recall", 0.9)),
        lambda: advise(["cat", "dog"], [1, float("nan")], CLASSES, Goal("recall", 0.9)),
    ],
)
def test_senseless_input_is_refused(make):
    with pytest.raises(InputError):
        make()
