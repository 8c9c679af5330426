"""The shipped model meets its card."""

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from edgeghost.adapt.anchors import Anchors
from edgeghost.adapt.network import Network
from edgeghost.evaluation import Sweep
from edgeghost.model import Classifier
from edgeghost.picture import ArrayPicture
from edgeghost.sources.patrol import Patrol
from edgeghost.sources.photos import open_photo


@pytest.fixture(scope="module")
def model():
    return Classifier.load()


def test_it_is_small_and_ready_to_be_adapted(model):
    assert model.size_bytes <= 6e6
    assert set(Anchors.read(model).kinds) == {0, 1, 2}


def test_a_sites_copy_gets_the_fuller_anchors_which_are_this_models_own(model, site):
    anchors = Anchors.read(Classifier.load(site.models.add(model).path))
    assert anchors.places.shape == (2000, 160)
    assert np.abs(Network.of(model).head.logits(anchors.features_along_axes) - anchors.logits).mean() < 0.05


def test_no_pair_of_products_can_overflow_16_bits_on_a_processor_without_vnni(model):
    constants = map(numpy_helper.to_array, onnx.load(model.path).graph.initializer)
    largest = max(np.abs(each.astype(int)).max() for each in constants if each.dtype == np.int8)
    assert 2 * 255 * largest < 2**15


@pytest.mark.parametrize("shape", [(1, 1), (7, 3000), (3000, 7), (720, 1280), (1280, 720)])
@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_blank_picture_of_any_shape_is_no_cat(model, shape, level):
    assert model.score(ArrayPicture(np.full((*shape, 3), level, np.uint8))) < 0.3


def test_it_points_at_the_animal(model):
    patrol, near = Patrol(0, 60), []
    for frame in (each.frames[len(each.frames) // 2] for each in patrol.encounters if each.animal == "cat"):
        rows, columns = np.nonzero(patrol.silhouette(frame))
        x, y = np.multiply(model.predict(model.prepare(ArrayPicture(patrol.draw(frame)))).where, patrol.size)
        near.append(np.hypot(columns - x, rows - y).min() < 32)
    assert np.mean(near) > 0.8


def test_it_tells_portraits_apart(cli, data):
    assert cli("evaluate", data / "portraits" / "val", "--json").json["metrics"]["accuracy"]["value"] >= 0.98


def test_it_finds_cats_in_scenes(model, data):
    photos = sorted(data.glob("scenes/val/*/*.jpg"))
    scores = [model.score(open_photo(photo)) for photo in photos]
    roc = Sweep.of([photo.parent.name == "cat" for photo in photos], scores).roc()
    assert roc.recall[roc.fpr <= 0.02].max() >= 0.9


@pytest.mark.parametrize("clip", ["dog-720p", "room-fixed-camera", "bottles"])
def test_a_clip_without_cats_raises_no_alarm(cli, data, clip):
    assert cli("run", data / "video" / f"{clip}.mp4", "--json").json["alarms"] == 0
