"""Write batches to a file or a stream, in the format that its name says."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import IO, Any

lazy import pyarrow as pa

from sentifast.runtime import StrPath, atomic_write
from sentifast.tables.header import unique_names
lazy from sentifast.tables.parquet import ParquetWriter
lazy from sentifast.tables.text_writers import DelimitedWriter, JsonLinesWriter
lazy from sentifast.tables.workbooks import WorkbookWriter

_FORMATS = {
    "": "csv",
    ".txt": "csv",
    ".csv": "csv",
    ".tsv": "tsv",
    ".jsonl": "jsonl",
    ".parquet": "parquet",
    ".xlsx": "xlsx",
}


@contextmanager
def open_writer(
    target: StrPath | IO[bytes], format: str | None = None, *, raw: bool = False
) -> Iterator[Callable[[pa.RecordBatch], None]]:
    """A function that writes one batch after another. A file appears only once it is whole.

    `format` is "csv", "tsv", "jsonl", "parquet" or "xlsx". By default a file's extension tells it, and a stream gets
    CSV. With `raw`, CSV and TSV leave out the apostrophe that keeps a spreadsheet from running text as a formula.
    """
    suffix = "" if hasattr(target, "write") else Path(target).suffix.lower()
    if not (format := format or _FORMATS.get(suffix)):
        raise ValueError(f"cannot write {suffix} files; end the output's name in .csv, .tsv, .jsonl, .parquet or .xlsx")
    header: list[str] = []

    def write(data: pa.RecordBatch) -> None:
        """Columns are matched by name to those of the first batch, except in JSON Lines, which have no header."""
        names = unique_names(data.schema.names)
        if format == "jsonl":
            header.clear()
        if not header:
            header.extend(names)
            if format in ("csv", "tsv"):
                writer.write_header(data.schema.names)
        columns = dict(zip(names, data.columns, strict=True))
        ordered = [columns.pop(name) if name in columns else pa.nulls(len(data)) for name in header]
        if columns:
            raise ValueError(
                f"the column {next(iter(columns))!r} first appears after the header was written; use --json"
            )
        writer.write(pa.RecordBatch.from_arrays(ordered, header))

    with ExitStack() as stack:
        file: Any = target if hasattr(target, "write") else stack.enter_context(atomic_write(target))
        writer = stack.enter_context(closing(_new_writer(file, format, raw)))
        yield write


def _new_writer(file: IO[bytes], format: str, raw: bool) -> Any:
    if format == "parquet":
        return ParquetWriter(file)
    if format == "xlsx":
        return WorkbookWriter(file)
    return JsonLinesWriter(file) if format == "jsonl" else DelimitedWriter(file, "\t" if format == "tsv" else ",", raw)
