"""Dask collections as training batches, one for each partition."""

from functools import partial
from itertools import accumulate
from typing import Any

from sentifast.shards import is_dask
from sentifast.shards.cluster import DaskStore, constant, persist, task
from sentifast.shards.memory import Column, Store
from sentifast.text import Tokenizer
from sentifast.vectors.corpus.batches import DocumentBatch, read_batch


def _read(settings: tuple[Tokenizer | None, int | None], number: int, X: Any, y: Any = None) -> DocumentBatch:
    try:
        return read_batch(X, y, *settings)
    except (TypeError, ValueError) as error:
        raise type(error)(f"partition {number}: {error}") from error


def _size(batch: DocumentBatch) -> list[int]:
    return [batch.size]


def _numbered(batch: DocumentBatch, first_row: int) -> DocumentBatch:
    return batch._replace(first_row=first_row)


def _partitions(collection: Any) -> list[Any]:
    # Unoptimised graphs keep their common keys, so that texts and ratings come from one run of the source.
    parts = collection.to_delayed(optimize_graph=False)
    return parts if isinstance(parts, list) else list(parts.ravel())


def _split_frame(X: Any, y: Any) -> tuple[Any, Any]:
    """A DataFrame's one column of texts, and the ratings, which `y` may give as names of its other columns."""
    names = [] if y is None or is_dask(y) else y if isinstance(y, list) else [y]
    if missing := [name for name in names[:10] if name not in X.columns]:
        raise ValueError(f"y names {missing[0]!r}, but the DataFrame's columns are {list(X.columns)}")
    others = [name for name in X.columns if name not in names]
    if len(others) != 1:
        raise ValueError(f"expected one column of texts besides those that y names, but found {others}; select it")
    return X[others[0]], X[y] if names else y


def read_partitions(X: Any, y: Any, tokenizer: Tokenizer | None, n_threads: int | None) -> tuple[Store, Column]:
    if getattr(X, "ndim", 1) == 2 and hasattr(X, "columns"):
        X, y = _split_frame(X, y)
    if getattr(X, "ndim", 1) != 1:
        raise ValueError("a Dask X must hold texts or lists of tokens; for a matrix of counts, pass X.compute()")
    if getattr(y, "ndim", 1) == 2 and is_dask(y) and hasattr(y, "chunks"):
        y = y.rechunk({1: -1})  # each block then holds every aspect of its rows
    if y is not None and not (is_dask(y) and y.npartitions == X.npartitions):
        raise ValueError("with a Dask X, y must be a Dask collection with the same partitions, or name X's columns")
    columns = [_partitions(part) for part in (X, y) if part is not None]
    read = partial(task, _read, constant((tokenizer, n_threads)))
    store, batches = DaskStore(), persist(*map(read, range(X.npartitions), *columns, strict=True))
    first_rows = accumulate(store.sum(_size, batches)[:-1], initial=0)
    return store, persist(*map(partial(task, _numbered), batches, first_rows, strict=True))
