"""CSV and TSV. The wanted column names tell which line is the header and which separator is right."""

import csv
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from itertools import islice, tee
from typing import Any

from sentifast.tables.table import HEAD, Column, Row, Table, count_found, missing_column, note_title, spellings

SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"  # in a file of one column, commas are text
# Given a row of a file with no header, the names of its columns; None if it does not look like data.
Namer = Callable[[list[str]], tuple[str, ...] | None]


def _first_record(lines: Iterable[str], separator: str) -> list[str]:
    with suppress(csv.Error):
        return next(csv.reader(islice(lines, HEAD), delimiter=separator, skipinitialspace=True), [])
    return []


def has_header(line: str, wanted: Sequence[Column]) -> bool:
    return any(count_found(_first_record([line], separator), wanted) == len(wanted) for separator in SEPARATORS)


def read_delimited(source: str, lines: Iterator[str], wanted: Sequence[Column], namer: Namer | None = None) -> Table:
    (lines,) = tee(lines, 1)  # a tee can be copied, to look ahead in a stream
    start = copy(lines)
    head: list[str] = []
    candidates: list[list[str]] = []
    while len(head) < HEAD and (line := next(copy(lines), None)) is not None:
        splits = {separator: _first_record(copy(lines), separator) for separator in SEPARATORS}
        separator = max(splits, key=lambda mark: (count_found(splits[mark], wanted), len(splits[mark])))
        if count_found(splits[separator], wanted) == len(wanted):
            note_title(source, head)
            width = len(splits[separator])
            separator = separator if width > 1 else _NO_SEPARATOR
            rows = _records(source, lines, len(head), separator, width, spaced=separator + " " in line)
            return Table(source, [name.strip() for name in next(rows)[1]], rows)
        if len(splits[separator]) > 1 or not candidates:
            candidates.append(splits[separator])
        head.append(next(lines))
    if namer and (table := _without_header(source, start, head, wanted, namer)):
        return table
    raise missing_column(source, candidates, wanted)


def _without_header(
    source: str, lines: Iterator[str], head: list[str], wanted: Sequence[Column], namer: Namer
) -> Table | None:
    """The separator and columns are those that make data of the most lines."""

    def cells(index: int, separator: str) -> list[str]:
        return _first_record([head[index].strip().rstrip(separator)], separator)

    layouts = [(i, mark, namer(cells(i, mark))) for mark in SEPARATORS + " " for i in range(len(head))]
    votes = Counter((mark, names) for _, mark, names in layouts if names and mark != " ")
    votes = votes or Counter((mark, names) for _, mark, names in layouts if names)
    if not votes:
        return None
    separator, names = votes.most_common(1)[0][0]
    first = next(index for index, *layout in layouts if layout == [separator, names])
    # Single words just above the data are a faulty row, to be reported, rather than a title.
    while (
        first and [len(cell.split()) for cell in cells(first - 1, separator)] == [1] * len(names) and separator != " "
    ):
        first -= 1
    if count_found(cells(first, separator), [spellings(column)[0] for column in wanted]):
        return None  # a header after all, which lacks a column
    note_title(source, head[:first])
    rows = _records(source, islice(lines, first, None), first, separator, len(names), spaced=True)
    return Table(source, list(names), rows)


def _records(source: str, lines: Iterator[str], number: int, separator: str, width: int, spaced: bool) -> Iterator[Row]:
    """Each record with the number of its first line. `number` lines came before."""
    taken: list[str] = []
    returned: deque[str] = deque()

    def feed() -> Iterator[str]:
        while line := returned.popleft() if returned else next(lines, ""):
            taken.append(line)
            yield line

    def new_reader() -> Any:
        return csv.reader(feed(), delimiter=separator, skipinitialspace=spaced, strict=True)

    def is_whole_row(line: str) -> bool:
        return separator == "\t" and line.count("\t") == width - 1

    reader = new_reader()
    while True:
        try:
            cells = next(reader)
            quotes_fit = len(taken) == 1 or not all(map(is_whole_row, taken))
        except StopIteration:
            return
        except csv.Error as error:
            if not is_whole_row(taken[0]) and not (cells := _padded_record(taken, separator, width)):
                problem = str(error) if "limit" in str(error) else "a double quote is not closed or not doubled"
                raise ValueError(f"{source}, line {number + 1}: {problem}") from error
            quotes_fit = not is_whole_row(taken[0])
        # Many programs write TSV with no quoting, so there a quote that would swallow cells or rows is just text.
        if not quotes_fit or (len(cells) != width and is_whole_row(taken[0])):
            cells = taken[0].rstrip("\r\n").split("\t")
            returned.extendleft(reversed(taken[1:]))
            del taken[1:]
            reader = new_reader()
        yield number + 1, cells
        number += len(taken)
        taken.clear()


def _padded_record(lines: list[str], separator: str, width: int) -> list[str]:
    """A line that strict reading refuses can lose no row if it has every cell and closes its quotes."""
    cells = _first_record(lines, separator)
    return cells if len(lines) == 1 and len(cells) == width and lines[0].count('"') % 2 == 0 else []
