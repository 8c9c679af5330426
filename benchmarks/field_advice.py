"""How often certified advice misses its goal, and what it costs, beside the naive threshold and MAPIE.

The peers get as many labels, chosen at random. MAPIE is left out if it isn't installed.
Run: python -m benchmarks.field_advice [--repetitions 30] [--only TEXT] [--data FOLDER]
"""

import argparse
import warnings
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.table import Table

from benchmarks.field_world import CAT, Population, World, growing_world, messy_crew, real, synthetic
from edgeghost.evaluation import Sweep
from edgeghost.field.goals import Goal
from edgeghost.field.search import Search

RECALL, FPR, PRECISION = Goal("recall", 0.9), Goal("fpr", 0.05), Goal("precision", 0.8)
AMONG_DOGS, HOURLY = Goal("fpr", 0.1, "dog"), Goal("false_alarms_per_hour", 1)
LOOK_EVERY = 25


@dataclass(frozen=True)
class Verdict:
    """How one method's thresholds did on the population. A threshold of None abstains."""

    missed: float
    abstained: float
    price: float
    """The mean FPR for a recall goal, and otherwise the mean recall. Abstaining scores the worst."""

    @classmethod
    def of(cls, thresholds, population, goal):
        given = np.array([each for each in thresholds if each is not None], float)
        price = population.truth(given)["fpr" if goal.kind == "recall" else "recall"].sum()
        abstained = len(thresholds) - len(given)
        counts = (misses(given, population, goal).sum(), abstained, price + abstained * (goal.kind == "recall"))
        return cls(*(float(each) / len(thresholds) for each in counts))


def misses(thresholds, population, goal):
    value = population.truth(thresholds)["among dog" if goal.among else goal.kind]
    return value > goal.value + 1e-9 if goal.is_ceiling else value < goal.value - 1e-9


def ours(world, goal):
    return Search(world.evidence(), goal).certified()


def best_on(sweep, goal):
    """The threshold that looks best on a sweep."""
    if not sweep.complete:
        return None
    value = {"recall": sweep.tp / sweep.positives, "fpr": sweep.fp / sweep.negatives}.get(goal.kind)
    value = sweep.tp / (sweep.tp + sweep.fp) if value is None else value
    meeting = sweep.thresholds[value <= goal.value if goal.is_ceiling else value >= goal.value]
    return float(meeting[0 if goal.kind == "recall" else -1]) if len(meeting) else None


def mapie(truth, scores, goal):
    """Learn-then-test, at its best: fixed-sequence testing where the risk is monotone, on score quantiles."""
    from mapie.risk_control import BinaryClassificationController, false_positive_rate, precision, recall

    controller = BinaryClassificationController(
        lambda each: np.column_stack([1 - each, each]),
        {"recall": recall, "fpr": false_positive_rate, "precision": precision}[goal.kind],
        goal.value,
        confidence_level=0.95,
        list_predict_params=np.unique(np.quantile(scores, np.linspace(0, 1, 100))),
        fwer_method="bonferroni_holm" if goal.kind == "precision" else "fixed_sequence",
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        found = controller.calibrate(scores, truth.astype(int)).best_predict_param
    return None if found is None else float(found)


def once(population, goal, labels, repetitions, *, crew=None, grows=False, peers=0):
    """Each method's verdict, when it is asked once. `peers` is the number of logs on which MAPIE runs too."""
    thresholds = {"ours": [], "naive": [], "MAPIE": []}
    for seed in range(repetitions):
        random = np.random.default_rng(seed)
        if grows:
            world = growing_world(population, random, labels=labels, goal=goal, crew=crew)
        else:
            world = World(population, random)
            world.review(labels, goal, crew=crew)
        thresholds["ours"].append(ours(world, goal))
        if goal in (RECALL, FPR, PRECISION) and not (crew or grows):
            truth, scores = world.truth[:labels] == CAT, world.log.score[:labels]
            thresholds["naive"].append(best_on(Sweep.of(truth, scores), goal))
            if seed < peers:
                thresholds["MAPIE"].append(mapie(truth, scores, goal))
    return {name: Verdict.of(each, population, goal) for name, each in thresholds.items() if each}


def stopping(population, goal, labels, repetitions):
    """Ask again and again. Returns how often the first advice misses, and how often any advice ever does."""
    first = ever = 0
    for seed in range(repetitions):
        world, given = World(population, np.random.default_rng(seed)), []
        for total in range(LOOK_EVERY, labels + 1, LOOK_EVERY):
            world.review(total, goal)
            given += filter(None, [ours(world, goal)])
        missed = misses(np.array(given), population, goal)
        first, ever = first + missed[:1].any(), ever + missed.any()
    return first / repetitions, ever / repetitions


def cases(data):
    usual, rare = Population.normal(0.1, 0.95), Population.normal(0.002, 0.99)
    for population in synthetic() + ([real(data)] if data else []):
        yield from ((population.name, population, goal, labels, {}) for goal, labels in ((RECALL, 800), (FPR, 100)))
    for population, goal in ((usual, PRECISION), (usual, AMONG_DOGS), (rare, Goal("precision", 0.5)), (rare, HOURLY)):
        yield population.name, population, goal, 200, {}
    for goal, labels in ((RECALL, 800), (FPR, 200)):
        yield f"{usual.name} messy crew", usual, goal, labels, {"crew": messy_crew}
        yield f"{usual.name} growing log", usual, goal, labels, {"grows": True}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repetitions", type=int, default=20)
    parser.add_argument("--only", default="", help="run the cases whose names hold this text, or `stopping`")
    parser.add_argument("--data", type=Path, help="a folder with portraits/val and scenes/val, for real scores")
    options = parser.parse_args()
    console, repetitions = Console(width=190), options.repetitions

    table = Table(
        "cats/AUC", "goal", "labels", "missed", "(naive)", "(MAPIE)", "abstained", "price", "(MAPIE)", "(oracle)"
    )
    table.caption = f"{repetitions} logs each. Price: the FPR paid for a recall goal, and otherwise the recall kept."
    for name, population, goal, labels, twist in cases(options.data):
        if options.only in name:
            peers = max(10, repetitions // 10) if find_spec("mapie") else 0
            found = once(population, goal, labels, repetitions, peers=peers, **twist)
            if "naive" in found:
                found["oracle"] = Verdict.of([best_on(population.sweep, goal)], population, goal)
            table.add_row(
                *(name, str(goal), str(labels)),
                *(f"{found[each].missed:.1%}" if each in found else "" for each in ("ours", "naive", "MAPIE")),
                f"{found['ours'].abstained:.0%}",
                *(f"{found[each].price:.2f}" if each in found else "" for each in ("ours", "MAPIE", "oracle")),
            )
    console.print(table)

    if options.only in "stopping":
        table = Table("cats/AUC", "goal", "up to", "the first advice missed", "any advice missed")
        table.caption = f"Asking every {LOOK_EVERY} labels."
        usual, hidden = Population.normal(0.1, 0.95), Population.normal(0.1, 0.95, "hidden cats")
        for population, goal, labels in (
            (hidden, Goal("recall", 0.9), 1200),
            (usual, RECALL, 800),
            (usual, FPR, 400),
            (usual, PRECISION, 400),
        ):
            rates = stopping(population, goal, labels, repetitions)
            table.add_row(population.name, str(goal), str(labels), *(f"{rate:.1%}" for rate in rates))
        console.print(table)


if __name__ == "__main__":
    main()
