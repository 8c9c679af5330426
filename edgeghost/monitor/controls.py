"""What reaches a running feed through its site: thresholds, pausing, another model; and the site's upkeep."""

import threading
from collections.abc import Callable

from edgeghost.errors import InputError, SiteError
from edgeghost.field.retention import make_room
from edgeghost.model import Classifier
from edgeghost.monitor.drift_watch import DriftWatch
from edgeghost.parallel import Worker
from edgeghost.settings import Settings
from edgeghost.site import Site

POLL = 0.25
UPKEEP = 3.0


def pause(site: Site, paused: bool) -> None:
    """Pause or resume the live feeds that are running now. A feed that starts later is never paused."""
    runs = [run.id for run in site.runs.running() if run.live]
    if paused and not runs:
        raise InputError("No live feed is running on this site.")
    site.set_note("paused runs", runs if paused else [])


class Controls:
    """Reads the site on threads of its own, so that the loop only ever reads attributes."""

    def __init__(self, site: Site, run: int, classifier: Classifier, settings: Settings) -> None:
        self._site, self._run, self._settings = site, run, settings
        self._switches_seen = len(site.models.switches())
        self._stop = threading.Event()
        self.classifier = classifier
        self.thresholds: dict[str, float] = {}
        """By model."""
        self.paused = False
        self.correction = 0.0
        """What to add to the system's clock."""
        self.labels = site.labels.count()
        self.drift: str | None = None
        self._drift = DriftWatch(site)
        self._poll()
        self._workers = [
            Worker(lambda: self._repeat(self._poll, POLL), "controls"),
            Worker(lambda: self._repeat(self._keep_up, UPKEEP), "upkeep"),
        ]

    def check(self) -> None:
        """Raise whatever has killed one of the threads."""
        for worker in self._workers:
            worker.check()

    def close(self) -> None:
        """Stop, leave the site within its limits, and judge the drift of its last captures too."""
        self._stop.set()
        for worker in self._workers:
            worker.join()
        self._attempt(self._keep_up)

    def _repeat(self, task: Callable[[], None], period: float) -> None:
        while not self._stop.wait(period):
            self._attempt(task)

    def _attempt(self, task: Callable[[], None]) -> None:
        try:
            task()
        except (SiteError, OSError):  # The recorder tells of a failing disk; the last values hold until it is back.
            self._site.db.reconnect()

    def _poll(self) -> None:
        site, classifier = self._site, self.classifier
        switches = site.models.switches()
        for old, new in switches[self._switches_seen :]:
            if old == classifier.id:
                classifier = Classifier.load(site.models.get(new).path, provider=self._settings.provider)
        self.thresholds[classifier.id] = site.thresholds.current(classifier.id)
        self.classifier, self._switches_seen = classifier, len(switches)
        self.paused = self._run in (site.note("paused runs") or ())
        self.correction = site.clock.correction()

    def _keep_up(self) -> None:
        self.labels = self._site.labels.count()
        make_room(self._site, self._settings)
        self.drift = self._drift.warning(self.classifier.id, afresh=self._stop.is_set())
