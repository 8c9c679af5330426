"""The files that a report can be saved as."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from edgeghost.errors import InputError
from edgeghost.evaluation import Sweep
from edgeghost.report.document import Document
from edgeghost.report.sheets import write_curves, write_thresholds


@dataclass(frozen=True, kw_only=True)
class ReportFiles:
    """Where to save the page, the charts (a folder), the threshold table and the exact curves."""

    html: Path | None = None
    charts: Path | None = None
    chart_format: Literal["png", "svg"] = "png"
    thresholds: Path | None = None
    curves: Path | None = None

    def check(self, *, inputs: Iterable[Path] = ()) -> None:
        """Refuse, before the work starts, a path that can't be written or that is one of the `inputs`."""
        taken = {path.resolve() for path in inputs}
        for path in filter(None, (self.html, self.thresholds, self.curves)):
            if path.resolve() in taken:
                raise InputError(f"{path} is already read or written by this command. Give another name.")
            if path.is_dir():
                raise InputError(f"{path} is a folder. Give the name of a file to write.")
            taken.add(path.resolve())
        if self.charts and self.charts.exists() and not self.charts.is_dir():
            raise InputError(f"{self.charts} is a file. Give --charts the name of a folder.")

    def write(self, document: Document, sweep: Sweep | None = None) -> list[Path]:
        """Save what was asked for, and return the paths."""
        written = []
        if self.html:
            from edgeghost.report.page import render

            # A file name that is no valid Unicode must not cost the whole report.
            written.append(_with_folder(self.html))
            self.html.write_text(render(document), encoding="utf-8", errors="backslashreplace")
        if self.charts:
            for chart in document.charts:
                written.append(_with_folder(self.charts / f"{chart.name}.{self.chart_format}"))
                written[-1].write_bytes(chart.png() if self.chart_format == "png" else chart.svg().encode())
        for path, write in ((self.thresholds, write_thresholds), (self.curves, write_curves)):
            if path:
                with _with_folder(path).open("w", encoding="utf-8", newline="") as stream:
                    write(stream, sweep or Sweep.of([], []))
                written.append(path)
        return written


def _with_folder(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
