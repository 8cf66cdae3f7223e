"""Open a file, a folder or standard input as a Table."""

import bz2
import gzip
import io
import json
import lzma
import os
import re
import sys
import warnings
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from importlib import import_module
from itertools import chain, islice
from pathlib import Path
from typing import Any

from sentifast.tables.cells import plain
from sentifast.tables.delimited import Namer, has_header, read_delimited
from sentifast.tables.table import HEAD, Column, Row, Table, count_found, missing_column, name_key, note_title

StrPath = str | os.PathLike[str]
FORMATS = {
    "csv": (".csv", ".tsv", ".tab"),
    "jsonl": (".jsonl", ".ndjson", ".json"),
    "lines": (),
    "parquet": (".parquet", ".pq"),
    "xlsx": (".xlsx", ".xlsm", ".xls", ".ods"),
}
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_UNLABELLED_FOLDERS = ("unsup", "unlabeled", "unlabelled", "unrated")
_NAMES = re.compile(r'("?\w[\w .-]{0,40}"?)?([,;\t]"?[^\W\d][\w .-]{0,40}"?)+')
_KEY_SEARCH = 100_000  # JSON records to search for a key that the first ones leave out


@contextmanager
def open_table(
    path: StrPath,
    wanted: Sequence[Column],
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
    namer: Namer | None = None,
) -> Iterator[Table]:
    """The table in `path` ("-" for standard input) that has all the `wanted` columns.

    Without a `format` or a known extension the first line decides. If "text" is the only column wanted and that
    line is no header, each line is a text. A `namer` lets a CSV file go without a header.
    """
    file = Path(path)
    suffix = (file.with_suffix("") if file.suffix.lower() in _OPENERS else file).suffix.lower()
    format = format or next((name for name, suffixes in FORMATS.items() if suffix in suffixes), None)
    if path == "-" and format in ("parquet", "xlsx"):
        raise ValueError(f"{format} cannot be read from standard input; name the file")
    with closing(text_lines(path, encoding)) as lines:
        if file.is_dir():
            table = _read_folder(file, encoding)
        elif format == "parquet":
            table = _read_parquet(file)
        elif format == "xlsx":
            table = _read_workbook(file, wanted, sheet)
        else:
            table = _read_text(_source(path), lines, wanted, format, namer)
        for column in wanted:
            table.index(column)
        yield table


def _source(path: StrPath) -> str:
    return "standard input" if path == "-" else str(path)


def text_lines(path: StrPath, encoding: str = "utf-8") -> Generator[str, None, None]:
    """Lines with their endings, unpacked as the extension says."""
    opener = _OPENERS.get(Path(path).suffix.lower(), open)
    file = io.TextIOWrapper(sys.stdin.buffer if path == "-" else opener(path, "rb"), encoding, newline="")
    try:
        first = file.readline().removeprefix("\ufeff")
        if 3 * first.count("\0") > len(first):
            raise UnicodeError("zero bytes")
        yield from filter(None, chain([first], file))
    except UnicodeError as error:
        raise ValueError(
            f"{_source(path)} is not {encoding} text; save it as UTF-8, or give --encoding (such as cp1252 or utf-16)"
        ) from error
    except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
        raise ValueError(f"{_source(path)} is truncated or damaged ({error})") from error
    finally:
        file.detach() if path == "-" else file.close()


def _read_text(
    source: str, lines: Iterator[str], wanted: Sequence[Column], format: str | None, namer: Namer | None
) -> Table:
    head = []
    for line in lines:
        head.append(line)
        if line.strip():
            break
    first, lines = "".join(head).strip(), chain(head, lines)
    if format == "jsonl" or (format is None and first.startswith(('{"', '[{"'))):
        return _read_json(source, lines, wanted, is_array=first.startswith("["))
    if format == "lines" or (format is None and list(wanted) == ["text"] and not has_header(first, wanted)):
        return Table(source, ["text"], _plain_lines(source, lines, None if format else len(head)))
    return read_delimited(source, lines, wanted, namer)


def _plain_lines(source: str, lines: Iterator[str], first: int | None) -> Iterator[Row]:
    """If the format was judged by line `first`, signs of a table are an error. A live pipe allows no look ahead."""
    for number, line in enumerate(lines, 1):
        text = line.rstrip("\r\n")
        if first and number <= HEAD and _NAMES.fullmatch(text) and (number == first or has_header(text, ["text"])):
            raise ValueError(
                f"{source}, line {number}: {text[:80]!r} looks like a table's header; name its column with --text, "
                "or give --input-format (csv or lines)"
            )
        yield number, [text]


