"""Users' tables, as people really save them, read one row at a time."""

from sentifast.tables.sources import FORMATS as FORMATS
from sentifast.tables.sources import open_table as open_table
from sentifast.tables.table import Column as Column
from sentifast.tables.table import Table as Table
