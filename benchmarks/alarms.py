"""What receivers cost the feed, how soon an alarm reaches each, and what a scrape of /metrics costs.

Run: python -m benchmarks.alarms [--frames 3000]   (needs Mosquitto)
"""

import argparse
import socket
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.table import Table

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.models import redness_model
from support.receivers import Broker, Hook, dispatching, post
from support.sites import fill
from support.videos import red, write_video

from edgeghost.alerts.choice import choose_receivers
from edgeghost.field.review import next_captures
from edgeghost.model import Classifier
from edgeghost.monitor.alarming import PATIENCE, sending_alarms
from edgeghost.monitor.loop import Monitor
from edgeghost.monitor.metrics import Metrics
from edgeghost.settings import Settings
from edgeghost.site import Site
from edgeghost.sources.opening import open_source


def feed(folder, frames):
    """A model that costs next to nothing, so that anything else shows."""
    redness_model(folder / "model.onnx")
    classifier = Classifier.load(folder / "model.onnx")
    clip = write_video(folder / "clip.mp4", (red(0.9 if n % 40 >= 20 else 0.1, (640, 360)) for n in range(frames)))
    PATIENCE[False] = 0

    def rate(**given):
        settings, site = Settings(alarms_from_files=True, **given), Path(tempfile.mkdtemp(dir=folder))
        with (
            Monitor(open_source(clip), classifier, site, settings) as monitor,
            sending_alarms(monitor, choose_receivers(settings, site, live=False)),
        ):
            start = time.perf_counter()
            monitor.run()
            return frames / (time.perf_counter() - start)

    with socket.create_server(("127.0.0.1", 0)) as mute:
        address = f"127.0.0.1:{mute.getsockname()[1]}"
        dead = {"mqtt_url": f"mqtt://{address}", "webhook_url": f"http://{address}"}
        alone, beside = np.median([(rate(), rate(**dead)) for _ in range(5)], axis=0)
    table = Table("receivers", "frames/s", "ratio", title=f"{frames:,} frames, an alarm every 40; median of 5")
    table.add_row("none", f"{alone:,.0f}", "1.00")
    table.add_row("a broker and a webhook that never answer", f"{beside:,.0f}", f"{beside / alone:.2f}")
    return table


def delivery(folder):
    table = Table("receiver", "median ms", "slowest ms", title="From an alarm to its acknowledgement, on loopback")
    with Broker(folder) as broker, Hook() as hook, Site(folder / "delivery", create=True) as site:
        broker.start()
        for setting, value in {"mqtt_url": broker.url, "webhook_url": hook.url, "alarm_command": "cat"}.items():
            with dispatching(site, **{setting: value}) as dispatch:
                ((name, courier),), times = dispatch.couriers.items(), []
                for number in range(50):
                    time.sleep(0.02)
                    start = time.perf_counter()
                    post(dispatch, str(number))
                    courier.drain(5)
                    times.append(1000 * (time.perf_counter() - start))
                    assert not courier.waiting(), courier.problem
            table.add_row(name, f"{statistics.median(times):.1f}", f"{max(times):.1f}")
    return table


def scrape(folder, captures=20_000):
    table = Table("scrape", "ms", title=f"/metrics on {captures:,} captures with 300 labels")
    with Site(folder / "scrape", create=True) as site:
        scores = np.random.default_rng(0).beta(0.5, 2, captures)
        labels = dict(zip(fill(site, scores), np.where(scores > 0.45, "cat", "dog").tolist(), strict=True))
        site.labels.add((capture, labels[capture]) for capture in next_captures(site, 300))
        Metrics(site).render()  # Imports aren't the scrape's cost.
        metrics = Metrics(site)
        for name in ("with new estimates", "otherwise"):
            start = time.perf_counter()
            metrics.render()
            table.add_row(name, f"{1000 * (time.perf_counter() - start):.1f}")
    return table


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=3000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        Console().print(feed(Path(scratch), options.frames), delivery(Path(scratch)), scrape(Path(scratch)))
