"""`adapt`: from a site's labels, or from class folders, to a new model. Nothing is switched here."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from edgeghost.adapt.anchors import Anchors
from edgeghost.adapt.course import Course
from edgeghost.adapt.examples import Syllabus, folder_syllabus, site_syllabus
from edgeghost.adapt.fitting import Change
from edgeghost.adapt.judging import Judgement, judge
from edgeghost.adapt.looking import look, without_misleading_mirrors
from edgeghost.adapt.network import Network
from edgeghost.adapt.result import Adaptation
from edgeghost.adapt.saving import check_destination, save
from edgeghost.classes import NEITHER, Classes, listed, match
from edgeghost.errors import InputError, ModelError
from edgeghost.model import Classifier
from edgeghost.parallel import Progress
from edgeghost.site import Site
from edgeghost.site.learnt import Learnt
from edgeghost.site.thresholds import DEFAULT_THRESHOLD

MOST_CLASSES = 50
FEWEST_OF_A_CLASS = 3
ONE_THREAD = {"limits": 1, "user_api": "blas"}
"""On matrices this small BLAS's threads gain nothing, and beside a live feed their spinning costs minutes."""


def adapt_site(
    site: Site, model: Classifier | None = None, *, out: Path | None = None, progress: Progress | None = None
) -> Adaptation:
    """Learn from a site's labels, starting from its model or another. The new one goes to `out`, or into the site."""
    old = model or Classifier.load(site.models.get().path)
    if out:
        check_destination(out, old)
    network = Network.of(old)
    if len(old.classes.names) > MOST_CLASSES:
        raise ModelError(
            f"{old.name} has {len(old.classes.names):,} classes, and at most {MOST_CLASSES} can be adapted. "
            "To learn a few on top of it, put photos in class folders: edgeghost adapt FOLDER --model MODEL"
        )
    return _refit(network, site_syllabus(site, old), site.thresholds.current(old.id), out or site, progress)


def adapt_folder(
    folder: Path,
    model: Classifier,
    *,
    positive: Sequence[str] = (),
    out: Path | None = None,
    progress: Progress | None = None,
) -> Adaptation:
    """Learn from a folder of class folders: the model's own classes, or new ones. By default the file goes here."""
    if out:
        check_destination(out, model)
    network, syllabus = Network.of(model), folder_syllabus(folder, model, positive)
    labels = {each.label: match(each.label, model.classes.labels) for each in syllabus.examples}
    wanted = [match(name, model.classes.names) for name in syllabus.classes.positive]
    if None in (*labels.values(), *wanted) or len(model.classes.names) > MOST_CLASSES:
        examples = [replace(each, known=False) for each in syllabus.examples]
        return _learn_classes(network, replace(syllabus, examples=examples), out, progress)
    examples = [replace(each, label=str(labels[each.label])) for each in syllabus.examples]
    classes = Classes.choose(model.classes.names, syllabus.classes.positive)
    return _refit(network, replace(syllabus, classes=classes, examples=examples), DEFAULT_THRESHOLD, out, progress)


def _refit(
    network: Network, syllabus: Syllabus, threshold: float, place: Path | Site | None, progress: Progress | None
) -> Adaptation:
    """Change the head that the model has."""
    old = network.classifier
    learnt = Learnt.of(old).labels
    if corrected := sum(learnt.get(key, label) != label for key, label in syllabus.labels.items()):
        note = (
            f"Labels have changed since the old model learnt from them ({corrected:,}). "
            "To unlearn them wholly, go back to the model before it and learn again."
        )
        syllabus = replace(syllabus, notes=(*syllabus.notes, note))
    elif all(each.known for each in syllabus.examples):
        return Adaptation(syllabus, old.name)
    anchors = Anchors.read(old)
    syllabus, (features,) = look([network], syllabus, progress, vary=True)
    with threadpool_limits(**ONE_THREAD):
        features = without_misleading_mirrors(features, network.head)
        course = Course(
            syllabus.examples, features, syllabus.classes, old=network.head, anchors=anchors, threshold=threshold
        )
        judgement = judge(course, syllabus.noun)
    name = re.sub(r"-adapted-\d+$", "", old.name) + f"-adapted-{len(syllabus.examples)}"
    result = Adaptation(syllabus, old.name, judgement, syllabus.notes + _notes(course, judgement))
    return _finished(result, name, network, course, place)


