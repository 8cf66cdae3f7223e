"""Parquet files, and folders of them as Spark and Dask write."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from sentifast.tables.arrays import Mixed, as_text, as_values
from sentifast.tables.blocks import BATCH_CHARACTERS, BATCH_ROWS, Block
from sentifast.tables.table import Table

_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def read_parquet(path: Path, batch_rows: int | None) -> Table:
    """A folder's parts are read in order, and its subfolders such as `year=2024` give columns of text."""
    parts = _parts(path) if path.is_dir() else [path]
    if not parts:
        raise ValueError(f"{path} holds no Parquet file")
    schemas = []
    for part in parts:
        with _opened(part) as file:
            schemas.append(file.schema_arrow)
    try:
        schema = pa.unify_schemas(schemas, promote_options="permissive") if len(parts) > 1 else schemas[0]
    except pa.ArrowException as error:
        raise ValueError(f"the files in {path} are not parts of one table ({error})") from error
    keys = [key for key in _partition(parts[0], path) if key not in schema.names]

    def blocks() -> Iterator[Block]:
        first = 1
        for part in parts:
            partition = _partition(part, path)
            for data in _batches(part, schema, batch_rows):
                constants = [pa.repeat(pa.scalar(partition.get(key), pa.string()), len(data)) for key in keys]
                yield data.columns + constants, range(first, first + len(data)).__getitem__
                first += len(data)
        if first == 1:  # no rows, but the columns still have their types
            yield [pa.nulls(0, kind) for kind in schema.types + [pa.string()] * len(keys)], int

    return Table(str(path), schema.names + keys, blocks(), "row")


def _parts(folder: Path) -> list[Path]:
    def in_number_order(path: Path) -> list[str | int]:
        return [int(piece) if at % 2 else piece for at, piece in enumerate(re.split(r"(\d+)", str(path)))]

    def is_data(path: Path) -> bool:
        return path.is_file() and not any(name.startswith((".", "_")) for name in path.relative_to(folder).parts)

    return sorted(filter(is_data, folder.rglob("*")), key=in_number_order)


def _partition(part: Path, root: Path) -> dict[str, str | None]:
    pairs = (name.split("=", 1) for name in part.relative_to(root).parts[:-1] if "=" in name)
    return {unquote(key): None if value == _NULL_PARTITION else unquote(value) for key, value in pairs}


@contextmanager
def _opened(path: Path) -> Iterator[pq.ParquetFile]:
    with open(path, "rb") as stream:
        try:
            yield pq.ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
        except (pa.ArrowException, OSError) as error:
            raise ValueError(f"{path} is not a whole Parquet file ({error})") from error


def _batches(path: Path, schema: pa.Schema, batch_rows: int | None) -> Iterator[pa.RecordBatch]:
    with _opened(path) as file:
        size = sum(file.metadata.row_group(group).total_byte_size for group in range(file.num_row_groups))
        fitting = 1 + BATCH_CHARACTERS * file.metadata.num_rows // max(size, 1)
        for data in file.iter_batches(batch_rows or min(fitting, BATCH_ROWS), use_threads=False):
            if not data.schema.equals(schema):
                columns = [data[name] if name in data.schema.names else pa.nulls(len(data)) for name in schema.names]
                data = pa.RecordBatch.from_arrays(columns, schema=schema)
            yield data


class ParquetWriter:
    """The first batch sets each column's type. One that is empty there, or mixes numbers and words, becomes text."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._writer: pq.ParquetWriter | None = None

    def write(self, data: pa.RecordBatch) -> None:
        if self._writer is None:
            fields = zip(data.schema.names, map(_storable_type, data.columns), strict=True)
            self._writer = pq.ParquetWriter(self._file, pa.schema(fields))
        schema = self._writer.schema
        self._writer.write_batch(
            pa.RecordBatch.from_arrays(list(map(_as_field, data.columns, schema, strict=True)), schema=schema)
        )

    def close(self) -> None:
        if self._writer:
            self._writer.close()


def _storable_type(column: pa.Array) -> pa.DataType:
    if isinstance(column.type, Mixed):
        are_numbers = set(map(type, as_values(column))) - {type(None)} == {int, float}
        return pa.float64() if are_numbers else pa.string()
    return pa.string() if column.type == pa.null() else column.type


def _as_field(column: pa.Array, field: pa.Field) -> pa.Array:
    """The column in the field's type, if that changes no value."""
    if column.type == field.type:
        return column
    if field.type == pa.string():
        return as_text(column)
    with suppress(pa.ArrowException, OverflowError):
        fitted = pa.array(values := as_values(column), field.type)
        if as_values(fitted) == values:
            return fitted
    problem = f"the column {field.name!r} starts as {field.type}, which cannot hold its later values"
    raise ValueError(f"{problem}; write .csv or .jsonl instead")
