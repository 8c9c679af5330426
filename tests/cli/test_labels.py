"""Labelling, and the way from a label to a threshold."""

import csv
import os
import pty
import select
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from support.programs import EDGEGHOST, running, wait_for
from support.sites import NamedModel, fill
from support.videos import exported, red, red_video, write_photo

from edgeghost.classes import Classes
from edgeghost.cli.review import label_keys
from edgeghost.site import Site
from edgeghost.site.removal import evict_pictures


def standing(site):
    return {capture: label for capture, label in site.labels.standing().items() if label}


def test_next_hides_the_score_and_moves_on_once_labelled(cli, site):
    fill(site, [0.1, 0.6, 0.9])
    queue = cli("label", "next", "-n", 5, "--json").json
    assert sorted(row["capture"] for row in queue) == [1, 2, 3]
    assert all(Path(row["picture"]).is_file() and "score" not in row for row in queue)
    assert cli("label", "set", queue[0]["capture"], " Cats ", "--json").json["label"] == "cat"
    assert queue[0] not in cli("label", "next", "-n", 5, "--json").json


def test_labels_are_append_only_and_the_latest_stands(cli, site):
    fill(site, [0.9])
    cli("label", "set", 1, "cat", "--by", "=night shift")
    cli("label", "--site", site.path, "set", 1, "dog")
    cli("label", "undo", 1)
    rows = exported(cli, "labels")
    assert [(row["label"], row["stands"]) for row in rows] == [("cat", "0"), ("dog", "0"), ("cat", "1")]
    assert rows[0]["author"] == "'=night shift"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["label", "set", 1, "cta"], "Did you mean 'cat'"),
        (["label", "set", 9, "cat"], "no capture 9"),
        (["label", "set", 10**30, "cat"], "no capture"),
        (["label", "undo", 1], "no label"),
        (["label", "import", "nowhere.csv"], "nowhere.csv"),
        (["label"], "needs a terminal"),
        (["tune", "--set", 7], "between 0 and 1"),
        (["tune", "--set", "nan"], "between 0 and 1"),
        (["tune", "--undo"], "Nothing to undo"),
        (["forget", "--run", 5, "--yes"], "no run 5"),
        (["forget"], "--run N or --capture ID"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(cli, site, arguments, cause):
    fill(site, [0.9])
    before = site.db.value("PRAGMA data_version")
    assert cause in cli(*arguments, fails=True).err
    assert site.db.value("PRAGMA data_version") == before


@pytest.mark.parametrize(
    "content",
    [
        b"capture,label\n1,cat\n2,dog\n3,\n",
        b"Patrol;;\r\n;;\r\nLabel;Note;Capture\r\nCAT;x;1,0\r\n Dogs ;;2,0\r\n;;3\r\n",
        "capture\tlabel\n1\tcat\n\n2\tdog\n2\tdog\n".encode("utf-16"),
    ],
)
def test_import_reads_tables_as_people_save_them(cli, site, tmp_path, content):
    fill(site, [0.9, 0.8, 0.1])
    (table := tmp_path / "labels.csv").write_bytes(content)
    assert cli("label", "import", table, "--json").json["labelled"] == 2
    assert cli("label", "import", table, "--json").json["unchanged"] == 2
    assert standing(site) == {1: "cat", 2: "dog"}
    assert len(site.labels.history()) == 2


@pytest.mark.parametrize("row", ["2,dgo", "9,dog", "1,dog", "1.5,dog", ",dog"])
def test_one_bad_row_is_named_and_nothing_is_imported(cli, site, tmp_path, row):
    fill(site, [0.9, 0.8])
    (table := tmp_path / "labels.csv").write_text(f"capture,label\n1,cat\n{row}\n")
    assert "row 3" in cli("label", "import", table, fails=True).err
    assert not standing(site)


def test_exported_labels_are_imported_as_they_stand(cli, site, tmp_path):
    fill(site, [0.9, 0.8, 0.1])
    cli("backup", backup := tmp_path / "backup")
    site.labels.add([(1, "dog"), (1, "cat"), (2, "dog"), (2, None), (3, "neither")])
    (table := tmp_path / "labels.csv").write_text(cli("export", "labels").out)
    for capture in 2, 3:
        cli("label", "set", capture, "dog", "--site", backup)
    result = cli("label", "import", table, "--site", backup, "--json").json
    assert result == {"labelled": 3, "unchanged": 0, "empty": 0, "replaced": 2}
    with Site(backup) as restored:
        assert standing(restored) == {1: "cat", 3: "neither"}


@pytest.mark.parametrize("records", ["captures", "labels"])
def test_an_export_never_labels_other_captures_of_the_same_number(cli, site, tmp_path, records):
    fill(site, [0.9])
    cli("backup", tmp_path / "restored")
    site.labels.add([(capture, "cat") for capture in fill(site, [0.8], source="gate.mp4")])
    (table := tmp_path / "labels.csv").write_text(cli("export", records).out)
    for name, cause in ("restored", "A restored backup"), ("another", f"from site {site.id}"):
        with Site(tmp_path / name, create=True) as other:
            fill(other, [0.1, 0.2])
            assert cause in cli("label", "import", table, "--site", other.path, fails=True).err
            assert not standing(other)


@pytest.mark.parametrize("source", ["Cafe\u0301 1.mp4", "CAFÃ© 1.MP4", "Caf? 1.mp4", ""])
def test_an_export_is_still_known_after_a_spreadsheet(cli, site, tmp_path, source):
    fill(site, [0.9], source="Café 1.mp4")
    rows = [f"{site.id};1;{label};{stands},0;{source};0,0\n" for label, stands in [("cat", 1), ("dog", 0)]]
    (table := tmp_path / "labels.csv").write_text("".join(["Site;Capture;Label;Stands;Source;First frame\n", *rows]))
    cli("label", "import", table)
    assert standing(site) == {1: "cat"}


@pytest.mark.parametrize(("theirs", "cause"), [("ABCDEF012345", "from site abcdef012345"), ("6.12E+11", "its source")])
def test_another_sites_export_is_known_after_a_spreadsheet_too(cli, site, tmp_path, theirs, cause):
    fill(site, [0.9])
    (table := tmp_path / "labels.csv").write_text(f"site,capture,label,source,first_frame\n{theirs},1,dog,a.mp4,0\n")
    assert cause in cli("label", "import", table, fails=True).err


def test_a_crews_own_columns_and_doubts_are_imported(cli, site, tmp_path):
    fill(site, [0.9])
    (table := tmp_path / "labels.csv").write_text("Site,Source,Capture,Label\nTurbine hall,night shift,1,?\n")
    cli("label", "import", table)
    assert standing(site) == {1: "unsure"}


def test_forget_names_the_runs_that_keep_the_same_pictures(cli, tmp_path, redness):
    write_photo(photo := tmp_path / "cat.png", red(200))
    for model in redness, redness, "default":
        cli("run", photo, "--model", model)
    cli("run", photo, "--model", redness)
    assert cli("forget", "--run", 4, "--yes", "--json").json["still_in_runs"] == [1, 2, 3]
    assert cli("forget", "--run", 1, "--yes", "--json").json["still_in_runs"] == [2, 3]


def test_an_empty_queue_says_when_pictures_were_evicted(cli, site):
    evict_pictures(site, fill(site, [0.9, 0.1]), 10**9)
    assert "no room for: 2" in cli("label", "next").out


def test_review_takes_one_key_a_capture_and_undoes(site):
    fill(site, [0.9, 0.8, 0.2, 0.1])
    ours, theirs = pty.openpty()
    shown = bytearray()

    def showed(text):
        while select.select([ours], [], [], 0.05)[0]:
            shown.extend(os.read(ours, 65536))
        return text.encode() in shown

    terminal = {"TERM": "xterm-256color", "COLUMNS": "80", "LINES": "24", "PYTHONUTF8": "1"}
    with running(*EDGEGHOST, "label", stdin=theirs, stdout=theirs, stderr=theirs, env=os.environ | terminal) as process:
        wait_for(lambda: showed("q quit"))
        assert "▀".encode() in shown
        assert b"model gave" not in shown
        os.write(ours, b"c\x1b[Ddzn?sq")  # The arrow and the question mark label nothing.
        wait_for(lambda: showed("Labels saved: 2"))
        assert process.wait() == 0
    assert [entry.label for entry in site.labels.history()] == ["cat", "dog", None, "neither"]
    assert site.log().skipped.sum() == 1


def test_every_label_has_its_own_key():
    assert label_keys(NamedModel.classes) == {"c": "cat", "d": "dog", "n": "neither", "u": "unsure"}
    keys = label_keys(Classes(("scratch", "dent", "dirt", "猫"), ("dent",)))
    assert keys == {"d": "dent", "2": "scratch", "3": "dirt", "4": "猫", "n": "neither", "u": "unsure"}


def test_forget_asks_and_then_removes_pictures_labels_and_scores(cli, site):
    fill(site, [0.9, 0.8])
    fill(site, [0.1])
    site.labels.add([(1, "cat"), (2, "dog")])
    assert len(site.log()) == 3
    asked = subprocess.run([*EDGEGHOST, "forget", "--run", "1"], input="n\n", text=True, capture_output=True)
    assert (asked.returncode, "labelled: 2" in asked.stderr, len(site.log())) == (1, True, 3)
    cli("forget", "--capture", 1, "--yes")
    assert (site.log().id.tolist(), standing(site)) == ([2, 3], {2: "dog"})
    cli("forget", "--run", 1, "--yes")
    assert [row["capture"] for row in exported(cli, "frames")] == ["3"]
    assert list(site.path.rglob("*.jpg")) == [site.captures.get(3).picture()]
    assert fill(site, [0.5]) == [4]


def test_labelled_pictures_export_as_class_folders_that_evaluate_reads(cli, tmp_path, redness):
    for name, score in [("a", 0.9), ("b", 0.7), ("c", 0.2), ("d", 0.3)]:
        write_photo(tmp_path / "photos" / f"{name}.png", red(score))
    cli("run", tmp_path / "photos", "--model", redness)
    for capture, label in [(1, "cat"), (2, "dog"), (3, "neither"), (4, "unsure")]:
        cli("label", "set", capture, label)
    cli("export", "pictures", tmp_path / "sorted")
    confusion = cli("evaluate", tmp_path / "sorted", "--model", redness, "--json").json["confusion"]
    assert confusion == {"tp": 1, "fn": 0, "fp": 1, "tn": 1}
    assert "new folder" in cli("export", "pictures", tmp_path / "sorted", fails=True).err


def test_frames_export_the_same_as_csv_and_as_json(cli, tmp_path, redness):
    video = red_video(tmp_path / 'gate, "north"\n{0}.mp4', [0.1] * 60 + [0.9] * 20)
    cli("run", video, "--model", redness)
    rows = cli("export", "frames", "--json").json
    assert [(row["frame"], row["source"]) for row in rows] == [(frame, str(video)) for frame in range(80)]
    assert exported(cli, "frames") == [{name: str(cell) for name, cell in row.items()} for row in rows]


def test_the_matrix_of_real_portraits_equals_a_recount(cli, data, tmp_path):
    cli("run", data / "portraits" / "val")
    with (table := tmp_path / "labels.csv").open("w", newline="") as file:
        rows = [(row["capture"], Path(row["source"]).parent.name) for row in exported(cli, "captures")]
        csv.writer(file).writerows([("capture", "label"), *rows])
    cli("label", "import", table)
    threshold = cli("tune", "--recall", 0.95, "--apply", "--json").json["threshold"]
    cells = Counter((row["label"] == "cat", float(row["score"]) >= threshold) for row in exported(cli, "captures"))
    report = cli("report", "--json").json
    assert (report["threshold"], cells.total()) == (threshold, 600)
    assert list(report["confusion"].values()) == [
        cells[True, True],
        cells[True, False],
        cells[False, True],
        cells[False, False],
    ]
    assert report["metrics"]["recall"]["value"] == pytest.approx(cells[True, True] / 300)
