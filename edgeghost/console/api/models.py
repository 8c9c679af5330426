"""The site's model, and a better one from its labels."""

from typing import Any

from edgeghost.console.context import Context
from edgeghost.console.routing import Text, get, post


@get("/api/model")
def current(context: Context, /) -> dict[str, Any]:
    stored = context.site.models.get()
    labels = {name: getattr(stored.classes, name) for name in ("labels", "positive", "negative")}
    return {"id": stored.id, "name": stored.name, "first": stored == context.site.models.all()[0], **labels}


@post("/api/model")
def switch_model(context: Context, /, *, model: Text) -> object:
    from edgeghost.adapt.switching import switch

    switch(context.site, context.site.models.get(model).id)  # Only a kept model: a request may not name a file.
    return current.function(context)


@post("/api/model/undo")
def undo_switch(context: Context, /) -> object:
    from edgeghost.adapt.switching import switch_back

    switch_back(context.site)
    return current.function(context)


@get("/api/adapt")
def progress(context: Context, /) -> object:
    return context.adapting.progress


@post("/api/adapt")
def adapt(context: Context, /) -> object:
    context.adapting.start()
    return context.adapting.progress
