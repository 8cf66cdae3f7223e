"""What every reader returns: a table whose rows arrive in batches of Arrow columns."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

lazy import numpy as np
lazy import pyarrow as pa

from sentifast.tables.blocks import Block
from sentifast.tables.header import Column, missing_column, positions
lazy from sentifast.tables.arrays import as_text, first_nested, join_lines, keep_rows

type RecordBatch = pa.RecordBatch  # a dataclass reads its annotations, which would import pyarrow


@dataclass
class Table:
    """It can be read once, by `batches` or row by row. JSON Lines add to `columns` when a new key turns up."""

    source: str
    columns: list[str]
    blocks: Iterable[Block]
    unit: str = "line"
    has_header: bool = True

    def find(self, column: Column) -> int | None:
        found = positions(self.columns, column)
        if len(found) > 1:
            raise ValueError(f"{self.source} has {len(found)} columns named {self.columns[found[0]]!r}; rename one")
        return found[0] if found else None

    def index(self, column: Column) -> int:
        if (index := self.find(column)) is None:
            raise missing_column(self.source, [self.columns], [column])
        return index

    def error(self, number: int, problem: object) -> ValueError:
        return ValueError(f"{self.source}, {self.unit} {number}: {problem}")

    def batches(self) -> Iterator[Batch]:
        """A table with no rows gives one empty batch, which still tells its columns."""
        is_empty = True
        for arrays, number_of in self.blocks:
            absent = [pa.nulls(len(arrays[0]))] * (len(self.columns) - len(arrays))
            yield Batch(self, pa.RecordBatch.from_arrays(arrays + absent, self.columns), number_of)
            is_empty = False
        if is_empty:
            yield Batch(self, pa.RecordBatch.from_arrays([pa.nulls(0)] * len(self.columns), self.columns), int)

    def __iter__(self) -> Iterator[tuple[int, list[Any]]]:
        """Each row's number, and its cells as text or None. This is for short tables, such as word lists."""
        for batch in self.batches():
            columns = (as_text(column).to_pylist() for column in batch.data.columns)
            for row, cells in enumerate(zip(*columns, strict=True)):
                yield batch.number_of(row), list(cells)


@dataclass(frozen=True)
class Batch:
    """Consecutive rows of a table."""

    table: Table
    data: RecordBatch
    number_of: Callable[[int], int]

    def __len__(self) -> int:
        return self.data.num_rows

    def place(self, row: int) -> str:
        return f"{self.table.source}, {self.table.unit} {self.number_of(row)}"

    def error(self, row: int | np.integer, problem: object) -> ValueError:
        return self.table.error(self.number_of(int(row)), problem)

    def filter(self, keep: np.ndarray) -> Batch:
        arrays, number_of = keep_rows((self.data.columns, self.number_of), keep)
        return Batch(self.table, self.data.from_arrays(arrays, schema=self.data.schema), number_of)

    def column(self, column: Column) -> pa.Array:
        return self.data.column(self.table.index(column))

    def text(self, *columns: Column) -> pa.StringArray:
        """A column's cells as text. Those of several columns are joined by a line break."""
        for column in columns:
            if (row := first_nested(self.column(column))) is not None:
                raise self.error(row, f"{column!r} holds a list or an object, not a text")
        return join_lines([as_text(self.column(column)) for column in columns])
