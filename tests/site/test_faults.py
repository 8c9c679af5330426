"""Kills, full and slow disks, and a crowd on one site: each injected into the real program."""

import os
import random
import re
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support.feeds import monitoring
from support.kills import kill_and_check
from support.programs import EDGEGHOST, need, running, wait_for
from support.sites import fill
from support.streams import MjpegCamera
from support.videos import exported, red_video, write_photo

from edgeghost.errors import SiteError
from edgeghost.field.retention import make_room
from edgeghost.monitor import recorder
from edgeghost.settings import Settings
from edgeghost.site import Site, removal
from edgeghost.site.journal import Journal
from edgeghost.site.scores import FRAME

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the faults are injected with Linux's tools")


def test_kill_9_loses_no_acknowledged_change(tmp_path, site_path, redness):
    video, chance = red_video(tmp_path / "feed.mp4", ([0.1] * 12 + [0.9] * 12) * 50, fps=30), random.Random(0)
    assert all(kill_and_check(site_path, video, redness, chance.uniform(0.3, 1.5)).labels for _ in range(3))


@pytest.mark.parametrize("command", [("label", "set", "1", "cat"), ("tune", "--set", "0.7")])
def test_a_change_is_synced_before_it_is_acknowledged(site, tmp_path, command):
    fill(site, [0.9])  # The site stays open, as under a run, so that closing it syncs nothing by the way.
    trace = [need("strace"), "-y", "-o", tmp_path / "trace", "-e", "trace=pwrite64,write,fsync,fdatasync"]
    subprocess.run([*trace, *EDGEGHOST, *command], check=True, capture_output=True)
    calls = re.findall(r"^(\w+)\((?:\d+<.*site\.db-wal>|1<)", (tmp_path / "trace").read_text(), re.MULTILINE)
    assert re.fullmatch(r".*pwrite64 f(data)?sync( write)+", " ".join(calls))


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", disk], check=False).returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("mounting a small file system needs root")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_stops_neither_alarms_nor_labels_and_logging_resumes(cli, small_disk, redness):
    path = small_disk / "site"
    with MjpegCamera(score=0.1) as camera, monitoring(camera.url, redness, path) as monitor:
        wait_for(lambda: (path / "pictures").exists() and (path / "reserve").exists())
        with pytest.raises(OSError, match="No space"):
            (small_disk / "filler").write_bytes(bytes(9 << 20))
        wait_for(lambda: monitor.status.log_problem)
        camera.score = 0.9
        wait_for(lambda: monitor.status.alarms)
        cli("label", "set", 1, "dog", "--site", path)
        cli("tune", "--set", 0.6, "--site", path)
        (small_disk / "filler").unlink()
        wait_for(lambda: not monitor.status.log_problem)
    assert len(exported(cli, "frames", "--site", path)) == monitor.status.frames
    captures = exported(cli, "captures", "--site", path)
    assert [(row["label"], row["alarm"], bool(row["picture"])) for row in captures] == [
        ("dog", "0", True),
        ("", "1", True),
    ]
    assert [row["event"] for row in exported(cli, "events", "--site", path)] == ["log failing", "log restored"]


def test_a_site_on_read_only_media_can_be_read_and_refuses_labels(cli, small_disk):
    with Site(small_disk / "site", create=True) as site:
        fill(site, [0.9])
        site.labels.add([(1, "cat")])
    subprocess.run(["mount", "-o", "remount,ro", small_disk], check=True)
    assert cli("report", "--site", site.path, "--json").json["confusion"]["tp"] == 1
    assert "readonly" in cli("label", "set", 1, "dog", "--site", site.path, fails=True).err


def test_a_disk_that_refuses_writes_for_a_while_loses_nothing(cli, tmp_path, site_path, redness):
    # A file system can't be remounted read-only under open files, so the kernel's answers are changed instead.
    refuse = [
        "-f",
        "--seccomp-bpf",
        "-o",
        "/dev/null",
        "-e",
        "trace=pwrite64",
        "-e",
        "inject=pwrite64:error=EROFS:when=20..22",
    ]
    video = red_video(tmp_path / "feed.mp4", [0.1] * 20 + [0.9] * 50)
    cli("run", write_photo(tmp_path / "a.png", np.zeros((8, 8, 3), np.uint8)), "--model", redness)
    command = [need("strace"), *refuse, *EDGEGHOST, "run", video, "--realtime"]
    with Site(site_path):
        said = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    assert re.search("LOG FAILING.*Logging again", said, re.DOTALL)
    assert "ALARM" in said
    assert len(exported(cli, "frames")) == 1 + int(exported(cli, "runs")[1]["frames"])


