"""Which model a command runs."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from edgeghost.errors import InputError, ModelError
from edgeghost.model import Classifier
from edgeghost.site import Site, StoredModel, learnt
from edgeghost.site.models import Models


def choose_classifier(
    site_path: str | Path | None, model: str | Path | None = None, positive: Sequence[str] = (), provider: str = "cpu"
) -> Classifier:
    """The model named (a file, or one that the site keeps), else the site's, else the shipped one."""
    if not Site.exists(site_path):
        return choose_among(None, model, positive, provider)
    with Site(site_path) as site:
        return choose_among(site.models, model, positive, provider)


def choose_among(models: Models | None, model: str | Path | None, positive: Sequence[str], provider: str) -> Classifier:
    """The same, given a site's models. Its positive class carries over, but to no file that was taught its own."""
    load = partial(Classifier.load, positive=positive, provider=provider)
    if models is None or not models.active_id():
        return load(model)
    if kept := _kept(models, str(model or "")):
        return load(kept.path)
    if not positive:
        active = models.get()
        with suppress(InputError, ModelError):
            classifier = load(model, positive=active.classes.positive)
            if classifier.id == active.id or learnt.KEY not in classifier.metadata:
                return classifier
    return load(model)


def _kept(models: Models, name: str) -> StoredModel | None:
    """The site's model of that name, or by default. A bare word that is no file can only be meant as one."""
    if name == "default" or (name and Path(name).exists()):
        return None
    return models.get(name) if re.fullmatch(r"[\w-]*", name) else models.find(name)