def _read_json(source: str, lines: Iterator[str], wanted: Sequence[Column], is_array: bool) -> Table:
    table = Table(source, [], [], "record" if is_array else "line")
    places: dict[str, int] = {}

    def parse(text: str, number: int) -> Any:
        try:
            return json.loads(text.rstrip(), strict=False) if text.strip() else {}
        except json.JSONDecodeError as error:
            raise ValueError(f"{source}, line {number + error.lineno - 1}: not JSON ({error.msg})") from error

    def add_key(key: str, record: dict[str, Any]) -> None:
        """Another spelling of a known key is that column, unless one record has both."""
        twins = (i for i, name in enumerate(table.columns) if name not in record and name_key(name) == name_key(key))
        places[key] = next(twins, len(table.columns))
        if places[key] == len(table.columns):
            table.columns.append(key)

    def rows(records: Iterable[Any]) -> Iterator[Row]:
        for number, record in enumerate(records, 1):
            if not isinstance(record, dict):
                raise table.error(number, 'expected an object such as {"text": "..."}')
            for key in record:
                if key not in places:
                    add_key(key, record)
            cells = [None] * len(table.columns) if record else []
            for key, value in record.items():
                cells[places[key]] = value
            yield number, cells

    rest = rows(parse("".join(lines), 1) if is_array else (parse(line, n) for n, line in enumerate(lines, 1)))
    head, n_keys = [], 0
    for row in islice(rest, _KEY_SEARCH):
        head.append(row)
        if len(places) > n_keys and count_found(table.columns, wanted) == len(wanted):
            break
        n_keys = len(places)
    table.rows = chain(
        ((number, (cells + [None] * len(places))[: len(table.columns)]) for number, cells in head if cells), rest
    )
    return table


def import_extra(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ImportError(
            f"this needs {error.name}: run `pip install '.[{extra}]'` in sentifast's source folder"
        ) from error


def _read_parquet(path: Path) -> Table:
    parquet = import_extra("pyarrow.parquet", "parquet")
    try:
        file = parquet.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False)
    except ValueError as error:
        raise ValueError(f"{path} is not a whole Parquet file ({error})") from error
    batches = (zip(*(column.to_pylist() for column in batch.columns), strict=True) for batch in file.iter_batches(2048))
    return Table(str(path), file.schema_arrow.names, enumerate(map(list, chain.from_iterable(batches)), 1), "row")


def _read_workbook(path: Path, wanted: Sequence[Column], sheet: str | None) -> Table:
    calamine = import_extra("python_calamine", "xlsx")
    try:
        with open(path, "rb") as file:
            workbook = calamine.CalamineWorkbook.from_filelike(file)
        names = [name for name in workbook.sheet_names if sheet is None or plain(name) == plain(sheet)]
        sheets = {
            name: workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in names
        }
    except calamine.CalamineError as error:
        raise ValueError(f"{path} is not a whole workbook ({error})") from error
    if not sheets:
        raise ValueError(f"{path} has no sheet {sheet!r}; its sheets are {', '.join(workbook.sheet_names)}")
    headers = {}
    for name, rows in sheets.items():
        if found := [i for i, cells in enumerate(rows[:HEAD]) if count_found(cells, wanted) == len(wanted)]:
            headers[name] = found[0]
    if not headers:
        raise missing_column(str(path), (cells for rows in sheets.values() for cells in rows[:HEAD]), wanted)
    if len(headers) > 1:
        raise ValueError(f"{path} has such a table in several sheets ({', '.join(headers)}); choose one with --sheet")
    [(name, start)] = headers.items()
    # A workbook stores 5 as 5.0.
    rows = [[int(c) if isinstance(c, float) and c.is_integer() else c for c in cells] for cells in sheets[name]]
    note_title(str(path), (" ".join(map(str, cells)) for cells in rows[:start]))
    return Table(str(path), [str(c).strip() for c in rows[start]], enumerate(rows[start + 1 :], start + 2), "row")


def _read_folder(folder: Path, encoding: str) -> Table:
    """One text a file. Subfolders such as pos/ and neg/ name the labels."""

    def visible(parent: Path) -> list[Path]:
        return sorted(p for p in parent.iterdir() if p.name[0] != "." and p.name not in ("Thumbs.db", "desktop.ini"))

    def rows(parents: list[Path]) -> Iterator[Row]:
        for number, path in enumerate(chain.from_iterable(map(visible, parents)), 1):
            if path.is_dir():
                raise ValueError(f"{path.parent} holds folders, not texts; name the folder just above pos/ and neg/")
            labelled = path.parent != folder and plain(path.parent.name) not in _UNLABELLED_FOLDERS
            text = "".join(text_lines(path, encoding))
            yield number, [str(path.relative_to(folder)), text, path.parent.name if labelled else ""]

    entries = visible(folder)
    classes = [path for path in entries if path.is_dir()]
    if classes and len(entries) > len(classes):
        warnings.warn(f"{folder}: skipped {len(entries) - len(classes):,} file(s) outside its subfolders", stacklevel=2)
    return Table(str(folder), ["file", "text", "label"], rows(classes or [folder]), "file")
