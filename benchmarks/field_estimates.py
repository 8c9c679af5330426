"""Bias, coverage and labels saved by the review queue, beside uniform review and a crew that labels what fired.

Run: python -m benchmarks.field_estimates [--repetitions 100] [--only TEXT] [--data FOLDER]
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.table import Table

from benchmarks.field_world import CAT, CLASSES, Population, World, growing_world, messy_crew, real, synthetic
from edgeghost.field.curves import Items
from edgeghost.field.estimate import Cells
from edgeghost.field.ratios import Outcomes

RATIOS = {name: Outcomes.of(CLASSES).ratios()[name] for name in ("recall", "precision", "fpr")}
RATIOS["among dog"] = Outcomes.of(CLASSES, among="dog").ratios()["fpr"]
CHECKPOINTS = (100, 200, 400, 800)
LABELS = 400


class Trial:
    """What many logs of one population said, against its truth."""

    def __init__(self, population, name=None):
        self.population, self.name = population, name or population.name
        spread = np.quantile(population.cats, [0.05, 0.25, 0.5, 0.75], method="lower")
        self.thresholds = np.append(population.best_threshold, spread)
        self.truth = population.truth(self.thresholds)
        self.errors, self.covered, self.widths = defaultdict(list), defaultdict(list), []

    def record(self, world, labels):
        evidence = world.evidence()
        cells = Cells.of(evidence.samples, self.thresholds)
        for name, ratio in RATIOS.items():
            low, high = (cells.bound(ratio, upper=upper) for upper in (False, True))
            inside = (low <= self.truth[name] + 1e-9) & (self.truth[name] - 1e-9 <= high)
            self.covered[name, labels].append(np.where(cells.supports(ratio), inside, np.nan))
            if labels == LABELS and cells.supports(ratio)[0]:
                self.errors[name].append(cells.value(ratio)[0] - self.truth[name][0])
                self.widths += [high[0] - low[0]] * (name == "recall")
        if labels == LABELS and cells.supports(RATIOS["recall"])[0]:
            for name, area in Items.of(evidence.samples).areas().items():
                self.covered["areas", name].append([area.low <= getattr(self.population.sweep, name)() <= area.high])

    def record_peers(self, world):
        """Plain counts, of labels chosen at random and of labels that are nine tenths alarms."""
        fired = world.log.score >= self.thresholds[0]
        alarms, quiet = np.flatnonzero(fired)[: LABELS * 9 // 10], np.flatnonzero(~fired)
        for name, chosen in (("uniform", np.arange(LABELS)), ("fired", np.append(alarms, quiet[: len(alarms) // 9]))):
            if len(cats := chosen[world.truth[chosen] == CAT]):
                self.errors[name].append(fired[cats].mean() - self.truth["recall"][0])

    def bias(self, name="recall"):
        return float(np.mean(self.errors[name])) if self.errors[name] else np.nan

    def bias_error(self):
        """The standard error of the recall bias."""
        return self.rmse() / np.sqrt(max(1, len(self.errors["recall"])))

    def rmse(self, name="recall"):
        return float(np.sqrt(np.mean(np.square(self.errors[name])))) if self.errors[name] else np.nan

    def saving(self, name):
        """The labels that uniform review needs for the same mean squared error, over ours."""
        truth, cats = {key: each[0] for key, each in self.truth.items()}, self.population.prevalence
        counted = {"recall": cats, "fpr": 1 - cats, "precision": cats * truth["recall"] / truth["precision"]}[name]
        error = self.rmse(name)
        return truth[name] * (1 - truth[name]) / counted / error**2 / LABELS if error else np.nan

    def coverage(self, thresholds=slice(0, 1), *, areas=False):
        """The lowest, over metrics, numbers of labels and thresholds. Figures that are seldom defined are left out."""
        rates = []
        for (name, _), rows in self.covered.items():
            for column in np.array(rows, float)[:, thresholds].T if (name == "areas") == areas else ():
                if len(defined := column[~np.isnan(column)]) >= len(column) / 2:
                    rates.append(defined.mean())
        return min(rates, default=np.nan)


def steady(population, repetitions, *, crew=None, checkpoints=CHECKPOINTS):
    trial = Trial(population, f"{population.name} messy crew" if crew else None)
    for seed in range(repetitions):
        world = World(population, np.random.default_rng(seed))
        trial.record_peers(world)
        for labels in checkpoints:
            world.review(labels, crew=crew)
            trial.record(world, labels)
    return trial


def growing(population, repetitions, *, crew=None):
    trial = Trial(population, f"{population.name} growing log" + (", messy crew" if crew else ""))
    for seed in range(repetitions):
        world = growing_world(population, np.random.default_rng(seed), crew=crew)
        trial.record(world, LABELS)
    return trial


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repetitions", type=int, default=50)
    parser.add_argument("--only", default="", help="run the cases whose names hold this text")
    parser.add_argument("--data", type=Path, help="a folder with portraits/val and scenes/val, for real scores")
    options = parser.parse_args()

    usual, even = Population.normal(0.1, 0.95), Population.normal(0.5, 0.95)
    cases = [(each.name, steady, each, None) for each in synthetic() + ([real(options.data)] if options.data else [])]
    cases += [("messy", steady, each, messy_crew) for each in (usual, even)]
    cases += [("growing", growing, usual, None), ("growing messy", growing, usual, messy_crew)]
    table = Table(
        "cats/AUC",
        *(f"saving: {name}" for name in ("precision", "FPR", "recall")),
        *("recall bias", "(labelling what fired)", "RMSE", "(uniform)", "width"),
        *("coverage", "at 5 thresholds", "of AUC, AP"),
        title=f"{options.repetitions} logs of 10,000 captures each; errors at {LABELS} labels",
    )
    for name, run, population, crew in cases:
        if options.only in name:
            trial = run(population, options.repetitions, crew=crew)
            cells = (
                trial.name,
                *(f"{trial.saving(metric):.1f}" for metric in ("precision", "fpr", "recall")),
                *(f"{trial.bias():+.3f} ± {trial.bias_error():.3f}", f"{trial.bias('fired'):+.3f}"),
                *(f"{each:.3f}" for each in (trial.rmse(), trial.rmse("uniform"), np.mean(trial.widths))),
                *(
                    f"{each:.1%}"
                    for each in (trial.coverage(), trial.coverage(slice(None)), trial.coverage(areas=True))
                ),
            )
            table.add_row(*("" if "nan" in each else each for each in cells))
    Console(width=210).print(table)


if __name__ == "__main__":
    main()
