"""Items from the labels of one or more sites, each with its sampling weight."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path

import numpy as np

from edgeghost.assess.items import Items
from edgeghost.assess.scoring import SHIPPED, Progress, by_name, load_model, score_pictures
from edgeghost.classes import UNSURE, Classes, fold, match
from edgeghost.errors import InputError, ModelError
from edgeghost.field.figures import Evidence, Figures
from edgeghost.field.sample import Sampling
from edgeghost.model import Classifier
from edgeghost.site import Site

TRAINED_ON = "edgeghost.trained_on"
IN_USE = "current"
NOTES = {
    "trained_on": "{:,} captures that a model was trained on are left out: it would look better on them than it is.",
    "outside_the_fair_sample": "{:,} labels that the review queue hasn't reached are left out: they may be biased.",
}


@dataclass(frozen=True)
class Pick:
    """A capture in a site's fair sample."""

    site: str
    capture: int
    name: str
    label: str
    weight: float
    picture: Path


@dataclass
class Pool:
    """The fair samples of every log of some sites."""

    picks: list[Pick] = field(default_factory=list)
    classes: list[Classes] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    partial: bool = False
    """Whether a log has labels for some of its range of scores and none for the rest."""

    def add(self, site: Site, *, prefix: str) -> None:
        """Take in a site. The log of the model in use comes first."""
        seen: set[bytes] = set()
        for model in dict.fromkeys([site.models.get(), *site.models.all()]):
            self.classes.append(model.classes)
            picks = list(self._sampled(site, model.id, prefix))
            # The same photos or video, run with two models, are in two logs.
            digests = [hashlib.sha256(pick.picture.read_bytes()).digest() for pick in picks]
            fresh = [digest not in seen for digest in digests]
            self.picks += compress(picks, fresh)
            self.left_out["repeated"] += fresh.count(False)
            seen.update(digests)

    def _sampled(self, site: Site, model_id: str, prefix: str) -> Iterator[Pick]:
        sampling = Sampling.of(site.log(model_id))
        log = sampling.log
        self.left_out["outside_the_fair_sample"] += int(np.count_nonzero(log.label >= 0)) - sampling.size
        if sampling.size and Figures(Evidence([sampling.sample()]), -np.inf).matrix is None:
            self.partial = True
        for index in np.flatnonzero(sampling.weights):
            capture, label = int(log.id[index]), log.classes.labels[log.label[index]]
            # The peak frame was chosen by one model's score, and would favour that model.
            picture = site.captures.get(capture).picture("plain")
            if label == UNSURE:
                self.left_out[UNSURE] += 1
            elif picture is None or not picture.is_file():
                self.left_out["without_a_picture"] += 1
            else:
                yield Pick(site.id, capture, f"{prefix}capture {capture}", label, sampling.weights[index], picture)


def site_items(
    paths: Sequence[Path], models: Sequence[str], *, positive: Sequence[str] = (), progress: Progress | None = None
) -> Items:
    """Score the sampled captures of some sites (by default, of the usual one) afresh with each model."""
    pool, sources = Pool(), dict[str, str]()
    for path in paths or [None]:
        with Site(path) as site:
            if site.id not in sources:
                sources[site.id] = str(site.path)
                pool.add(site, prefix=f"{site.path.name}, " if len(paths) > 1 else "")
    classes = _classes(pool.classes, positive)
    classifiers = find_models(models, paths, positive=positive, usual=classes.positive)
    trained = {capture for classifier in classifiers.values() for capture in _trained_on(classifier)}
    picks = [pick for pick in pool.picks if (pick.site, pick.capture) not in trained]
    pool.left_out["trained_on"] = len(pool.picks) - len(picks)
    scored = score_pictures(classifiers, [pick.picture for pick in picks], [pick.name for pick in picks], progress)
    picks = list(compress(picks, scored.readable))
    notes = [note.format(pool.left_out[cause]) for cause, note in NOTES.items() if pool.left_out[cause]]
    if len(sources) < len(paths):
        notes.append("A site that is given twice, or a copy of it, counts once: the first one given.")
    if not picks:
        notes.append("There are no labels to compare on. Label some captures with: edgeghost label")
    return Items(
        source=", ".join(sources.values()),
        noun="captures",
        classes=classes,
        labels=np.array([match(pick.label, reversed(classes.labels)) for pick in picks], dtype=np.str_),
        names=[pick.name for pick in picks],
        pictures=[pick.picture for pick in picks],
        weights=np.array([pick.weight for pick in picks]),
        scores=scored.scores,
        models=scored.models,
        left_out={**pool.left_out, "unreadable": len(scored.broken)},
        notes=(*notes, *_other_positives(classifiers, classes), *scored.notes),
        gap="the labels cover only part of the log. Label what `edgeghost label` offers" if pool.partial else None,
    )


def find_models(
    typed: Sequence[str], sites: Sequence[Path], *, positive: Sequence[str] = (), usual: Sequence[str] = ()
) -> dict[str, Classifier]:
    """Load files, or a site's models by id, by name or as `current`. One with the `usual` classes looks for those."""

    def load(name: str) -> Classifier:
        model = name if name == SHIPPED or Path(name).exists() else _kept(name, sites) or name
        if usual and not positive:
            with suppress(InputError, ModelError):
                return load_model(model, positive=usual)
        return load_model(model, positive=positive)

    return by_name([load(name) for name in typed], typed)


def _kept(name: str, sites: Sequence[Path]) -> Path | None:
    for path in filter(Site.exists, sites or [None]):
        with Site(path) as site:
            if model := site.models.get() if name == IN_USE else site.models.find(name):
                return model.path
    return None


def _classes(of_logs: Sequence[Classes], positive: Sequence[str]) -> Classes:
    names: list[str] = []
    for name in (name for classes in of_logs for name in classes.names):
        if match(name, names) is None:
            names.append(name)
    return Classes.choose(names, positive or of_logs[0].positive)


def _other_positives(classifiers: Mapping[str, Classifier], classes: Classes) -> list[str]:
    return [
        f"{name} looks for {each.classes.target}, and is judged here on finding {classes.target}."
        for name, each in classifiers.items()
        if set(map(fold, each.classes.positive)) != set(map(fold, classes.positive))
    ]


def _trained_on(classifier: Classifier) -> set[tuple[str, int]]:
    try:
        record = json.loads(classifier.metadata.get(TRAINED_ON, "{}"))
        return {(site, int(capture)) for site, captures in record.items() for capture in captures}
    except (ValueError, TypeError, AttributeError):
        raise ModelError(f"{classifier.name}'s record of its training captures is damaged. Adapt it again.") from None
