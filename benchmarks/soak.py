"""Whether memory and open files stay flat, and what the card has to bear.

    python -m benchmarks.soak store [--frames 2592000]    a day's frames through the real store
    python -m benchmarks.soak feed CLIP [--minutes 20]    a clip looped as a live feed, with the console watched

Linux only. `feed` needs ffmpeg.
"""

import argparse
import itertools
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from benchmarks.console import viewer
from benchmarks.processes import EDGEGHOST
from edgeghost.model import Classifier
from edgeghost.monitor.loop import FLUSH
from edgeghost.site import Site
from edgeghost.site.journal import CaptureEntry, Journal
from edgeghost.site.removal import usage
from edgeghost.site.scores import FRAME

RATE, PORT = 30, 8643


class Gauge:
    def __init__(self, process):
        self._process, self._samples = process, []

    def sample(self):
        process = self._process
        self._samples.append((process.memory_info().rss / 1e6, process.num_fds(), process.io_counters().write_bytes))

    def show(self, hours):
        memory, files, written = np.array(self._samples).T
        print("memory, MB: ", *(f"{value:.0f}" for value in memory))
        print("open files: ", *(f"{value:.0f}" for value in files))
        print(f"written to the disk: {(written[-1] - written[0]) / 1e6 / hours:.0f} MB an hour")


def store(path, frames, seconds_a_capture=60):
    """The writes that a live run makes, without waiting between them, and without pictures."""
    gauge, batch, random = Gauge(psutil.Process()), round(RATE * FLUSH), np.random.default_rng(0)
    length = seconds_a_capture * RATE // batch * batch
    with Site(path, create=True) as site:
        model = site.models.add(Classifier.load()).id
        journal, empty = Journal(site, "camera 0", live=True), usage(site).database
        for start in range(0, frames, batch):
            if start % (frames // 10) < batch:
                gauge.sample()
            first, last = start // length * length, start + batch - 1
            scores = zip(itertools.count(start), random.random(batch).tolist())
            packed = b"".join(FRAME.pack(number, number / RATE, score, False) for number, score in scores)
            times = time.time(), first / RATE, (last - first) / RATE
            journal.write([CaptureEntry(model, first, last, *times, 0.9, packed, closed=last + 1 - first == length)])
        journal.finish()
        gauge.sample()
        gauge.show(frames / RATE / 3600)
        print(f"{(usage(site).database - empty) / frames:.1f} bytes a frame, its share of the captures included")


def feed(path, clip, minutes):
    video = path.with_name("looped.mp4")
    loop = ["-stream_loop", "-1", "-i", clip, "-an", "-c", "copy", "-t", str(60 * minutes + 60), video]
    subprocess.run(["ffmpeg", "-v", "error", *loop], check=True)
    command = [EDGEGHOST, "run", video, "--realtime", "--site", path, "--console", "--port", str(PORT)]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as run:
        time.sleep(10)
        gauge = Gauge(psutil.Process(run.pid))
        with viewer(PORT):
            for pause in [20, *[6 * minutes] * 10]:
                time.sleep(pause)
                gauge.sample()
        run.terminate()
    gauge.show(minutes / 60)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=["store", "feed"])
    parser.add_argument("clip", nargs="?")
    parser.add_argument("--frames", type=int, default=RATE * 86_400)
    parser.add_argument("--minutes", type=float, default=20)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        site = Path(scratch, "site")
        store(site, options.frames) if options.part == "store" else feed(site, options.clip, options.minutes)


if __name__ == "__main__":
    main()
