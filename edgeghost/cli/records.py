"""`edgeghost export`, `forget` and `backup`."""

import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from edgeghost.cli.options import JsonOption, SiteOption
from edgeghost.cli.output import print_result
from edgeghost.errors import InputError


class Exportable(StrEnum):
    FRAMES = "frames"
    CAPTURES = "captures"
    LABELS = "labels"
    RUNS = "runs"
    EVENTS = "events"
    PICTURES = "pictures"


def export(
    what: Annotated[Exportable, typer.Argument(case_sensitive=False, help="What to write.")],
    folder: Annotated[Path | None, typer.Argument(help="For pictures: a new folder.")] = None,
    site: SiteOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write the log as CSV on standard output, or labelled pictures as class folders.

    Examples: edgeghost export captures > captures.csv; edgeghost export pictures labelled
    """
    from edgeghost.field.export import export_csv, export_pictures, records
    from edgeghost.site import Site

    if (what == Exportable.PICTURES) != (folder is not None):
        raise InputError(
            "Pictures go to a folder (export pictures DIR); the rest to standard output (export frames > FILE)."
        )
    with Site(site) as opened:
        if folder is not None:
            counts = export_pictures(opened, folder)
            listed = ", ".join(f"{count:,} {label}" for label, count in counts.items())
            print_result({"folder": str(folder), "pictures": counts}, f"Wrote {listed} to {folder}.", as_json=as_json)
        elif as_json:
            sys.stdout.write("[")
            sys.stdout.writelines(f"{',' * bool(n)}\n{json.dumps(row)}" for n, row in enumerate(records(opened, what)))
            sys.stdout.write("\n]\n")
        else:
            export_csv(opened, what, sys.stdout)


def forget(
    run: Annotated[int | None, typer.Option(metavar="N", help="A run, with all that it logged.")] = None,
    capture: Annotated[int | None, typer.Option(metavar="ID", help="A capture, with its pictures and labels.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Don't ask.")] = False,
    site: SiteOption = None,
    as_json: JsonOption = False,
) -> None:
    """Remove a trial run or a private picture for good, after asking. Your own files are never touched.

    Example: edgeghost forget --run 1
    """
    from edgeghost.site import Site, removal

    with Site(site) as opened:
        plan = removal.plan_forgetting(opened, run=run, capture=capture)
        subject = f"capture {capture}" if run is None else f"run {run} ({opened.runs.get(run).source!r})"
        contents = f"captures: {len(plan.captures):,}, labelled: {plan.labels:,}"
        try:
            agreed = yes or typer.confirm(f"Remove {subject} for good ({contents})?", err=True)
        except typer.Abort:
            agreed = False
        if not agreed:
            raise InputError("Nothing was removed. Answer y, or pass --yes.")
        removal.forget(opened, plan)
    result = {"run": run, "captures": len(plan.captures), "labels": plan.labels, "still_in_runs": plan.survivors}
    text = f"Removed {subject} ({contents})."
    for other in plan.survivors:
        text += f"\nRun {other} scored the same pictures, and keeps them with their labels: forget --run {other}"
    print_result(result, text, as_json=as_json)


def backup(
    folder: Annotated[Path, typer.Argument(help="A new folder, best on another disk.")],
    site: SiteOption = None,
    as_json: JsonOption = False,
) -> None:
    """Copy the site, consistently, even while it runs. The copy is a site: open it with --site.

    Example: edgeghost backup /media/stick/site-monday
    """
    from edgeghost.site import Site
    from edgeghost.site.backup import back_up

    with Site(site) as opened:
        back_up(opened, folder)
    print_result({"backup": str(folder)}, f"Backed up to {folder}. Open it with --site {folder}", as_json=as_json)
