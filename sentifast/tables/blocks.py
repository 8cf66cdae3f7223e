"""The pieces in which readers hand over their rows."""

from collections.abc import Callable

lazy import pyarrow as pa

BATCH_CHARACTERS = 2**22  # about this much text is read at a time
BATCH_ROWS = 2**16
# One array for each column, and a function from a row's position in them to its line or row number in the file.
Block = tuple[list["pa.Array"], Callable[[int], int]]
