"""Results go to standard output; progress and messages go to standard error."""

import json
import sys

from edgeghost.report.text import printable


def say(message: str) -> None:
    """Tell the person something that isn't the result."""
    print(printable(message), file=sys.stderr)


def print_json(result: object) -> None:
    """Print a result for a program to read."""
    print(json.dumps(result, indent=2, allow_nan=False))


def print_result(result: object, text: str, *, as_json: bool) -> None:
    """Print a short result, as JSON or as the sentence that says the same."""
    if as_json:
        print_json(result)
    else:
        print(printable(text))
