"""Results go to standard output or a file; notes and progress go to standard error."""

import csv
import json
import math
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any

import click

from sentifast.highlight import printable
from sentifast.tables.cells import spreadsheet_safe

ROW_SUFFIXES = (".csv", ".tsv", ".jsonl", ".txt", "")


def note(message: str) -> None:
    click.echo(printable(message), err=True)


def on_terminal() -> bool:
    return sys.stderr.isatty()


@contextmanager
def progress(description: str) -> Iterator[Callable[[int], object]]:
    """A function that adds to a running count of rows, shown only on a terminal."""
    if not on_terminal():
        yield lambda count: None
        return
    from tqdm import tqdm

    with tqdm(desc=description, unit=" rows", unit_scale=True, leave=False, delay=0.5) as bar:
        yield bar.update


def _strict(value: Any) -> Any:
    """`value` in the types of strict JSON, which has no NaN."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, Mapping):
        return {str(key): _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def to_json(value: Any) -> str:
    return json.dumps(_strict(value), default=str)


def show_json(value: Any) -> None:
    click.echo(to_json(value))


def show(line: str = "") -> None:
    click.echo(printable(line))


def show_table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns for people: text to the left, numbers to the right."""
    rows = list(rows)
    numeric = [any(isinstance(row[i], int | float) for row in rows) for i in range(len(header))]
    lines = [[f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = zip(line, widths, numeric, strict=True)
        show("  ".join(cell.rjust(width) if right else cell.ljust(width) for cell, width, right in cells).rstrip())


class RowWriter:
    """Rows as CSV, TSV or JSON Lines. Unless `raw`, text that starts like a formula is marked as text."""

    def __init__(self, file: IO[str], suffix: str, raw: bool) -> None:
        self.file, self.as_json, self.raw = file, suffix == ".jsonl", raw
        # With CRLF as the line ending, the csv module quotes a lone CR or LF inside a cell.
        self.writer = csv.writer(_UnixLines(file), delimiter="\t" if suffix == ".tsv" else ",")
        self.header: list[str] | None = None

    def write(self, columns: list[str], rows: Iterable[list[Any]]) -> None:
        keys = unique_names(columns)
        if self.as_json:
            self.file.writelines(to_json(dict(zip(keys, row, strict=True))) + "\n" for row in rows)
        else:
            if self.header is None:
                self.header = keys
                self.writer.writerow(map(self._cell, columns))
            elif keys != self.header:
                if new := [key for key in keys if key not in self.header]:
                    raise ValueError(f"the column {new[0]!r} first appears after the header was written; use --json")
                places = [keys.index(key) if key in keys else None for key in self.header]
                rows = ([None if place is None else row[place] for place in places] for row in rows)
            self.writer.writerows(map(self._cell, row) for row in rows)
        self.file.flush()

    def _cell(self, value: Any) -> Any:
        if isinstance(value, list | dict):
            return to_json(value)
        return value if self.raw else spreadsheet_safe(value)


class _UnixLines:
    def __init__(self, file: IO[str]) -> None:
        self.file = file

    def write(self, record: str) -> None:
        self.file.write(record[:-2] + "\n")


def unique_names(names: Iterable[str]) -> list[str]:
    """Number the repeats: label, label_2, label_3."""
    unique: dict[str, None] = {}
    for name in names:
        candidate, count = name, 1
        while candidate in unique:
            count += 1
            candidate = f"{name}_{count}"
        unique[candidate] = None
    return list(unique)


@contextmanager
def open_rows(path: str, as_json: bool, raw: bool = False) -> Iterator[RowWriter]:
    """Write to standard output ("-"), or to a file that appears only once it is whole."""
    from sentifast.storage import atomic_write

    suffix = ".jsonl" if as_json else Path(path).suffix.lower()
    if suffix not in ROW_SUFFIXES:
        raise ValueError(f"cannot write {suffix} files; end the output's name in .csv, .tsv or .jsonl")
    target: AbstractContextManager[IO[str]] = nullcontext(sys.stdout) if path == "-" else atomic_write(path, "w")
    with target as file:
        yield RowWriter(file, suffix, raw)
