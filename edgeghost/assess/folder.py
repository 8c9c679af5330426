"""Items from a folder of class folders."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from pathlib import Path

import numpy as np

from edgeghost.assess.items import Items
from edgeghost.assess.labels import sort_labels
from edgeghost.assess.scoring import Scored, score_pictures
from edgeghost.classes import DEFAULT_POSITIVE, UNSURE, listed, match
from edgeghost.errors import InputError, SourceError
from edgeghost.evaluation.arrays import Bools
from edgeghost.model import Classifier
from edgeghost.parallel import Progress
from edgeghost.site.learnt import Learnt
from edgeghost.sources.album import fingerprint
from edgeghost.sources.photos import find_photos

ONLY_LEARNT = "A model learnt from every one of these photos, so this is no test of it. Use photos that it hasn't seen."


def folder_items(
    folder: Path,
    classifiers: Mapping[str, Classifier],
    *,
    negative: Sequence[str] = (),
    progress: Progress | None = None,
) -> Items:
    """Score the photos of a folder of class folders, but for those that a model learnt from."""
    photos, typed = class_folders(folder)
    folders = sorted(set(typed) - {""})
    positives = {name: _positive(classifier, folders, negative) for name, classifier in classifiers.items()}
    if len({frozenset(match(name, folders) for name in each) for each in positives.values()}) > 1:
        looks_for = [f"{name} for {' or '.join(each)}" for name, each in positives.items()]
        raise InputError(f"The models look for different classes: {listed(looks_for)}. Name one with --positive.")
    labelling = sort_labels(
        typed,
        where=lambda index: str(folder / typed[index]),
        positive=next(iter(positives.values())),
        negative=negative,
        known=[name for classifier in classifiers.values() for name in classifier.classes.names],
    )
    labelled = labelling.labels != ""
    learnt = labelled & _learnt(photos, classifiers.values())

    def score(chosen: Bools) -> Scored:
        paths = list(compress(photos, chosen))
        return score_pictures(classifiers, paths, [_name(path, folder) for path in paths], progress)

    scored = score(labelled & ~learnt)
    if only_learnt := bool(learnt.any() and not scored.readable.any()):
        scored = score(labelled)
    else:
        labelled &= ~learnt
    photos = list(compress(photos, labelled))
    if photos and not scored.readable.any():
        raise SourceError(f"No photo in {folder} can be read: {listed(scored.broken, most=3)}.")
    labels = labelling.labels[labelled][scored.readable]
    sure = labels != UNSURE
    photos = list(compress(compress(photos, scored.readable), sure))
    trained_on = {"trained_on": int(learnt.sum())} if learnt.any() and not only_learnt else {}
    return Items(
        source=str(folder),
        noun="photos",
        classes=labelling.classes,
        labels=labels[sure],
        names=[_name(photo, folder) for photo in photos],
        pictures=photos,
        scores={name: scores[sure] for name, scores in scored.scores.items()},
        unsure=next(iter(scored.scores.values()))[~sure].tolist(),
        models=scored.models,
        left_out=labelling.left_out | trained_on | {"unreadable": len(scored.broken)},
        notes=(ONLY_LEARNT,) * only_learnt + labelling.notes + scored.notes,
        gap="a model learnt from every one of these photos" if only_learnt else None,
    )


def class_folders(folder: Path) -> tuple[list[Path], list[str]]:
    """The photos, and the name of the subfolder that each lies in, however deep. A loose one's is empty."""
    photos = find_photos(folder)
    places = [photo.relative_to(folder).parts for photo in photos]
    typed = [parts[0] if len(parts) > 1 else "" for parts in places]
    if not any(typed):
        problem = "has its photos outside any class folder" if photos else "holds no photos"
        raise SourceError(f"{folder} {problem}. Put each class's photos in a subfolder that is named after it.")
    return photos, typed


def _learnt(photos: Sequence[Path], classifiers: Iterable[Classifier]) -> Bools:
    """Whether any model was trained on each photo."""
    files = {file for each in classifiers for file in Learnt.of(each).files}
    return np.array([bool(files) and fingerprint(photo) in files for photo in photos])


def _name(photo: Path, folder: Path) -> str:
    return photo.relative_to(folder).as_posix()


def _positive(classifier: Classifier, folders: Sequence[str], negative: Sequence[str]) -> Sequence[str]:
    """The names under which a model's positives are filed."""
    classes = classifier.classes
    if any(match(name, folders) for name in classes.positive):
        return classes.positive
    strangers = [name for name in folders if match(name, [*classes.labels, *negative]) is None]
    if not strangers:
        return classes.positive
    # A model may add up several classes of its own, such as breeds, which share one folder.
    if match(DEFAULT_POSITIVE, strangers) and len(classes.positive) > 1:
        return [DEFAULT_POSITIVE]
    if negative and len(strangers) == 1:
        return strangers
    raise InputError(
        f"No folder is named after {classifier.name}'s positive class, {classes.target}: there are {listed(folders)}. "
        "Give the folder that holds the class folders, or name all the others with --negative."
    )
