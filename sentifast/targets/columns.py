"""One reading of a column, from a list, a generator, NumPy, pandas, polars, Arrow or Dask."""

import re
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import contextmanager
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
lazy import pyarrow as pa

from sentifast.missing import is_missing

SORTABLE_KINDS = "biufmM"  # NumPy's numbers and times, whose null is NaN or NaT
MAX_PADDED_CHARACTERS = 10**7  # NumPy pads every string to the longest, and the column may be the texts by mistake


class RowError(ValueError):
    """A fault in one row. `problem` leaves the row out, for callers that know a better name for it, such as a line."""

    def __init__(self, row: int | np.integer, subject: str, predicate: str) -> None:
        super().__init__(f"{subject} at row {row} {predicate}")
        self.row, self.subject, self.predicate = int(row), subject, predicate
        self.problem = f"{subject} {predicate}"

    def __reduce__(self) -> tuple[Any, ...]:
        return RowError, (self.row, self.subject, self.predicate), {"args": self.args}


@contextmanager
def rows_from(first_row: int) -> Iterator[None]:
    """Make errors about a batch's rows name rows of the whole stream."""
    try:
        yield
    except (TypeError, ValueError) as error:
        if first_row and len(error.args) == 1:
            error.args = (re.sub(r"(?<=\brow )\d+", lambda row: str(int(row[0]) + first_row), str(error), count=1),)
        if isinstance(error, RowError):
            error.row += first_row
        raise


class Coded(NamedTuple):
    """A column as its distinct values, so that work on a value is done once and not for each row."""

    codes: np.ndarray  # each row's position in `values`, or -1 where it is missing
    values: np.ndarray

    def spread(self, results: Any, missing: Any) -> np.ndarray:
        """Each row's entry of `results`, which has one for each value."""
        return np.append(results, missing)[self.codes] if len(self.values) else np.full(len(self.codes), missing)

    def first_row(self, code: int) -> int:
        return int((self.codes == code).argmax())


def _is_arrow(values: Any) -> bool:
    """pandas offers the Arrow interface too, but fails on a column of mixed objects."""
    offers = hasattr(values, "__arrow_c_stream__") or hasattr(values, "__arrow_c_array__")
    return offers and not hasattr(values, "iloc")


def materialize(values: Any, name: str) -> Any:
    """Something that can be read twice: a column or table as it is, and anything else as a NumPy array."""
    if hasattr(values, "__dask_graph__"):
        values = values.compute()
    if isinstance(values, np.ma.MaskedArray):
        values = values.tolist()
    if isinstance(values, Mapping) or hasattr(values, "iloc") or _is_arrow(values):
        return values
    if hasattr(values, "__array__"):
        return np.asarray(values)
    if not isinstance(values, Iterable) or isinstance(values, str | bytes | Set):
        raise TypeError(f"{name} must hold a value for each text, not be a {type(values).__name__}")
    cells = values if isinstance(values, list | tuple) else list(values)
    # NumPy would turn NaN and numbers among strings into text.
    are_numbers = all(issubclass(kind, int | float | np.number | np.bool_) for kind in set(map(type, cells)))
    return np.array(cells, dtype=None if are_numbers else object)


def split_table(values: Any, name: str) -> dict[Any, Any]:
    """The columns of a table by name. Those of a matrix, and a lone column, are numbered from 0."""
    values = materialize(values, name)
    if isinstance(values, Mapping):
        return {key: materialize(column, f"{name}[{key!r}]") for key, column in values.items()}
    if isinstance(values, np.ndarray):
        if values.ndim not in (1, 2):
            raise ValueError(f"{name} must be a column or a table, but has shape {values.shape}")
        return dict(enumerate(values.T)) if values.ndim == 2 else {0: values}
    names = getattr(values, "column_names", getattr(values, "columns", None))
    if names is not None and len(set(names)) < len(names):
        raise ValueError(f"{name} has two columns of the same name: {list(names)}")
    return {0: values} if names is None else {column: values[column] for column in names}