def test_a_stalled_card_stalls_no_scoring_and_memory_stays_bounded(cli, redness, monkeypatch):
    stalled, write = threading.Event(), Journal.write
    monkeypatch.setattr(Journal, "write", lambda *arguments: stalled.wait() and write(*arguments))
    monkeypatch.setattr(recorder, "BACKLOG_BYTES", 3000)
    owns_up = pytest.raises(SiteError, match="couldn't be saved")
    with owns_up, MjpegCamera(score=0.9) as camera, monitoring(camera.url, redness) as monitor:
        try:
            wait_for(lambda: monitor.status.alarms and monitor.status.unlogged)
        finally:
            stalled.set()
    assert len(exported(cli, "frames")) == monitor.status.frames - monitor.status.unlogged


def test_two_feeds_three_labellers_a_report_and_a_backup_share_a_site(cli, site, tmp_path, redness):
    cli("run", red_video(tmp_path / "first.mp4", [0.1, 0.9] * 2), "--model", redness)
    videos = [red_video(tmp_path / f"{n}.mp4", ([0.1] * 5 + [0.9 - n / 10] * 5) * 40, fps=10) for n in range(2)]

    def label(author):
        with Site() as own:
            for _ in range(60):
                own.labels.add([(1, "cat")], author=author)
                time.sleep(0.02)

    with running(*EDGEGHOST, "run", videos[0]) as one, running(*EDGEGHOST, "run", videos[1]) as other:
        wait_for(lambda: len(site.runs.all()) == 3)
        with ThreadPoolExecutor() as pool:
            labellers = pool.map(label, "abc")
            cli("report")
            cli("backup", tmp_path / "copy")
            list(labellers)
        assert (one.wait(), other.wait()) == (0, 0)
    assert (len(site.labels.history()), len(exported(cli, "frames"))) == (180, 804)
    shutil.rmtree(site.path / "pictures")
    with Site(tmp_path / "copy") as copy:
        assert copy.db.damage() is None
        assert all(capture.picture().exists() for capture in copy.captures.all() if capture.picture())


def test_the_cap_takes_unlabelled_pictures_first_then_old_scores_and_never_labels(cli, site):
    ids = fill(site, np.linspace(0, 1, 400), jpeg=bytes(10_000))
    site.labels.add([(capture, "cat") for capture in ids[::20]])
    with site.db.writing():
        site.scores.append(1, ids[-1], 0, FRAME.pack(400, 0, 0.5, False) * 60_000, None)
    make_room(site, Settings(max_site_mb=3))
    assert 2e6 < removal.usage(site).total <= 3e6
    assert (site.scores.evicted(), 100 < site.log().has_picture.sum() < 200) == (0, True)
    make_room(site, Settings(max_site_mb=1))
    assert sum(file.stat().st_size for file in site.path.rglob("*.jpg")) == 20 * 10_000
    assert site.log().id[site.log().has_picture].tolist() == ids[::20]
    assert (len(site.log()), site.labels.count()) == (400, 20)
    assert 0 < site.scores.evicted() == 60_400 - len(list(site.scores.all())) < 60_000
    assert removal.usage(site).total <= 1e6
    assert "frame scores" in cli("report").out


def test_a_run_keeps_a_small_disk_above_its_floor_and_spares_the_source(cli, small_disk, tmp_path, redness):
    noise = np.random.default_rng(0).integers(0, 255, (70, 300, 300, 3), np.uint8)
    for batch in range(3):
        photos = [write_photo(tmp_path / str(batch) / f"{n}.bmp", pixels + batch) for n, pixels in enumerate(noise)]
        cli("run", tmp_path / str(batch), "--model", redness, "--site", small_disk / "site")
    assert shutil.disk_usage(small_disk).free >= 0.09 * shutil.disk_usage(small_disk).total
    captures = exported(cli, "captures", "--site", small_disk / "site")
    assert len(captures) == len(exported(cli, "frames", "--site", small_disk / "site")) == 210
    assert any(row["picture"] for row in captures[140:])
    assert all(photo.exists() for photo in photos)
