"""Expected failures. Each message is a line or two that names the cause and the remedy."""


class EdgeGhostError(Exception):
    """The base of every failure that a user can put right."""


class InputError(EdgeGhostError):
    """A value, option or setting that makes no sense."""


class ModelError(EdgeGhostError):
    """A model that can't be loaded, understood or run."""


class SourceError(EdgeGhostError):
    """A camera, stream, video or photo that can't be read."""


class TableError(EdgeGhostError):
    """A table that can't be read, or that could mean two things."""


class SiteError(EdgeGhostError):
    """A site that is missing, damaged, too new or not writable."""
