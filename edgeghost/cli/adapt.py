"""`edgeghost adapt`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from edgeghost.cli.dataset_options import progress_bar
from edgeghost.cli.options import JsonOption, ModelOption, PositiveOption, SiteOption
from edgeghost.cli.output import print_result
from edgeghost.cli.report_options import HtmlOption, deliver
from edgeghost.errors import InputError

if TYPE_CHECKING:
    from edgeghost.adapt.result import Adaptation

AFRESH = "Its figures come from its own captures, so run and label some. Earlier labels are kept."
UNCERTIFIED = "uncertified until new captures are labelled"


def adapt(
    folder: Annotated[
        Path | None, typer.Argument(help="A folder of class folders to learn from. Default: the site's labels.")
    ] = None,
    apply: Annotated[bool, typer.Option("--apply", help="Switch to the new model, in running feeds too.")] = False,
    use: Annotated[str | None, typer.Option(metavar="MODEL", help="Switch to a model that is already made.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Go back to the model before.")] = False,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Where to write the new ONNX file.")] = None,
    model: ModelOption = None,
    positive: PositiveOption = None,
    site_path: SiteOption = None,
    html: HtmlOption = None,
    as_json: JsonOption = False,
) -> None:
    """Learn a better model from the site's labels, or new classes from folders. Nothing switches unless you ask.

    Examples: edgeghost adapt; edgeghost adapt photos/ --positive fox --out fox.onnx
    """
    if use or undo:
        if (use and undo) or folder or out or model or positive or html:
            raise InputError("--use and --undo learn nothing. Give one of them, with no more than --site and --json.")
        _switch(site_path, use, as_json=as_json)
        return
    from edgeghost.adapt.learn import adapt_folder, adapt_site
    from edgeghost.adapt.switching import switch
    from edgeghost.field.choice import choose_classifier
    from edgeghost.model import Classifier
    from edgeghost.report.adaptation import adaptation_document
    from edgeghost.report.files import ReportFiles
    from edgeghost.site import Site

    files = ReportFiles(html=html)
    files.check(inputs=[Path(path) for path in (model, out) if path])
    if folder:
        old = choose_classifier(site_path, model) if model else Classifier.load()
        result = adapt_folder(folder, old, positive=positive or (), out=out, progress=progress_bar)
    else:
        with Site(site_path) as site:
            result = adapt_site(
                site, choose_classifier(site_path, model, positive or ()), out=out, progress=progress_bar
            )
    applied, first = apply and result.model is not None, False
    if apply and result.model:
        with Site(site_path, create=True) as site:
            first = site.models.active_id() is None
            switch(site, result.model)
    document = adaptation_document(result, next_steps=_next_steps(result, site_path, applied=applied, first=first))
    deliver(document, result.to_json() | {"applied": applied}, files, as_json=as_json)


def _next_steps(result: "Adaptation", site_path: Path | None, *, applied: bool, first: bool) -> list[str]:
    if result.model is None:
        return []
    site = f" --site {shlex.quote(str(site_path))}" if site_path else ""
    saved = f"It is saved as {result.model}. Its starting threshold is {result.threshold}, {UNCERTIFIED}."
    if applied:
        since = "" if first else f" {AFRESH} To go back: edgeghost adapt --undo{site}"
        return [saved, f"The site and its running feeds now use it.{since}"]
    if result.syllabus.site_id is None:
        file = shlex.quote(str(result.model))
        return [saved, f"To run it, which makes it the site's model: edgeghost run --model {file}{site}"]
    kept = result.model.parent.name == result.model_id
    name = shlex.quote(str(result.model_id if kept else result.model))
    return [
        saved,
        f"For more figures: edgeghost compare current {name}{site}",
        f"Nothing has changed yet. To switch: edgeghost adapt --use {name}{site}",
    ]


def _switch(site_path: Path | None, model: str | None, *, as_json: bool) -> None:
    from edgeghost.adapt.switching import switch, switch_back
    from edgeghost.field.tuning import standing
    from edgeghost.model.classifier import SAVED_GRAPH
    from edgeghost.site import Site

    with Site(site_path) as site:
        now = switch(site, model) if model else switch_back(site)
        threshold = standing(site, now.id)
    result = {"model": str(now.path / SAVED_GRAPH), "model_id": now.id, "name": now.name, "applied": True}
    text = f"The site and its running feeds now look for {now.classes.target} with {now.name} ({now.id})."
    text += f" Its threshold is {threshold}."
    text += f"\n{AFRESH}" if model else ""
    print_result(result | threshold.to_json(), text, as_json=as_json)
