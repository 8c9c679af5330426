"""Which model a command runs."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from edgeghost.errors import InputError, ModelError
from edgeghost.model import Classifier
from edgeghost.site import Site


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
                if model is None or (model != "default" and not Path(model).exists()):
                    kept = site.models.get() if model is None else site.models.find(str(model))
                    if kept:
                        return Classifier.load(kept.path, positive=positive, provider=provider)
    if remembered and not positive:
        with suppress(InputError, ModelError):
            return Classifier.load(model, positive=remembered, provider=provider)
    return Classifier.load(model, positive=positive, provider=provider)
