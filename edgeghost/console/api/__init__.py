"""The JSON API, one module a subject. Each route parses, calls the Python API and shows its result."""
