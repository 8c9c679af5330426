"""Users' tables in, and safe CSV out."""

from edgeghost.tables.reading import read_table
from edgeghost.tables.table import Table
from edgeghost.tables.writing import write_csv

__all__ = ["Table", "read_table", "write_csv"]
