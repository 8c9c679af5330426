"""Sites that are damaged, too new, half migrated, shared or private."""

import os
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from support.sites import fill
from support.videos import red, write_photo

from edgeghost.errors import SiteError
from edgeghost.site import Site, database


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix not in (".db-shm", ".db-wal"))
    return {path: path.read_bytes() for path in files}


def alter(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def scramble_pages(path):
    data = path.read_bytes()
    path.write_bytes(data[:4096] + b"\xa5" * (len(data) - 4096))


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda path: path.write_bytes(b"junk" * 5000), "damaged"),
        (scramble_pages, "damaged"),
        (lambda path: os.truncate(path, 9000), "damaged"),
        (lambda path: os.truncate(path, 0), "missing or empty"),
        (lambda path: path.unlink(), "missing or empty"),
        (lambda path: alter(path, "PRAGMA user_version = 99"), "newer EdgeGhost"),
        (lambda path: alter(path, "PRAGMA application_id = 1"), "another program"),
    ],
)
def test_a_harmed_site_is_explained_and_left_alone(cli, site, tmp_path, redness, harm, message):
    fill(site, [0.9, 0.1])
    site.close()
    harm(site.db.path)
    before, photo = contents(site.path), write_photo(tmp_path / "a.png", red(0.5))
    for command in [
        ("report",),
        ("label", "set", 1, "cat"),
        ("run", photo, "--model", redness),
        ("backup", tmp_path / "b"),
    ]:
        assert message in cli(*command, fails=True).err
    assert contents(site.path) == before


def test_an_interrupted_migration_leaves_the_old_format_and_can_be_repeated(site, tmp_path, monkeypatch):
    fill(site, [0.9])
    site.labels.add([(1, "cat")])
    released, script = len(database.MIGRATIONS), tmp_path / "next.sql"
    monkeypatch.setattr(database, "MIGRATIONS", [*database.MIGRATIONS, script])
    script.write_text("CREATE TABLE later (x); DELETE FROM labels; SELECT no_such_function();")
    with pytest.raises(SiteError):
        Site(site.path)
    assert (site.db.value("PRAGMA user_version"), site.labels.count()) == (released, 1)
    script.write_text("CREATE TABLE later (x);")
    with Site(site.path) as upgraded:
        assert (upgraded.db.value("PRAGMA user_version"), upgraded.labels.count()) == (released + 1, 1)


def test_several_may_create_one_site_at_once(tmp_path):
    def create(path):
        with Site(path, create=True) as site:
            return site.id

    with ThreadPoolExecutor(4) as pool:
        for attempt in range(10):
            assert len(set(pool.map(create, [tmp_path / str(attempt)] * 4))) == 1


def test_reading_a_missing_site_does_not_make_one(cli, site_path):
    assert "edgeghost run" in cli("export", "frames", fails=True).err
    assert not site_path.exists()


@pytest.mark.parametrize(("folder_mode", "others"), [(None, 0), (0o755, 0), (0o2770, 0o060)])
def test_files_are_private_unless_the_folder_is_set_up_for_a_group(
    cli, tmp_path, site_path, redness, folder_mode, others
):
    if folder_mode:
        site_path.mkdir()
        site_path.chmod(folder_mode)
    cli("run", write_photo(tmp_path / "a.png", red(0.5)), "--model", redness)
    with Site(site_path):
        assert {stat.S_IMODE(path.stat().st_mode) & 0o066 for path in site_path.rglob("*")} == {others}
