"""The settings file, typed by people and damaged by chance."""

import json
import random
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.models import constant_model, flat_picture

from edgeghost.errors import EdgeGhostError, ModelError
from edgeghost.model import Classifier
from edgeghost.model.settings import CHECKS, from_toml, spell, to_toml

GOOD = {"classes": ["cat", "dog"], "channels": "RGB", "resize": "shorter-side", "size": 9, "range": [0, 1]}
PREPROCESSOR = {
    "image_processor_type": "ConvNextImageProcessor",
    "size": {"shortest_edge": 8},
    "crop_pct": 0.9,
    "resample": 3,
    "crop_size": 8,
    "rescale_factor": 0.004,
    "image_mean": [0.5] * 3,
    "image_std": [0.5] * 3,
}
TIMM = {"input_size": [3, 8, 8], "mean": [0] * 3, "std": [1] * 3, "interpolation": "bicubic", "crop_pct": 0.9}
ODD_VALUES = [
    *(0, 1, -1, 3, 8, 0.5, 1e-30, 1e30, 10**30, True, "", "cat", "area", "letterbox", "stretch", "HWC", "grey"),
    *("logits", "probabilities", [], [0], [8, 4], [1, 2, 3], [[1]], ["a", "a"], ["cat"], ["cat", 1.5]),
]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('chanels = "RGB"', "Did you mean channels"),
        ("scale = 255", "Did you mean range"),
        ("channels = RGB", "isn't valid TOML.*line 1"),
        ('channels = "CMYK"', 'one of "RGB", "BGR", "grey"'),
        ("std = [1, 0, 1]", "above zero"),
        ("mean = nan", "a number"),
        ("size = [224, 224, 3]", r"\[width, height\]"),
        ("size = 1\nSize = 2", "twice"),
        ("mean = " + "[" * 5000, "isn't valid TOML"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(ModelError, match=message):
        from_toml(text, "m.toml")


def test_letter_case_and_spelling_are_forgiven():
    text = 'Channels = "gray"\r\nresize = "Shorter_Side"\r\ncrop-rounding = "DOWN"\r\npositive = "cat"'
    expected = {"channels": "grey", "resize": "shorter-side", "crop_rounding": "down", "positive": ["cat"]}
    assert from_toml(text, "m.toml") == expected


@given(st.lists(st.text(min_size=1).map(str.strip).filter(bool), min_size=1))
def test_any_class_names_survive_being_written(names):
    assert from_toml(to_toml({"classes": names}), "m.toml") == {"classes": names}


def test_damaged_text_gives_settings_or_a_short_message():
    chance, outcomes = random.Random(0), set()
    for _ in range(2000):
        text = list(to_toml(GOOD))
        for _ in range(chance.randint(1, 3)):
            text[chance.randrange(len(text))] = chance.choice(["", *'[]{}",.=#\\\n\0 -e9é'])
        try:
            settings = from_toml("".join(text), "m.toml")
        except ModelError as error:
            outcomes.add(len(str(error).splitlines()))
        else:
            outcomes.add(from_toml(to_toml(settings), "m.toml") == settings and "read")
    assert outcomes == {"read", 1}


@pytest.mark.parametrize(
    ("file", "good", "keys"),
    [("m.toml", GOOD, CHECKS), ("preprocessor_config.json", PREPROCESSOR, None), ("config.json", TIMM, None)],
)
def test_odd_values_give_a_refusal_or_a_model_that_scores_and_can_be_kept(tmp_path, file, good, keys):
    model = constant_model(tmp_path / "m.onnx", [2, -2])
    (tmp_path / "labels.json").write_text('["cat", "dog"]')
    chance, loaded = random.Random(0), 0
    for _ in range(150):
        odd = good | {key: chance.choice(ODD_VALUES) for key in chance.sample(list(keys or good), 1)}
        toml = "\n".join(f"{key} = {spell(value)}" for key, value in odd.items())
        (tmp_path / file).write_text(toml if keys else json.dumps(odd))
        classifier = None
        with suppress(EdgeGhostError):
            classifier = Classifier.load(model)
        if classifier:
            loaded += 1
            classifier.save(tmp_path / "kept")
            assert 0 <= classifier.score(flat_picture(9)) <= 1
            assert Classifier.load(tmp_path / "kept").id == classifier.id
    assert 10 < loaded < 140
