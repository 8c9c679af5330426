"""Every way in which a classifier gives its scores."""

import numpy as np
import pytest
from onnx import TensorProto, helper
from support.models import (
    FLOAT,
    colour_model,
    constant_model,
    describe,
    flat_picture,
    node,
    redness_model,
    save_model,
    tensor,
)

from edgeghost.errors import InputError, ModelError
from edgeghost.model import Classifier
from edgeghost.picture import ArrayPicture

RED = flat_picture(255)
PICTURE = tensor("input", FLOAT, [1, 3, 8, 8])
MEANS = node("ReduceMean", ["input"], ["means"], axes=[2, 3], keepdims=0)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "m.onnx"


def score(model, picture=RED, **options):
    return round(Classifier.load(model, **options).score(picture), 3)


@pytest.mark.parametrize(
    ("logits", "options", "classes", "expected"),
    [
        ([2, -2], {}, ["cat", "dog"], 0.982),
        ([2, -2], {"endings": ["Softmax"]}, ["cat", "dog"], 0.982),
        ([2, -2], {"endings": ["LogSoftmax"]}, ["cat", "dog"], 0.982),
        ([2, -2], {"endings": ["LogSoftmax", "Exp"]}, ["cat", "dog"], 0.982),
        ([0.7, 0.3], {}, ["cat", "dog"], 0.599),
        ([2000, -2000], {}, ["cat", "dog"], 1),
        ([2], {}, ["cat"], 0.881),
        ([2], {"output_shape": [1]}, ["cat"], 0.881),
        ([2], {"endings": ["Sigmoid"]}, ["cat"], 0.881),
        ([0.3], {}, ["cat"], 0.574),
        ([2], {}, ["dog", "cat"], 0.881),
        ([2, -2], {}, ["Dog", "CAT"], 0.018),
        ([2, -2], {"output_shape": [1, 1, 1, 2]}, ["cat", "dog"], 0.982),
        ([2, -2], {"output_shape": [1, 2, 1, 1], "endings": ["Softmax"]}, ["cat", "dog"], 0.982),
        ([2, 1], {"endings": ["Sigmoid"]}, ["cat", "dog"], 0.881),
    ],
)
def test_the_kind_of_output_is_read_from_the_graph(path, logits, options, classes, expected):
    assert score(describe(constant_model(path, logits, **options), classes=classes)) == expected


def test_logits_that_happen_to_add_up_to_one_stay_logits(path):
    model = describe(colour_model(path, [[1, 0], [0, 1], [0, 0]], [0, 0]))
    assert score(model, flat_picture(204, 51)) == 0.646


def test_a_single_score_that_could_mean_either_class_is_asked_about(path):
    model = describe(constant_model(path, [2]))
    with pytest.raises(ModelError, match='output_class = "dog"'):
        Classifier.load(model)
    assert score(describe(model, output_class="dog")) == 0.119
    assert score(describe(model, output_class="cat")) == 0.881


def test_a_single_score_takes_its_name_from_the_positive_class(path):
    classifier = Classifier.load(describe(constant_model(path, [2]), classes=None), positive=["defect"])
    assert classifier.classes.labels == ("defect", "neither", "unsure")


def test_scores_of_no_evident_kind_are_asked_about(path):
    model = save_model(path, [MEANS], [PICTURE], [tensor("means", FLOAT, [1, 3])])
    names = ["cat", "dog", "hen"]
    with pytest.raises(ModelError, match='scores = "probabilities"'):
        Classifier.load(describe(model, classes=names))
    assert score(describe(model, classes=names, scores="probabilities"), flat_picture(51)) == 0.2


def test_logits_declared_as_probabilities_are_refused(path):
    with pytest.raises(ModelError, match="range from -2 to 2"):
        Classifier.load(describe(constant_model(path, [2, -2]), scores="probabilities"))


def test_a_label_and_features_before_the_scores_are_passed_over(path):
    nodes = [MEANS, node("Gemm", ["means", "w"], ["y"]), node("ArgMax", ["y"], ["label"], axis=1, keepdims=0)]
    ports = [tensor("label", TensorProto.INT64, [1]), tensor("means", FLOAT, [1, 3]), tensor("y", FLOAT, [1, 2])]
    model = save_model(path, nodes, [PICTURE], ports, {"w": np.float32([[2, -2], [0, 0], [0, 0]])})
    assert score(describe(model)) == 0.982


def test_two_outputs_that_could_both_be_the_scores_are_asked_about(path):
    ports = [tensor("means", FLOAT, [1, 3]), tensor("y", FLOAT, [1, 3])]
    model = save_model(path, [MEANS, node("Softmax", ["means"], ["y"])], [PICTURE], ports)
    with pytest.raises(ModelError, match=r'output = "means".*"y"'):
        Classifier.load(describe(model, classes=["cat", "b", "c"]))
    assert score(describe(model, classes=["cat", "b", "c"], output="y")) == 0.576


