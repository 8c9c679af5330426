"""A photo that arrives as bytes becomes a capture of the site."""

from edgeghost.model import Classifier
from edgeghost.monitor.captures import photo_entry
from edgeghost.monitor.scoring import score
from edgeghost.site import Capture, Site
from edgeghost.site.journal import Journal
from edgeghost.sources.album import fingerprint
from edgeghost.sources.frames import Frame
from edgeghost.sources.photos import open_photo

SOURCE = "upload"


def add_photo(site: Site, classifier: Classifier, photo: bytes, *, name: str = "photo") -> Capture:
    """Score a photo and log it as a run of its own. The same photo sent again is the same capture."""
    origin = f"{fingerprint(photo)}-{SOURCE}"
    scored = score(classifier, Frame(0, 0.0, open_photo(photo), origin=origin, photo=f"{SOURCE}: {name}"))
    entry = photo_entry(scored, classifier.id, site.clock.now(), site.thresholds.current(classifier.id))
    if site.models.active_id() is None:
        site.models.use(site.models.add(classifier).id)
    journal = Journal(site, SOURCE, live=False)
    try:
        journal.write([entry])
    finally:
        journal.finish()
    return site.captures.get(site.scores.recent(journal.run, 1)[0].capture)
