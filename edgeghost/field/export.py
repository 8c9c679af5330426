"""A site's records as rows. Each carries the site's id, so that a fleet's exports can be read as one table."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import TextIO
from urllib.parse import quote

from edgeghost.classes import UNSURE
from edgeghost.errors import InputError
from edgeghost.site import Site
from edgeghost.site.folder import Folder
from edgeghost.site.scores import FRAME
from edgeghost.tables.writing import csv_lines, write_csv

Rows = Iterator[tuple[object, ...]]


def _frames(site: Site, site_id: str) -> Rows:
    for run, frame, time, offset, source, capture, model, score, carried in site.scores.all():
        yield site_id, run, frame, timestamp(time), offset, source, capture, model, score, int(carried)


def _frame_lines(site: Site, site_id: str) -> Iterator[str]:
    """`_frames` as CSV. There may be millions, so the cells that a block's frames share are written once."""
    for run, epoch, source, capture, model, packed in site.scores.blocks():
        start, middle = csv_lines([(site_id, run), (source, capture, model)])
        yield "".join(
            f"{start},{frame},{timestamp(epoch + offset)},{offset!r},{middle},{score!r},{int(carried)}\n"
            for frame, offset, score, carried in FRAME.iter_unpack(packed)
        )


def _captures(site: Site, site_id: str) -> Rows:
    for c in site.captures.all():
        span = c.offset, c.duration, c.first_frame, c.last_frame
        pictures = (c.picture(kind) and str(c.picture(kind)) for kind in ("peak", "plain"))
        yield (
            site_id,
            c.id,
            c.run,
            timestamp(c.time),
            *span,
            c.source,
            c.model,
            c.score,
            int(c.alarm),
            c.label,
            *pictures,
        )


def _labels(site: Site, site_id: str) -> Rows:
    history = site.labels.history()
    latest = {entry.capture: entry.id for entry in history}
    for id_, capture, label, author, time in history:
        model, place = site.captures.model_of(capture), site.captures.place_of(capture)
        yield site_id, capture, model, label, author, timestamp(time), int(latest[capture] == id_), *place


def _runs(site: Site, site_id: str) -> Rows:
    for run in site.runs.all():
        counts = (run.frames, run.dropped) if run.finished else (None, None)
        yield site_id, run.id, timestamp(run.time), run.source, int(run.live), *counts


def _events(site: Site, site_id: str) -> Rows:
    for run, kind, detail, time in site.runs.events():
        yield site_id, run, timestamp(time), kind, detail


TABLES: dict[str, tuple[str, Callable[[Site, str], Rows]]] = {
    "frames": ("site run frame time offset source capture model score carried", _frames),
    "captures": (
        "site capture run time offset duration first_frame last_frame source model score alarm label picture plain",
        _captures,
    ),
    "labels": ("site capture model label author time stands source first_frame", _labels),
    "runs": ("site run time source live frames dropped", _runs),
    "events": ("site run time event detail", _events),
}


def records(site: Site, table: str) -> Iterator[dict[str, object]]:
    """The rows of one of `TABLES`, by column name."""
    header, rows = TABLES[table]
    return (dict(zip(header.split(), row, strict=True)) for row in rows(site, site.id))


def export_csv(site: Site, table: str, stream: TextIO) -> None:
    """Write one of `TABLES` as CSV."""
    header, rows = TABLES[table]
    if rows is _frames:
        write_csv(stream, header.split(), ())
        stream.writelines(_frame_lines(site, site.id))
    else:
        write_csv(stream, header.split(), rows(site, site.id))


def export_pictures(site: Site, folder: Path) -> dict[str, int]:
    """Copy each labelled capture's picture into a folder named for its label. Returns how many each got."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(
            f"{folder} is in use, and an old picture there could be in the wrong class. Name a new folder."
        )
    labelled = [c for c in site.captures.all() if c.label and c.label != UNSURE and c.picture("plain")]
    if not labelled:
        raise InputError("No capture has a label yet. Label some with: edgeghost label")
    folder.mkdir(0o700, parents=True, exist_ok=True)
    target, counts, done = Folder(folder), dict[str, int](), set[int]()
    for capture in labelled:
        if capture.id not in done and capture.label and (picture := capture.picture("plain")):
            target.write(Path(_folder_name(capture.label), f"{site.id}-{capture.id}.jpg"), picture.read_bytes())
            counts[capture.label] = counts.get(capture.label, 0) + 1
            done.update(twin for twin, _ in site.labels.twins(capture.id))
    return counts


def _folder_name(label: str) -> str:
    """A class may be named anything, `../x` included."""
    name = "".join(quote(c, safe="") if c in '/\\:*?"<>|' or not c.isprintable() else c for c in label)
    return f"%2E{name[1:]}" if name.startswith(".") else name


def timestamp(time: float) -> str:
    """ISO 8601 in UTC, to the millisecond."""
    seconds, milliseconds = divmod(round(time * 1000), 1000)
    return f"{_second(seconds)}.{milliseconds:03}Z"


@lru_cache(maxsize=4)
def _second(seconds: int) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat()[:19]
