"""Spreadsheets. calamine reads their values, and openpyxl writes them."""

import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from sentifast.tables.arrays import Mixed, as_text, as_values, column_of, decoded, is_numeric, without_fillers
from sentifast.tables.blocks import BATCH_ROWS, Block
from sentifast.tables.extras import import_extra
from sentifast.tables.header import HEAD, Column, count_found, header_above, missing_column, note_title
from sentifast.tables.table import Table
from sentifast.targets import plain

MAX_ROWS, MAX_COLUMNS, MAX_CELL = 1_048_576, 16_384, 32_767  # Excel's limits
_DIGITS = 15  # that a spreadsheet keeps of a number
_PADDED = r"0[0\\ -]*0"  # a number format such as 00000 or 000-0000
_PADDED_IN_ODS = rb'number:min-integer-digits="(?![01]")'
_STYLE_FILES = ("xl/styles.xml", "styles.xml", "content.xml")  # of an .xlsx file, and then of an .ods file
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
Rows = list[list[Any]]


def read_workbook(path: Path, wanted: Sequence[Column], sheet: str | None, batch_rows: int | None) -> Table:
    sheets = _read_sheets(path, sheet)
    starts, candidates = {}, []
    for name, rows in sheets.items():
        start = next((at for at, cells in enumerate(rows[:HEAD]) if count_found(cells, wanted) == len(wanted)), None)
        if start is None:
            candidates += rows[:HEAD]
        elif header := header_above(rows[:start], rows[start], wanted):
            candidates.append(list(header))
        else:
            starts[name] = start
    if not starts:
        raise missing_column(str(path), candidates, wanted)
    if len(starts) > 1:
        raise ValueError(f"{path} has such a table in several sheets ({', '.join(starts)}); choose one with --sheet")
    [(name, start)] = starts.items()
    rows = sheets[name]
    _restore_leading_zeros(path, name, rows)
    note_title(str(path), (" ".join(str(cell) for cell in cells if cell is not None) for cells in rows[:start]))
    names = ["" if cell is None else str(cell).strip() for cell in rows[start]]
    return Table(str(path), names, without_fillers(str(path), names, _blocks(rows, start, batch_rows)), "row")


def _blocks(rows: Rows, header_at: int, batch_rows: int | None) -> Iterator[Block]:
    body, size = rows[header_at + 1 :], batch_rows or BATCH_ROWS
    columns = [column_of(cells) for cells in zip(*body, strict=True)]
    numbers = range(header_at + 2, len(rows) + 1)
    for start in range(0, len(body), size):
        yield [column[start : start + size] for column in columns], numbers[start:].__getitem__


def _read_sheets(path: Path, sheet: str | None) -> dict[str, Rows]:
    calamine = import_extra("python_calamine", "xlsx")

    def value(cell: Any) -> Any:
        if isinstance(cell, float) and cell.is_integer() and abs(cell) <= 2**53:
            return int(cell)  # a workbook stores 5 as 5.0
        return cell.value if isinstance(cell, calamine.CellError) else cell

    def rows_of(name: str) -> Rows:
        cells = workbook.get_sheet_by_name(name, load_merged_cells=False)
        rows = cells.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
        return [list(map(value, row)) for row in rows]

    try:
        with open(path, "rb") as file:
            workbook = calamine.CalamineWorkbook.from_filelike(file)
        sheets = {name: rows_of(name) for name in workbook.sheet_names if sheet is None or plain(name) == plain(sheet)}
    except calamine.CalamineError as error:
        raise ValueError(f"{path} is not a whole workbook ({error})") from error
    if not sheets:
        raise ValueError(f"{path} has no sheet {sheet!r}; its sheets are {', '.join(workbook.sheet_names)}")
    return sheets


def _restore_leading_zeros(path: Path, sheet: str, rows: Rows) -> None:
    """A postcode shown as 00501 is stored as 501 and a format. Only openpyxl, which is far slower, reads formats."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        styles = b"".join(archive.read(name) for name in archive.namelist() if name in _STYLE_FILES)
    if re.search(_PADDED_IN_ODS, styles):
        message = "numbers that are shown with leading zeros are read without them; save it as .xlsx to keep those"
        warnings.warn(f"{path}: {message}", stacklevel=2)
    if not re.search(f'formatCode="{_PADDED}"'.encode(), styles):
        return
    with open(path, "rb") as file, warnings.catch_warnings(action="ignore"):  # of features that it cannot write back
        formatted = import_extra("openpyxl", "xlsx").load_workbook(file, read_only=True, data_only=True)[sheet]
        formatted.reset_dimensions()
        for cells, shown in zip(rows, formatted.iter_rows(), strict=False):
            for at, (cell, style) in enumerate(zip(cells, shown, strict=False)):
                if type(cell) is int and cell >= 0 and re.fullmatch(_PADDED, style.number_format or ""):
                    cells[at] = str(cell).zfill(style.number_format.count("0"))


class WorkbookWriter:
    """One sheet. Numbers and dates keep their types, and text is marked as text, so that none of it is a formula."""

    def __init__(self, file: IO[bytes]) -> None:
        self._openpyxl = import_extra("openpyxl", "xlsx")
        self._file = file
        self._workbook = self._openpyxl.Workbook(write_only=True)
        self._sheet = self._workbook.create_sheet("results")
        self._sheet.freeze_panes = "A2"
        self._n_rows = 0

    def write(self, data: pa.RecordBatch) -> None:
        if max(self._n_rows, 1) + len(data) > MAX_ROWS or data.num_columns > MAX_COLUMNS:
            raise ValueError(f"a sheet holds {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns; write .csv or .parquet")
        header = [] if self._n_rows else [data.schema.names]
        for values in (*header, *zip(*map(_cell_values, data.columns), strict=True)):
            self._n_rows += 1
            self._sheet.append([self._cell(value) for value in values])

    def _cell(self, value: Any) -> Any:
        if isinstance(value, int | Decimal) and len(Decimal(value).normalize().as_tuple().digits) > _DIGITS:
            value = str(value)  # as a number, a long identifier would lose its last digits
        if value is None or isinstance(value, int | float | Decimal | date):
            return value
        if len(text := _NOT_IN_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", value)) > MAX_CELL:
            raise ValueError(
                f"row {self._n_rows} has a cell past a sheet's {MAX_CELL:,} characters; write .csv instead"
            )
        cell = self._openpyxl.cell.WriteOnlyCell(self._sheet, text)
        cell.data_type = "s"
        return cell

    def close(self) -> None:
        self._workbook.save(self._file)


def _cell_values(column: pa.Array) -> list[Any]:
    column = decoded(column)
    kind = column.type
    if pa.types.is_timestamp(kind) and kind.tz is None:
        return as_values(column.cast(pa.timestamp("us"), safe=False))
    if is_numeric(kind) or pa.types.is_boolean(kind) or pa.types.is_date(kind):
        return as_values(column)
    texts = as_text(column).to_pylist()
    if isinstance(kind, Mixed):
        values = as_values(column)
        return [value if isinstance(value, int | float) else text for value, text in zip(values, texts, strict=True)]
    return texts
