"""`edgeghost serve` and `edgeghost pair`."""

import sys
from typing import Annotated

import typer

from edgeghost.cli.console_options import (
    LanOption,
    PortOption,
    TlsCertOption,
    TlsKeyOption,
    TlsOption,
    announce,
    draw_code,
)
from edgeghost.cli.options import JsonOption, SiteOption
from edgeghost.cli.output import print_json, say
from edgeghost.cli.run import on_stop_signal


def serve(
    port: PortOption = None,
    lan: LanOption = None,
    tls: TlsOption = None,
    tls_cert: TlsCertOption = None,
    tls_key: TlsKeyOption = None,
    site: SiteOption = None,
    as_json: JsonOption = False,
) -> None:
    """Serve the web console, to watch, label and retune from a browser. Ctrl-C stops it.

    Example: edgeghost serve --lan
    """
    from edgeghost.console import Console
    from edgeghost.settings import Settings
    from edgeghost.site import Site
    from edgeghost.site.folder import locate

    settings = Settings.load(locate(site), port=port, lan=lan, tls=tls, tls_cert=tls_cert, tls_key=tls_key)
    with Console(site, settings) as console, on_stop_signal(console.stop):
        if not Site.exists(site):
            say(f"There is no site in {locate(site)}, so this is a new one.")
        announce(address := console.open())
        if as_json:
            print_json(address.to_json())
            sys.stdout.flush()
        console.wait()


def pair(
    rotate: Annotated[bool, typer.Option("--rotate", help="Make a new token, which shuts out every device.")] = False,
    port: PortOption = None,
    tls: TlsOption = None,
    site: SiteOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show the QR code that pairs a phone with a console that was started with --lan.

    Example: edgeghost pair --rotate
    """
    from edgeghost.console.address import Address, pairing_token
    from edgeghost.settings import Settings
    from edgeghost.site import Site

    with Site(site) as opened:
        settings = Settings.load(opened.path, port=port, lan=True, tls=tls)
        address = Address.of(settings, settings.port, pairing_token(opened.path, rotate=rotate))
    if as_json:
        print_json(address.to_json())
    else:
        draw_code(address)
        print("\n".join(address.links))
