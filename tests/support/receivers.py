"""Real receivers of alarms on loopback, and a dispatch that needs no feed."""

import getpass
import json
import shlex
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from support.programs import free_port, listening, need, wait_for

from edgeghost.alerts.choice import choose_receivers
from edgeghost.alerts.dispatch import Dispatch
from edgeghost.alerts.receiver import Sender
from edgeghost.settings import Settings
from edgeghost.site.outbox import Outbox

HEALTH = {"state": "watching", "alarming": False, "problem": None, "threshold": 0.5, "model": "m", "target": "cat"}


@contextmanager
def dispatching(site, *, run=1, **settings):
    """A dispatch to the receivers that the settings name."""
    sender = Sender("site", "device", "camera 0", lambda: HEALTH)
    dispatch = Dispatch(choose_receivers(Settings(**settings), site.path, live=True), sender, Outbox(site, run))
    try:
        yield dispatch
    finally:
        dispatch.close(2)


def post(dispatch, *ids):
    for each in ids:
        dispatch.post({"id": each})


def ids(alarms):
    return [alarm["id"] for alarm in alarms]


class Hook(ThreadingHTTPServer):
    """A webhook that answers with `status`. `alarms` are those that it took."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}/hook"
        self.status, self.requests, self.alarms = 200, [], []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        alarm, status = json.loads(self.rfile.read(int(self.headers["Content-Length"]))), self.server.status
        self.server.requests.append((self.path, self.headers))
        if status == 200:
            self.server.alarms.append(alarm)
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass


def recorder(path, *arguments, then=""):
    """A command that appends its input and arguments to a file, and a function that reads them."""
    code = (
        "import json, os, sys\n"
        "seen = json.load(sys.stdin) | {'arguments': sys.argv[2:], 'environment': list(os.environ)}\n"
        f"with open(sys.argv[1], 'a') as file: print(json.dumps(seen), file=file)\n{then}"
    )

    def read():
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []

    return shlex.join([sys.executable, "-Sc", code, str(path), *arguments]), read


def certificate(folder, name):
    """A self-signed certificate for loopback, and its key, in one file."""
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -addext subjectAltName=IP:127.0.0.1"
    command = [need("openssl"), *request.split(), "-subj", f"/CN={name}", "-keyout", "-"]
    (path := folder / f"{name}.pem").write_bytes(subprocess.run(command, check=True, capture_output=True).stdout)
    return path


class Broker:
    """Mosquitto, which keeps its subscribers' sessions over a restart."""

    def __init__(self, folder):
        self.folder, self.port, self._process = folder, free_port(), None
        self.url = f"mqtt://127.0.0.1:{self.port}"
        self.lines = []

    def start(self):
        lines = [f"user {getpass.getuser()}", "persistence true", f"persistence_location {self.folder}/"]
        lines += ["per_listener_settings true", "set_tcp_nodelay true"]
        lines += [f"listener {self.port} 127.0.0.1", "allow_anonymous true", *self.lines]
        (path := self.folder / "mosquitto.conf").write_text("\n".join([*lines, ""]))
        self._process = subprocess.Popen([need("mosquitto"), "-c", path], stderr=subprocess.DEVNULL)
        wait_for(lambda: listening(self.port))

    def stop(self):
        if self._process:
            self._process.terminate()
            self._process.wait()

    def second_listener(self, *lines):
        """The port of a listener with rules of its own."""
        self.lines = [f"listener {(port := free_port())} 127.0.0.1", *lines]
        return port

    def passwords(self, user, password):
        subprocess.run([need("mosquitto_passwd"), "-b", "-c", self.folder / "passwords", user, password], check=True)
        return f"password_file {self.folder / 'passwords'}"

    @contextmanager
    def subscribed(self):
        """A function that gives the messages so far whose topic ends in some text."""
        messages, ready = [], threading.Event()
        client = Client(CallbackAPIVersion.VERSION2, "test", clean_session=False)
        client.on_message = lambda _client, _data, message: messages.append(message)
        client.on_subscribe = lambda *_: ready.set()
        client.reconnect_delay_set(0.1, 0.1)
        client.connect("127.0.0.1", self.port)
        client.subscribe("#", qos=1)
        client.loop_start()

        def heard(ending):
            texts = [each.payload.decode() for each in messages if each.topic.endswith(ending)]
            return [json.loads(text) if text.startswith("{") else text for text in texts]

        try:
            assert ready.wait(30)
            yield heard
        finally:
            client.disconnect()
            client.loop_stop()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
