"""The drift warning for something that asks often. Judging it reads the whole log."""

import math
import time

from edgeghost.site import Site

PERIOD = 15.0


class DriftWatch:
    """Judges a site's drift at most once a `PERIOD`."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._message: str | None = None
        self._judged = -math.inf

    def warning(self, model_id: str | None = None, *, afresh: bool = False) -> str | None:
        """The warning, while there is drift. Without labels there is nothing to drift from."""
        if (afresh or time.monotonic() - self._judged > PERIOD) and self._site.labels.count():
            from edgeghost.field.drift import drift

            self._message, self._judged = drift(self._site, model_id).message, time.monotonic()
        return self._message
