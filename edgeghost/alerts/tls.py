"""Whom a connection trusts, and how the device proves who it is."""

import ssl
from collections.abc import Callable
from pathlib import Path

from edgeghost.alerts.receiver import reason
from edgeghost.errors import InputError
from edgeghost.settings import Settings


def tls_context(settings: Settings, site: Path) -> ssl.SSLContext:
    """Trust the system's authorities, and the one in the settings. Paths start at the site."""
    context = ssl.create_default_context()
    loaders: dict[str, Callable[[Path], None]] = {
        "alarm_ca_file": context.load_verify_locations,
        "alarm_cert_file": lambda path: context.load_cert_chain(path, password=""),  # Never ask for one.
    }
    for setting, load in loaders.items():
        if name := getattr(settings, setting):
            path = site / Path(name).expanduser()
            try:
                load(path)
            except OSError as error:
                wanted = "a certificate" if setting == "alarm_ca_file" else "a certificate and its unencrypted key"
                raise InputError(
                    f"{setting}: can't use {path} ({reason(error)}). It must hold {wanted}, as PEM."
                ) from None
    return context
