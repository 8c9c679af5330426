"""`evaluate` and `compare`: models on folders, tables and sites."""

from edgeghost.assess.assessment import Assessment, evaluate
from edgeghost.assess.contest import Contest, compare
from edgeghost.assess.table import TableOptions

__all__ = ["Assessment", "Contest", "TableOptions", "compare", "evaluate"]
