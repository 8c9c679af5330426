"""A console beside a live feed whose picture a test can change."""

import itertools
import time
from contextlib import contextmanager
from dataclasses import dataclass

import httpx
import numpy as np
from support.models import flat_picture
from support.programs import wait_for

from edgeghost.console import Console
from edgeghost.errors import SourceError
from edgeghost.monitor.loop import Monitor
from edgeghost.parallel import Worker
from edgeghost.picture import encode_jpeg
from edgeghost.settings import Settings
from edgeghost.sources.frames import Frame, Source


class Lamp(Source):
    """A camera that sees one colour. The redness model scores it `red` / 255."""

    name, live, endless = "lamp", True, True
    red, unplugged = 20, False

    def frames(self):
        began = time.monotonic()
        for number in itertools.count():
            if self.unplugged:
                raise SourceError("The lamp is unplugged.")
            yield Frame(number, time.monotonic() - began, flat_picture(self.red, size=(160, 90)))
            time.sleep(1 / 30)


@dataclass
class Served:
    url: str
    client: httpx.Client
    lamp: Lamp | None = None
    monitor: Monitor | None = None

    def get(self, path, **query):
        return self.client.get(path, params=query).raise_for_status().json()

    def post(self, path, **body):
        return self.client.post(path, json=body).raise_for_status().json()

    def wait_for_feed(self, **wanted):
        return wait_for(lambda: wanted.items() <= (feed := self.get("/api/status")["feed"]).items() and feed, 20)


@contextmanager
def serving(site_path, monitor=None, lamp=None, **settings):
    """A console on a free port of loopback."""
    with Console(site_path, Settings(port=0, lan_address="127.0.0.1", **settings)) as console:
        url = console.open(monitor).urls[0]
        with httpx.Client(base_url=url, trust_env=False, verify=False, timeout=30) as client:
            yield Served(url, client, lamp, monitor)


@contextmanager
def feeding(site_path, classifier):
    """A lamp, and the monitor that watches it from another thread."""
    lamp = Lamp()
    with Monitor(lamp, classifier, site_path) as monitor:
        worker = Worker(monitor.run, "feed")
        try:
            wait_for(lambda: monitor.status.frames)
            yield lamp, monitor
        finally:
            monitor.stop()
            worker.join()
        worker.check()


def red_jpeg(red):
    return encode_jpeg(np.full((90, 160, 3), (red, 0, 0), np.uint8))
