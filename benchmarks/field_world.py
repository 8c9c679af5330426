"""A simulated site for the field benchmarks: populations of scores, a log that knows the truth, and crews."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.special import expit, ndtri

from edgeghost.classes import Classes
from edgeghost.evaluation import Sweep
from edgeghost.field.figures import Evidence
from edgeghost.field.queue import review_order
from edgeghost.field.sample import Sampling
from edgeghost.site.log import Log

CLASSES = Classes(("cat", "dog", "neither"), ("cat",))
CAT, DOG, NEITHER, UNSURE = range(4)
POOL = 100_000
SECONDS = 10.0


@dataclass(frozen=True)
class Population:
    """Captures are drawn from these scores, so their true figures are known exactly."""

    name: str
    prevalence: float
    cats: np.ndarray
    others: np.ndarray
    is_dog: np.ndarray

    @classmethod
    def normal(cls, prevalence, auc, kind=""):
        """Normal scores in each class, read as calibrated probabilities, with the twist that `kind` names."""
        z = ndtri((np.arange(POOL) + 0.5) / POOL)
        spread = 2.0 if kind == "unequal spread" else 1.0
        gap = ndtri(auc) * np.hypot(1, spread)
        cats = gap + spread * z
        if kind == "hidden cats":
            cats[::10] = -2 + 0.5 * z[::10]
        sharpness = {"over-confident": 3, "under-confident": 1 / 3}.get(kind, 1)
        odds = np.log(prevalence / (1 - prevalence))
        cats, others = (expit(sharpness * (gap * each - gap**2 / 2 + odds)) for each in (cats, z))
        if kind == "ties":
            cats, others = cats.round(2), others.round(2)
        is_dog = np.random.default_rng(0).random(POOL) < expit(z - 1)
        return cls(f"{100 * prevalence:g}%/{auc} {kind}".strip(), prevalence, cats, others, is_dog)

    @cached_property
    def sweep(self):
        counts = [len(self.cats), len(self.others)]
        weights = np.repeat([self.prevalence / counts[0], (1 - self.prevalence) / counts[1]], counts)
        return Sweep.of(np.repeat([True, False], counts), np.append(self.cats, self.others), weights=weights)

    @cached_property
    def best_threshold(self):
        """The one with the best F1."""
        return float(
            self.sweep.thresholds[(self.sweep.tp / (self.sweep.tp + self.sweep.fp + self.prevalence)).argmax()]
        )

    @cached_property
    def _dogs(self):
        return np.sort(self.others[self.is_dog])

    def truth(self, thresholds):
        tp, fp = self.sweep.above(thresholds)
        return {
            "recall": tp / self.prevalence,
            "fpr": fp / (1 - self.prevalence),
            "precision": tp / np.maximum(tp + fp, 1e-300),
            "among dog": 1 - self._dogs.searchsorted(thresholds) / max(1, len(self._dogs)),
            "false_alarms_per_hour": fp * 3600 / SECONDS,
        }

    def draw(self, random, size, prevalence=None):
        """The labels and scores of new captures. `prevalence` may give each its own chance of being a cat."""
        is_cat = random.random(size) < (self.prevalence if prevalence is None else prevalence)
        cat, other = random.integers(len(self.cats), size=size), random.integers(len(self.others), size=size)
        labels = np.where(is_cat, CAT, np.where(self.is_dog[other], DOG, NEITHER))
        return labels, np.where(is_cat, self.cats[cat], self.others[other])


def synthetic():
    grid = [Population.normal(share, auc) for share in (0.02, 0.1, 0.5) for auc in (0.85, 0.95, 0.99)]
    kinds = ("over-confident", "under-confident", "unequal spread", "ties", "hidden cats")
    twists = [Population.normal(0.1, 0.95, kind) for kind in kinds]
    return [*grid, *twists, Population.normal(0.02, 0.99, "hidden cats"), Population.normal(0.002, 0.99)]


def real(data: Path):
    """The default model's scores of the photos in `portraits/val` and `scenes/val`, with 10% cats."""
    from edgeghost.model import Classifier
    from edgeghost.sources.photos import find_photos, open_photo

    model = Classifier.load()
    photos = [path for kind in ("portraits", "scenes") for path in find_photos(data / kind / "val")]
    labels = np.array([path.parent.name for path in photos])
    scores = np.array([model.score(open_photo(path)) for path in photos])
    others = labels != "cat"
    return Population("10% real photos", 0.1, scores[~others], scores[others], labels[others] == "dog")


