"""The `edgeghost` command. Commands import what they need when they run, so that start-up stays instant."""

import os
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from edgeghost import __version__
from edgeghost.cli import adapt, compare, demo, doctor, evaluate, label, records, report, run, serve, tune
from edgeghost.cli.output import say
from edgeghost.errors import EdgeGhostError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"edgeghost {__version__}")
        raise typer.Exit


@app.callback()
def edgeghost(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Run an ONNX classifier on a camera, label captures in the field, and get a threshold you can trust.

    Start with: edgeghost demo
    """


app.command()(demo.demo)
app.command()(run.run)
app.add_typer(label.app, name="label")
app.command()(serve.serve)
app.command()(serve.pair)
app.command()(report.report)
app.command()(tune.tune)
app.command()(evaluate.evaluate)
app.command()(compare.compare)
app.command()(adapt.adapt)
app.command()(records.export)
app.command()(records.forget)
app.command()(records.backup)
app.command()(doctor.doctor)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run one command, turning expected failures into a short message."""
    # NumPy and OpenCV each start a BLAS thread for every core. No command gains by them, and they begin by spinning.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        app(arguments, prog_name="edgeghost")
    except (EdgeGhostError, OSError) as error:
        say(f"Error: {error}")
        sys.exit(1)
