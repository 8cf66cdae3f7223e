"""Write a command's input rows again, with its results as further columns."""

import sys
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any
lazy from concurrent.futures import Future, ThreadPoolExecutor

lazy import numpy as np
lazy import pyarrow as pa
lazy import pyarrow.compute as pc

from sentifast.cli.inputs import Source
from sentifast.cli.output import note
from sentifast.highlight import printable
from sentifast.runtime import resolve_threads
from sentifast.tables import open_writer, unique_names
lazy from sentifast.tables.arrays import blank_cells

DIGITS = 4
BATCHES_IN_FLIGHT = 2
Results = Mapping[str, Any]  # columns, of NumPy or Arrow


class _Terminal:
    """Standard output on which the escape sequences of users' texts do not run."""

    def write(self, content: bytes) -> None:
        sys.stdout.write(printable(bytes(content).decode()))

    def flush(self) -> None:
        sys.stdout.flush()


@dataclass(frozen=True)
class Destination:
    path: str  # "-" for standard output
    as_json: bool
    raw: bool
    batch_size: int | None

    def open(self) -> AbstractContextManager[Callable[[pa.RecordBatch], None]]:
        stream: Any = _Terminal() if sys.stdout.isatty() else sys.stdout.buffer
        return open_writer(stream if self.path == "-" else self.path, "jsonl" if self.as_json else None, raw=self.raw)

    def write(self, source: Source, results_of: Callable[[pa.StringArray], Results], threads: int | None) -> None:
        """Given more than one thread, reading, the model and writing each take a batch at the same time."""
        in_flight = BATCHES_IN_FLIGHT if resolve_threads(threads) > 1 else 0
        written: deque[Future[None]] = deque()

        def finish(data: pa.RecordBatch, results: Future[Results]) -> None:
            write(with_results(data, results.result()))

        with self.open() as write, ThreadPoolExecutor(1) as model, ThreadPoolExecutor(1) as writer:
            for batch in source.batches(size=self.batch_size):
                written.append(writer.submit(finish, batch.data, model.submit(results_of, source.texts_of(batch))))
                # A live pipe may be silent for long, so a lone row is finished before the next is awaited.
                while len(written) > (in_flight if len(batch) > 1 else 0):
                    written.popleft().result()
            for pending in written:
                pending.result()


def with_results(data: pa.RecordBatch, results: Results) -> pa.RecordBatch:
    """A name that is taken gets a number. Floats are rounded, and NaN becomes an empty cell."""

    def as_column(values: Any) -> pa.Array:
        if isinstance(values, np.ndarray) and values.dtype.kind == "f":
            return pa.array(values.astype(float).round(DIGITS) + 0.0, mask=np.isnan(values))  # adding 0 drops a -0
        return values if isinstance(values, pa.Array) else pa.array(values)

    names = data.schema.names
    added = unique_names([*names, *results])[len(names) :]
    return pa.RecordBatch.from_arrays([*data.columns, *map(as_column, results.values())], [*names, *added])


@dataclass
class Unjudged:
    """Counts the rows that a model could say nothing about."""

    blank: int = 0
    unknown: int = 0

    def add(self, texts: pa.StringArray, has_no_label: np.ndarray) -> None:
        if has_no_label.any():
            is_blank = blank_cells(pc.filter(texts, has_no_label))
            self.blank += int(is_blank.sum())
            self.unknown += int((~is_blank).sum())

    def report(self) -> None:
        if total := self.blank + self.unknown:
            causes = f"{self.blank:,} blank, and {self.unknown:,} whose words the model does not know"
            note(f"Note: {total:,} row(s) got no label: {causes}")
