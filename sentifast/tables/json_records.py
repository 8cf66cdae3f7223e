"""JSON Lines, and one array of objects.

Python's parser reads them. Arrow's would rewrite strings that look like dates, and refuses a key whose type varies.
"""

import json
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from sentifast.tables.arrays import column_of
from sentifast.tables.blocks import BATCH_CHARACTERS, Block
from sentifast.tables.header import Column, count_found, name_key
from sentifast.tables.table import Table
from sentifast.tables.text_files import TextFile

MAX_KEYS = 1000
MAX_DEPTH = 100
MAX_ARRAY = 1_000_000_000  # bytes
_TOO_DEEP = f"its JSON is nested deeper than the limit of {MAX_DEPTH} levels"
_KEY_SEARCH = 100_000  # records to search for a wanted key that the first ones leave out
_BATCH_RECORDS = 8192
_DECODER = json.JSONDecoder(strict=False)  # allows tabs and line breaks inside strings
Records = list[tuple[int, Any]]  # each with its number


def read_json(text: TextFile, wanted: Sequence[Column], is_array: bool, batch_rows: int | None) -> Table:
    table = Table(text.source, [], [], "record" if is_array else "line")
    size = batch_rows or _BATCH_RECORDS
    blocks = _blocks(table, _array_batches(text, size) if is_array else _line_batches(text, size))
    head, n_rows = deque[Block](), 0
    while count_found(table.columns, wanted) < len(wanted) and n_rows < _KEY_SEARCH and (block := next(blocks, None)):
        head.append(block)
        n_rows += len(block[0][0])
    table.blocks = chain((head.popleft() for _ in range(len(head))), blocks)
    return table


def _parse(text: TextFile, content: str, first_line: int) -> Any:
    try:
        return _DECODER.decode(content.rstrip())
    except json.JSONDecodeError as error:
        advice = "it must be one object a line or one array of objects, unless --input-format says otherwise"
        raise text.error(first_line + error.lineno - 1, f"not JSON ({error.msg}); {advice}") from error
    except RecursionError:
        raise text.error(first_line, _TOO_DEEP) from None
    except ValueError as error:
        raise text.error(first_line, error) from error


def _line_batches(text: TextFile, size: int) -> Iterator[Records]:
    records: Records = []
    characters = 0
    for line in iter(text.take_line, ""):
        if not line.isspace():
            records.append((text.lines_taken, _parse(text, line, text.lines_taken)))
            characters += len(line)
        if len(records) == size or characters >= BATCH_CHARACTERS:
            yield records
            records, characters = [], 0
    yield records


def _array_batches(text: TextFile, size: int) -> Iterator[Records]:
    pieces, size_so_far = [], 0
    for piece in iter(text.take_block, b""):
        pieces.append(piece)
        if (size_so_far := size_so_far + len(piece)) > MAX_ARRAY:
            raise ValueError(f"{text.source} is past a JSON array's limit of {MAX_ARRAY:,} bytes; use JSON Lines")
    records = _parse(text, b"".join(pieces).decode(), 1)
    del pieces
    for start in range(0, len(records), size):
        yield list(enumerate(records[start : start + size], start + 1))


def _blocks(table: Table, batches: Iterable[Records]) -> Iterator[Block]:
    """Records as columns. A new key adds to the table's columns."""
    places: dict[str, int] = {}
    loose_places: dict[str, int] = {}

    def add_key(key: str, record: dict[str, Any], number: int) -> None:
        """Another spelling of a known key is that column, unless one record has both."""
        if len(places) == MAX_KEYS:
            raise table.error(number, f"the objects have more different keys than the limit of {MAX_KEYS:,}")
        twin = loose_places.get(name_key(key))
        if twin is None or any(places.get(other) == twin for other in record):
            twin = len(table.columns)
            table.columns.append(key.encode(errors="backslashreplace").decode())
        places[key] = twin
        loose_places.setdefault(name_key(key), twin)

    for records in batches:
        cells: dict[int, list[Any]] = {}
        for row, (number, record) in enumerate(records):
            if not isinstance(record, dict):
                raise table.error(number, 'expected an object such as {"text": "..."}; or give --input-format lines')
            for key, value in record.items():
                if key not in places:
                    add_key(key, record, number)
                if isinstance(value, list | dict) and _is_too_deep(value):
                    raise table.error(number, _TOO_DEEP)
                if places[key] not in cells:
                    cells[places[key]] = [None] * len(records)
                cells[places[key]][row] = value
        if records and table.columns:
            absent = [None] * len(records)
            numbers = [number for number, _ in records]
            yield [column_of(cells.get(at, absent)) for at in range(len(table.columns))], numbers.__getitem__


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        children = chain.from_iterable(item.values() if isinstance(item, dict) else item for item in level)
        if not (level := [child for child in children if isinstance(child, list | dict)]):
            return False
    return True
