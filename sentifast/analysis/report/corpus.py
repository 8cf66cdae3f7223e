"""Texts in batches, which can be read several times without all being in memory."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, Self

import numpy as np

from sentifast.shards import is_dask
from sentifast.shards.disk import DiskStore
from sentifast.shards.memory import Store
from sentifast.targets import rows_from
from sentifast.text import Tokens, fill_missing
from sentifast.text.documents import require_order

BATCH_ROWS = 10_000
NEEDS_TEXTS = "a report quotes its texts, so each must be a string"


class Corpus:
    def __init__(self, store: Store, batches: Iterable[Any]) -> None:
        self._starts = [0]  # each batch's first row, and then the number of rows

        def counted() -> Iterator[Any]:
            for batch in filter(len, batches):
                self._starts.append(self._starts[-1] + len(batch))
                yield batch

        self._store, self._handles = store, store.keep(counted())

    @classmethod
    def on_disk(cls, batches: Iterable[Any]) -> Self:
        return cls(DiskStore(), batches)

    @classmethod
    def of(cls, texts: Any) -> Self:
        if isinstance(texts, Tokens):
            raise TypeError(NEEDS_TEXTS)
        require_order(texts)
        if is_dask(texts):
            return cls.on_disk(partition.compute() for partition in texts.to_delayed())
        if isinstance(texts, Iterator):
            return cls.on_disk(iter(lambda: list(islice(texts, BATCH_ROWS)), []))
        # Slices of a list, or of a column of pandas, Arrow or polars, share its strings.
        if not (isinstance(texts, list) or hasattr(texts, "iloc") or hasattr(texts, "slice")):
            texts = fill_missing(texts)[0]
        rows = getattr(texts, "iloc", texts)
        return cls(Store(), (rows[start : start + BATCH_ROWS] for start in range(0, len(texts), BATCH_ROWS)))

    def __len__(self) -> int:
        return self._starts[-1]

    def _batch(self, number: int) -> Sequence[str]:
        (stored,) = self._store.fetch([self._handles[number]])
        with rows_from(self._starts[number]):
            batch = fill_missing(stored)[0]
        if isinstance(batch, list) and not all(isinstance(text, str) for text in batch):
            row = next(row for row, text in enumerate(batch) if not isinstance(text, str))
            raise TypeError(f"row {self._starts[number] + row} is of type {type(batch[row]).__name__}; {NEEDS_TEXTS}")
        return batch

    def __iter__(self) -> Iterator[tuple[int, Sequence[str]]]:
        """Each batch, with "" for a missing text, after the number of its first row."""
        return ((start, self._batch(number)) for number, start in enumerate(self._starts[:-1]))

    def texts_at(self, rows: np.ndarray) -> Iterator[tuple[int, str]]:
        """The distinct rows among these, in rising order, each with its text."""
        rows = np.unique(rows)
        for number, wanted in enumerate(np.split(rows, rows.searchsorted(self._starts[1:-1]))):
            if len(wanted):
                batch = self._batch(number)
                yield from ((row, batch[row - self._starts[number]]) for row in wanted.tolist())
