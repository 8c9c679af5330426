"""The console as an ASGI application: its routes, its pages and its guard."""

from functools import partial
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from edgeghost.console.address import pairing_token
from edgeghost.console.api import captures, live, models, results, review, tune
from edgeghost.console.context import Context
from edgeghost.console.guard import Guard, refusal
from edgeghost.console.routing import Endpoint

STATIC = Path(__file__).with_name("static")
_MODULES = (live, captures, review, results, tune, models)
ENDPOINTS = [each for module in _MODULES for each in vars(module).values() if isinstance(each, Endpoint)]


def build_app(context: Context) -> ASGIApp:
    """The console of an open site."""
    site, settings = context.site, context.settings
    routes = [*(endpoint.route(context) for endpoint in ENDPOINTS), Mount("/", _Pages(directory=STATIC, html=True))]
    app = Starlette(routes=routes, exception_handlers={HTTPException: _refuse})
    token = partial(pairing_token, site.path) if settings.lan else None
    return Guard(app, token=token, names=settings.lan_names.replace(",", " ").split())


class _Pages(StaticFiles):
    """A browser asks before reusing a file, so an upgrade never leaves it with old scripts."""

    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers["cache-control"] = "no-cache"
        return response


def _refuse(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return refusal(error.status_code, error.detail)
