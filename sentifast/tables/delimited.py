"""The head of a CSV or TSV file. The wanted column names tell which line is the header and which separator is right."""

import csv
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from sentifast.tables.header import HEAD, Column, count_found, header_above, missing_column, note_title, spellings
from sentifast.tables.text_files import TextFile, count_breaks

SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"  # in a file of one column, commas are text
_MAX_HEADER = 2**20  # characters
# Given a row of a file with no header, the names of its columns; None if it does not look like data.
Namer = Callable[[list[str]], tuple[str, ...] | None]


@dataclass(frozen=True)
class Layout:
    names: list[str]
    separator: str
    is_spaced: bool  # whether spaces may follow a separator without being part of the cell
    has_header: bool = True


def _first_record(lines: Iterable[str], separator: str) -> list[str]:
    with suppress(csv.Error):
        return next(csv.reader(islice(lines, HEAD), delimiter=separator, skipinitialspace=True), [])
    return []


def is_header(line: str, wanted: Sequence[Column]) -> bool:
    return any(count_found(_first_record([line], separator), wanted) == len(wanted) for separator in SEPARATORS)


def read_layout(text: TextFile, wanted: Sequence[Column], namer: Namer | None) -> Layout:
    """Take the title and the header from `text`, which is then at the first row."""
    above: list[tuple[str, Layout]] = []  # each line, and how it would be read as a header
    for index, line in enumerate(islice(text.peek(), HEAD)):
        if len(line) > _MAX_HEADER:
            break
        splits = {separator: _first_record(text.peek(index), separator) for separator in SEPARATORS}
        separator = max(splits, key=lambda mark: (count_found(splits[mark], wanted), len(splits[mark])))
        cells = splits[separator]
        separator = separator if len(cells) > 1 else _NO_SEPARATOR
        layout = Layout([cell.strip() for cell in cells], separator, is_spaced=separator + " " in line)
        if count_found(cells, wanted) == len(wanted):
            # Where only the line above has a space after its commas, it is a sentence.
            rows = [[title] if other.is_spaced > layout.is_spaced else other.names for title, other in above]
            if header := header_above(rows, cells, wanted):
                raise missing_column(text.source, [header], wanted)
            note_title(text.source, [text.take_line() for _ in above])
            for _ in range(1 + count_breaks(",".join(cells).encode())):
                text.take_line()
            return layout
        above.append((line, layout))
    if namer and (headless := _without_header(text, [line for line, _ in above], wanted, namer)):
        return headless
    raise missing_column(text.source, [layout.names for _, layout in above], wanted)


def _without_header(text: TextFile, head: list[str], wanted: Sequence[Column], namer: Namer) -> Layout | None:
    """The separator and columns are those that make data of the most lines. Spaces are the last resort."""

    def cells(index: int, separator: str) -> list[str]:
        return _first_record([head[index].strip().rstrip(separator)], separator)

    def is_single_words(index: int) -> bool:
        return [len(cell.split()) for cell in cells(index, separator)] == [1] * len(names)

    readings = [(index, mark, namer(cells(index, mark))) for mark in SEPARATORS + " " for index in range(len(head))]
    votes = Counter((mark, names) for _, mark, names in readings if names and mark != " ")
    votes = votes or Counter((mark, names) for _, mark, names in readings if names)
    if not votes:
        return None
    separator, names = votes.most_common(1)[0][0]
    first = next(index for index, *reading in readings if reading == [separator, names])
    # Single words just above the data are a faulty row, to be reported, rather than a title.
    while first and separator != " " and is_single_words(first - 1):
        first -= 1
    if count_found(cells(first, separator), [spellings(column)[0] for column in wanted]):
        return None  # a header after all, which lacks a column
    note_title(text.source, [text.take_line() for _ in range(first)])
    return Layout(list(names), separator, is_spaced=True, has_header=False)
