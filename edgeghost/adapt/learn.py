"""`adapt`: from a site's labels, or from class folders, to a new model. Nothing is switched here."""

import math
import re
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from edgeghost.adapt.anchors import Anchors, Matrix
from edgeghost.adapt.course import Course, Fit
from edgeghost.adapt.examples import Example, Syllabus, folder_syllabus, site_syllabus
from edgeghost.adapt.judging import TOLERANCE, Judgement, forgetting, judge
from edgeghost.adapt.network import Network
from edgeghost.adapt.result import Adaptation
from edgeghost.assess.scoring import Progress
from edgeghost.classes import NEITHER, Classes, listed, match
from edgeghost.errors import InputError, ModelError, SourceError
from edgeghost.model import Classifier
from edgeghost.model.classifier import SAVED_GRAPH
from edgeghost.parallel import ordered_map
from edgeghost.site import Site
from edgeghost.site.learnt import Learnt
from edgeghost.site.thresholds import DEFAULT_THRESHOLD
from edgeghost.sources.photos import open_photo

MOST_EXAMPLES = 20_000
MOST_CLASSES = 50
FEWEST_OF_A_CLASS = 3


def adapt_site(
    site: Site, model: Classifier | None = None, *, out: Path | None = None, progress: Progress | None = None
) -> Adaptation:
    """Learn from a site's labels, starting from its model or another. The new one goes to `out`, or into the site."""
    old = model or Classifier.load(site.models.get().path)
    _check_destination(out, old)
    network = Network.of(old)
    if len(old.classes.names) > MOST_CLASSES:
        raise ModelError(
            f"{old.name} has {len(old.classes.names):,} classes, and at most {MOST_CLASSES} can be adapted. "
            "To learn a few on top of it, put photos in class folders: edgeghost adapt FOLDER --model MODEL"
        )
    syllabus = site_syllabus(site, old)
    result, file = _adapt(network, syllabus, site.thresholds.current(old.id), progress, anew=False)
    return _saved(result, file, out or site) if file else result


def adapt_folder(
    folder: Path,
    model: Classifier,
    *,
    positive: Sequence[str] = (),
    out: Path | None = None,
    progress: Progress | None = None,
) -> Adaptation:
    """Learn from a folder of class folders: the model's own classes, or new ones. By default the file goes here."""
    _check_destination(out, model)
    network = Network.of(model)
    syllabus = folder_syllabus(folder, model, positive)
    labels = {each.label: match(each.label, model.classes.labels) for each in syllabus.examples}
    wanted = [match(name, model.classes.names) for name in syllabus.classes.positive]
    anew = None in (*labels.values(), *wanted) or len(model.classes.names) > MOST_CLASSES
    if anew:
        syllabus = replace(syllabus, examples=[replace(each, known=False) for each in syllabus.examples])
    else:
        examples = [replace(each, label=str(labels[each.label])) for each in syllabus.examples]
        classes = Classes.choose(model.classes.names, syllabus.classes.positive)
        syllabus = replace(syllabus, classes=classes, examples=examples)
    result, file = _adapt(network, syllabus, DEFAULT_THRESHOLD, progress, anew=anew)
    return _saved(result, file, out or _unused_path(result.name)) if file else result


# On matrices this small BLAS's threads gain nothing, and beside a live feed their spinning costs minutes.
@threadpool_limits.wrap(1, "blas")
def _adapt(
    network: Network, syllabus: Syllabus, threshold: float, progress: Progress | None, *, anew: bool
) -> tuple[Adaptation, bytes | None]:
    old = network.classifier
    if len(syllabus.examples) > MOST_EXAMPLES:
        raise InputError(f"At most {MOST_EXAMPLES:,} labels can be learnt from. Adapt from a folder with fewer.")
    if anew:
        _check_classes(syllabus)
    if all(each.known for each in syllabus.examples):
        return Adaptation(syllabus, old.name), None
    versions = network.versions(anew=anew)
    syllabus, views = _look(versions, syllabus, progress)
    if anew:
        _check_classes(syllabus)
        course = Course(syllabus.examples, views, syllabus.classes)
    else:
        anchors = Anchors.read(old.metadata)
        course = Course(
            syllabus.examples, views, syllabus.classes, old=network.head, anchors=anchors, threshold=threshold
        )
    everything = np.ones(len(syllabus.examples), np.bool_)
    fit = course.learn(everything)
    if forgetting(course, fit) > TOLERANCE / 2:
        course.hold *= 5
        fit = course.learn(everything)
    judgement = judge(course, fit, syllabus.noun)
    result = Adaptation(syllabus, old.name, judgement, notes=(*syllabus.notes, *_notes(course, anew=anew)))
    if judgement.verdict == "keep":
        return result, None

    stem = "-".join(syllabus.classes.positive) if anew else re.sub(r"-adapted-\d+$", "", old.name)
    result = replace(result, name=stem if anew else f"{stem}-adapted-{len(syllabus.examples)}")
    settings = {"name": result.name, "classes": syllabus.classes.names, "positive": syllabus.classes.positive}
    inherited = Learnt() if anew else Learnt.read(old.metadata, old.classes.positive)
    notes = _record(syllabus, judgement, inherited).metadata()
    anchors = _new_anchors(course, fit, views[fit.view])
    return result, versions[fit.view].rebuilt(fit.fitter.head(fit.change), settings, anchors, notes)


