"""What libraries write in and beside their exports."""

import json

import numpy as np
import pytest
from support.models import constant_model, describe, flat_picture

from edgeghost.errors import ModelError
from edgeghost.model import Classifier
from edgeghost.picture import ArrayPicture

MEAN, STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
NORMALISED = {"do_normalize": True, "image_mean": MEAN, "image_std": STD}
NAMES = {"id2label": {"1": "cat", "0": "dog"}}
TIMM = {"input_size": [3, 224, 224], "interpolation": "bicubic", "crop_pct": 0.95, "mean": MEAN, "std": STD}


def export(folder, files, *, name="model.onnx", shape=("n", 3, "h", "w"), **options):
    model = constant_model(folder / name, [2, -2], shape=shape, **options)
    for file, content in files.items():
        (folder / file).write_text(content if isinstance(content, str) else json.dumps(content))
    return model


def understood(model, expected):
    settings = Classifier.load(model).settings
    return {key: settings.get(key) for key in expected}


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        (
            {"feature_extractor_type": "ConvNextFeatureExtractor", "crop_pct": 0.875, "size": 224, **NORMALISED},
            {"resize": "shorter-side", "size": [256, 256], "crop": [224, 224], "crop_rounding": "down"}
            | {"filter": "bicubic", "range": [0, 1], "mean": MEAN, "std": STD, "channels": "RGB"},
        ),
        (
            {"image_processor_type": "ConvNextImageProcessorFast", "size": {"shortest_edge": 384}},
            {"resize": "stretch", "size": [384, 384], "crop": None, "mean": [0.5] * 3},
        ),
        (
            {"image_processor_type": "ViTImageProcessor", "size": {"height": 96, "width": 128}, "resample": 2},
            {"resize": "stretch", "size": [128, 96], "filter": "bilinear", "std": [0.5] * 3},
        ),
        (
            {"feature_extractor_type": "DeiTFeatureExtractor", "size": 256, "crop_size": 224, **NORMALISED},
            {"resize": "stretch", "size": [256, 256], "crop": [224, 224]},
        ),
        (
            {"feature_extractor_type": "MobileViTFeatureExtractor", "size": 288, "crop_size": 256},
            {"resize": "shorter-side", "crop": [256, 256], "channels": "BGR", "mean": [0] * 3},
        ),
        (
            {"size": 32, "do_rescale": False, "do_normalize": False, "do_center_crop": False, "crop_size": 8},
            {"range": [0, 255], "std": [1] * 3, "crop": None},
        ),
        (
            {"image_processor_type": "EfficientNetImageProcessor", "size": 32, "rescale_offset": True}
            | {"rescale_factor": 1 / 127.5, "image_mean": [0] * 3, "image_std": [0.5] * 3},
            {"range": [-1, 1], "std": [0.25] * 3},
        ),
        ({"data_config": TIMM}, {"size": [235, 235], "crop": [224, 224], "crop_rounding": "nearest"}),
    ],
)
def test_transformers(tmp_path, config, expected):
    export(tmp_path, {"preprocessor_config.json": config, "config.json": NAMES}, name="onnx/model.onnx")
    constant_model(tmp_path / "onnx" / "model_quantized.onnx", [0, 0])
    assert understood(tmp_path, expected) == expected
    assert Classifier.load(tmp_path).score(flat_picture(0)) == pytest.approx(0.018, abs=1e-3)


@pytest.mark.parametrize(
    ("config", "asked"),
    [
        ({"image_processor_type": "NewImageProcessor", "size": 256, "crop_size": 224, **NORMALISED}, "resize"),
        ({"image_processor_type": "NewImageProcessor", "size": {"height": 8, "width": 8}}, "mean"),
    ],
)
def test_what_an_unknown_processor_leaves_open_is_asked(tmp_path, config, asked):
    with pytest.raises(ModelError, match=f"{asked} = "):
        Classifier.load(export(tmp_path, {"preprocessor_config.json": config, "config.json": NAMES}))


@pytest.mark.parametrize("endings", [[], ["Sigmoid"]])
def test_a_multi_label_config_means_sigmoids(tmp_path, endings):
    config = NAMES | {"problem_type": "multi_label_classification"}
    model = describe(export(tmp_path, {"config.json": config}, endings=endings), classes=None, size=8)
    assert Classifier.load(model).score(flat_picture(0)) == pytest.approx(0.119, abs=1e-3)


@pytest.mark.parametrize(
    ("side", "more", "expected"),
    [
        (224, {}, {"resize": "shorter-side", "size": [235, 235], "crop": [224, 224], "filter": "bicubic"}),
        (288, {"test_input_size": [3, 288, 288], "test_crop_pct": 1.0}, {"size": [288, 288]}),
        (224, {"crop_mode": "squash"}, {"resize": "stretch", "size": [235, 235], "mean": MEAN}),
    ],
)
def test_timm(tmp_path, side, more, expected):
    config = {"label_names": ["cat", "dog"], "pretrained_cfg": TIMM | more}
    assert understood(export(tmp_path, {"config.json": config}, shape=(1, 3, side, side)), expected) == expected


