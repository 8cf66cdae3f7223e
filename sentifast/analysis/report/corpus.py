"""Texts in batches, which can be read several times without all being in memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, Self

import numpy as np

from sentifast.analysis.sides import sides_of
from sentifast.runtime import even_slices, map_in_threads, resolve_threads
from sentifast.shards import is_dask
from sentifast.shards.disk import DiskStore
from sentifast.shards.memory import Store
from sentifast.targets import rows_from
from sentifast.text import Tokens, fill_missing
from sentifast.text.documents import require_order

BATCH_ROWS = 4096
MAX_BATCHES_AT_ONCE = 4  # each takes memory, and their Python parts share one lock
BATCHES_IN_A_WAVE = 16  # whose results are held until all are done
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

    def map(
        self, function: Callable[[int, Sequence[str], int], Any], model: Any, n_threads: int | None
    ) -> Iterator[Any]:
        """`function(first_row, batch, n_threads)` for each batch, in order. A missing text is "".

        Several batches run at once, so that one's NumPy steps do not leave the other cores idle.
        """
        threads = resolve_threads(n_threads)
        has_own_tokenizer = sides_of(model).tokenizer is not None  # which may not be safe on several threads
        at_once = 1 if has_own_tokenizer else min(threads, MAX_BATCHES_AT_ONCE, len(self._handles))

        def run(number: int) -> Any:
            return function(self._starts[number], self._batch(number), threads // at_once)

        for first, last in even_slices(len(self._handles), size=BATCHES_IN_A_WAVE):
            yield from map_in_threads(run, [(number,) for number in range(first, last)], at_once)

    def texts_at(self, rows: np.ndarray) -> Iterator[tuple[int, str]]:
        """The distinct rows among these, in rising order, each with its text."""
        rows = np.unique(rows)
        for number, wanted in enumerate(np.split(rows, rows.searchsorted(self._starts[1:-1]))):
            if len(wanted):
                batch = self._batch(number)
                yield from ((row, batch[row - self._starts[number]]) for row in wanted.tolist())
