"""Reviewing in the terminal, one key a capture."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console, Group, RenderableType
from rich.text import Text

from edgeghost.classes import NEITHER, UNSURE, Classes
from edgeghost.errors import EdgeGhostError
from edgeghost.field.reporting import report
from edgeghost.field.review import next_captures
from edgeghost.report.pixels import PictureRow
from edgeghost.report.text import printable
from edgeghost.site import Capture, Site

SKIP, UNDO, LOOK, QUIT = "s", "z", " ", "q"
_SYNONYMS = {"\x7f": UNDO, "\b": UNDO, "\t": LOOK, "\x1b": QUIT, "\x04": QUIT}
_ESCAPE_SEQUENCE = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|O?.)")  # The left arrow ends in D, which is no dog.
MOST_KEYS = 9
TEXT_ROWS = 7


def label_keys(classes: Classes) -> dict[str, str]:
    """A key for each label: its first letter where that is free, else its number."""
    labels = list(classes.labels)
    if len(labels) > MOST_KEYS:
        labels = [*(label for label in labels[: MOST_KEYS - 2] if label not in (NEITHER, UNSURE)), NEITHER, UNSURE]
    keys: dict[str, str] = {}
    for number, label in enumerate(labels, 1):
        letter = label[:1].lower()
        free = letter.isascii() and letter.isalpha() and letter not in (*keys, SKIP, UNDO, QUIT)
        keys[letter if free else str(number)] = label
    return keys


class Review:
    """The queue's captures, one at a time. The model's answer shows only once the label is given."""

    def __init__(self, site: Site) -> None:
        self._site, self._model = site, site.models.get()
        self._keys = label_keys(self._model.classes)
        self._console = Console()
        self._view = 0
        self._said = ""
        self.labelled: list[int] = []
        self.capture = self._next()

    def run(self) -> None:
        """Take keys until the reviewer quits."""
        with _keys() as pressed, self._console.screen() as screen:
            screen.update(self._draw())
            for key in pressed:
                if key == QUIT:
                    return
                try:
                    self._press(key)
                except EdgeGhostError as error:
                    self._said = f"NOT SAVED. {error}"
                screen.update(self._draw())

    def _press(self, key: str) -> None:
        capture = self.capture
        if key == UNDO and self.labelled:
            self._site.labels.undo(self.labelled[-1])
            self.capture = self._site.captures.get(self.labelled.pop())
            self._said = f"Took back the label of capture {self.capture.id}."
        elif capture is None:
            self.capture = self._next()
        elif key == LOOK:
            self._view += 1
        elif key == SKIP:
            self._site.labels.skip(capture.id)
            self._said, self.capture = f"Skipped capture {capture.id}; it will come back.", self._next()
        elif label := self._keys.get(key):
            self._site.labels.add([(capture.id, label)])
            self.labelled.append(capture.id)
            self._said = f"Saved: capture {capture.id} is {label}. The model gave it {capture.score:.2f}."
            self.capture = self._next()

    def _next(self) -> Capture | None:
        self._view = 0
        return next(map(self._site.captures.get, next_captures(self._site, 1, self._model.id)), None)

    def _draw(self) -> RenderableType:
        choices = [f"{key} {label}" for key, label in self._keys.items()]
        actions = [f"{SKIP} skip", f"{UNDO} undo", "space enlarge", f"{QUIT} quit"]
        keys = Text(printable("  ".join(choices)), "bold").append(f"  │  {'  '.join(actions)}", "not bold")
        lines = [*self._matrix(), Text(printable(self._said), "cyan"), keys]
        if self.capture is None:
            return Group(Text("Nothing is waiting. Any key looks again.", "bold"), *lines)
        return Group(Text(f"Capture {self.capture.id}: what is in it?", "bold"), self._pictures(self.capture), *lines)

    def _pictures(self, capture: Capture) -> RenderableType:
        paths = list(dict.fromkeys(filter(None, (capture.picture("plain"), capture.picture("peak")))))
        view = ([paths] + [[path] for path in paths])[self._view % (len(paths) + 1)]
        try:
            return PictureRow(view, rows=self._console.height - TEXT_ROWS) if view else "Its pictures are gone."
        except EdgeGhostError as error:
            return Text(printable(str(error)))

    def _matrix(self) -> list[Text]:
        so_far = report(self._site, model_id=self._model.id)
        cells, target = so_far.evaluation.confusion, printable(self._model.classes.target)
        width = len(target) + 12
        return [
            Text(f"{'labelled':{width}}{'alarm':>9}{'no alarm':>12}", "dim"),
            Text(f"{f'really {target}':{width}}{cells.tp:>6,.0f} TP{cells.fn:>9,.0f} FN"),
            Text(f"{f'really not {target}':{width}}{cells.fp:>6,.0f} FP{cells.tn:>9,.0f} TN"),
        ]


@contextmanager
def _keys() -> Iterator[Iterator[str]]:
    """Keys as they are pressed. The terminal stays in one mode throughout, so none is lost between captures."""
    import termios
    import tty

    def read() -> Iterator[str]:
        while typed := os.read(terminal, 1024).decode(errors="ignore"):
            for key in _ESCAPE_SEQUENCE.sub("", typed).lower():
                yield _SYNONYMS.get(key, key)

    terminal = sys.stdin.fileno()
    before = termios.tcgetattr(terminal)
    tty.setcbreak(terminal)
    try:
        yield read()
    finally:
        termios.tcsetattr(terminal, termios.TCSAFLUSH, before)
