"""Alarms, health and availability through an MQTT broker."""

import hashlib
import json
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import unquote

from paho.mqtt.client import Client, MQTTv5, MQTTv311
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from edgeghost.alerts import home_assistant
from edgeghost.alerts.receiver import TIMEOUT, Message, Receiver, Sender, UndeliveredError, parse_address, reason
from edgeghost.alerts.tls import tls_context
from edgeghost.errors import InputError
from edgeghost.settings import Settings

KEEPALIVE = 20
HEALTH_PERIOD = 10.0
NEWS = ("state", "alarming", "problem", "threshold", "model")
"""A change in any of these is published at once."""


class Mqtt(Receiver):
    """Each connection has a new client. One that reconnected by itself would repeat alarms with their old age."""

    name = "mqtt"

    def __init__(self, settings: Settings, site: Path) -> None:
        address = parse_address(settings.mqtt_url, "mqtt_url", ("mqtt", "mqtts"), path=False)
        self._tls = tls_context(settings, site) if address.scheme == "mqtts" else None
        self._host, self._port = address.hostname or "", address.port or (8883 if self._tls else 1883)
        self._user = unquote(address.username or "")
        self._password = settings.mqtt_password or unquote(address.password or "")
        if self._password and not self._user:
            raise InputError("An MQTT password needs a user. Put one in mqtt_url: mqtt://user@host")
        self._topic = _check_topic(settings.mqtt_topic, "mqtt_topic")
        self._discovery = _check_topic(settings.mqtt_discovery, "mqtt_discovery")
        self._protocol = MQTTv5  # The first version in which a broker says that it has refused a message.
        self._client: Client | None = None
        self._answers: list[ReasonCode] = []
        self._told: list[object] = []
        self._told_at = 0.0

    def send(self, sender: Sender, message: Callable[[], Message]) -> None:
        with self._connected(sender) as client:
            self._tell_health(client, sender)
            topic = f"{self._base(sender)}/alarm"
            client.publish(topic, json.dumps(message()), qos=1)
            if (answer := self._answer(client)).is_failure:
                raise UndeliveredError(f"{self._host} refused the topic {topic} ({answer})")

    def tend(self, sender: Sender) -> bool:
        with self._connected(sender) as client:
            self._tell_health(client, sender)
            self._turn(client, 0)
        return True

    def close(self, sender: Sender) -> None:
        if self._client:
            with suppress(UndeliveredError), self._connected(sender) as client:
                self._tell_health(client, sender)
                self._retain(client, f"{self._base(sender)}/availability", "offline")
                client.disconnect()
            self._drop()

    @contextmanager
    def _connected(self, sender: Sender) -> Iterator[Client]:
        try:
            yield self._client or self._connect(sender)
        except OSError as error:
            self._drop()
            raise UndeliveredError(f"can't reach {self._host}:{self._port} ({reason(error)})") from None

    def _connect(self, sender: Sender) -> Client:
        base = self._base(sender)
        # With the same name after a restart, the last will of the old connection can't come after our "online".
        name = "edgeghost" + hashlib.sha256(repr((sender.site, sender.source, base)).encode()).hexdigest()[:14]
        client = Client(CallbackAPIVersion.VERSION2, name, protocol=self._protocol, reconnect_on_failure=False)
        self._client, self._answers, self._told = client, [], []
        client.on_connect = client.on_publish = lambda _client, _data, _about, code, _more: self._answers.append(code)
        client.will_set(f"{base}/availability", "offline", qos=1, retain=True)
        if self._user:
            client.username_pw_set(self._user, self._password or None)
        if self._tls:
            client.tls_set_context(self._tls)
        client.connect(self._host, self._port, KEEPALIVE)
        if (answer := self._answer(client)).is_failure:
            self._drop()
            if answer == "Unsupported protocol version" and self._protocol == MQTTv5:
                self._protocol = MQTTv311
                return self._connect(sender)
            raise UndeliveredError(f"{self._host} refused the connection ({answer}); check the user and password")
        if isinstance(line := client.socket(), socket.socket):
            line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        if self._discovery:
            for topic, entity in home_assistant.discovery(self._discovery, base, sender).items():
                self._retain(client, topic, json.dumps(entity))
        self._tell_health(client, sender)
        self._retain(client, f"{base}/availability", "online")
        return client

    def _tell_health(self, client: Client, sender: Sender) -> None:
        health, now = sender.health(), time.monotonic()
        if (news := [health[key] for key in NEWS]) != self._told or now - self._told_at > HEALTH_PERIOD:
            self._told, self._told_at = news, now
            self._retain(client, f"{self._base(sender)}/health", json.dumps(health))

    def _retain(self, client: Client, topic: str, payload: str) -> None:
        """A broker that refuses these topics may still take alarms."""
        client.publish(topic, payload, qos=1, retain=True)
        self._answer(client)

    def _answer(self, client: Client) -> ReasonCode:
        """The broker's answer to the one request that is under way."""
        deadline = time.monotonic() + TIMEOUT
        while not self._answers:
            if time.monotonic() > deadline:
                raise TimeoutError
            self._turn(client, 0.2)
        return self._answers.pop()

    def _turn(self, client: Client, seconds: float) -> None:
        try:
            closed = client.loop(seconds)
        except Exception:  # What isn't a broker can trip paho's parser in many ways.
            raise ConnectionError from None
        if closed and not self._answers:
            raise ConnectionError(0, "the connection was closed")

    def _drop(self) -> None:
        if self._client and (line := self._client.socket()):
            line.close()
        self._client = None

    def _base(self, sender: Sender) -> str:
        return self._topic or f"edgeghost/{sender.site}"


def _check_topic(topic: str, setting: str) -> str:
    if "+" in topic or "#" in topic or not topic.isprintable() or len(topic) > 200:
        raise InputError(f"{setting} must be a plain topic of up to 200 characters, without + or #, like plant/east.")
    return topic.strip().rstrip("/")
