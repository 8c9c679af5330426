"""Shows the console on the device's own screen, once the service answers."""

import html
import os
import shutil
import socket
import time
from dataclasses import replace
from pathlib import Path

from edgeghost.console.address import LOOPBACK, Address, pairing_token
from edgeghost.settings import Settings
from edgeghost.site.folder import locate

BROWSER_OPTIONS = [
    "--kiosk",
    "--incognito",
    "--no-first-run",
    "--noerrdialogs",
    "--ozone-platform=wayland",
    "--allow-insecure-localhost",  # The console's own certificate is self-signed.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def start_page(site: Path, folder: Path) -> Path:
    """A private file that leads to the console. In the browser's arguments, any user could read the token."""
    settings = Settings.load(site)
    host = settings.lan_address if settings.lan and settings.lan_address else LOOPBACK
    _wait_for(host, settings.port)
    token = pairing_token(site) if settings.lan else None
    address = Address.of(replace(settings, lan_address=host), settings.port, token)
    page = folder / "start.html"
    page.touch(0o600)
    page.write_text(f'<meta http-equiv="refresh" content="0; url={html.escape(address.link)}">', encoding="utf-8")
    return page


def _wait_for(host: str, port: int) -> None:
    while True:
        try:
            with socket.create_connection((host, port), 5) as line:
                # The port is taken before the camera is opened, and given up if that fails. So wait for an answer.
                line.sendall(b"HEAD / HTTP/1.0\r\n\r\n")
                line.recv(1)
            return
        except OSError:
            time.sleep(2)


if __name__ == "__main__":
    browser = shutil.which("chromium") or "chromium-browser"
    os.execvp("cage", ["cage", "-s", "--", browser, *BROWSER_OPTIONS, start_page(locate(), Path.home()).as_uri()])
