"""Finding a model, refusing what isn't one, its id, and the copy that a site keeps."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from onnx import TensorProto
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
from edgeghost.model.runtime import providers


@pytest.fixture
def path(tmp_path):
    return tmp_path / "models" / "m.onnx"


def with_side_file(path, weight=1):
    weights = np.zeros((3, 200))
    weights[0, 0] = weight
    saving = {"save_as_external_data": True, "location": "weights.bin", "size_threshold": 512}
    model = colour_model(path, weights, [0] * 200, **saving)
    return describe(model, classes=["cat", *map(str, range(1, 200))])


def refusal(model, **options):
    with pytest.raises(ModelError) as caught:
        Classifier.load(model, **options)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def test_a_missing_side_file_is_named(path):
    with_side_file(path).with_name("weights.bin").unlink()
    assert "weights.bin, which is missing" in refusal(path)


def test_a_side_file_cut_short_is_refused(path):
    os.truncate(with_side_file(path).with_name("weights.bin"), 100)
    assert "can't load" in refusal(path)


def test_a_replaced_side_file_is_another_model(path, tmp_path):
    before = Classifier.load(with_side_file(path))
    shutil.copy(with_side_file(tmp_path / "other" / "m.onnx", 5).with_name("weights.bin"), path.parent)
    after = Classifier.load(path)
    assert after.id != before.id
    assert after.score(flat_picture(255)) == pytest.approx(np.exp(5) / (np.exp(5) + 199))


def test_weights_outside_the_folder_are_refused(path):
    path.write_bytes(with_side_file(path).read_bytes().replace(b"weights.bin", b"../ghts.bin"))
    assert "outside its folder" in refusal(path)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: b"", "is empty"),
        (lambda data: data[: len(data) // 2], "cut short"),
        (lambda data: b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", "git lfs pull"),
        (lambda data: b"<!doctype html><title>Sign in</title>", "isn't ONNX"),
    ],
)
def test_a_broken_file_is_refused(path, damage, message):
    path.write_bytes(damage(redness_model(path).read_bytes()))
    assert message in refusal(path)


def test_an_oversized_model_is_refused_unread(path):
    os.truncate(with_side_file(path).with_name("weights.bin"), 9 * 2**30)
    assert "limit of 8 GiB" in refusal(path)
    os.truncate(path, 3 * 2**30)
    assert "limit of 2 GiB" in refusal(path)
    path.unlink(), path.with_name("weights.bin").unlink()


def test_an_oversized_input_is_refused_before_it_is_made(path):
    assert "up to 4096" in refusal(describe(constant_model(path, [0, 0], shape=(1, 3, 10**5, 10**5))))
    assert "batch of 1" in refusal(describe(constant_model(path, [0, 0], shape=(10**6, 3, 224, 224))))


@pytest.mark.parametrize(
    ("given", "gives", "metadata"),
    [
        (tensor("x", FLOAT, [1, 3, 64, 64]), tensor("output0", FLOAT, [1, 3, 64, 64]), {}),
        (tensor("x", FLOAT, [1, 3, "h", "w"]), tensor("mask", FLOAT, [1, 3, "h", "w"]), {}),
        (tensor("x", FLOAT, [1, 4]), tensor("boxes", FLOAT, [1, 4]), {}),
        (tensor("x", FLOAT, ["n", "m"]), tensor("y", FLOAT, ["n", "m"]), {"task": "detect", "imgsz": "640"}),
        (tensor("input_ids", TensorProto.INT64, [1, "n"]), tensor("y", TensorProto.INT64, [1, "n"]), {}),
    ],
)
def test_detectors_and_text_models_are_refused_without_questions(path, given, gives, metadata):
    save_model(path, [node("Identity", [given.name], [gives.name])], [given], [gives], metadata=metadata)
    assert "classifier" in refusal(path)


def test_a_folder_gives_its_one_model(path):
    redness_model(path)
    path.with_name("._m.onnx").write_bytes(b"resource fork")
    assert Classifier.load(path.parent).path == path
    redness_model(path.with_name("n.onnx"))
    assert "m.onnx, n.onnx" in refusal(path.parent)


def test_what_is_not_there_or_not_onnx_says_what_to_do(tmp_path):
    (tmp_path / "best.pt").write_bytes(b"PK")
    assert "Export it to ONNX" in refusal(tmp_path / "best.pt")
    assert "holds no ONNX file" in refusal(tmp_path)
    assert "hf:owner/name" in refusal("owner/name")
    assert "hf:" not in refusal("models/typo.onnx")


def test_the_id_follows_what_changes_scores_and_nothing_else(path):
    def id_with(model=path, **settings):
        return Classifier.load(describe(model, **settings)).id

    constant_model(path, [2, -2])
    changes = [{}, {"channels": "BGR"}, {"mean": 0.5}, {"positive": "dog"}, {"classes": ["dog", "cat"]}]
    assert len({id_with(**change) for change in changes}) == len(changes)
    renamed = shutil.copy(path, path.with_name("猫 %d.onnx"))
    assert id_with() == id_with(renamed, name="Mine", mean=[0, 0, 0], positive="CAT", size=8, fill=3)


def test_the_id_of_a_kept_model_never_changes(path, monkeypatch):
    monkeypatch.setattr("edgeghost.model.files._digest", lambda path: "0" * 64)
    assert Classifier.load(redness_model(path)).id == "44c79568eb43"


def test_a_saved_copy_stands_alone(path, tmp_path):
    with_side_file(path)
    original = Classifier.load(describe(path, classes=None, resize="shorter-side", size=9), positive=["0", "7"])
    original.save(tmp_path / "kept")
    shutil.rmtree(path.parent)
    (tmp_path / "kept" / "preprocessor_config.json").write_text("not even JSON")
    copy = Classifier.load(tmp_path / "kept")
    assert (copy.id, copy.name, copy.classes) == (original.id, "m", original.classes)
    assert copy.score(flat_picture(200)) == original.score(flat_picture(200))
    copy.save(tmp_path / "kept")
    assert Classifier.load(tmp_path / "kept").id == original.id


def test_the_default_model_and_its_copy_start_without_heavy_imports(tmp_path):
    script = (
        "import sys, pathlib; from edgeghost.model import Classifier; folder = pathlib.Path(sys.argv[1]);"
        "Classifier.load().save(folder); Classifier.load(folder);"
        "print(sorted({'onnx', 'PIL', 'scipy', 'huggingface_hub'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).strip() == "[]"


@pytest.mark.parametrize(
    ("provider", "message"),
    [("azure", "remote service"), ("AzureExecutionProvider", "remote service"), ("abacus", "one of: .*cpu")],
)
def test_a_remote_or_absent_provider_is_refused(path, provider, message):
    with pytest.raises(InputError, match=message):
        Classifier.load(redness_model(path), provider=provider)
    assert "azure" not in providers()
    assert Classifier.load(path, provider="CPUExecutionProvider").provider == "cpu"


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_provider_that_leaves_the_work_to_the_cpu_is_an_error(path, monkeypatch):
    # A build that lists a provider whose drivers are missing starts all the same, on the CPU.
    monkeypatch.setattr("edgeghost.model.runtime.providers", lambda: {"cuda": "CPUExecutionProvider"})
    assert "cuda provider didn't start" in refusal(redness_model(path), provider="cuda")
