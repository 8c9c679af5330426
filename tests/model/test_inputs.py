"""Every way in which a classifier takes its pictures."""

import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from onnx import TensorProto
from PIL import Image
from support.models import FLOAT, colour_model, constant_model, describe, flat_picture, redness_model

from edgeghost.errors import ModelError
from edgeghost.model import Classifier
from edgeghost.picture import ArrayPicture

FIRST_CHANNEL = [[1, 0], [0, 0], [0, 0]]
NOISE = np.random.default_rng(0).integers(0, 256, (61, 100, 3), np.uint8)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "m.onnx"


def seen(classifier, picture):
    """The mean of the first channel, as the model received it."""
    score = classifier.score(picture)
    return np.log(score / (1 - score))


@pytest.mark.parametrize(
    ("shape", "dtype", "settings", "prepared", "value"),
    [
        ((1, 96, 128, 3), FLOAT, {}, (1, 96, 128, 3), 10 / 255),
        ((1, 3, 96, 128), TensorProto.FLOAT16, {}, (1, 3, 96, 128), 10 / 255),
        (("n", 3, 8, 8), TensorProto.DOUBLE, {}, (1, 3, 8, 8), 10 / 255),
        ((1, 8, 8, 3), TensorProto.UINT8, {"range": None}, (1, 8, 8, 3), 10),
        ((1, 8, 8, 3), TensorProto.INT8, {"range": [-12, 243]}, (1, 8, 8, 3), -2),
        ((1, 3, "h", "w"), FLOAT, {"size": [20, 10]}, (1, 3, 10, 20), 10 / 255),
        ((1, 3, "h", "w"), FLOAT, {"size": 15, "resize": "shorter-side"}, (1, 3, 15, 20), 10 / 255),
        ((1, 3, 8, 8), FLOAT, {"range": [0, 255]}, (1, 3, 8, 8), 10),
        ((1, 3, 8, 8), FLOAT, {"range": [0, 255], "channels": "bgr"}, (1, 3, 8, 8), 4),
        ((1, 3, 8, 8), FLOAT, {"range": [-1, 1]}, (1, 3, 8, 8), 20 / 255 - 1),
        ((1, 3, 8, 8), FLOAT, {"range": [0, 255], "mean": [4, 0, 0], "std": [2, 1, 1]}, (1, 3, 8, 8), 3),
    ],
)
def test_layout_size_and_type_are_read_from_the_model(path, shape, dtype, settings, prepared, value):
    model = describe(colour_model(path, FIRST_CHANNEL, [0, 0], shape=shape, dtype=dtype), **settings)
    classifier, picture = Classifier.load(model), flat_picture(10, 7, 4)
    assert classifier.prepare(picture).shape == prepared
    assert seen(classifier, picture) == pytest.approx(value, abs=1e-3)


@pytest.mark.parametrize("shape", [(1, 1, 8, 8), (1, 8, 8, 1)])
def test_one_grey_channel(path, shape):
    classifier = Classifier.load(describe(colour_model(path, [[1, 0]], [0, 0], shape=shape), channels=None))
    assert seen(classifier, flat_picture(255)) == pytest.approx(0.299, abs=0.003)


def test_a_fixed_batch_of_four_scores_five_photos_each_as_alone(tmp_path):
    one, four = (
        Classifier.load(describe(colour_model(tmp_path / f"{n}.onnx", FIRST_CHANNEL, [0, 0], shape=(n, 3, 8, 8))))
        for n in (1, 4)
    )
    photos = [flat_picture(red) for red in (0, 60, 120, 180, 240)]
    assert [four.score(photo) for photo in photos] == pytest.approx([one.score(photo) for photo in photos])
    assert len({four.score(photo) for photo in photos}) == 5


@pytest.mark.parametrize(("rounding", "left"), [("nearest", 10), ("down", 9)])
def test_a_centre_crop_is_cut_where_the_libraries_cut_it(path, rounding, left):
    settings = {"resize": "shorter-side", "size": 24, "range": [0, 255], "crop_rounding": rounding}
    model = describe(constant_model(path, [0, 0], shape=(1, 20, 20, 3)), filter="bicubic", **settings)
    scaled = np.asarray(Image.fromarray(NOISE).resize((39, 24), Image.Resampling.BICUBIC))
    assert (Classifier.load(model).prepare(ArrayPicture(NOISE))[0] == scaled[2:22, left : left + 20]).all()


def test_a_letterbox_is_padded_evenly(path):
    model = describe(constant_model(path, [0, 0], shape=(1, 8, 8, 3)), resize="letterbox", fill=114, range=[0, 255])
    column = Classifier.load(model).prepare(flat_picture(9, size=(80, 40)))[0, :, 0, 0]
    assert column.tolist() == [114, 114, 9, 9, 9, 9, 114, 114]


@pytest.mark.parametrize("method", ["area", "bilinear", "bicubic"])
def test_a_one_pixel_checkerboard_is_flat_grey(path, method):
    board = (np.indices((1080, 1920, 3))[:2].sum(axis=0) % 2 * 255).astype(np.uint8)
    model = describe(constant_model(path, [0, 0], shape=(1, 3, 224, 224)), filter=method)
    assert np.abs(Classifier.load(model).prepare(ArrayPicture(board)) - 0.5).max() < 0.02


@pytest.mark.parametrize("size", [(1, 1), (60_000, 1), (1, 60_000)])
def test_a_picture_of_any_shape_gives_an_input_of_bounded_size(path, size):
    area = Classifier.load(redness_model(path.with_name("area.onnx")))
    cropping = Classifier.load(describe(constant_model(path, [0, 0]), resize="shorter-side"))
    for classifier in (area, cropping):
        assert np.prod(classifier.input_size(size)) < 5000
        assert classifier.score(flat_picture(127, size=size)) == pytest.approx(0.5, abs=0.01)


def test_everything_unknown_is_asked_at_once_in_lines_that_can_be_pasted(path):
    constant_model(path, [2, -2], shape=(1, 3, "h", "w"))
    with pytest.raises(ModelError, match=re.escape(str(path.with_suffix(".toml")))) as asked:
        Classifier.load(path)
    lines = str(asked.value).splitlines()[1:]
    assert {line.split()[0] for line in lines} >= {"channels", "range", "mean", "resize", "size", "classes"}
    path.with_suffix(".toml").write_text("\n".join(lines).replace("name 1", "cat"))
    assert Classifier.load(path).score(flat_picture(0)) == pytest.approx(0.982, abs=1e-3)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"size": 16}, "takes 8×8 pictures .to crop to that, add crop"),
        ({"resize": "shorter-side", "size": 4}, "first scaled to only"),
        ({"resize": "area", "pixels": 64}, "takes only 8×8"),
        ({"channels": "grey"}, "three colours"),
        ({"layout": "HWC"}, r"takes input: float \[1, 3, 8, 8\]"),
        ({"mean": [1, 2]}, "have 3 channels"),
        ({"resize": "letterbox", "fill": 300}, "from 0 to 255"),
    ],
)
def test_settings_that_contradict_the_graph_are_refused(path, settings, message):
    with pytest.raises(ModelError, match=message):
        Classifier.load(describe(constant_model(path, [0, 0]), **settings))


def test_threads_share_one_classifier(path):
    classifier = Classifier.load(redness_model(path))
    pictures = [flat_picture(red, size=(20 + red, 90)) for red in range(256)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(classifier.score, pictures)) == pytest.approx(np.arange(256) / 255, abs=1e-5)
