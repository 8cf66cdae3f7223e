"""Write batches as CSV, TSV or JSON Lines."""

import json
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentifast.tables.arrays import as_mask, as_text, as_values, is_numeric
from sentifast.tables.cells import FORMULA_STARTS

# A signed amount such as -5, -1,234.50, +5% or -$3. With no name or operator in it, it can run nothing.
_AMOUNT = r"^[+-][$€£¥]?[.,]?[0-9][0-9.,' \x{a0}\x{202f}]*([eE][+-]?[0-9]+)?[%$€£¥]? *$"
_STARTS_FORMULA = np.array([chr(byte) in FORMULA_STARTS for byte in range(256)])


class DelimitedWriter:
    """Unless `raw`, text that a spreadsheet would run as a formula gets an apostrophe in front.

    The lines are joined by Arrow's string kernels. Its CSV writer would put quotes around every cell of text, which
    `cut`, `awk` and many readers of TSV take for part of the value.
    """

    def __init__(self, file: IO[bytes], separator: str, raw: bool) -> None:
        self._file, self._separator, self._raw = file, separator, raw

    def write_header(self, names: list[str]) -> None:
        self._write_lines([pa.array([name]) for name in names])

    def write(self, data: pa.RecordBatch) -> None:
        if len(data):
            self._write_lines(data.columns)

    def close(self) -> None:
        pass

    def _write_lines(self, columns: list[pa.Array]) -> None:
        *cells, last = map(self._cells, columns)
        lines = pc.binary_join_element_wise(*cells, pc.binary_join_element_wise(last, "", "\n"), self._separator)
        self._file.write(_contents(lines)[1].data)
        self._file.flush()

    def _cells(self, column: pa.Array) -> pa.StringArray:
        cells = as_text(column).fill_null("")
        if is_numeric(column.type):
            return cells
        if not self._raw and (is_formula := _formulas(cells)).any():
            cells = pc.binary_join_element_wise(_where(is_formula, "'"), cells, "")
        if (needs_quotes := _holding(cells, self._separator + '"\r\n')).any():
            quotes = _where(needs_quotes, '"')
            cells = pc.binary_join_element_wise(quotes, pc.replace_substring(cells, '"', '""'), quotes, "")
        return cells


def _contents(cells: pa.StringArray) -> tuple[np.ndarray, np.ndarray]:
    """Where each cell starts and the last one ends, and all their bytes."""
    _, offsets, data = cells.buffers()
    bounds = np.frombuffer(offsets, np.int32)[cells.offset : cells.offset + len(cells) + 1]
    return bounds - bounds[0], np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]]


def _holding(cells: pa.StringArray, characters: str) -> np.ndarray:
    """Which cells hold any of these ASCII characters. One pass over all the bytes is faster than a search in each."""
    bounds, data = _contents(cells)
    hits = np.zeros(len(data), bool)
    for code in characters.encode():
        hits |= data == code
    return np.diff(np.searchsorted(np.flatnonzero(hits), bounds)) > 0


def _formulas(cells: pa.StringArray) -> np.ndarray:
    bounds, data = _contents(cells)
    found = np.diff(bounds) > 0
    starts = bounds[:-1][found]
    first_bytes = data[starts]
    starts_formula = _STARTS_FORMULA[first_bytes]
    found[found] = starts_formula
    if found.any():
        found[found] = ~as_mask(pc.match_substring_regex(pc.filter(cells, found), _AMOUNT))
    return found


def _where(mask: np.ndarray, mark: str) -> pa.StringArray:
    return pc.if_else(mask, mark, "")


class JsonLinesWriter:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def write(self, data: pa.RecordBatch) -> None:
        encode, names = json.JSONEncoder(default=str).encode, data.schema.names
        columns = (as_text(column) if pa.types.is_temporal(column.type) else column for column in data.columns)
        rows = zip(*map(as_values, columns), strict=True)
        self._file.write("".join(encode(dict(zip(names, row, strict=True))) + "\n" for row in rows).encode())
        self._file.flush()

    def close(self) -> None:
        pass
