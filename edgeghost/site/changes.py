"""A quick way to tell whether a site has changed, for screens that follow it."""

from typing import NamedTuple

from edgeghost.site.store import Site


class Changes(NamedTuple):
    """Counters, each of which moves when that part of the site does."""

    answers: int
    """Labels and skips."""
    thresholds: int
    models: int
    captures: int
    """Closed captures."""
    removals: int


def changes(site: Site) -> Changes:
    """The counters as they are now. The cost doesn't grow with the log."""
    (row,) = site.db.rows(
        "SELECT (SELECT seq FROM sqlite_sequence WHERE name = 'labels'), (SELECT max(id) FROM thresholds),"
        " (SELECT max(id) FROM choices),"
        " (SELECT max(id) FROM captures) - (SELECT count(*) FROM captures WHERE NOT closed)"
    )
    return Changes(*(value or 0 for value in (*row, site.note("revision"))))
