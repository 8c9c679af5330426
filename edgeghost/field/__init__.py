"""From labels to figures and advice."""
