"""The web console: a JSON API over the Python API, and the static pages that call it."""

from edgeghost.console.address import Address
from edgeghost.console.server import Console

__all__ = ["Address", "Console"]
