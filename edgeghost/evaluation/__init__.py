"""One weighted sweep, and all that follows from it."""
