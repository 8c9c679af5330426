"""`edgeghost demo`."""

import os
import shlex
import shutil
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from edgeghost.cli.console_options import LanOption, PortOption, announce
from edgeghost.cli.options import JsonOption
from edgeghost.cli.output import print_json, say
from edgeghost.cli.run import on_stop_signal
from edgeghost.errors import InputError

if TYPE_CHECKING:
    from edgeghost.field.advice import Advice
    from edgeghost.field.reporting import Report
    from edgeghost.model import Classifier
    from edgeghost.settings import Settings

FPR_GOAL = 0.1
"""A goal that a hundred captures are enough to certify."""


def demo(
    console: Annotated[
        bool | None, typer.Option(help="Stay open with the web console. Default: when a person is at the terminal.")
    ] = None,
    port: PortOption = None,
    lan: LanOption = None,
    site: Annotated[Path | None, typer.Option(metavar="DIR", help="A folder for the demo's own site.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Walk a simulated patrol through the real model, label it, and get a threshold. Needs no camera.

    Example: edgeghost demo
    """
    from edgeghost.cli.watching import watching
    from edgeghost.field.goals import Goal
    from edgeghost.field.reporting import report
    from edgeghost.field.tuning import tune
    from edgeghost.model import Classifier
    from edgeghost.monitor.demo import PatrolSource, fresh_demo_site, review
    from edgeghost.monitor.loop import Monitor
    from edgeghost.settings import Settings
    from edgeghost.site import Site

    path, classifier, source = fresh_demo_site(site), Classifier.load(), PatrolSource()
    say("A simulated patrol of a haunted power plant: find the ghost cats, and leave the ghost dogs alone.")
    say("The corridors are drawn. The model, its scores and its mistakes are real.\n")
    with Monitor(source, classifier, path) as monitor, watching(monitor, most_alarms=6):
        monitor.run()
    with Site(path) as opened:
        labelled = review(opened, source.patrol)
        say(f"\n{monitor.status.frames:,} frames made {labelled} captures. A simulated reviewer labelled them all.\n")
        figures, advice = report(opened), tune(opened, Goal("fpr", FPR_GOAL))
        if as_json:
            print_json(figures.to_json() | {"advice": advice.to_json(), "site": str(path)})
        else:
            _show(figures, advice, path)
    at_terminal = sys.stdin.isatty() and sys.stdout.isatty() and not as_json
    if at_terminal or lan or port is not None if console is None else console:
        _stay_open(
            path, classifier, Settings(port=Settings.port if port is None else port, lan=bool(lan)), port is None
        )


def _show(figures: "Report", advice: "Advice", path: Path) -> None:
    from rich.console import Console

    from edgeghost.report.document import Document, Grid, Section
    from edgeghost.report.pixels import PictureRow
    from edgeghost.report.sections import evaluation_sections
    from edgeghost.report.terminal import show

    terminal = Console()
    worst = [*figures.mistakes(alarms=False, most=1), *figures.mistakes(alarms=True, most=1)]
    if terminal.is_terminal and worst:
        terminal.print(PictureRow([picture for each in worst if (picture := each.picture())], rows=14))
        terminal.print(
            "The worst mistakes: " + "; ".join(f"a {each.label} scored {each.score:.2f}" for each in worst) + ".\n"
        )
    program = (
        "edgeghost"
        if shutil.which("edgeghost")
        else shlex.quote(os.path.relpath(Path(sys.executable).with_name("edgeghost")))
    )
    steps = [
        [f"{program} run", "watch camera 0; or name a video, a folder or an rtsp:// address"],
        [f"{program} label", "say what was really there, one key a capture"],
        [f"{program} report", "see these figures for your own site"],
        [f"{program} tune --fpr {FPR_GOAL} --apply", "move the threshold, even while it runs"],
    ]
    sections = [
        *evaluation_sections(figures.evaluation, noun="captures"),
        Section(f"Advice for the goal: {advice.goal}", advice.sentences()),
        Section("Try it on your own camera", [Grid(["command", ""], steps, text_columns=2)]),
        Section("Explore this demo", [f"Add --site {shlex.quote(str(path))} to any command."]),
    ]
    show(Document(title="What the labels say of the model", sections=sections), console=terminal)


def _stay_open(path: Path, classifier: "Classifier", settings: "Settings", any_port: bool) -> None:
    from dataclasses import replace

    from edgeghost.console import Console
    from edgeghost.monitor.demo import PatrolSource
    from edgeghost.monitor.loop import Monitor

    with ExitStack() as stack:
        try:
            server = stack.enter_context(Console(path, settings))
        except InputError:
            if not any_port:
                raise
            server = stack.enter_context(Console(path, replace(settings, port=0)))
        monitor = stack.enter_context(Monitor(PatrolSource(seed=1, fps=15, live=True), classifier, path))
        stack.enter_context(on_stop_signal(monitor.stop))
        say("\nThe patrol goes on, and now you are the reviewer. Open this in a browser; Ctrl-C ends it.")
        announce(server.open(monitor))
        monitor.run()
