"""`edgeghost label`, and its `next`, `set`, `skip`, `undo` and `import`."""

import sys
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from edgeghost.cli.dataset_options import EncodingOption, SheetOption
from edgeghost.cli.options import JsonOption, SiteOption
from edgeghost.cli.output import print_result, say
from edgeghost.errors import InputError

if TYPE_CHECKING:
    from edgeghost.site import Site

app = typer.Typer(rich_markup_mode=None)

CaptureArgument = Annotated[int, typer.Argument(metavar="CAPTURE", help="The capture's id.")]
AuthorOption = Annotated[str | None, typer.Option("--by", metavar="NAME", help="Who labelled. Default: your login.")]


def _open(context: typer.Context, path: Path | None) -> "Site":
    """`--site` may stand before the subcommand or after it."""
    from edgeghost.site import Site

    return Site(path or context.obj)


@app.callback(invoke_without_command=True)
def label(context: typer.Context, site: SiteOption = None) -> None:
    """Label captures: alone, review them in the terminal, one key each.

    Example: edgeghost label
    """
    context.obj = site
    if context.invoked_subcommand:
        return
    with _open(context, site) as opened:
        if not (sys.stdin.isatty() and sys.stdout.isatty()):
            raise InputError(
                "Reviewing needs a terminal (over SSH: ssh -t). A script can use `label next` and `label set`."
            )
        from edgeghost.cli.review import Review
        from edgeghost.field.review import nothing_waiting

        review = Review(opened)
        if review.capture is None:
            say(f"{nothing_waiting(opened)} Next: edgeghost report")
            return
        with suppress(KeyboardInterrupt):
            review.run()
        say(f"Labels saved: {len(review.labelled):,}. Next: edgeghost report")


@app.command("next")
def next_(
    context: typer.Context,
    count: Annotated[int, typer.Option("-n", "--count", metavar="K", min=1, help="How many captures.")] = 1,
    site: SiteOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the captures whose labels would teach the most. The model's answer is left out.

    Example: edgeghost label next -n 10 --json
    """
    from edgeghost.field.review import next_captures, nothing_waiting

    with _open(context, site) as opened:
        captures = [opened.captures.get(capture) for capture in next_captures(opened, count)]
        nothing = "" if captures else nothing_waiting(opened)
    rows = [
        {
            "capture": capture.id,
            "source": capture.source,
            "picture": str(capture.picture("plain")),
            "peak_picture": str(capture.picture("peak")),
        }
        for capture in captures
    ]
    text = "\n".join(f"{row['capture']}  {row['picture']}  {row['source']}" for row in rows)
    print_result(rows, text or nothing, as_json=as_json)


@app.command("set")
def set_(
    context: typer.Context,
    capture: CaptureArgument,
    name: Annotated[str, typer.Argument(metavar="LABEL", help="One of the model's classes, neither, or unsure.")],
    author: AuthorOption = None,
    site: SiteOption = None,
    as_json: JsonOption = False,
) -> None:
    """Label one capture. It is on the disk when this returns.

    Example: edgeghost label set 17 cat
    """
    with _open(context, site) as opened:
        (entry,) = opened.labels.add([(capture, name)], author=author)
    print_result({"capture": capture, "label": entry.label}, f"Capture {capture} is {entry.label}.", as_json=as_json)


@app.command()
def skip(
    context: typer.Context, capture: CaptureArgument, site: SiteOption = None, as_json: JsonOption = False
) -> None:
    """Put a capture off. The queue brings it back later.

    Example: edgeghost label skip 17
    """
    with _open(context, site) as opened:
        opened.labels.skip(capture)
    print_result({"capture": capture, "skipped": True}, f"Capture {capture} will come back.", as_json=as_json)


@app.command()
def undo(
    context: typer.Context,
    capture: CaptureArgument,
    author: AuthorOption = None,
    site: SiteOption = None,
    as_json: JsonOption = False,
) -> None:
    """Restore what a capture's label was before its latest change.

    Example: edgeghost label undo 17
    """
    with _open(context, site) as opened:
        entry = opened.labels.undo(capture, author=author)
    text = f"Capture {capture} is {entry.label or 'unlabelled'} again."
    print_result({"capture": capture, "label": entry.label}, text, as_json=as_json)


@app.command("import")
def import_(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="A CSV, TSV or xlsx table with the columns capture and label.")],
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
    author: AuthorOption = None,
    site: SiteOption = None,
    as_json: JsonOption = False,
) -> None:
    """Label captures from a table, all or none. Rows without a label are left out.

    Example: edgeghost label import labels.csv
    """
    from edgeghost.field.labels import import_labels

    with _open(context, site) as opened:
        done = import_labels(opened, file, author=author, sheet=sheet, encoding=encoding)
    text = f"Labelled: {done.labelled:,}. Already so: {done.unchanged:,}. Rows without a label: {done.empty:,}."
    text += f" Earlier labels replaced: {done.replaced:,}." if done.replaced else ""
    print_result(asdict(done), text, as_json=as_json)
