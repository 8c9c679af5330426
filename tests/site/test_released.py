"""A site that any release stored opens whole."""

import json
import shutil

import pytest
from support.releases import RELEASED, contents
from support.videos import read_photo, red, write_photo

from edgeghost.site import Site
from edgeghost.site.database import MIGRATIONS


@pytest.fixture(params=range(1, len(MIGRATIONS) + 1), ids="format-{}".format)
def stored(request, site_path):
    """What the site held when it was stored. The site itself is now the one that `cli` uses."""
    shutil.unpack_archive(RELEASED / f"format-{request.param}.zip", site_path.parent)
    return json.loads(site_path.with_name("contents.json").read_text())


def test_every_row_and_picture_is_still_there(stored, site_path):
    with Site(site_path) as site:
        today = contents(site)
    for table, rows in stored.items():
        assert [{column: new[column] for column in old} for old, new in zip(rows, today[table], strict=True)] == rows
    pictures = [site_path / capture[kind] for capture in today["captures"] for kind in ("picture", "plain")]
    assert {read_photo(picture).shape for picture in pictures} == {(64, 64, 3)}


def test_work_goes_on_with_its_model_threshold_and_labels(stored, cli, tmp_path):
    run = cli("run", write_photo(tmp_path / "new.png", red(0.8)), "--json").json
    assert (run["model"], run["threshold"], run["alarms"]) == (stored["captures"][0]["model"], 0.75, 1)
    judged = [capture for capture in stored["captures"] if capture["label"] not in (None, "unsure")]
    assert sum(cli("report", "--json").json["confusion"].values()) == len(judged)
