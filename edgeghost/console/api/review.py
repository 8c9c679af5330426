"""The review queue."""

from typing import Any

from edgeghost.console.api.captures import Count, blind_json
from edgeghost.console.context import Context
from edgeghost.console.routing import Text, get
from edgeghost.field.review import next_captures


@get("/api/queue")
def queue(context: Context, /, *, count: Count = 8, reviewer: Text | None = None) -> dict[str, Any]:
    site = context.site
    if reviewer is None:
        chosen = next_captures(site, count)
    else:
        chosen = context.hands.deal(reviewer, count, lambda wanted: next_captures(site, wanted))
    log = site.log()
    labelled = int((log.label >= 0).sum())
    return {
        "captures": [blind_json(site.captures.get(each)) for each in chosen],
        "labelled": labelled,
        "logged": len(log),
    }
