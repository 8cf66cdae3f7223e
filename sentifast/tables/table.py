"""What every reader returns, and how columns are found by name."""

import re
import textwrap
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sentifast.tables.cells import is_blank, plain

Column = str | tuple[str, ...]  # a name, or the names to try in turn
Row = tuple[int, list[Any]]  # a line or row number, and its cells
HEAD = 50  # how far down a header may be


def spellings(column: Column) -> tuple[str, ...]:
    return (column,) if isinstance(column, str) else column


def name_key(name: Any) -> str:
    return re.sub(r"[ _\-\ufeff]", "", plain(name))


def _matches(names: Sequence[Any], column: Column) -> list[int]:
    keys = [name_key(name) for name in names]
    for spelling in spellings(column):
        key = name_key(spelling)
        if found := [i for i, name in enumerate(names) if name == spelling] or [
            i for i, other in enumerate(keys) if other == key
        ]:
            return found
    return []


def count_found(names: Sequence[Any], wanted: Sequence[Column]) -> int:
    return sum(bool(_matches(names, column)) for column in wanted)


def missing_column(source: str, candidates: Iterable[Sequence[Any]], wanted: Sequence[Column]) -> ValueError:
    """The error that lists the columns found, taken from the candidate row that is most like a header."""

    def likeness(cells: Sequence[Any]) -> tuple[int, int, int]:
        names = [str(cell) for cell in cells if not is_blank(cell)]
        return count_found(names, wanted), min(len(names), 2), all(len(name) < 60 for name in names)

    names = [str(cell) for cell in max(candidates, key=likeness, default=[]) if not is_blank(cell)]
    if not names:
        return ValueError(f"{source} is empty")
    absent = " or ".join(repr(spellings(column)[0]) for column in wanted if not _matches(names, column))
    found = ", ".join(repr(name[:60]) for name in names[:100])
    return ValueError(f"{source} has no column {absent}; its columns are {found}")


def note_title(source: str, lines: Iterable[str]) -> None:
    if title := [line for line in lines if line.strip(",;|\t\r\n ")]:
        start = textwrap.shorten(title[0], 60)
        warnings.warn(f"{source}: skipped {len(title)} line(s) above the table, from {start!r}", stacklevel=2)


@dataclass
class Table:
    """Iterating gives each row once, as (number, cells). JSON Lines add to `columns` when a new key turns up."""

    source: str
    columns: list[str]
    rows: Iterable[Row]
    unit: str = "line"

    def find(self, column: Column) -> int | None:
        found = _matches(self.columns, column)
        if len(found) > 1:
            raise ValueError(f"{self.source} has {len(found)} columns named {self.columns[found[0]]!r}; rename one")
        return found[0] if found else None

    def index(self, column: Column) -> int:
        if (index := self.find(column)) is None:
            raise missing_column(self.source, [self.columns], [column])
        return index

    def error(self, number: int, problem: object) -> ValueError:
        return ValueError(f"{self.source}, {self.unit} {number}: {problem}")

    def __iter__(self) -> Iterator[Row]:
        skipped = 0
        for row in self.rows:
            cells = row[1]
            if len(cells) == len(self.columns) == 1:  # a lone cell is a text, even if empty: results must line up
                yield row
            elif all(map(is_blank, cells)) or cells == self.columns:
                skipped += 1
            else:
                yield row if len(cells) == len(self.columns) else self._fitted(*row)
        if skipped:
            warnings.warn(f"{self.source}: skipped {skipped:,} empty row(s) or repeats of the header", stacklevel=2)

    def _fitted(self, number: int, cells: list[Any]) -> Row:
        """Only separators at the end of the row or of the header may differ."""
        width = len(self.columns)
        if not all(map(is_blank, cells[width:] + self.columns[len(cells) :])):
            advice = "; a cell that holds the separator needs double quotes around it" * (len(cells) > width)
            raise self.error(number, f"{len(cells)} cell(s) where the table has {width} columns{advice}")
        return number, (cells + [""] * width)[:width]
