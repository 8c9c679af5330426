"""A document as one HTML file that needs nothing else, and prints well."""

import base64
from itertools import groupby
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from edgeghost import __version__
from edgeghost.errors import SourceError
from edgeghost.report.canvas import DARK, LIGHT
from edgeghost.report.document import Document, Section
from edgeghost.report.wording import count

THUMBNAIL = 320


def render(document: Document) -> str:
    """The page. Every name and note in it is escaped."""
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(count=count, thumbnail=_thumbnail, runs=_runs)
    page = templates.get_template("page.html")
    return page.render(document=document, light=LIGHT, dark=DARK, version=__version__)


def _runs(section: Section) -> list[tuple[str, list[object]]]:
    """Neighbouring blocks of one kind, by the kind's name: charts and matrices stand side by side."""
    return [(kind, list(run)) for kind, run in groupby(section.blocks, lambda block: type(block).__name__)]


def _thumbnail(picture: Path | None) -> str | None:
    """A small copy as a data URL. It is encoded afresh, so it carries no place or time of the original."""
    if picture is None:
        return None
    from edgeghost.picture import encode_jpeg
    from edgeghost.sources.photos import open_photo

    try:
        jpeg = encode_jpeg(open_photo(picture).within(THUMBNAIL), quality=80)
    except SourceError:
        return None
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
