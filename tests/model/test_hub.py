"""Downloads, with the real client and a stand-in for Hugging Face on loopback."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from support.models import colour_model, flat_picture

from edgeghost.errors import ModelError
from edgeghost.model import Classifier

COMMIT = "a" * 40


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def do_HEAD(self):
        self.server.requests.append(self.path)
        files = self.server.files
        siblings = [{"rfilename": name, "size": len(data or b"")} for name, data in files.items()]
        pages = {f"/owner/pets/resolve/{COMMIT}/{name}": data for name, data in files.items()}
        pages["/api/models/owner/pets"] = json.dumps({"id": "owner/pets", "sha": COMMIT, "siblings": siblings}).encode()
        body = pages.get(self.path.partition("?")[0])
        self.send_response(200 if body else 404)
        self.send_header("ETag", f'"{hashlib.sha256(body or b"").hexdigest()}"')
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("Content-Length", str(len(body or b"")))
        self.end_headers()
        return body or b""

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    saving = {"save_as_external_data": True, "location": "model.onnx_data", "size_threshold": 512}
    graph = colour_model(tmp_path / "source" / "model.onnx", np.zeros((3, 100)), [0] * 100, **saving)
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests = []
        server.files = {
            "onnx/model.onnx": graph.read_bytes(),
            "onnx/model.onnx_data": graph.with_name("model.onnx_data").read_bytes(),
            "onnx/model_int8.onnx": graph.read_bytes(),
            "model.safetensors": b"not needed",
            "config.json": json.dumps({"id2label": dict(enumerate(["cat"] + ["other"] * 99))}).encode(),
            "preprocessor_config.json": b'{"image_processor_type": "ViTImageProcessor", "size": 8}',
        }
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HUB_ETAG_TIMEOUT", "10")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_repository_is_downloaded_on_request_and_only_once(hub):
    with pytest.raises(ModelError, match="hf:owner/pets"):
        Classifier.load("owner/pets")
    assert hub.requests == []
    first = Classifier.load("hf:owner/pets")
    assert first.score(flat_picture(0)) == pytest.approx(0.01)
    assert not [path for path in hub.requests if "safetensors" in path or "int8" in path]
    hub.requests.clear()
    assert Classifier.load("hf:owner/pets").id == first.id
    assert hub.requests == []


def test_one_file_of_a_repository_can_be_named(hub):
    assert Classifier.load("hf:owner/pets/onnx/model_int8.onnx").path.name == "model_int8.onnx"


def test_a_broken_download_is_not_kept(hub):
    weights, hub.files["onnx/model.onnx_data"] = hub.files["onnx/model.onnx_data"], None
    with pytest.raises(ModelError, match="owner/pets"):
        Classifier.load("hf:owner/pets")
    hub.files["onnx/model.onnx_data"] = weights
    assert Classifier.load("hf:owner/pets").classes.positive == ("cat",)


@pytest.mark.parametrize(
    ("name", "message"),
    [("owner/none", "has no model"), ("owner/pets/x.onnx", "no ONNX file"), ("../pets", "names no repository")],
)
def test_a_wrong_name_is_explained(hub, name, message):
    with pytest.raises(ModelError, match=message):
        Classifier.load(f"hf:{name}")
