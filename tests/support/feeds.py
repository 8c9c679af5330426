"""A run in the background of a test."""

from contextlib import contextmanager

from edgeghost.model import Classifier
from edgeghost.monitor.loop import Monitor
from edgeghost.parallel import Worker
from edgeghost.settings import Settings
from edgeghost.sources.opening import open_source


@contextmanager
def monitoring(source, model, site=None, **settings):
    """Yields the Monitor while it runs."""
    classifier = model if isinstance(model, Classifier) else Classifier.load(model)
    source = open_source(source, realtime=True) if isinstance(source, str) else source
    with Monitor(source, classifier, site, Settings(**settings)) as monitor:
        loop = Worker(monitor.run, "loop")
        try:
            yield monitor
        finally:
            monitor.stop()
            loop.join()
        loop.check()
