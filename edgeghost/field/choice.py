"""Which model a command runs."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from edgeghost.errors import InputError, ModelError
from edgeghost.model import Classifier
from edgeghost.site import Site, StoredModel


def choose_classifier(
    site_path: str | Path | None, model: str | Path | None = None, positive: Sequence[str] = (), provider: str = "cpu"
) -> Classifier:
    """The model named (a file, or one that the site keeps), else the site's, else the shipped one.

    The site remembers the positive class, for any model that has it.
    """
    remembered: Sequence[str] = ()
    if Site.exists(site_path):
        with Site(site_path) as site:
            if site.models.active_id():
                remembered = site.models.get().classes.positive
                if kept := _kept(site, str(model or "")):
                    return Classifier.load(kept.path, positive=positive, provider=provider)
    if remembered and not positive:
        with suppress(InputError, ModelError):
            return Classifier.load(model, positive=remembered, provider=provider)
    return Classifier.load(model, positive=positive, provider=provider)


def _kept(site: Site, name: str) -> StoredModel | None:
    """The site's model of that name, or by default. A bare word that is no file can only be meant as one."""
    if name == "default" or (name and Path(name).exists()):
        return None
    return site.models.get(name) if re.fullmatch(r"[\w-]*", name) else site.models.find(name)
