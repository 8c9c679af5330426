"""Measuring whole processes, as a user meets them."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

EDGEGHOST = Path(sys.executable).with_name("edgeghost")

# A child's peak memory starts from its parent's, so a small Python stands between them.
_MEASURER = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - began, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e6)
"""


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float


def measure(*command, site=None):
    """Run a command to its end; `edgeghost` gets a new site unless one is given."""
    with tempfile.TemporaryDirectory() as scratch:
        environment = os.environ | {"EDGEGHOST_SITE": str(site or f"{scratch}/site")}
        done = subprocess.run(
            [sys.executable, "-c", _MEASURER, *map(str, command)], env=environment, capture_output=True, text=True
        )
    if done.returncode:
        sys.exit(done.stderr)
    return Cost(*map(float, done.stdout.split()))


def encode(source, target, *options, frames):
    """Loop a clip or a photo into a video of so many frames, at 30 a second; by default 720p H.264 at 2 Mbit/s."""
    if not target.exists():
        defaults = [
            "-c:v",
            "libx264",
            "-preset",
            "veryfast",
            "-b:v",
            "2M",
            "-pix_fmt",
            "yuv420p",
            "-vf",
            "scale=1280:720",
        ]
        loop = ["-stream_loop", "-1", "-r", "30", "-i", source, "-an", "-frames:v", frames]
        subprocess.run(["ffmpeg", "-v", "error", *map(str, [*loop, *defaults, *options, target])], check=True)
    return target


def cpu_of(work, count):
    """Milliseconds of this thread's time for each of `count` things."""
    began = time.thread_time()
    work()
    return 1000 * (time.thread_time() - began) / count