def one_column(values: Any, name: str, n_rows: int | None = None) -> Any:
    columns = list(split_table(values, name).values())
    if len(columns) != 1 or isinstance(values, Mapping):
        raise ValueError(f"{name} must be one column, but is a table of {len(columns)}")
    if n_rows is not None and len(columns[0]) != n_rows:
        raise ValueError(f"{name} must have one value for each of the {n_rows} texts, but has {len(columns[0])}")
    return columns[0]


def read_column(values: Any, name: str, n_rows: int | None = None) -> Coded:
    """Code one column. Nulls and blank strings are missing, and the values are in no promised order."""
    column = one_column(values, name, n_rows)
    if _is_arrow(column):
        codes, distinct = _code_arrow(column)
    elif hasattr(column, "factorize"):
        codes, index = column.factorize()
        distinct = np.asarray(index)
    elif column.dtype.kind in SORTABLE_KINDS:
        distinct, codes = np.unique(column, return_inverse=True)
    else:
        codes, distinct = _code_objects(column.tolist(), name)
    if distinct.dtype.kind in SORTABLE_KINDS:
        present = ~np.isnan(distinct)
    else:
        present = np.array([not is_missing(value) for value in distinct], bool)
    if not present.all():
        codes = np.append(np.where(present, present.cumsum() - 1, -1), -1)[codes]
    return Coded(codes.astype(np.int64, copy=False), natural_array(distinct[present]))


def _code_arrow(column: Any) -> tuple[np.ndarray, np.ndarray]:
    chunks = pa.chunked_array(column if hasattr(column, "__arrow_c_stream__") else [pa.array(column)])
    parts = [chunk for chunk in chunks.chunks if len(chunk)]  # Arrow cannot join an empty slice that was handed over
    if pa.types.is_dictionary(chunks.type):  # each chunk has its own dictionary, maybe with nulls and unused values
        parts = [_without_views(chunk.dictionary).take(chunk.indices) for chunk in parts]
    if all(chunk.null_count == len(chunk) for chunk in parts):
        return np.full(len(chunks), -1), np.empty(0, object)
    if pa.types.is_nested(chunks.type):
        raise TypeError(f"expected a label or number in each row, but the column's type is {chunks.type}")
    coded = pa.concat_arrays(list(map(_without_views, parts))).dictionary_encode()
    return coded.indices.fill_null(-1).to_numpy(), coded.dictionary.to_numpy(zero_copy_only=False)


def _without_views(array: Any) -> Any:
    """Few of Arrow's functions take the string views that polars hands over."""
    return array.cast("large_string") if str(array.type) == "string_view" else array


def _code_objects(cells: list[Any], name: str) -> tuple[np.ndarray, np.ndarray]:
    try:
        positions = {value: position for position, value in enumerate(dict.fromkeys(cells))}
    except TypeError as error:
        raise TypeError(f"{name} must hold one value in each row ({error})") from None
    return np.fromiter(map(positions.__getitem__, cells), np.int64, len(cells)), np.fromiter(positions, object)


def natural_array(values: np.ndarray) -> np.ndarray:
    """Objects that are all strings, or all numbers, in NumPy's own type, so that their container leaves no trace."""
    if values.dtype != object or not len(values):
        return values
    kinds = set(map(type, values))
    are_names = kinds <= {str, np.str_} and len(values) * max(map(len, values)) <= MAX_PADDED_CHARACTERS
    are_numbers = all(issubclass(kind, Real | np.bool_) for kind in kinds)
    return np.array(values.tolist()) if are_names or are_numbers else values


def as_written(values: np.ndarray) -> np.ndarray:
    """Numbers as float64. A float32 becomes the decimal that it prints as, or its 4.1 would be less than 4.1."""
    is_narrow = values.dtype.kind == "f" and values.dtype.itemsize < 8
    return (values.astype(str) if is_narrow else values).astype(np.float64)


def check_weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    """A finite weight of at least 0 for each row."""
    if sample_weight is None:
        return np.ones(n_rows)
    column = read_column(sample_weight, "sample_weight", n_rows)
    weights = column.spread(column.values.astype(np.float64), np.nan)
    for row in np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))[:1]:
        raise ValueError(f"sample_weight must be finite and not negative, but is {weights[row]} at row {row}")
    return weights
