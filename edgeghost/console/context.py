"""What the routes of one console share."""

import threading
from typing import TYPE_CHECKING

from edgeghost.console.preview import Preview
from edgeghost.monitor.observer import Observer
from edgeghost.settings import Settings
from edgeghost.site import Site

if TYPE_CHECKING:
    from edgeghost.monitor.loop import Monitor

AUTHOR = "console"
"""Stands beside the labels and thresholds that come through it."""


class Context:
    """A site, and what is kept between requests about it."""

    def __init__(self, site: Site, settings: Settings, monitor: "Monitor | None") -> None:
        self.site, self.settings = site, settings
        self.status = monitor.status if monitor else None
        self.observer = Observer(site, self.status)
        self.preview = Preview(self.status)
        self.uploading = threading.Lock()
        """A decoded photo is large, so they take turns."""