@pytest.mark.parametrize(
    ("keys", "key_type", "classes"),
    [
        ({"classlabels_strings": ["dog", "cat", "ant"]}, TensorProto.STRING, None),
        ({"classlabels_strings": ["dog", "cat", "ant"]}, TensorProto.STRING, ["dog", "cat", "ant"]),
        ({"classlabels_int64s": [0, 1, 2]}, TensorProto.INT64, ["dog", "cat", "ant"]),
    ],
)
def test_a_zipmap_gives_the_named_class(path, keys, key_type, classes):
    zipmap = node("ZipMap", ["p"], ["loss"], domain="ai.onnx.ml", **keys)
    row = helper.make_map_type_proto(key_type, helper.make_tensor_type_proto(FLOAT, []))
    port = helper.make_value_info("loss", helper.make_sequence_type_proto(row))
    model = save_model(path, [MEANS, node("Softmax", ["means"], ["p"]), zipmap], [PICTURE], [port])
    assert score(describe(model, classes=classes), flat_picture(0, 255)) == 0.576


def test_without_class_names_the_error_says_how_to_give_them(path):
    with pytest.raises(ModelError, match=r"(?s)m\.toml.*classes = \[.*labels\.txt"):
        Classifier.load(describe(constant_model(path, [2, -2]), classes=None))
    assert score(path, positive=["1"]) == 0.018
    assert score(constant_model(path, [0, 0, 0, 0]), positive=["1, 3"]) == 0.5


def test_the_wrong_number_of_names_is_refused(path):
    with pytest.raises(ModelError, match="names 2 classes, but the model gives 3"):
        Classifier.load(describe(constant_model(path, [1, 2, 3])))


@pytest.mark.parametrize(
    "positive",
    [
        ["tabby, tabby cat", "tiger cat", "Persian cat", "Siamese cat, Siamese", "Egyptian cat"],
        ["tabby", "tiger_cat", "persian cat", "siamese", "Egyptian cat"],
        ["281,282,283,284,285"],
    ],
)
def test_five_of_a_thousand_classes_add_up(path, positive):
    logits = np.random.default_rng(0).normal(size=1000)
    logits[281:286] += 4
    names = [f"thing {n}" for n in range(1000)]
    names[281:286] = ["tabby, tabby cat", "tiger cat", "Persian cat", "Siamese cat, Siamese", "Egyptian cat"]
    classifier = Classifier.load(describe(constant_model(path, logits), classes=names), positive=positive)
    assert classifier.score(RED) == pytest.approx(np.exp(logits[281:286]).sum() / np.exp(logits).sum())


def test_independent_scores_give_the_highest_positive_one(path):
    model = describe(constant_model(path, [2, 1, 3], endings=["Sigmoid"]), classes=["a", "b", "c"])
    assert score(model, positive=["a", "b"]) == 0.881


def test_other_classes_need_the_positive_one_named(path):
    model = describe(constant_model(path, [2, -2]), classes=["ok", "defect"])
    with pytest.raises(InputError, match="--positive: ok, defect"):
        Classifier.load(model)
    with pytest.raises(InputError, match="Did you mean 'defect'"):
        Classifier.load(model, positive=["defct"])
    with pytest.raises(InputError, match="Every class"):
        Classifier.load(model, positive=["ok", "defect"])
    assert score(model, positive=["Defect"]) == 0.018


def test_nan_is_refused_at_load(path):
    with pytest.raises(ModelError, match="NaN"):
        Classifier.load(describe(constant_model(path, [1, np.nan])))


@pytest.mark.parametrize("endings", [["Sqrt"], ["Sqrt", "Softmax"]])
def test_nan_on_a_later_picture_is_never_a_score(path, endings):
    classifier = Classifier.load(describe(colour_model(path, [[0, 1]] * 3, [4, -0.01], endings=endings)))
    assert 0 < classifier.score(RED) < 1
    with pytest.raises(ModelError, match="NaN"):
        classifier.score(flat_picture(0))


def test_an_output_that_grows_with_the_picture_is_never_a_score(path):
    pool = node("AveragePool", ["input"], ["map"], kernel_shape=[6, 6], strides=[6, 6])
    ports = [tensor("input", FLOAT, [1, 3, "h", "w"])], [tensor("y", FLOAT, [1, "n"])]
    model = save_model(path, [pool, node("Flatten", ["map"], ["y"])], *ports)
    describe(model, classes=["cat", "b", "c"], scores="logits", resize="shorter-side", size=6)
    with pytest.raises(ModelError, match="9 scores for one picture and 3"):
        score(model, flat_picture(0, size=(90, 30)))


def test_where_is_a_fraction_of_the_picture(path):
    pixels = np.zeros((200, 400, 3), np.uint8)
    pixels[45:55, 295:305, 0] = 255
    classifier = Classifier.load(redness_model(path))
    where = classifier.predict(classifier.prepare(ArrayPicture(pixels))).where
    assert where == pytest.approx((0.75, 0.25), abs=0.02)
