"""How quick the console is on a large site while a feed runs, and what a viewer costs that feed.

Run: python -m benchmarks.console [--captures 100000] [--seconds 3]

Needs ffmpeg, Chromium and Playwright. The browser shares the machine with the feed.
"""

import argparse
import http.client
import json
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from statistics import median

import numpy as np
import psutil
from rich.console import Console
from rich.table import Table

from benchmarks.field_world import CLASSES, Population
from benchmarks.processes import EDGEGHOST
from edgeghost.field.review import next_captures
from edgeghost.model import Classifier
from edgeghost.picture import encode_jpeg, resize
from edgeghost.site import Site
from edgeghost.site.journal import CaptureEntry, Journal, Still
from edgeghost.site.scores import FRAME
from edgeghost.sources.patrol import Patrol

LABELS, TAPS, ROUNDS, STRAGGLERS = 1000, 30, 4, 200
SHOWN_BY = {
    "review": ".pad:not(.waiting)",
    "gallery": ".tile",
    "results": ".dot",
    "tune": ".advice p, .dot",
    "live": ".stage img:not([hidden]), .tile",
}

# Milliseconds from an act to the first frame that is painted with all that it should bring.
TIMED = """async ([act, done]) => {
  const began = performance.now();
  act.startsWith("#") ? (location.hash = act) : document.querySelector(act).click();
  const frame = () => new Promise(requestAnimationFrame);
  do await frame(); while (!done.split(",").every((each) => document.querySelector(each)));
  await frame();
  return performance.now() - began;
}"""


