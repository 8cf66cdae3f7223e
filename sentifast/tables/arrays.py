"""Arrow columns from Python values, as text, and back to Python values."""

import json
import math
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentifast.tables.blocks import Block


class Mixed(pa.ExtensionType):
    """Cells that no one Arrow type can hold, as JSON and workbooks allow. Each is kept as its JSON."""

    def __init__(self) -> None:
        super().__init__(pa.string(), "sentifast.mixed")

    def __arrow_ext_serialize__(self) -> bytes:
        return b""

    @classmethod
    def __arrow_ext_deserialize__(cls, storage_type: pa.DataType, serialized: bytes) -> Mixed:
        return cls()


def column_of(values: Sequence[Any]) -> pa.Array:
    """A column that gives every value back. Arrow alone would turn 5 beside 4.5 into 5.0, and fill in keys."""
    kinds = set(map(type, values)) - {type(None)}
    if datetime in kinds and kinds <= {date, datetime}:  # a workbook does not tell a day from its midnight
        moments = pa.array([datetime.combine(value, time()) if type(value) is date else value for value in values])
        days = moments.cast(pa.date32(), safe=False)
        return days if days.cast(moments.type).equals(moments) else moments
    if len(kinds) <= 1 and not kinds & {list, dict}:
        with suppress(ValueError, OverflowError):  # half of an emoji, or a number of too many digits
            return pa.array(values)
    cells = [None if value is None else json.dumps(value, default=str) for value in values]
    return pa.ExtensionArray.from_storage(Mixed(), pa.array(cells, pa.string()))


def decoded(column: pa.Array) -> pa.Array:
    return column.dictionary_decode() if pa.types.is_dictionary(column.type) else column


def is_numeric(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)


def as_text(column: pa.Array) -> pa.StringArray:
    """Each cell as a CSV file would have it. A float has its shortest digits, so a float32 4.1 is "4.1"."""
    column = decoded(column)
    if pa.types.is_boolean(column.type):
        return pc.if_else(column, "True", "False")
    if pa.types.is_timestamp(column.type) or pa.types.is_time(column.type):
        return pc.replace_substring_regex(column.cast(pa.string()), r"\.0+($|[Z+-])", r"\1")
    if not (isinstance(column.type, pa.BaseExtensionType) or pa.types.is_duration(column.type)):
        with suppress(pa.ArrowNotImplementedError, pa.ArrowInvalid):
            return column.cast(pa.string())
    return pa.array(map(_text_of, as_values(column)), pa.string())


def _text_of(value: Any) -> str | None:
    if value is None:
        return None
    text = json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, list | dict) else str(value)
    return text.encode(errors="backslashreplace").decode()  # half of an emoji has no UTF-8


def as_values(column: pa.Array) -> list[Any]:
    """Each cell as a Python value. NaN and the infinities, which JSON and workbooks lack, become None."""
    column = decoded(column)
    if isinstance(column.type, Mixed):
        cells = column.storage.to_pylist()
        return [cell and json.loads(cell, parse_constant=lambda name: None) for cell in cells]
    if pa.types.is_float32(column.type):
        column = column.cast(pa.string()).cast(pa.float64())
    if pa.types.is_floating(column.type) or pa.types.is_nested(column.type):
        return list(map(_finite, column.to_pylist()))
    return column.to_pylist()


def _finite(value: Any) -> Any:
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {key: _finite(item) for key, item in value.items()}
    return list(map(_finite, value)) if isinstance(value, list | tuple) else value


def as_mask(flags: pa.BooleanArray, null: bool = False) -> np.ndarray:
    return flags.fill_null(null).to_numpy(zero_copy_only=False)


def first_nested(column: pa.Array) -> int | None:
    """The first row that holds a list or an object, if any does."""
    if isinstance(column.type, Mixed):
        nested = pc.match_substring_regex(column.storage, r"^[\[{]")
    elif pa.types.is_nested(column.type):
        nested = column.is_valid()
    else:
        return None
    return next(iter(np.flatnonzero(as_mask(nested)).tolist()), None)


def blank_cells(texts: pa.StringArray) -> np.ndarray:
    return as_mask(pc.or_(pc.equal(pc.binary_length(texts), 0), pc.utf8_is_space(texts)), null=True)


def join_lines(columns: Sequence[pa.StringArray]) -> pa.StringArray:
    joined, *rest = columns
    for column in rest:
        joined = pc.coalesce(pc.binary_join_element_wise(joined, column, "\n"), joined, column)
    return joined


def keep_rows(block: Block, keep: np.ndarray) -> Block:
    if keep.all():
        return block
    (arrays, number_of), rows = block, np.flatnonzero(keep)
    return [array.take(rows) for array in arrays], lambda row: number_of(int(rows[row]))


def without_fillers(source: str, names: Sequence[str], blocks: Iterable[Block]) -> Iterator[Block]:
    """Leave out empty rows and repeats of the header. A lone cell is a text even if empty, so that results line up."""
    skipped = 0
    for block in blocks:
        if len(names) > 1:
            is_filler = _filler_rows(names, block[0])
            skipped += int(is_filler.sum())
            block = keep_rows(block, ~is_filler)
        yield block
    note_skipped(source, skipped)


def note_skipped(source: str, count: int) -> None:
    if count:
        warnings.warn(f"{source}: skipped {count:,} empty row(s) or repeats of the header", stacklevel=2)


def _filler_rows(names: Sequence[str], arrays: Sequence[pa.Array]) -> np.ndarray:
    is_empty, is_header = np.ones((2, len(arrays[0])), bool)
    for name, array in zip(names, arrays, strict=True):
        cells = as_text(array)
        is_empty &= blank_cells(cells)
        is_header &= as_mask(pc.equal(pc.utf8_trim(cells, " \ufeff"), name), null=not name)
        if not (is_empty.any() or is_header.any()):
            break
    return is_empty | is_header
