"""What the routes of one console share."""

import threading

from edgeghost.console.adapting import Adapting
from edgeghost.console.hands import Hands
from edgeghost.console.preview import Preview
from edgeghost.field.survey import Survey
from edgeghost.monitor.metrics import Metrics
from edgeghost.monitor.observer import Observer
from edgeghost.monitor.status import Status
from edgeghost.settings import Settings
from edgeghost.site import Site
from edgeghost.site.changes import Changes, changes

AUTHOR = "console"
"""Stands beside the labels and thresholds that come through it."""


class Context:
    """A site, and what is kept between requests about it."""

    def __init__(self, site: Site, settings: Settings, status: Status | None) -> None:
        self.site, self.settings = site, settings
        self.observer = Observer(site, status)
        self.preview = Preview(status)
        self.metrics = Metrics(site, status)
        self.uploading = threading.Lock()
        """A decoded photo is large, so they take turns."""
        self.adapting = Adapting(site)
        self.hands = Hands()
        self._surveying = threading.Lock()
        self._survey: tuple[Changes, Survey] | None = None

    def survey(self) -> Survey:
        """The site's captures and labels, read again only when they have changed."""
        with self._surveying:
            now = changes(self.site)
            if self._survey is None or self._survey[0] != now:
                self._survey = now, Survey.of(self.site)
            return self._survey[1]
