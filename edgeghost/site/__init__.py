"""The site: SQLite, pictures, retention and migrations. No other package holds SQL."""

from edgeghost.site.captures import Capture
from edgeghost.site.models import StoredModel
from edgeghost.site.store import Site

__all__ = ["Capture", "Site", "StoredModel"]
