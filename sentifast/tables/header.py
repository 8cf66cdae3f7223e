"""How columns are found by name, and how those names tell the header from a title above it."""

import re
import textwrap
import unicodedata
import warnings
from collections.abc import Iterable, Sequence
from typing import Any

from sentifast.missing import is_missing

Column = str | tuple[str, ...]  # a name, or the names to try in turn
HEAD = 50  # how far down a header may be
_LONG_NAME = 60


def spellings(column: Column) -> tuple[str, ...]:
    return (column,) if isinstance(column, str) else column


def name_key(name: Any) -> str:
    return re.sub(r"[\s_\-\ufeff]", "", unicodedata.normalize("NFKC", str(name)).casefold())


def positions(names: Sequence[Any], column: Column) -> list[int]:
    """Where the column is among the names. An exact spelling goes before a loose one."""
    keys = [name_key(name) for name in names]
    for spelling in spellings(column):
        wanted_key = name_key(spelling)
        exact = [at for at, name in enumerate(names) if name == spelling]
        if found := exact or [at for at, key in enumerate(keys) if key == wanted_key]:
            return found
    return []


def count_found(names: Sequence[Any], wanted: Sequence[Column]) -> int:
    return sum(bool(positions(names, column)) for column in wanted)


def unique_names(names: Iterable[str]) -> list[str]:
    """Number the repeats: label, label_2, label_3."""
    unique: dict[str, None] = {}
    counts: dict[str, int] = {}
    for name in names:
        candidate = name
        while candidate in unique:
            counts[name] = counts.get(name, 1) + 1
            candidate = f"{name}_{counts[name]}"
        unique[candidate] = None
    return list(unique)


def missing_column(source: str, candidates: Iterable[Sequence[Any]], wanted: Sequence[Column]) -> ValueError:
    """The error that lists the columns found, taken from the candidate row that is most like a header."""

    def likeness(cells: Sequence[Any]) -> tuple[int, int, int]:
        names = _filled(cells)
        return count_found(names, wanted), min(len(names), 2), all(len(name) < _LONG_NAME for name in names)

    names = _filled(max(candidates, key=likeness, default=[]))
    if not names:
        return ValueError(f"{source} is empty")
    absent = " or ".join(repr(spellings(column)[0]) for column in wanted if not positions(names, column))
    found = ", ".join(repr(name[:_LONG_NAME]) for name in names[:100])
    return ValueError(f"{source} has no column {absent}; its columns are {found}")


def header_above(above: Sequence[Sequence[Any]], row: Sequence[Any], wanted: Sequence[Column]) -> Sequence[Any] | None:
    """The real header, if `row` only holds a wanted name as a value, as "text" under "type" does.

    A title is narrower than its table, or is set off by an empty row. A row of names as wide as the table is no title.
    """
    if len(_filled(row)) == len(wanted) > 1:
        return None
    holds_numbers = any(map(_starts_with_digit, row))
    header = None
    for cells in reversed(above):
        if not _filled(cells) and not holds_numbers:
            break
        # The first name may be missing, where pandas and R write their index.
        is_full = len(cells) >= max(len(row), 2) and not any(map(is_missing, cells[1:]))
        if is_full and not any(map(_starts_with_digit, cells)):
            header = cells
    return header


def note_title(source: str, lines: Iterable[str]) -> None:
    if title := [line for line in lines if line.strip(",;|\t\r\n ")]:
        start = textwrap.shorten(title[0], _LONG_NAME)
        warnings.warn(f"{source}: skipped {len(title)} line(s) above the table, from {start!r}", stacklevel=2)


def _filled(cells: Iterable[Any]) -> list[str]:
    return [str(cell) for cell in cells if not is_missing(cell)]


def _starts_with_digit(cell: Any) -> bool:
    return str(cell).lstrip()[:1].isdigit()
