"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

SiteOption = Annotated[
    Path | None,
    typer.Option("--site", metavar="DIR", help="The site's folder. Default: EDGEGHOST_SITE, else your data folder."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
ModelOption = Annotated[
    str | None, typer.Option("--model", metavar="MODEL", help="An ONNX file, its folder, or hf:OWNER/NAME.")
]
PositiveOption = Annotated[
    list[str] | None,
    typer.Option("--positive", metavar="CLASS", help="The positive class, if it isn't cat. Repeat it to add classes."),
]
ProviderOption = Annotated[
    str | None, typer.Option("--provider", metavar="NAME", help="What runs the model: cpu (default), cuda, openvino...")
]
