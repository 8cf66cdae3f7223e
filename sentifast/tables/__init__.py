"""Users' tables, as people really save them, read and written in batches of Arrow columns.

pyarrow is imported when the first table is opened, so that a program that opens none does not wait for it.
"""

from sentifast.tables.destinations import open_writer as open_writer
from sentifast.tables.extras import import_extra as import_extra
from sentifast.tables.header import Column as Column
from sentifast.tables.header import unique_names as unique_names
from sentifast.tables.sources import FORMATS as FORMATS
from sentifast.tables.sources import open_table as open_table
from sentifast.tables.table import Batch as Batch
from sentifast.tables.table import Table as Table
from sentifast.tables.text_files import text_lines as text_lines
