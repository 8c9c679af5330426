import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings
from support.models import redness_model

from edgeghost.cli.app import main
from edgeghost.site import Site

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")

DATA = Path(os.environ.get("EDGEGHOST_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session")
def data():
    """The folder of real photos, clips and tables, which is no part of the project."""
    if not DATA.is_dir():
        pytest.skip("no real data here; EDGEGHOST_TEST_DATA names its folder")
    return DATA


@pytest.fixture(autouse=True)
def site_path(tmp_path, monkeypatch):
    """Where commands keep their site during one test."""
    monkeypatch.setenv("EDGEGHOST_SITE", str(tmp_path / "site"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data-home"))
    return tmp_path / "site"


@dataclass
class Outcome:
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Run a command in this process. It must succeed or, with `fails=True`, fail without a traceback."""

    def run(*arguments, fails=False):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        outcome = Outcome(*capsys.readouterr())
        assert bool(stop.value.code) == fails, outcome
        return outcome

    return run


@pytest.fixture
def site(site_path):
    """An empty site, the one that `cli` uses."""
    with Site(site_path, create=True) as opened:
        yield opened


@pytest.fixture
def redness(tmp_path):
    """A model whose score is a picture's mean red."""
    redness_model(tmp_path / "redness.onnx")
    return tmp_path / "redness.onnx"