class World:
    """A log that may grow, and what each of its captures really is."""

    def __init__(self, population, random, size=10_000, *, logged=None, prevalence=None):
        self.random, self.threshold = random, population.best_threshold
        self.truth, scores = population.draw(random, size, prevalence)
        self.logged = size if logged is None else logged
        self._answers = 0
        self._log = Log(
            CLASSES,
            id=np.arange(1, size + 1),
            run=np.ones(size, np.int64),
            time=np.arange(size) * SECONDS,
            duration=np.full(size, SECONDS),
            score=scores,
            draw=random.random(size),
            label=np.full(size, -1, np.int32),
            horizon=np.zeros(size, np.int64),
            answered=np.zeros(size, np.int64),
            skipped=np.zeros(size, bool),
            has_picture=np.ones(size, bool),
        )

    @property
    def log(self):
        columns = {name: each[: self.logged] for name, each in vars(self._log).items() if name != "classes"}
        return replace(self._log, **columns)

    @property
    def labels(self):
        return int(np.count_nonzero(self._log.label >= 0))

    def label(self, places, labels=None):
        log = self._log
        log.label[places] = self.truth[places] if labels is None else labels
        log.horizon[places] = np.where(log.horizon[places], log.horizon[places], self.logged)
        self._answer(places, skipped=False)

    def skip(self, places):
        self._answer(places, skipped=True)

    def queue(self, count, goal=None):
        return review_order(self.log, count, threshold=self.threshold, goal=goal)

    def review(self, total, goal=None, *, crew=None, batch=None):
        """Label until there are `total` labels. The queue is asked for a batch at a time, to save time."""
        while (left := total - self.labels) > 0:
            count = min(left, batch or max(25, self.labels // 3))
            if crew:
                crew(self, count, goal)
            else:
                self.label(self.queue(count, goal))

    def evidence(self):
        sample = Sampling.of(self.log, cuts=[self.threshold]).sample()
        return Evidence([sample], [sample], self.logged * SECONDS / 3600)

    def _answer(self, places, *, skipped):
        self._log.answered[places] = self._answers + 1 + np.arange(len(places))
        self._log.skipped[places] = skipped
        self._answers += len(places)


def messy_crew(world, count, goal):
    """A third of the labels are the crew's own choice: alarms, and missed cats that they happened to see.

    Of the queue's captures they skip a tenth, but a third of the missed cats. They get some labels wrong and put
    them right, two devices label the same captures, and the threshold keeps moving.
    """
    log, random = world.log, world.random
    missed = (world.truth[: len(log)] == CAT) & (log.score < world.threshold)
    appeal = np.where(missed, 0.5, log.score >= world.threshold) * (log.label < 0) + 1e-9
    world.label(random.choice(len(log), count // 3, replace=False, p=appeal / appeal.sum()))
    offered = world.queue(count - count // 3, goal)
    skipped = random.random(len(offered)) < np.where(missed[offered], 1 / 3, 0.1)
    world.label(offered[~skipped][::7], NEITHER)
    world.skip(offered[skipped])
    world.label(offered[~skipped])
    world.threshold = float(np.clip(world.threshold * random.uniform(0.9, 1.1), 0, 1))


def growing_world(population, random, *, days=20, labels=400, goal=None, crew=None):
    """A desk test that is all labelled, then weeks in which the share of cats moves from half to 1.5 times the mean."""
    desk, size = 40, 10_000
    world = World(population, random, size, logged=desk, prevalence=population.prevalence * np.linspace(0.5, 1.5, size))
    world.label(np.arange(desk))
    # The crew is keenest at the start.
    for day, share in enumerate(np.linspace(0, 1, days + 1)[1:] ** 0.75, 1):
        world.logged = size * day // days
        world.review(desk + round(share * (labels - desk)), goal, crew=crew, batch=100)
    return world