def test_ultralytics_and_the_origin_of_each_fact(tmp_path):
    metadata = {"task": "classify", "imgsz": "[64, 64]", "names": "{0: 'cat', 1: \"dog's\"}"}
    model = export(tmp_path, {"model.toml": 'filter = "area"'}, metadata=metadata, endings=["Softmax"])
    facts = {fact.key: (fact.value, fact.origin) for fact in Classifier.load(model).understood}
    assert facts["classes"] == (["cat", "dog's"], "the model's metadata")
    assert facts["crop"] == ([64, 64], "the model's metadata")
    assert facts["scores"] == ("probabilities", "the graph")
    assert facts["filter"] == ("area", "model.toml")


@pytest.mark.parametrize("embedded", [True, False])
def test_custom_vision(tmp_path, embedded):
    metadata = {"Image.BitmapPixelFormat": "Bgr8", "Image.NominalPixelRange": "NominalRange_0_255"}
    metadata["CustomVision.Preprocess.CropMethod"] = "FullImageShorterSide"
    files = {"labels.txt": "cat\r\ndog"} | ({} if embedded else {"metadata_properties.json": metadata})
    model = export(tmp_path, files, shape=(1, 3, 8, 8), metadata=metadata if embedded else None)
    assert Classifier.load(model).prepare(flat_picture(1, 2, 3))[0, :, 0, 0].tolist() == [3, 2, 1]
    assert understood(model, ["resize", "crop"]) == {"resize": "shorter-side", "crop": [8, 8]}


@pytest.mark.parametrize("zipmap", [True, False])
@pytest.mark.parametrize("forest", [True, False])
def test_scikit_learn(tmp_path, zipmap, forest):
    from skl2onnx import to_onnx
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.linear_model import LogisticRegression

    pictures = np.random.default_rng(0).integers(0, 256, (30, 4, 6, 3), np.uint8)
    rows = (pictures.reshape(30, -1) / 255).astype(np.float32)
    estimator = RandomForestClassifier(5, random_state=0) if forest else LogisticRegression()
    estimator.fit(rows, ["ant", "cat", "dog"] * 10)
    model = tmp_path / "m.onnx"
    model.write_bytes(to_onnx(estimator, rows[:1], options={"zipmap": zipmap}).SerializeToString())
    classifier = Classifier.load(describe(model, classes=None, size=[6, 4], layout="HWC"))
    scores = [classifier.score(ArrayPicture(picture)) for picture in pictures]
    assert scores == pytest.approx(estimator.predict_proba(rows)[:, 1], abs=1e-4)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("labels.txt", "\ufeffdog\r\n\r\ncat \r\n"),
        ("Labels.TXT", "0 dog\n1 cat\n"),
        ("classes.txt", "1: cat\n0: dog"),
        ("model.labels", "dog, cat"),
        ("synset.txt", "n02084071 dog\nn02121808 cat"),
        ("labels.json", '["dog", "cat"]'),
        ("class_indices.json", '{"cat": 1, "dog": 0}'),
        ("imagenet_class_index.json", '{"0": ["n02084071", "dog"], "1": ["n02121808", "cat"]}'),
    ],
)
def test_label_files(tmp_path, name, text):
    placeholders = {"id2label": {"0": "LABEL_0", "1": "LABEL_1"}}
    model = describe(export(tmp_path, {name: text, "config.json": placeholders}), classes=None, size=8)
    assert Classifier.load(model).classes.names == ("dog", "cat")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gbk"])
def test_names_in_another_script_are_read_or_refused_but_never_garbled(tmp_path, encoding):
    model = describe(export(tmp_path, {}), classes=None, size=8)
    (tmp_path / "labels.txt").write_text("猫\n狗", encoding=encoding)
    if encoding == "gbk":
        with pytest.raises(ModelError, match="Save it as UTF-8"):
            Classifier.load(model, positive=["猫"])
    else:
        assert Classifier.load(model, positive=["猫"]).classes.names == ("猫", "狗")


def test_two_orders_of_the_classes_are_not_guessed_between(tmp_path):
    model = export(tmp_path, {"config.json": NAMES, "labels.txt": "cat\ndog"})
    with pytest.raises(ModelError, match="different orders"):
        Classifier.load(describe(model, classes=None, size=8))
    assert Classifier.load(describe(model, size=8)).classes.names == ("cat", "dog")


def test_a_stated_way_of_resizing_sets_aside_the_config_s_sizes(tmp_path):
    model = export(tmp_path, {"config.json": TIMM}, shape=(1, 3, 224, 224))
    expected = {"resize": "stretch", "size": [224, 224], "crop": None, "mean": MEAN}
    assert understood(describe(model), expected) == expected
