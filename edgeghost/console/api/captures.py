"""Captures, their pictures and their labels."""

import zlib
from contextlib import suppress
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StrictInt
from starlette.responses import Response

from edgeghost.console.context import AUTHOR, Context
from edgeghost.console.guard import refusal
from edgeghost.console.routing import Number, Share, Text, get, post
from edgeghost.field.gallery import Outcome, Search, find_captures
from edgeghost.site import Capture
from edgeghost.site.captures import PictureKind

Count = Annotated[int, Field(ge=1, le=200)]
MOST_LABELS = 5000


class Answer(BaseModel):
    """A label for a capture. None takes its label back."""

    model_config = ConfigDict(extra="forbid")
    capture: StrictInt
    label: Annotated[str, Field(max_length=1000)] | None


def blind_json(capture: Capture) -> dict[str, Any]:
    """A capture without the model's answer."""
    names = capture.picture_names
    kinds = list(names)[::-1] if len(set(names.values())) > 1 else list(names)[-1:]
    # An open capture's pictures get replaced, and another site may be served at this address tomorrow.
    path = f"/api/captures/{capture.id}"
    pictures = {kind: f"{path}/{kind}.jpg?v={zlib.crc32(names[kind].encode()):x}" for kind in kinds}
    facts = {name: getattr(capture, name) for name in ("model", "run", "source", "time", "duration", "label")}
    return {"capture": capture.id, **facts, "pictures": pictures}


def capture_json(capture: Capture) -> dict[str, Any]:
    """A capture, whole."""
    return blind_json(capture) | {name: getattr(capture, name) for name in ("score", "alarm", "closed", "where")}


@get("/api/captures")
def gallery(
    context: Context,
    /,
    *,
    label: Text | None = None,
    labelled: bool | None = None,
    outcome: Outcome | None = None,
    threshold: Share | None = None,
    min_score: float | None = None,
    max_score: float | None = None,
    since: float | None = None,
    until: float | None = None,
    count: Count = 24,
    before: Number | None = None,
) -> dict[str, Any]:
    search = Search(
        label=label,
        labelled=labelled,
        outcome=outcome,
        threshold=threshold,
        min_score=min_score,
        max_score=max_score,
        since=since,
        until=until,
    )
    found = find_captures(context.site, search, count=count, before=before)
    return {"total": found.total, "before": found.before, "captures": [capture_json(each) for each in found.captures]}


@get("/api/captures/{capture}")
def one(context: Context, /, *, capture: Number) -> dict[str, Any]:
    return capture_json(context.site.captures.get(capture))


@get("/api/captures/{capture}/{kind}.jpg")
def picture(context: Context, /, *, capture: Number, kind: PictureKind, v: Text = "") -> Response:
    if path := context.site.captures.get(capture).picture(kind):
        with suppress(FileNotFoundError):
            lifetime = "private, max-age=600" if v else "no-store"
            return Response(path.read_bytes(), 200, {"cache-control": lifetime}, "image/jpeg")
    return refusal(404, f"Capture {capture} has no picture any more.")


@post("/api/labels")
def label(
    context: Context,
    /,
    *,
    labels: Annotated[list[Answer], Field(min_length=1, max_length=MOST_LABELS)],
    request: Text | None = None,
    site: Text | None = None,
) -> dict[str, Any] | Response:
    if site not in (None, context.site.id):
        return refusal(409, "These labels are for another site than the one that is served here now.")
    stored = context.site.labels.add([(each.capture, each.label) for each in labels], author=AUTHOR, request=request)
    return {"captures": [capture_json(context.site.captures.get(entry.capture)) for entry in stored]}


@post("/api/skips")
def skip(context: Context, /, *, capture: StrictInt) -> dict[str, Any]:
    context.site.labels.skip(capture)
    return {"capture": capture}
