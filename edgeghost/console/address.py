"""Where the console can be reached, and the secrets that guard it there."""

import ipaddress
import secrets
import socket
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from edgeghost.errors import InputError
from edgeghost.settings import Settings
from edgeghost.site.folder import Folder

LOOPBACK, EVERYWHERE = "127.0.0.1", "0.0.0.0"
TOKEN_FILE = "console-token"
CERTIFICATE_FILE = "console-tls.pem"


@dataclass(frozen=True)
class Address:
    """The console's URL on each network, likeliest first, and the token if it needs one."""

    urls: tuple[str, ...]
    token: str | None = None

    @classmethod
    def of(cls, settings: Settings, port: int, token: str | None) -> "Address":
        scheme = "https" if settings.tls or settings.tls_cert else "http"
        hosts = _own_addresses() if (host := listening_host(settings)) == EVERYWHERE else [host]
        return cls(tuple(f"{scheme}://{host}:{port}/" for host in hosts), token)

    @property
    def links(self) -> list[str]:
        """The URLs that let a browser in."""
        return [f"{url}?token={self.token}" if self.token else url for url in self.urls]

    @property
    def link(self) -> str:
        return self.links[0]

    def to_json(self) -> dict[str, object]:
        return {"url": self.urls[0], "token": self.token, "links": self.links}


def listening_host(settings: Settings) -> str:
    """The address to listen on."""
    return (settings.lan_address or EVERYWHERE) if settings.lan else LOOPBACK


def pairing_token(site: Path, *, rotate: bool = False) -> str:
    """The site's token, made on first use. Rotating it shuts out every paired device at once."""
    path = site / TOKEN_FILE
    if not rotate and path.exists() and (token := path.read_text(encoding="ascii", errors="ignore").strip()):
        return token
    token = secrets.token_urlsafe(18)
    Folder(site).write(f"{TOKEN_FILE}.new", token.encode(), sync=True).replace(path)
    return token


def own_certificate(site: Path) -> Path:
    """The site's self-signed certificate and its key, made on first use."""
    if (path := site / CERTIFICATE_FILE).exists():
        return path
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 825 -subj /CN=EdgeGhost"
    names = ",".join(["DNS:localhost", *(f"IP:{host}" for host in {LOOPBACK, *_own_addresses()})])
    with tempfile.TemporaryDirectory() as scratch:
        outputs = ["-keyout", "key.pem", "-out", "certificate.pem", "-addext", f"subjectAltName={names}"]
        try:
            subprocess.run(["openssl", *request.split(), *outputs], cwd=scratch, check=True, capture_output=True)
        except (OSError, subprocess.CalledProcessError) as error:
            raise InputError("Can't make a certificate: install openssl, or give one with --tls-cert.") from error
        made = b"".join(file.read_bytes() for file in sorted(Path(scratch).iterdir()))
    return Folder(site).write(CERTIFICATE_FILE, made, sync=True)


def _own_addresses() -> list[str]:
    """This device's IPv4 addresses, those on Wi-Fi first and those of containers' bridges last."""
    import psutil

    found = [
        (not name.startswith("wl"), name.startswith(("docker", "br-", "virbr")), each.address)
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if each.family == socket.AF_INET and not ipaddress.ip_address(each.address).is_loopback
    ]
    return [address for *_, address in sorted(found)] or [LOOPBACK]