def _learn_classes(network: Network, syllabus: Syllabus, place: Path | None, progress: Progress | None) -> Adaptation:
    """Make a head from nothing, on whichever version of the backbone suits the photos best."""
    _check_classes(syllabus)
    versions = network.versions()
    syllabus, views = look(versions, syllabus, progress, vary=False)
    _check_classes(syllabus)
    with threadpool_limits(**ONE_THREAD):
        courses = [Course(syllabus.examples, features, syllabus.classes) for features in views]
        judgements = [judge(course, syllabus.noun) for course in courses]
    best = int(np.argmin([each.surprise for each in judgements]))
    notes = syllabus.notes + _notes(courses[best], judgements[best])
    result = Adaptation(syllabus, network.classifier.name, judgements[best], notes)
    return _finished(result, "-".join(syllabus.classes.positive), versions[best], courses[best], place)


def _finished(result: Adaptation, name: str, network: Network, course: Course, place: Path | Site | None) -> Adaptation:
    """The result with its model written, if that is worth having."""
    if (judgement := result.judgement) is None or judgement.verdict == "keep":
        return result
    old, classes = network.classifier, course.classes
    inherited = Learnt.of(old) if course.old else Learnt()
    file = network.rebuilt(
        judgement.change.head(course.head),
        {"name": name, "classes": classes.names, "positive": classes.positive},
        _new_anchors(course, judgement.change),
        _record(result.syllabus, judgement, inherited).metadata(),
    )
    path, model_id = save(file, name, place)
    return replace(result, name=name, model=path, model_id=model_id)


def _check_classes(syllabus: Syllabus) -> None:
    sizes, names = Counter(each.label for each in syllabus.examples), syllabus.classes.names
    if len(sizes) < 2 or len(names) == len(syllabus.classes.positive):
        raise InputError(f"{syllabus.source} needs photos of something else too. Add a subfolder, such as {NEITHER}.")
    if len(names) > MOST_CLASSES:
        raise InputError(f"{syllabus.source} has {len(names)} class folders. At most {MOST_CLASSES} can be learnt.")
    if few := [name for name in names if sizes[name] < FEWEST_OF_A_CLASS]:
        raise InputError(f"Too few photos of {listed(few)}. A class needs {FEWEST_OF_A_CLASS}, and 30 is a good start.")


def _notes(course: Course, judgement: Judgement) -> tuple[str, ...]:
    classes, anew, notes = course.classes, course.old is None, []
    if anew and match(NEITHER, classes.names) is None:
        notes.append(
            f"Every picture will be called one of {listed(classes.names)}. For empty views, add a folder {NEITHER}."
        )
    if not anew and not course.truth.any():
        notes.append(f"Nothing is labelled {classes.target}, so nothing shows that one here would still be caught.")
    if not anew and course.anchors is None:
        notes.append("This model carries no summary of its training pictures, so only these labels could test it.")
    if judgement.mended and judgement.verdict != "keep":
        notes.append(
            f"The new model has learnt from mistakes that kept recurring, and gets {judgement.mended:,} of them right. "
            "Held-out figures may not show that, since a head that never saw a thing still errs on it."
        )
    return tuple(notes)


def _record(syllabus: Syllabus, judgement: Judgement, inherited: Learnt) -> Learnt:
    """What the new model has learnt from, with what its parent had."""
    record = replace(inherited.unscored(), threshold=judgement.threshold, positive=syllabus.classes.positive)
    record.labels.update(syllabus.labels)
    for example, score in zip(syllabus.examples, judgement.held_out.tolist(), strict=True):
        if syllabus.site_id:
            scores = dict.fromkeys(example.captures, None if math.isnan(score) else score)
            record.captures.setdefault(syllabus.site_id, {}).update(scores)
        if example.file:
            record.files.setdefault(example.file, []).append((example.start, example.end))
    return record


def _new_anchors(course: Course, change: Change) -> Anchors | None:
    """The old anchors as the new head sees them. For new classes, the photos that taught them."""
    if course.old is None:
        kinds = [course.classes.names.index(each.label) for each in course.examples]
        return Anchors.of(course.features, kinds, course.logits(change))
    if (anchors := course.anchors) is None:
        return None
    logits = change.logits(anchors.logits.astype(np.float32), anchors.features_along_axes)
    return replace(anchors, logits=logits.astype(np.float16))
