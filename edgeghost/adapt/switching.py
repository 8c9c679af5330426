"""Putting another model to use. Running feeds follow."""

from pathlib import Path

from edgeghost.field.choice import choose_classifier
from edgeghost.field.goals import set_goal, site_goal
from edgeghost.model import Classifier
from edgeghost.site import Site, StoredModel


def switch(site: Site, model: str | Path) -> StoredModel:
    """Make a file, or a model that the site keeps, the site's. It has a threshold of its own, and inherits the goal."""
    classifier = choose_classifier(site.path, model)
    with site.db.writing():
        old = site.models.get() if site.models.active_id() else None
        new = site.models.add(classifier)
        if old and old.classes == new.classes and site_goal(site, new.id) is None:
            set_goal(site, site_goal(site, old.id), new.id)
        site.models.use(new.id, switch=True)
    return new


def switch_back(site: Site) -> StoredModel:
    """Return to the model before, unless its copy no longer loads: that would end the running feeds."""
    with site.db.writing():
        earlier = site.models.undo()
        Classifier.load(earlier.path)
    return earlier