def _look(versions: Sequence[Network], syllabus: Syllabus, progress: Progress | None) -> tuple[Syllabus, list[Matrix]]:
    """The examples whose pictures can be read, and the features of those pictures by each version of the network."""
    backbones = [version.backbone() for version in versions]

    def look(example: Example) -> list[list[Matrix]]:
        try:
            prepared = [versions[0].classifier.prepare(open_photo(path)) for path in example.pictures]
        except SourceError:
            return []
        return [[backbone(each) for backbone in backbones] for each in prepared]

    results = ordered_map(look, syllabus.examples)
    rows = list(progress(results, len(syllabus.examples)) if progress else results)
    if not any(rows):
        raise SourceError(f"No picture in {syllabus.source} can be read. Copy them again.")
    left_out = syllabus.left_out + Counter(unreadable=sum(not each for each in rows))
    views = [np.array([picture[view] for each in rows for picture in each]) for view in range(len(versions))]
    return replace(syllabus, examples=list(compress(syllabus.examples, rows)), left_out=left_out), views


def _check_classes(syllabus: Syllabus) -> None:
    sizes, names = Counter(each.label for each in syllabus.examples), syllabus.classes.names
    if len(sizes) < 2 or len(names) == len(syllabus.classes.positive):
        raise InputError(f"{syllabus.source} needs photos of something else too. Add a subfolder, such as {NEITHER}.")
    if len(names) > MOST_CLASSES:
        raise InputError(f"{syllabus.source} has {len(names)} class folders. At most {MOST_CLASSES} can be learnt.")
    if few := [name for name in names if sizes[name] < FEWEST_OF_A_CLASS]:
        raise InputError(f"Too few photos of {listed(few)}. A class needs {FEWEST_OF_A_CLASS}, and 30 is a good start.")


def _notes(course: Course, *, anew: bool) -> tuple[str, ...]:
    classes, notes = course.classes, []
    if anew and match(NEITHER, classes.names) is None:
        notes.append(
            f"Every picture will be called one of {listed(classes.names)}. For empty views, add a folder {NEITHER}."
        )
    if not anew and not course.truth.any():
        notes.append(f"Nothing is labelled {classes.target}, so nothing shows that one here would still be caught.")
    if not anew and course.anchors is None:
        notes.append("This model carries no summary of its training pictures, so only these labels could test it.")
    return tuple(notes)


def _record(syllabus: Syllabus, judgement: Judgement, inherited: Learnt) -> Learnt:
    """What the new model has learnt from, with what its parent had."""
    record = replace(inherited.unscored(), threshold=judgement.threshold, positive=syllabus.classes.positive)
    for example, score in zip(syllabus.examples, judgement.held_out.tolist(), strict=True):
        if syllabus.site_id:
            scores = dict.fromkeys(example.captures, None if math.isnan(score) else score)
            record.captures.setdefault(syllabus.site_id, {}).update(scores)
        if example.file:
            record.files.setdefault(example.file, []).append((example.start, example.end))
    return record


def _new_anchors(course: Course, fit: Fit, features: Matrix) -> Anchors | None:
    """The old anchors as the new head sees them. For new classes, the photos that taught them."""
    if course.old is None:
        kinds = [course.classes.names.index(each.label) for each in course.examples]
        return Anchors.of(features, kinds, fit.fitter.logits(fit.change))
    if course.anchors is None:
        return None
    return replace(course.anchors, logits=fit.fitter.anchor_logits(fit.change, noisy=False).astype(np.float16))


def _check_destination(out: Path | None, old: Classifier) -> None:
    if out is None:
        return
    if out.suffix.lower() != ".onnx" or out.is_dir() or not out.absolute().parent.is_dir():
        raise InputError(f"Can't write {out}. Name a file that ends in .onnx, in a folder that exists.")
    if out.exists() and out.samefile(old.path):
        raise InputError(f"{out} is the model that is being adapted. Name another file.")
    if (settings := out.with_suffix(".toml")).exists():
        raise InputError(f"{settings} describes another model, and would overrule the new one. Name another file.")


def _unused_path(name: str) -> Path:
    stem = re.sub(r"[^\w-]+", "-", name)
    paths = (Path(f"{stem}-{number}" if number > 1 else stem) for number in range(1, 1 << 30))
    return next(path for path in paths if not any(Path().glob(f"{path}.*"))).with_suffix(".onnx")


def _saved(result: Adaptation, file: bytes, place: Path | Site) -> Adaptation:
    """Put the file in its place, whole, and only once it has been seen to load."""
    with tempfile.TemporaryDirectory(dir=place.path if isinstance(place, Site) else place.parent) as folder:
        path = Path(folder, SAVED_GRAPH)
        path.write_bytes(file)
        new = Classifier.load(path)
        path = place.models.add(new).path / SAVED_GRAPH if isinstance(place, Site) else path.replace(place)
    return replace(result, model=path.absolute(), model_id=new.id)
