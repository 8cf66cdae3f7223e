"""Dask collections as training batches, one for each partition."""

from functools import partial
from typing import Any

from sentifast.shards.cluster import DaskStore, constant, persist, task
from sentifast.shards.memory import Column, Store
from sentifast.shards.partitioned import is_dask
from sentifast.text import Tokenizer
from sentifast.vectors.batches import Batch, read_batch


def _read(settings: tuple[Tokenizer | None, int | None], number: int, X: Any, y: Any = None) -> Batch:
    try:
        return read_batch(X, y, *settings)
    except (TypeError, ValueError) as error:
        raise type(error)(f"partition {number}: {error}") from error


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
    if y is not None and not (is_dask(y) and y.npartitions == X.npartitions):
        raise ValueError("with a Dask X, y must be a Dask collection with the same partitions, or name X's columns")
    # Unoptimised graphs keep their common keys, so that texts and ratings come from one run of the source.
    columns = [part.to_delayed(optimize_graph=False) for part in (X, y) if part is not None]
    settings = constant((tokenizer, n_threads))
    read = partial(task, _read, settings)
    return DaskStore(), persist(*map(read, range(X.npartitions), *columns))
