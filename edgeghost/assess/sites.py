"""Items from the labels of one or more sites, each with its sampling weight."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from itertools import compress
from pathlib import Path

import numpy as np

from edgeghost.assess.items import Items
from edgeghost.assess.scoring import by_name, score_pictures
from edgeghost.classes import UNSURE, Classes, fold, match
from edgeghost.errors import InputError
from edgeghost.evaluation.arrays import Floats
from edgeghost.field.choice import choose_classifier
from edgeghost.field.figures import Figures
from edgeghost.field.survey import TRAINED_NOTE, Sampled, Survey
from edgeghost.model import Classifier
from edgeghost.parallel import Progress
from edgeghost.site import Site
from edgeghost.site.learnt import Learnt

IN_USE = "current"
NOTES = {
    "trained_on": TRAINED_NOTE,
    "outside_the_fair_sample": "Labels that the review queue hasn't reached ({:,}) are left out: they may be biased.",
}
PARTIAL = "the labels cover only part of the log. Label what `edgeghost label` offers"
HELD_OUT = (
    "{name} was trained on {count:,} of these captures. For those it is given the scores from when it was made, "
    "each by a head that had learnt from other encounters only."
)
SPENT = "every labelled capture is one that a model learnt from"


def site_items(
    paths: Sequence[Path | None],
    models: Sequence[str],
    *,
    positive: Sequence[str] = (),
    progress: Progress | None = None,
) -> Items:
    """Score the sampled captures of some sites (by default, of the usual one) afresh with each model."""
    with ExitStack() as stack:
        sites = [stack.enter_context(Site(path)) for path in paths or [None]]
        surveys = every_survey(sites)
        classes = _classes([survey.model.classes for survey in surveys], positive)
        classifiers = find_models(models, paths, positive=positive)
        samples, partial = fair_samples(surveys)
        records = {name: Learnt.of(each) for name, each in classifiers.items()}
        pictured, left_out = _usable(samples, list(records.values()))
        held_out = {name: _held_out_scores(record, list(pictured)) for name, record in records.items()}
    logs = [part.log.label[part.among] for survey in surveys for part in survey.parts]
    left_out["outside_the_fair_sample"] = sum(int((labels >= 0).sum()) for labels in logs) - sum(map(len, samples))
    names = [f"{each.site.path.name}, " * (len(sites) > 1) + f"capture {each.capture}" for each in pictured]
    scored = score_pictures(classifiers, list(pictured.values()), names, progress)
    kept = list(compress(pictured, scored.readable))
    notes = [note.format(left_out[cause]) for cause, note in NOTES.items() if left_out[cause]]
    notes += dict.fromkeys(note for survey in surveys for note in survey.notes)
    scores = {}
    for name, afresh in scored.scores.items():
        held = held_out[name][scored.readable]
        scores[name] = np.where(np.isnan(held), afresh, held)
        if count := np.count_nonzero(~np.isnan(held)):
            notes.append(HELD_OUT.format(name=name, count=count))
    spent = not kept and left_out["trained_on"] > 0
    if spent:
        notes.append("To compare afresh, run on new pictures and label them: edgeghost label")
    elif not kept:
        notes.append("There are no labels to compare on. Label some captures with: edgeghost label")
    return Items(
        source=", ".join(dict.fromkeys(str(site.path) for site in sites)),
        noun="captures",
        classes=classes,
        labels=np.array([match(each.label, reversed(classes.labels)) for each in kept], dtype=np.str_),
        names=list(compress(names, scored.readable)),
        pictures=[pictured[each] for each in kept],
        weights=np.array([each.weight for each in kept]),
        scores=scores,
        models=scored.models,
        left_out={**left_out, "unreadable": len(scored.broken)},
        notes=(*notes, *_other_positives(classifiers, classes), *scored.notes),
        gap=SPENT if spent else PARTIAL if partial else None,
    )


def every_survey(sites: Sequence[Site]) -> list[Survey]:
    """A survey for every model that was ever used, since a label outlives its model. Those in use come first."""
    models = [*(site.models.get() for site in sites), *(model for site in sites for model in site.models.all())]
    return [
        Survey.of([site for site in sites if site.models.find(model_id)], model_id)
        for model_id in dict.fromkeys(model.id for model in models)
    ]


def fair_samples(surveys: Sequence[Survey]) -> tuple[list[list[Sampled]], bool]:
    """Each survey's sample of the logs whose every range of scores has labels.

    Failing any such log, the samples of the others, and True: they favour the model that steered the review.
    """
    whole = [
        Survey(tuple(part for part in survey.parts if Figures(part.evidence, -np.inf).matrix)).sampled()
        for survey in surveys
    ]
    samples = whole if any(whole) else [survey.sampled() for survey in surveys]
    return samples, any(samples) and not any(whole)


def _usable(
    samples: Sequence[Sequence[Sampled]], records: Sequence[Learnt]
) -> tuple[dict[Sampled, Path], Counter[str]]:
    """The captures that can be scored fairly, with their pictures, and a count of the others."""
    usable: dict[Sampled, Path] = {}
    left_out: Counter[str] = Counter()
    # The same photos or video, run with two models, are in two logs under different ids.
    earlier: set[tuple[str, bytes]] = set()
    for sample in samples:
        seen = set()
        for each in sample:
            if each.label == UNSURE:
                left_out[UNSURE] += 1
            elif (picture := _picture(each.site, each.capture)) is None:
                left_out["without_a_picture"] += 1
            elif (identity := _identity(each.site, picture)) in earlier:
                left_out["repeated"] += 1
            elif any(_spent(record, each) for record in records):
                left_out["trained_on"] += 1
            else:
                usable[each] = picture
                seen.add(identity)
        earlier |= seen
    return usable, left_out


def _picture(site: Site, capture: int) -> Path | None:
    """The picture that was chosen without the score. The peak frame would favour the model that chose it."""
    with suppress(InputError):  # It has been forgotten.
        if (picture := site.captures.get(capture).picture("plain")) and picture.is_file():
            return picture
    return None


def _spent(record: Learnt, sampled: Sampled) -> bool:
    """Whether a model learnt from a capture, and has no score for it from a head that didn't."""
    site, capture = sampled.site, sampled.site.captures.get(sampled.capture)
    if record.has_capture(site.id, capture.id):
        return record.held_out_score(site.id, capture.id) is None
    return record.has_stretch(capture.origin, capture.offset, capture.offset + capture.duration)


def _held_out_scores(record: Learnt, sample: Sequence[Sampled]) -> Floats:
    """NaN for the captures that a model didn't learn from."""
    return np.array([record.held_out_score(each.site.id, each.capture) for each in sample], np.float64)


def _identity(site: Site, picture: Path) -> tuple[str, bytes]:
    return site.id, hashlib.sha256(picture.read_bytes()).digest()


def find_models(
    typed: Sequence[str], sites: Sequence[Path | None], *, positive: Sequence[str] = ()
) -> dict[str, Classifier]:
    """Models as `run` would choose them, at the first site that keeps each. `current` is the one in use."""

    def load(name: str) -> Classifier:
        home = next((path for path in sites if Site.exists(path) and _keeps(path, name)), sites[0] if sites else None)
        return choose_classifier(home, None if name == IN_USE and Site.exists(home) else name, positive)

    return by_name([load(name) for name in typed], typed)


def _keeps(path: Path | None, name: str) -> bool:
    with Site(path) as site:
        return site.models.find(name) is not None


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
