"""The console's server, on a thread of its own."""

import errno
import socket
import ssl
import threading
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Self

import uvicorn

from edgeghost.console.address import Address, listening_host, own_certificate, pairing_token
from edgeghost.errors import EdgeGhostError, InputError
from edgeghost.parallel import Worker
from edgeghost.settings import Settings
from edgeghost.site import Site

if TYPE_CHECKING:
    from edgeghost.monitor.loop import Monitor

MOST_CONNECTIONS = 256


class Console:
    """Making one takes the port and touches nothing else. `open` starts it, and the `with` block's end stops it.

    It may outlast the monitor that it shows. If its thread dies, that monitor stops and the block raises.
    """

    def __init__(self, site: str | Path | None = None, settings: Settings | None = None) -> None:
        self._site_path, self._settings = site, settings or Settings()
        _check_tls(self._settings)
        self._stack = ExitStack()
        self._socket = self._stack.enter_context(_listen(listening_host(self._settings), self._settings.port))
        self._stopping = threading.Event()

    def open(self, monitor: "Monitor | None" = None) -> Address:
        """Start serving the site, with the live picture of a monitor in this process if there is one."""
        from edgeghost.console.app import build_app
        from edgeghost.console.context import Context

        settings = self._settings
        site = self._stack.enter_context(Site(self._site_path, create=True))
        context = Context(site, settings, monitor.status if monitor else None)
        self._stack.callback(context.adapting.close)
        certificate = Path(settings.tls_cert).expanduser() if settings.tls_cert else None
        config = uvicorn.Config(
            build_app(context),
            ws="none",
            lifespan="off",
            log_config=None,
            log_level="error",
            access_log=False,
            server_header=False,
            proxy_headers=False,
            limit_concurrency=MOST_CONNECTIONS,
            timeout_graceful_shutdown=3,
            ssl_certfile=certificate or (own_certificate(site.path) if settings.tls else None),
            ssl_keyfile=Path(settings.tls_key).expanduser() if settings.tls_key else None,
        )
        config.load()
        token = pairing_token(site.path) if settings.lan else None
        address = Address.of(settings, self._socket.getsockname()[1], token)
        self._start(uvicorn.Server(config), monitor)
        return address

    def wait(self) -> None:
        """Return when `stop` is called, or the server dies."""
        while not self._stopping.wait(0.5):  # Without a timeout, Windows would not deliver Ctrl-C.
            pass

    def stop(self) -> None:
        """Make `wait` return. Safe in a signal handler or from another thread."""
        threading.Thread(target=self._stopping.set).start()  # A handler may interrupt the holder of the event's lock.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self._stack.close()

    def _start(self, server: uvicorn.Server, monitor: "Monitor | None") -> None:
        def serve() -> None:
            try:
                server.run([self._socket])
            except BaseException as error:
                if monitor:
                    monitor.stop()
                raise EdgeGhostError(f"The console stopped: {error!r}. Start it again.") from error
            finally:
                self._stopping.set()

        worker = Worker(serve, "console")

        @self._stack.callback
        def finish() -> None:
            server.should_exit = True
            worker.join()
            worker.check()


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port))
    except OverflowError:
        raise InputError(f"A port lies between 0 and 65535; got {port}.") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"Port {port} is in use, perhaps by another console. Choose one with --port.") from None
        raise InputError(f"Can't listen on {host}, port {port}: {error.strerror}.") from None
    # Connections inherit these. A small answer would wait 40 ms for its headers to be acknowledged, and a phone
    # that walked out of range before asking anything would keep its connection for ever.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    return listener


def _check_tls(settings: Settings) -> None:
    if settings.tls_key and not settings.tls_cert:
        raise InputError("--tls-key goes with --tls-cert.")
    if settings.tls_cert:
        files = [Path(name).expanduser() for name in (settings.tls_cert, settings.tls_key or settings.tls_cert)]
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(files[0], files[1], password="")
        except OSError as error:
            raise InputError(
                f"Can't use the certificate {files[0]} ({error.strerror}). "
                "--tls-cert and --tls-key take PEM files, without a passphrase."
            ) from None
