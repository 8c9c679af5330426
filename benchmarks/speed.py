"""`edgeghost run`, with its defaults, beside its peers: in turn, in one run, on the same input.

    python -m benchmarks.speed CLIP [--peers PYTHON] [--work FOLDER] [--only video live still photos start alarm wide]

CLIP is a video with moving content. PYTHON is an interpreter that can run `peers.py`. Needs ffmpeg.
A rate or a cost a frame is the difference between a long input and a short one, so nobody's start-up is in it.
"""

import argparse
import subprocess
import sys
import tempfile
from collections import deque
from pathlib import Path

import av
import cv2
import numpy as np
from rich.console import Console
from rich.table import Table

from benchmarks.processes import EDGEGHOST, cpu_of, encode, measure
from edgeghost.model import Classifier
from edgeghost.monitor.loop import Monitor
from edgeghost.parallel import cores
from edgeghost.site import Site
from edgeghost.sources.opening import open_source

PEERS = Path(__file__).with_name("peers.py")
SHORT, LONG, PACED, PHOTOS, SMALL_PHOTOS = 30, 1830, 330, 64, 50_000


class Race:
    def __init__(self, clip, python, work, repeats):
        self.clip, self.python, self.work, self.repeats = clip, python, work, repeats
        self.model = Classifier.load()
        self.table = Table("measure", "EdgeGhost", "plain loop", "Ultralytics", "plain loop, our model")
        if not (work / "yolo11n-cls.onnx").exists():
            subprocess.run([python, PEERS, "export", work], check=True, capture_output=True)

    def commands(self, source, pace=0, shape=(1280, 720)):
        size = "x".join(map(str, self.model.input_size(shape)))
        return [
            [EDGEGHOST, "run", source, *["--realtime"] * bool(pace)],
            [self.python, PEERS, "plain", self.work / "mobilenetv4.onnx", source, pace],
            [self.python, PEERS, "ultralytics", self.work / "yolo11n-cls.onnx", source, pace],
            [self.python, PEERS, "plain", self.model.path, source, pace, size],
        ]

    def costs(self, source, repeats=None, **options):
        """The median seconds, CPU seconds and megabytes of each program."""
        rounds = [[measure(*each) for each in self.commands(source, **options)] for _ in range(repeats or self.repeats)]
        return np.median(rounds, axis=0).T

    def row(self, name, values, *, higher_is_better=False):
        ratios = values[0] / values if higher_is_better else values / values[0]
        theirs = (f"{value:,.4g} ({ratio:.2f}×)" for value, ratio in zip(values[1:], ratios[1:], strict=True))
        self.table.add_row(name, f"{values[0]:,.4g}", *theirs)

    def moving(self, frames):
        return encode(self.clip, self.work / f"moving-{frames}.mp4", frames=frames)

    def video(self):
        # A machine's speed wanders, so each round takes the bare costs just before EdgeGhost's.
        rounds = [(self.bare_costs(), self.costs(self.moving(LONG), 1)) for _ in range(self.repeats)]
        (decoding, inference), long = (np.median(each, axis=0) for each in zip(*rounds, strict=True))
        rates = (LONG - SHORT) / (long[0] - self.costs(self.moving(SHORT))[0])
        self.row("720p file, frames/s", rates, higher_is_better=True)
        self.row("  with start-up, over a minute of video", LONG / long[0], higher_is_better=True)
        self.row("  peak memory, MB", long[2])
        limit = 1000 * cores() / (decoding + inference)
        self.table.add_row(
            f"  share of the limit ({decoding:.2f} + {inference:.2f} ms a frame)", f"{rates[0] / limit:.0%}"
        )

    def bare_costs(self):
        with av.open(self.moving(LONG)) as container:
            container.streams.video[0].cctx.thread_count = 1
            decoding = cpu_of(lambda: deque(container.decode(video=0), 0), LONG)
        inputs = [self.model.prepare(frame.picture) for frame in open_source(self.moving(PACED)).frames()]
        return decoding, cpu_of(lambda: deque(map(self.model.predict, inputs), 0), PACED)

    def paced(self, name, make):
        long, short = (self.costs(make(frames), 1, pace=30) for frames in (PACED, SHORT))
        self.row(f"{name} at 30 frames/s, CPU ms a frame", 1000 * (long[1] - short[1]) / (PACED - SHORT))
        self.row("  peak memory, MB", long[2])

    def live(self):
        self.paced("moving", self.moving)

    def still(self):
        noisy = "scale=1280:720,loop=-1:1,noise=alls=4:allf=t"
        self.paced("unchanging", lambda n: encode(self.clip, self.work / f"still-{n}.mp4", "-vf", noisy, frames=n))

    def album(self, count):
        """Frames of the clip, enlarged and given a sensor's grain, so that each is a JPEG of about 3 MB."""
        folder = self.work / f"photos-{count}"
        if not folder.exists():
            folder.mkdir()
            grain = np.random.default_rng(0).integers(0, 8, (3000, 4000, 1), np.uint8).repeat(3, axis=2)
            for _, frame in zip(range(count), open_source(self.moving(PACED)).frames(), strict=False):
                pixels = cv2.add(frame.picture.scaled((4000, 3000), "linear"), grain)[..., ::-1]
                cv2.imwrite(str(folder / f"{frame.number}.jpg"), pixels, [cv2.IMWRITE_JPEG_QUALITY, 92])
        return folder

    def photos(self):
        long, short = (self.costs(self.album(count), shape=(4000, 3000)) for count in (PHOTOS, 4))
        self.row("12-megapixel JPEGs a second", (PHOTOS - 4) / (long[0] - short[0]), higher_is_better=True)

    def start(self):
        self.row("start, score one frame and exit, s", self.costs(self.moving(1))[0])

    def alarm(self):
        """At threshold 0 every capture raises an alarm, and a picture that keeps flipping makes many."""
        flipping = "scale=1280:720,negate=enable='lt(mod(n,24),12)'"
        video, alarms = encode(self.clip, self.work / "flipping.mp4", "-vf", flipping, frames=1230), []
        with tempfile.TemporaryDirectory() as path:
            with Site(path, create=True) as site:
                site.thresholds.set(self.model.id, 0)
            with Monitor(open_source(video, realtime=True), self.model, path) as monitor:
                monitor.listeners.append(alarms.append)
                monitor.run()
        delay = np.percentile([alarm.delay for alarm in alarms], 99)
        self.table.add_row(f"frame to alarm, 99th percentile of {len(alarms)}", f"{1000 * delay:.1f} ms")

    def wide(self):
        """Other inputs, start-up included, against the plain loop alone."""
        kinds = {
            "480p": (3000, "-vf", "scale=854:480", "-b:v", "1M"),
            "1080p": (1500, "-vf", "scale=1920:1080", "-b:v", "5M"),
            "4K": (450, "-vf", "scale=3840:2160", "-b:v", "20M"),
            "720p MJPEG": (1500, "-c:v", "mjpeg", "-pix_fmt", "yuvj422p", "-b:v", "20M"),
            "720p upright": (1830, "-vf", "scale=1280:720,transpose=1"),
        }
        for name, (frames, *options) in kinds.items():
            video = encode(self.clip, self.work / f"{name}.mkv", *options, frames=frames)
            self.pair(f"{name}, frames/s", frames, *self.commands(video)[:2])
        if not (folder := self.work / "small-photos").exists():
            folder.mkdir()
            small = "-c:v", "mjpeg", "-pix_fmt", "yuvj420p", "-vf", "scale=320:240", "-q:v", "4"
            encode(self.moving(PACED), folder / "%05d.jpg", *small, frames=SMALL_PHOTOS)
        self.pair(f"{SMALL_PHOTOS:,} photos of 320×240, a second", SMALL_PHOTOS, *self.commands(folder)[:2])
        ours, _, ultralytics, _ = self.commands(self.moving(LONG))
        foreign = [*ours, "--model", self.work / "yolo11n-cls.onnx", "--positive", "1"]
        rates = [LONG / measure(*command).seconds for command in (foreign, ultralytics)]
        self.table.add_row(
            "720p, both running yolo11n-cls", f"{rates[0]:.0f}", "", f"{rates[1]:.0f} ({rates[0] / rates[1]:.2f}×)"
        )

    def pair(self, name, count, *commands):
        self.row(name, np.array([count / measure(*command).seconds for command in commands]), higher_is_better=True)


def main():
    parts = ["video", "live", "still", "photos", "start", "alarm", "wide"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clip", type=Path)
    parser.add_argument("--peers", default=sys.executable)
    parser.add_argument("--work", type=Path, help="keep the models and inputs here for the next run")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (work := (options.work or Path(scratch)).absolute()).mkdir(exist_ok=True)
        race = Race(options.clip, options.peers, work, options.repeats)
        for part in options.only:
            getattr(race, part)()
    Console(width=150).print(race.table)


if __name__ == "__main__":
    main()
