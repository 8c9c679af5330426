import pytest
from support.stripes import FOGGY, label_by_folder, photograph, stripes_model


@pytest.fixture
def stripes(tmp_path):
    return stripes_model(tmp_path / "stripes.onnx")


@pytest.fixture
def patrol(cli, stripes, site_path):
    """Run a folder of class folders into the site, with its model, and label every capture."""

    def run(folder, **options):
        cli("run", folder, *([] if site_path.exists() else ["--model", stripes]))
        label_by_folder(site_path, **options)

    return run


@pytest.fixture
def foggy(tmp_path, patrol):
    """The photos of a labelled site where the model does badly."""
    patrol(photograph(tmp_path / "foggy", FOGGY, 20))
    return tmp_path / "foggy"


@pytest.fixture
def errors(cli):
    """How many photos of a folder a model gets wrong."""

    def count(folder, model, threshold=0.5):
        confusion = cli("evaluate", folder, "--model", model, "--threshold", threshold, "--json").json["confusion"]
        return confusion["fn"] + confusion["fp"]

    return count
