"""From examples' pictures to their features."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress, islice

import numpy as np

from edgeghost.adapt.anchors import Matrix
from edgeghost.adapt.examples import Example, Syllabus
from edgeghost.adapt.network import Head, Network
from edgeghost.errors import SourceError
from edgeghost.parallel import Progress, map_all
from edgeghost.picture import ArrayPicture, Picture, Size
from edgeghost.sources.photos import open_photo

ENOUGH = 1500
"""Fewer pictures than this are eked out with variants."""


def look(
    networks: Sequence[Network], syllabus: Syllabus, progress: Progress | None, *, vary: bool
) -> tuple[Syllabus, list[Matrix]]:
    """The examples whose pictures can be read, and each network's features: by picture, then by variant."""
    classifier, backbones = networks[0].classifier, [network.backbone() for network in networks]
    count = ENOUGH // sum(len(each.pictures) for each in syllabus.examples) if vary else 1

    def features(picture: Picture) -> list[list[Matrix]]:
        variants = islice(_variants(picture, classifier.input_size(picture.size)), max(1, count))
        prepared = [classifier.prepare(each) for each in variants]
        return [[backbone(each) for each in prepared] for backbone in backbones]

    def read(example: Example) -> list[list[list[Matrix]]]:
        try:
            return [features(open_photo(path)) for path in example.pictures]
        except SourceError:
            return []

    rows = map_all(read, syllabus.examples, progress)
    if not any(rows):
        raise SourceError(f"No picture in {syllabus.source} can be read. Copy them again.")
    left_out = syllabus.left_out + Counter(unreadable=sum(not each for each in rows))
    views = [np.array([picture[index] for each in rows for picture in each]) for index in range(len(networks))]
    return replace(syllabus, examples=list(compress(syllabus.examples, rows)), left_out=left_out), views


def without_misleading_mirrors(features: Matrix, head: Head) -> Matrix:
    """The features without those of mirror images, if these change the class, as they do for left and right."""
    classes = head.logits(features[:, :2]).argmax(axis=2)
    return features if np.mean(classes[:, 0] == classes[:, -1]) > 0.6 else features[:, ::2]


def _variants(picture: Picture, size: Size) -> Iterator[Picture]:
    """The picture, and others that show all that it does: mirrored, then each moved aside. Every second is mirrored."""
    yield picture
    pixels = picture.scaled(size)
    down, across = (side // 10 for side in pixels.shape[:2])
    yield ArrayPicture(pixels[:, ::-1].copy())
    yield ArrayPicture(np.pad(pixels, [(down, 0), (across, 0), (0, 0)], "edge"))
    yield ArrayPicture(np.pad(pixels[:, ::-1], [(0, down), (0, across), (0, 0)], "edge"))
