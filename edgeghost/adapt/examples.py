"""What there is to learn from: a site's labelled captures, or a folder of class folders."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from edgeghost.assess.folder import class_folders
from edgeghost.assess.labels import sort_labels
from edgeghost.assess.sites import every_survey, fair_samples
from edgeghost.classes import UNSURE, Classes, listed, match
from edgeghost.errors import SourceError
from edgeghost.model import Classifier
from edgeghost.site import Site
from edgeghost.site.labels import translate
from edgeghost.site.learnt import Learnt, file_of
from edgeghost.sources.album import fingerprint

MOST_LABELS = 5_000
"""Of a site's labels, only those of the latest captures are learnt from, so that memory stays bounded."""
MOST_PHOTOS = 20_000


@dataclass(frozen=True, kw_only=True)
class Example:
    """One labelled capture or photo."""

    label: str
    pictures: tuple[Path, ...]
    """What the reviewer was shown: the plain picture, then the peak if that is another."""
    weight: float = 1.0
    """How many captures it stands for: 0 outside the fair sample."""
    captures: tuple[int, ...] = ()
    """Its ids in the site: one for each model that it was run with."""
    file: str | None = None
    """What stands for the content of its photo or video. A live feed has none."""
    sequence: str = ""
    """The feed, video or folder that it is a part of."""
    frame: int = 0
    start: float = 0.0
    end: float = 0.0
    """Seconds into the feed. A photo starts and ends at 0."""
    logged: float | None = None
    """The score that the old model gave it in the feed. Its saved stills may score otherwise."""
    known: bool = False
    """Whether the old model has learnt from it."""


@dataclass(frozen=True)
class Syllabus:
    """Examples, with their classes and a count of what was left out."""

    source: str
    noun: str
    classes: Classes
    examples: Sequence[Example]
    left_out: Counter[str]
    notes: tuple[str, ...] = ()
    site_id: str | None = None

    @property
    def labels(self) -> dict[str, str]:
        """Each example's label, under a key that lasts."""
        return {
            f"{each.file} {each.start}" if each.file else f"{self.site_id} {each.captures[0]}": each.label
            for each in self.examples
        }


def site_syllabus(site: Site, old: Classifier) -> Syllabus:
    """Every label that says something about a model's classes, whichever model it was given under."""
    surveys = every_survey([site])
    samples, partial = fair_samples(surveys)
    weights = {} if partial else {each.capture: each.weight for sample in samples for each in sample}
    classes = {model.id: model.classes for model in site.models.all()}
    record = Learnt.of(old)
    examples: dict[object, Example] = {}
    labelled = sorted(capture for capture, label in site.labels.standing().items() if label)
    left_out = Counter(too_old=len(labelled[:-MOST_LABELS]))
    for number in labelled[-MOST_LABELS:]:
        capture = site.captures.get(number)
        label = translate(capture.label, classes[capture.model], old.classes)
        pictures = tuple(filter(None, dict.fromkeys([capture.picture("plain"), capture.picture("peak")])))
        if label is None or label == UNSURE:
            left_out[label or "of_other_classes"] += 1
            continue
        if not pictures or not all(picture.is_file() for picture in pictures):
            left_out["without_a_picture"] += 1
            continue
        stretch = capture.offset, round(capture.offset + capture.duration, 6)
        file = capture.origin and file_of(capture.origin)
        example = Example(
            label=label,
            pictures=pictures,
            weight=weights.get(number, 0.0),
            captures=(number,),
            file=file,
            sequence=file if file and capture.duration else f"run {capture.run}",
            frame=capture.first_frame,
            start=stretch[0],
            end=stretch[1],
            logged=capture.score if capture.model == old.id else None,
            known=record.has_capture(site.id, number) or record.has_stretch(file, *stretch),
        )
        # A file that was run with two models is in two logs, and counts once.
        key = (capture.origin, stretch) if file else number
        examples[key] = _merged(examples[key], example) if key in examples else example
    return Syllabus(str(site.path), "captures", old.classes, list(examples.values()), left_out, site_id=site.id)


def folder_syllabus(folder: Path, old: Classifier, positive: Sequence[str]) -> Syllabus:
    """The photos of a folder. Each one's label is the name of the subfolder that it lies in."""
    if not folder.is_dir():
        raise SourceError(f"{folder} isn't a folder. Give one that holds a subfolder of photos for each class.")
    photos, typed = class_folders(folder)
    if len(photos) > MOST_PHOTOS:
        raise SourceError(f"{folder} holds {len(photos):,} photos. At most {MOST_PHOTOS:,} can be learnt from.")
    empty = sorted({each.name for each in folder.glob("[!.]*/")} - set(typed))
    if lacking := [name for name in empty if match(name, positive) and not match(name, typed)]:
        raise SourceError(f"{folder / lacking[0]} holds no photos. Put some in it.")
    # Whoever makes folders named cat and rat means both.
    labelling = sort_labels(typed, where=lambda index: str(folder / typed[index]), positive=positive, slips=False)
    notes = (f"Left out for holding no photos: {listed(empty)}.",) * bool(empty)
    record = Learnt.of(old)
    examples = []
    for number in np.flatnonzero(labelling.usable).tolist():
        label, file = str(labelling.labels[number]), fingerprint(photo := photos[number])
        examples.append(Example(label=label, pictures=(photo,), file=file, frame=number, known=file in record.files))
    return Syllabus(str(folder), "photos", labelling.classes, examples, Counter(labelling.left_out), notes)


def _merged(first: Example, second: Example) -> Example:
    ids, known = first.captures + second.captures, first.known or second.known
    logged = second.logged if first.logged is None else first.logged
    return replace(first, captures=ids, known=known, logged=logged, weight=first.weight or second.weight)
