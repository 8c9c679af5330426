"""Plain functions as routes. A function's keywords are the request's fields, checked against their types."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from anyio import to_thread
from pydantic import ConfigDict, Field, ValidationError, validate_call
from pydantic_core import from_json, to_json
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from edgeghost.console.context import Context
from edgeghost.console.guard import refusal
from edgeghost.errors import EdgeGhostError, InputError, SiteError

Number = Annotated[int, Field(ge=0, lt=1 << 62)]
"""An id or a count that SQLite can hold."""
Share = Annotated[float, Field(ge=0, le=1)]
StrictShare = Annotated[Share, Field(strict=True)]
Text = Annotated[str, Field(max_length=200)]

Handler = Callable[..., object]
_CHECKS = ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False, defer_build=True)


@dataclass(frozen=True)
class Endpoint:
    """A function of the context and the request's fields. It runs on a worker thread and returns JSON data.

    A GET's fields are its query, and a POST's its JSON body; but a keyword `body` takes the bytes as they are.
    """

    method: str
    path: str
    function: Handler

    def route(self, context: Context) -> Route:
        checked = validate_call(config=_CHECKS)(self.function)
        raw = "body" in inspect.signature(self.function).parameters

        def answer(fields: dict[str, Any]) -> Response:
            try:
                result = checked(context, **fields)
            except SiteError:
                context.site.db.reconnect()
                raise
            if isinstance(result, Response):
                return result
            return Response(
                to_json(result, inf_nan_mode="null"), 200, {"cache-control": "no-store"}, "application/json"
            )

        async def respond(request: Request) -> Response:
            try:
                fields = await _fields(request, raw=raw)
                return await to_thread.run_sync(answer, fields | request.path_params)
            except ValidationError as error:
                first = error.errors()[0]
                return refusal(400, f"{'.'.join(map(str, first['loc']))}: {first['msg']}.")
            except (SiteError, OSError) as error:  # The request was sound, and is worth sending again.
                return refusal(503, str(error))
            except EdgeGhostError as error:
                return refusal(400, str(error))
            except ClientDisconnect:
                return refusal(400, "The request was cut short.")

        return Route(self.path, respond, methods=[self.method])


def get(path: str) -> Callable[[Handler], Endpoint]:
    """Answer GET requests with the decorated function."""
    return lambda function: Endpoint("GET", path, function)


def post(path: str) -> Callable[[Handler], Endpoint]:
    """Answer POST requests with the decorated function."""
    return lambda function: Endpoint("POST", path, function)


async def _fields(request: Request, *, raw: bool) -> dict[str, Any]:
    if request.method != "POST":
        return dict(request.query_params)
    body = await request.body()
    if raw:
        return {**request.query_params, "body": body}
    try:
        fields = from_json(body or b"{}")
    except ValueError as error:
        raise InputError(f"The body isn't JSON: {error}.") from None
    if not isinstance(fields, dict):
        raise InputError("The body must be a JSON object.")
    return fields
