"""The options of the commands that serve the console, and what they say of it."""

import os
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from edgeghost.cli.output import say

if TYPE_CHECKING:
    from edgeghost.console import Address

ConsoleOption = Annotated[bool | None, typer.Option(help="Serve the web console beside the feed.")]
PortOption = Annotated[
    int | None, typer.Option("--port", metavar="PORT", help="The console's port: 8642 by default, or 0 for any.")
]
LanOption = Annotated[
    bool | None, typer.Option(help="Let phones on the network use the console, once they are paired by a QR code.")
]
TlsOption = Annotated[bool | None, typer.Option(help="Serve the console over HTTPS, with a self-signed certificate.")]
TlsCertOption = Annotated[str | None, typer.Option(metavar="FILE", help="Serve over HTTPS with this PEM certificate.")]
TlsKeyOption = Annotated[str | None, typer.Option(metavar="FILE", help="The certificate's key, if it is kept apart.")]


def announce(address: "Address") -> None:
    """Tell where the console is, and how to pair with it."""
    if address.token and "JOURNAL_STREAM" in os.environ and not sys.stderr.isatty():  # No secret goes in systemd's log.
        say(f"Console: {address.urls[0]} (`edgeghost pair` shows the code that pairs a phone)")
        return
    if address.token:
        draw_code(address)
    for link in address.links:
        say(f"Console: {link}")


def draw_code(address: "Address") -> None:
    """Draw the QR code that pairs a phone."""
    import segno

    say("Scan this with a phone on the same network. Whoever has it can watch, label and retune.")
    unicode = sys.stderr.encoding.lower().startswith("utf")
    segno.make(address.link, micro=False).terminal(sys.stderr, border=2, compact=unicode)
