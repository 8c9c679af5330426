"""Quick, seeded runs of the simulations. Their limits allow for so few repetitions."""

import pytest

from benchmarks import field_advice, field_estimates
from benchmarks.field_world import Population, messy_crew

USUAL = Population.normal(0.1, 0.95)


def test_the_queue_saves_labels_and_its_intervals_hold_the_truth():
    trial = field_estimates.steady(USUAL, 100, checkpoints=(400,))
    assert trial.coverage() >= 0.92
    assert trial.coverage(areas=True) >= 0.92
    assert abs(trial.bias()) < 0.015 < 0.2 < trial.bias("fired")
    assert min(trial.saving("precision"), trial.saving("fpr")) > 3
    assert trial.saving("recall") > 1.4


@pytest.mark.parametrize("grows", [False, True])
def test_a_messy_crew_biases_nothing(grows):
    if grows:
        trial = field_estimates.growing(USUAL, 120, crew=messy_crew)
    else:
        trial = field_estimates.steady(USUAL, 80, crew=messy_crew, checkpoints=(400,))
    assert abs(trial.bias()) < 0.03
    assert trial.coverage() >= 0.9


@pytest.mark.parametrize(("goal", "labels"), [(field_advice.FPR, 100), (field_advice.RECALL, 800)], ids=str)
def test_certified_advice_holds_where_the_naive_threshold_misses(goal, labels):
    found = field_advice.once(USUAL, goal, labels, 60)
    assert found["ours"].missed <= 0.05 < 0.25 < found["naive"].missed
    assert found["ours"].abstained <= 0.05
    assert found["ours"].price > 0.66 if goal.kind == "fpr" else found["ours"].price < 0.4


def test_with_very_rare_cats_false_alarms_are_certified_and_recall_is_not():
    rare = Population.normal(0.002, 0.99)
    assert field_advice.once(rare, field_advice.RECALL, 400, 10)["ours"].abstained == 1
    hourly = field_advice.once(rare, field_advice.HOURLY, 200, 20)["ours"]
    assert (hourly.abstained, hourly.missed) == (0, 0)
