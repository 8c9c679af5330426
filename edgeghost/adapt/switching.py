"""Putting a new model to use, and going back. Running feeds follow both."""

from pathlib import Path

from edgeghost.adapt.result import THRESHOLD
from edgeghost.field.choice import choose_classifier
from edgeghost.field.goals import set_goal, site_goal
from edgeghost.field.tuning import set_threshold
from edgeghost.site import Site, StoredModel


def switch(site: Site, model: str | Path) -> StoredModel:
    """Make a file, or a model that the site keeps, the site's. It starts at its own threshold, uncertified."""
    classifier = choose_classifier(site.path, model)
    with site.db.writing():
        old = site.models.get() if site.models.active_id() else None
        new = site.models.add(classifier)
        if not site.thresholds.history(new.id):
            if THRESHOLD in classifier.metadata:
                set_threshold(site, float(classifier.metadata[THRESHOLD]), new.id)
            if old and old.classes == new.classes:
                set_goal(site, site_goal(site, old.id), new.id)
        site.models.use(new.id, switch=True)
    return new


def switch_back(site: Site) -> StoredModel:
    """Go back to the model before, and to the threshold that it had."""
    return site.models.undo()