def build(path, captures):
    """A site whose captures all share one picture of the usual size."""
    truth, scores = Population.normal(0.1, 0.95).draw(np.random.default_rng(0), captures)
    with Site(path, create=True) as site:
        model = site.models.add(Classifier.load()).id
        site.models.use(model)
        journal = Journal(site, "camera 0", live=False, seed=0)
        journal.write(
            CaptureEntry(
                model, n, n, 1.7e9 + 5 * n, 5 * n, 5, score, FRAME.pack(n, 5 * n, score, 0), plain=Still(0, b"")
            )
            for n, score in enumerate(scores.tolist())
        )
        journal.finish()
        site.captures.get(1).picture().write_bytes(encode_jpeg(resize(Patrol(0, 1).draw(0), (960, 540))))
        for _ in range(2):
            site.labels.add([(each, CLASSES.labels[truth[each - 1]]) for each in next_captures(site, LABELS // 2)])


def film(path):
    """Six seconds of the demo's patrol, as 720p H.264."""
    patrol = Patrol(0, 6, 30)
    pixels = b"".join(patrol.draw(frame).tobytes() for frame in range(len(patrol)))
    options = "-f rawvideo -pix_fmt rgb24 -s 640x360 -r 30 -i - -s 1280x720 -pix_fmt yuv420p -preset veryfast -b:v 2M"
    subprocess.run(["ffmpeg", "-v", "error", *options.split(), path], input=pixels, check=True)
    return path


@contextmanager
def feed(site, clip, rate):
    """`edgeghost run --console` on the clip, played as a camera of that many frames a second."""
    video = clip.with_stem(f"looped-{rate}")
    loop = ["-stream_loop", str(rate // 2), "-itsscale", str(30 / rate), "-i", clip, "-c", "copy", video]
    subprocess.run(["ffmpeg", "-v", "error", *loop], check=True)
    command = [EDGEGHOST, "run", video, "--realtime", "--no-skip-unchanged", "--site", site, "--console", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as run:
        try:
            address = next(line for line in run.stderr if line.startswith("Console:"))
            time.sleep(1)
            yield int(address.strip("/\n").rpartition(":")[2]), psutil.Process(run.pid)
        finally:
            run.terminate()


def ask(connection, path):
    connection.request("GET", path)
    answer = connection.getresponse()
    return answer.headers, answer.read()


@contextmanager
def viewer(port):
    """Asks all that the Live screen does, without a browser's own load. Yields the frames that it is shown."""
    done, frames = threading.Event(), [0]

    def watch():
        with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
            wait = status_due = 0
            while not done.wait(wait):
                headers, _ = ask(connection, f"/api/live/picture?after={frames[-1]}")
                wait = float(headers["x-wait"])
                frames.extend(headers.get_all("x-frame", []))
                if time.monotonic() > status_due:
                    status_due = time.monotonic() + 0.3
                    ask(connection, "/api/status?live=true")

    (thread := threading.Thread(target=watch)).start()
    try:
        yield frames
        assert thread.is_alive()
    finally:
        done.set()
        thread.join()


def scoring_rate(port, seconds):
    def scored():
        with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
            state = json.loads(ask(connection, "/api/status")[1])["feed"]
        return state["frame"] - state["dropped"], time.perf_counter()

    before, began = scored()
    time.sleep(seconds)
    after, ended = scored()
    return (after - before) / (ended - began)


def viewer_cost(port, seconds):
    """By turns alone and watched, so that a change in the machine's load falls on both."""
    alone, watched, shown = [], [], []
    for _ in range(ROUNDS):
        alone.append(scoring_rate(port, seconds))
        with viewer(port) as frames:
            watched.append(scoring_rate(port, seconds))
        shown.append((len(frames) - 1) / seconds)
    rates = f"{median(alone):.1f} → {median(watched):.1f} frames/s; shown {median(shown):.1f} a second"
    return f"{1 - sum(watched) / sum(alone):.1%}", rates


def straggler_cost(port, process):
    """Viewers that ask for a picture, and then neither read nor leave."""

    def wave():
        with ExitStack() as stack:
            for _ in range(STRAGGLERS):
                connection = stack.enter_context(socket.create_connection(("127.0.0.1", port)))
                connection.sendall(b"GET /api/live/picture HTTP/1.1\r\nHost: localhost\r\n\r\n")
                time.sleep(0.003)
            time.sleep(1)
            return process.memory_info().rss / 1e6

    before = process.memory_info().rss / 1e6
    sizes = [wave() for _ in range(3)]
    return f"{sizes[-1] - before:+.1f} MB", f"{before:.0f} MB, then " + ", ".join(f"{size:.0f}" for size in sizes)


def page_times(port):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page = browser.new_page(viewport={"width": 390, "height": 844})
        page.goto(f"http://127.0.0.1:{port}/")
        page.wait_for_selector(".tile")
        time.sleep(2)
        times = {name: [] for name in ("tap to the next picture", *(f"open {screen}" for screen in SHOWN_BY))}
        for _ in range(ROUNDS + 1):
            for screen, parts in SHOWN_BY.items():
                shown = ",".join(f".{screen} {part}" for part in parts.split(","))
                times[f"open {screen}"].append(page.evaluate(TIMED, [f"#{screen}", shown]))
                # Each round labels, so that no later screen finds its figures ready.
                for _ in range(TAPS // (ROUNDS + 1) if screen == "review" else 0):
                    capture = page.get_attribute(".review", "data-capture")
                    following = f".review:not([data-capture='{capture}']) .pad:not(.waiting)"
                    times["tap to the next picture"].append(page.evaluate(TIMED, [".pad .negative", following]))
                    time.sleep(0.2)
                time.sleep(0.2)
        return times


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--captures", type=int, default=100_000)
    parser.add_argument("--seconds", type=float, default=3, help="of each turn with and without a viewer")
    options = parser.parse_args()
    table = Table("measure", "result", "detail", title=f"The console on {options.captures:,} captures")
    with tempfile.TemporaryDirectory() as scratch:
        site, clip = Path(scratch, "site"), film(Path(scratch, "patrol.mp4"))
        build(site, options.captures)
        with feed(site, clip, rate=30) as (port, process):
            for name, times in page_times(port).items():
                table.add_row(name, f"{median(times):.0f} ms", f"first {times[0]:.0f}, slowest {max(times):.0f}")
            table.add_row(f"three waves of {STRAGGLERS} stalled viewers", *straggler_cost(port, process))
        with feed(site, clip, rate=150) as (port, _):
            table.add_row("a viewer's cost to a feed of 150 frames/s", *viewer_cost(port, options.seconds))
    Console().print(table)


if __name__ == "__main__":
    main()
