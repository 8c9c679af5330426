"""Users' text, made safe for a terminal or a chart."""


def printable(text: str) -> str:
    """Text with its control characters spelt out, so that a file name can't steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else c.encode("unicode_escape").decode() for c in text)
