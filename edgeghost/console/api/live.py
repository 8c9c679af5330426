"""The feed and the device."""

import json
from typing import Annotated, Any

from pydantic import Field, StrictBool
from starlette.responses import Response

from edgeghost import __version__
from edgeghost.console.api.captures import capture_json
from edgeghost.console.context import Context
from edgeghost.console.guard import MOST_PHOTO_BYTES, PHOTO_PATH
from edgeghost.console.routing import Number, Text, get, post
from edgeghost.field.choice import choose_classifier
from edgeghost.field.retention import Room
from edgeghost.monitor.controls import pause
from edgeghost.monitor.device import EARLIEST_TIME, read_device
from edgeghost.monitor.metrics import CONTENT_TYPE
from edgeghost.monitor.observer import around
from edgeghost.monitor.upload import add_photo
from edgeghost.site.changes import changes

RECENT = 8
LATEST_TIME = 4_102_444_800
"""The start of 2100."""


@get("/api/status")
def status(context: Context, /, *, live: bool = False) -> dict[str, Any]:
    site, feed = context.site, vars(context.observer.look())
    model = site.models.active_id()
    result: dict[str, Any] = {
        "site": site.id,
        "model": model,
        "threshold": model and site.thresholds.current(model),
        "changes": changes(site)._asdict(),
        "feed": {key: value for key, value in feed.items() if key != "trace"},
    }
    if live:
        result |= {"trace": feed["trace"], "recent": [capture_json(each) for each in site.captures.recent(RECENT)]}
    return result


@get("/api/device")
def device(context: Context, /) -> dict[str, Any]:
    now, room = context.site.clock.now(), Room.measure(context.site.path, context.settings)
    disk = {"free": room.free, "low": room.free <= room.floor}
    return read_device(now).to_json() | {
        "time": now,
        "disk": disk,
        "most_photo_bytes": MOST_PHOTO_BYTES,
        "version": __version__,
    }


@get("/metrics")
def metrics(context: Context, /) -> Response:
    return Response(context.metrics.render(), media_type=CONTENT_TYPE)


@get("/api/live/picture")
def picture(context: Context, /, *, after: Number | None = None) -> Response:
    shot = context.preview.latest()
    headers = {"cache-control": "no-store", "x-wait": f"{context.preview.wait():.3f}"}
    if shot is None or shot.frame == after:
        return Response(status_code=204, headers=headers)
    return Response(
        shot.jpeg, 200, headers | {"x-frame": str(shot.frame), "x-where": json.dumps(shot.where)}, "image/jpeg"
    )


@get("/api/live/moment")
def moment(context: Context, /, *, run: Number, frame: Number, alarm: bool) -> dict[str, Any]:
    return {"captures": [capture_json(each) for each in around(context.site, run, frame, alarm=alarm)]}


@post("/api/pause")
def set_paused(context: Context, /, *, paused: StrictBool) -> dict[str, Any]:
    pause(context.site, paused)
    return {"paused": paused}


@post("/api/clock")
def set_clock(
    context: Context, /, *, time: Annotated[float, Field(ge=EARLIEST_TIME, le=LATEST_TIME)]
) -> dict[str, Any]:
    context.site.clock.set(time)
    return {"time": context.site.clock.now()}


@post(PHOTO_PATH)
def upload(context: Context, /, *, body: bytes, name: Text = "photo") -> dict[str, Any]:
    with context.uploading:
        classifier = choose_classifier(context.site.path, provider=context.settings.provider)
        return capture_json(add_photo(context.site, classifier, body, name=name))
