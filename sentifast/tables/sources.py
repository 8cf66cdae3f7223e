"""Open a file, a folder or standard input as a Table. Each format's reader, and with it pyarrow, loads when needed."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path

from sentifast.runtime import StrPath
from sentifast.tables.delimited import Namer, is_header, read_layout
from sentifast.tables.header import HEAD, Column, spellings
from sentifast.tables.table import Table
from sentifast.tables.text_files import OPENERS, TextFile, open_text
lazy from sentifast.tables.delimited_rows import read_rows
lazy from sentifast.tables.json_records import read_json
lazy from sentifast.tables.parquet import read_parquet
lazy from sentifast.tables.plain_texts import read_folder, read_lines
lazy from sentifast.tables.workbooks import read_workbook

FORMATS = {
    "csv": (".csv", ".tsv", ".tab"),
    "unquoted": (),
    "jsonl": (".jsonl", ".ndjson", ".json"),
    "lines": (),
    "parquet": (".parquet", ".pq"),
    "xlsx": (".xlsx", ".xlsm", ".xls", ".ods"),
}
_JSON_START = re.compile(r'(\[\s*)?\{\s*("|$)|\[\s*("|\]?$)')


@contextmanager
def open_table(
    path: StrPath,
    wanted: Sequence[Column],
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
    namer: Namer | None = None,
    may_be_lines: bool = False,
    batch_rows: int | None = None,
) -> Iterator[Table]:
    """The table in `path` ("-" for standard input) that has all the `wanted` columns.

    Without a `format` or a known extension the first line decides. If that is neither JSON nor a header, and "text"
    is the only column wanted or the file `may_be_lines`, each line is a text. A `namer` lets a CSV file go without a
    header. A batch holds a few megabytes, and no more than `batch_rows`.
    """
    file = Path(path)
    kind = format or _format_of(file)
    if path == "-" and kind in ("parquet", "xlsx"):
        raise ValueError(f"{kind} cannot be read from standard input; name the file")
    with ExitStack() as stack:
        if kind == "parquet":
            table = read_parquet(file, batch_rows)
        elif file.is_dir():
            table = read_folder(file, encoding, batch_rows)
        elif kind == "xlsx":
            table = read_workbook(file, wanted, sheet, batch_rows)
        else:
            text = stack.enter_context(open_text(path, encoding))
            kind = kind or _format_by_content(text, wanted, may_be_lines or list(wanted) == ["text"])
            table = _read_text(text, wanted, kind, format, namer, batch_rows)
        for column in wanted if table.has_header else ():
            table.index(column)
        yield table


def _format_of(file: Path) -> str | None:
    if file.is_dir() and any(part.suffix in FORMATS["parquet"] for part in file.rglob("*.p*q*")):
        return "parquet"
    suffix = (file.with_suffix("") if file.suffix.lower() in OPENERS else file).suffix.lower()
    return next((name for name, suffixes in FORMATS.items() if suffix in suffixes), None)


def _first_line(text: TextFile) -> str:
    return next(filter(None, map(str.strip, islice(text.peek(), HEAD))), "")


def _format_by_content(text: TextFile, wanted: Sequence[Column], may_be_lines: bool) -> str:
    first = _first_line(text)
    if _JSON_START.match(first):
        return "jsonl"
    return "lines" if may_be_lines and not is_header(first, wanted) else "csv"


def _read_text(
    text: TextFile, wanted: Sequence[Column], kind: str, format: str | None, namer: Namer | None, batch_rows: int | None
) -> Table:
    if kind == "jsonl":
        return read_json(text, wanted, _first_line(text).startswith("["), batch_rows)
    if kind == "lines":
        return read_lines(text, spellings(wanted[0])[0], format is not None, batch_rows)
    return read_rows(text, read_layout(text, wanted, namer), format, batch_rows)
