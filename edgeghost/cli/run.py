"""`edgeghost run`."""

import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Annotated

import typer

from edgeghost.cli.console_options import (
    ConsoleOption,
    LanOption,
    PortOption,
    TlsCertOption,
    TlsKeyOption,
    TlsOption,
    announce,
)
from edgeghost.cli.options import JsonOption, ModelOption, PositiveOption, ProviderOption, SiteOption
from edgeghost.cli.output import print_result, say


def run(
    source: Annotated[
        str | None,
        typer.Argument(
            help="A camera's number (default 0) or device path, picam, an address, a video, a photo or a folder."
        ),
    ] = None,
    model: ModelOption = None,
    positive: PositiveOption = None,
    rotate: Annotated[
        int | None, typer.Option(metavar="DEGREES", help="Turn the picture clockwise: 90, 180, 270.")
    ] = None,
    crop: Annotated[
        str | None, typer.Option(metavar="X,Y,W,H", help="Keep this part, after turning: pixels, or fractions.")
    ] = None,
    fps: Annotated[float | None, typer.Option(metavar="N", help="Score at most this many frames a second.")] = None,
    realtime: Annotated[bool, typer.Option("--realtime", help="Play a video at its own pace, as a camera.")] = False,
    skip_unchanged: Annotated[
        bool | None, typer.Option(help="Carry a live score over while the picture is still. On by default.")
    ] = None,
    provider: ProviderOption = None,
    alarms_from_files: Annotated[
        bool | None, typer.Option(help="Send the alarms of a video or photos to MQTT, the webhook and the command too.")
    ] = None,
    console: ConsoleOption = None,
    port: PortOption = None,
    lan: LanOption = None,
    tls: TlsOption = None,
    tls_cert: TlsCertOption = None,
    tls_key: TlsKeyOption = None,
    site: SiteOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score a camera, stream, video or photos; log every score, and raise alarms.

    Example: edgeghost run rtsp://camera.local/stream --rotate 90
    """
    from edgeghost.alerts.choice import choose_receivers
    from edgeghost.cli.watching import summary, watching
    from edgeghost.field.choice import choose_classifier
    from edgeghost.monitor.alarming import sending_alarms
    from edgeghost.monitor.loop import Monitor
    from edgeghost.monitor.watchdog import feeding_watchdog
    from edgeghost.settings import Settings
    from edgeghost.site.folder import locate
    from edgeghost.sources.opening import open_source

    if console is None and (lan or port is not None):
        console = True
    feed = {"source": source, "rotate": rotate, "crop": crop, "fps": fps, "skip_unchanged": skip_unchanged}
    web = {"console": console, "port": port, "lan": lan, "tls": tls, "tls_cert": tls_cert, "tls_key": tls_key}
    settings = Settings.load(locate(site), provider=provider, alarms_from_files=alarms_from_files, **feed, **web)
    with ExitStack() as stack:
        # A source may keep Python waiting inside a decoder, and there is nothing to flush yet.
        stack.enter_context(on_stop_signal(None))
        if settings.console:
            from edgeghost.console import Console

            server = stack.enter_context(Console(site, settings))
        classifier = choose_classifier(site, model, positive or (), settings.provider)
        opened = open_source(settings.source, realtime=realtime)
        receivers = choose_receivers(settings, locate(site), live=opened.live, tell=say)
        monitor = stack.enter_context(Monitor(opened, classifier, site, settings))
        stack.enter_context(on_stop_signal(monitor.stop))
        say(
            f"Run {monitor.status.run}: looking for {classifier.classes.target} in {opened.name} "
            f"(model {classifier.name} on {classifier.provider}, threshold {monitor.status.threshold:.6g})."
        )
        if settings.console:
            announce(server.open(monitor))
        stack.enter_context(sending_alarms(monitor, receivers, say))
        stack.enter_context(feeding_watchdog(monitor.status))
        stack.enter_context(watching(monitor))
        monitor.run()
    print_result(*summary(monitor.status, opened), as_json=as_json)


@contextmanager
def on_stop_signal(stop: Callable[[], object] | None) -> Iterator[None]:
    """Have Ctrl-C, SIGTERM and a closed terminal call `stop`; or, with None, end the process at once."""
    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    numbers = [n for n in numbers if n == signal.SIGINT or signal.getsignal(n) != signal.SIG_IGN]  # As nohup asks.
    before = [signal.signal(number, (lambda *_: stop()) if stop else signal.SIG_DFL) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)
