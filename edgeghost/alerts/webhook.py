"""Each alarm as JSON in a POST request."""

import base64
import http.client
import json
import string
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

from edgeghost import __version__
from edgeghost.alerts.receiver import (
    TIMEOUT,
    Message,
    Receiver,
    RejectedError,
    Sender,
    UndeliveredError,
    parse_address,
    reason,
)
from edgeghost.alerts.tls import tls_context
from edgeghost.errors import InputError
from edgeghost.settings import Settings

FINAL = (400, 409, 413, 422)
"""Answers that fault the alarm itself. To repeat it would only hold up the next."""


class Webhook(Receiver):
    """Talks to the address in the settings and no other: it follows no redirect and uses no proxy."""

    name = "webhook"

    def __init__(self, settings: Settings, site: Path) -> None:
        address = parse_address(settings.webhook_url, "webhook_url", ("http", "https"), path=True)
        self._tls = tls_context(settings, site) if address.scheme == "https" else None
        self._host, self._port = address.hostname or "", address.port or (443 if self._tls else 80)
        self._target = quote((address.path or "/") + (address.query and f"?{address.query}"), string.punctuation)
        self._headers = {"Content-Type": "application/json", "User-Agent": f"edgeghost/{__version__}"}
        if token := settings.webhook_token.strip():
            if not (token.isascii() and token.isprintable()):
                raise InputError("webhook_token must be one line of ASCII letters, digits and signs.")
            self._headers["Authorization"] = f"Bearer {token}"
        elif address.username:
            login = unquote_to_bytes(f"{address.username}:{address.password or ''}")
            self._headers["Authorization"] = f"Basic {base64.b64encode(login).decode()}"

    def send(self, sender: Sender, message: Callable[[], Message]) -> None:
        try:
            with closing(self._connection()) as connection:
                connection.connect()
                alarm = message()
                headers = self._headers | {"Idempotency-Key": alarm["id"]}
                connection.request("POST", self._target, json.dumps(alarm).encode(), headers)
                with connection.getresponse() as answer:
                    status = answer.status
        except (OSError, http.client.HTTPException) as error:
            raise UndeliveredError(f"can't reach {self._host} ({reason(error)})") from None
        if status in FINAL:
            raise RejectedError(f"{self._host} rejected an alarm with HTTP {status}")
        if not 200 <= status < 300:
            remedy = ", a redirect; put the final address in webhook_url" if 300 <= status < 400 else ""
            raise UndeliveredError(f"{self._host} answered HTTP {status}{remedy}")

    def _connection(self) -> http.client.HTTPConnection:
        if self._tls:
            return http.client.HTTPSConnection(self._host, self._port, timeout=TIMEOUT, context=self._tls)
        return http.client.HTTPConnection(self._host, self._port, timeout=TIMEOUT)
