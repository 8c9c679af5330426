"""The only code that deletes from a site: eviction to make room, and `forget`."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass

from edgeghost.errors import InputError
from edgeghost.site.scores import FRAME
from edgeghost.site.store import Site

_LISTED = "(SELECT value FROM json_each(?))"
_EVICTABLE = "capture NOT IN (SELECT capture FROM labels) AND capture NOT IN (SELECT id FROM captures WHERE NOT closed)"


@dataclass(frozen=True)
class Usage:
    """Bytes that the site takes."""

    database: int
    pictures: int
    models: int

    @property
    def total(self) -> int:
        return self.database + self.pictures + self.models


def usage(site: Site) -> Usage:
    """Measure a site without walking its pictures."""
    pages = site.db.value("PRAGMA page_count") - site.db.value("PRAGMA freelist_count")
    return Usage(
        pages * site.db.value("PRAGMA page_size"),
        int(site.db.value("SELECT total(bytes) FROM pictures")),
        sum(file.stat().st_size for model in site.models.all() for file in model.path.rglob("*")),
    )


def evictable(site: Site) -> int:
    """The bytes of unlabelled pictures and of frame scores."""
    pictures = site.db.value(f"SELECT total(bytes) FROM pictures WHERE {_EVICTABLE}")
    return int(pictures + site.db.value("SELECT total(length(frames)) FROM scores"))


def evict_pictures(site: Site, order: Sequence[int], size: int) -> int:
    """Delete captures' pictures, in order, until `size` bytes are free. Returns the bytes freed.

    A capture that was ever labelled keeps them, even if the label came after `order` was made.
    """
    freed, names = 0, []
    with site.db.writing():
        for capture in order:
            if freed >= size:
                break
            remove = f"DELETE FROM pictures WHERE capture = ? AND {_EVICTABLE} RETURNING plain, peak, bytes"
            for plain, peak, taken in site.db.rows(remove, capture):
                names += [plain, peak]
                freed += taken
        if names:
            site.revise()
    site.folder.remove(names)
    return freed


def evict_scores(site: Site, size: int) -> None:
    """Delete about `size` bytes of the frame scores that were logged first."""
    while size > 0:
        # In steps, so that a full disk has room for the transaction and a label needn't wait for it.
        with site.db.writing():
            last = taken = 0
            for block, length in site.db.rows("SELECT id, length(frames) FROM scores ORDER BY id LIMIT 1000"):
                if taken < size:
                    last, taken = block, taken + length
            if not taken:
                break
            site.db.change("DELETE FROM scores WHERE id <= ?", last)
            site.set_note("evicted frames", site.scores.evicted() + taken // FRAME.size)
        size -= taken
        site.db.compact()


@dataclass(frozen=True)
class Forgetting:
    """What `forget` would remove."""

    run: int | None
    captures: list[int]
    labels: int
    survivors: list[int]
    """The other runs that scored the same photos or video, and so keep their own copies and labels."""


def plan_forgetting(site: Site, *, run: int | None = None, capture: int | None = None) -> Forgetting:
    """A run with all that it logged; or one capture, with the same photo or clip under other models."""
    if run is not None and capture is None:
        site.runs.get(run)
        # What a later run of the same file also scored passes to that run.
        rows = site.db.rows(
            "SELECT id FROM captures WHERE run = ?1 AND id NOT IN (SELECT capture FROM scores WHERE run != ?1)", run
        )
        busy = any(each.id == run for each in site.runs.running())
    elif capture is not None and run is None:
        busy = not site.captures.get(capture).closed
        rows = [(capture,), *site.labels.twins(capture)]
    else:
        raise InputError("Say what to forget: either --run N or --capture ID.")
    if busy:
        raise InputError("That is still being recorded. Wait for it to end, or stop the run.")
    captures = [row[0] for row in rows]
    labelled = site.db.value(
        f"SELECT count(DISTINCT capture) FROM labels WHERE capture IN {_LISTED}", json.dumps(captures)
    )
    survivors = site.db.rows(
        """
        WITH own AS (SELECT id FROM captures WHERE run = ?1 UNION SELECT capture FROM scores WHERE run = ?1)
        SELECT twin.run FROM captures AS one JOIN captures AS twin USING (origin, offset, duration)
        WHERE one.id IN own AND twin.run != ?1
        UNION SELECT run FROM scores WHERE capture IN own AND run != ?1
        """,
        run,
    )
    return Forgetting(run, captures, labelled, [row[0] for row in survivors])


def forget(site: Site, plan: Forgetting) -> None:
    """Remove captures for good, with their pictures, labels and frame scores."""
    db, listed = site.db, json.dumps(plan.captures)
    with db.writing():
        pictures = db.rows(f"DELETE FROM pictures WHERE capture IN {_LISTED} RETURNING plain, peak", listed)
        for table, key in [("labels", "capture"), ("skips", "capture"), ("scores", "capture"), ("captures", "id")]:
            db.change(f"DELETE FROM {table} WHERE {key} IN {_LISTED}", listed)
        strays = None if plan.run is None else _forget_run(site, plan.run)
        site.revise()
    site.folder.remove(name for pair in pictures for name in pair)
    if strays:
        shutil.rmtree(site.path / strays, ignore_errors=True)
    db.compact()


def _forget_run(site: Site, run: int) -> str | None:
    """Returns the run's folder of pictures, unless a capture still uses it."""
    db, folder = site.db, site.runs.get(run).picture_folder
    db.change("DELETE FROM scores WHERE run = ?", run)
    db.change("DELETE FROM events WHERE run = ?", run)
    db.change(
        "UPDATE captures SET run = heir FROM (SELECT capture, min(run) AS heir FROM scores GROUP BY capture)"
        " WHERE capture = captures.id AND captures.run = ?",
        run,
    )
    db.change("DELETE FROM runs WHERE id = ?", run)
    return None if db.value("SELECT 1 FROM pictures WHERE plain LIKE ?", f"{folder}/%") else folder
