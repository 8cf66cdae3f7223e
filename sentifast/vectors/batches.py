"""Whatever users pass to `fit`, as batches of tokens or counts in a store."""

import fileinput
import os
import re
from collections.abc import Iterable, Iterator, Sized
from contextlib import contextmanager
from itertools import chain, islice
from numbers import Number
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from sentifast.kernels.checks import SparseRows, as_counts
from sentifast.shards.disk import DiskStore
from sentifast.shards.memory import Column, Store
from sentifast.shards.partitioned import is_dask
from sentifast.text import Tokenizer, Tokens, encode
from sentifast.text.documents import as_documents, require_order
from sentifast.vectors.ratings import Ratings, read_ratings

SHARD_DOCUMENTS = 16_384
SHARD_CHARACTERS = 100_000_000  # ends a stream's batch early when its documents are very long


class Batch(NamedTuple):
    documents: Any  # Tokens, or SparseRows of counts
    ratings: Ratings | None
    first_row: int = 0

    @property
    def size(self) -> int:
        return self.documents.n_rows if isinstance(self.documents, SparseRows) else len(self.documents)

    def cut(self) -> Iterator["Batch"]:
        """Shard-sized views."""
        for start in range(0, self.size, SHARD_DOCUMENTS):
            stop, whole = start + SHARD_DOCUMENTS, self.documents
            documents = whole.between(start, stop) if isinstance(whole, SparseRows) else whole.take(slice(start, stop))
            yield Batch(documents, self.ratings and self.ratings.between(start, stop), self.first_row + start)


@contextmanager
def rows_from(first_row: int) -> Iterator[None]:
    """Make errors about a batch's rows name rows of the whole corpus."""
    try:
        yield
    except (TypeError, ValueError) as error:
        if first_row and len(error.args) == 1:
            error.args = (re.sub(r"(?<=\brow )\d+", lambda row: str(int(row[0]) + first_row), str(error), count=1),)
        raise


def is_count_matrix(X: Any) -> bool:
    """Whether X is a matrix of numbers rather than a collection of texts or token lists."""
    if sp.issparse(X) or (isinstance(X, np.ndarray) and X.size and X.dtype.kind in "fiubc"):
        return True
    if isinstance(X, list | tuple):
        first = X[0] if X else None
        return isinstance(first, list | tuple | np.ndarray) and len(first) > 0 and isinstance(first[0], Number)
    if not hasattr(X, "__array__") or len(getattr(X, "shape", (0, 0))) != 2:
        return False
    array = np.asarray(X)
    return array.dtype.kind in "fiubc" or (array.size > 0 and all(isinstance(cell, Number) for cell in array[-1]))


def canonical_counts(X: Any, n_words: int | None = None) -> SparseRows:
    """Checked counts with one entry for each word of a document, as roots and presence need."""
    counts = as_counts(X, n_words)
    matrix = counts.to_scipy()
    if matrix.has_canonical_format:
        return counts
    matrix = matrix.copy()
    matrix.sum_duplicates()
    return SparseRows.of(matrix)


def read_batch(X: Any, y: Any, tokenizer: Tokenizer | None, n_threads: int | None, first_row: int = 0) -> Batch:
    if y is not None:
        require_order(X)
    with rows_from(first_row):
        documents = X if isinstance(X, SparseRows) else encode(X, tokenizer=tokenizer, n_threads=n_threads)
        batch = Batch(documents, None, first_row)
        return batch._replace(ratings=read_ratings(y, batch.size))


def _lines(paths: Iterable[os.PathLike[str]]) -> Iterator[str]:
    with fileinput.FileInput(list(paths), openhook=fileinput.hook_compressed, encoding="utf-8-sig") as lines:
        yield from lines


def opened(X: Any) -> Any:
    """The lines of a `Path` or of several; anything else as it is."""
    if isinstance(X, os.PathLike):
        return _lines([X])
    return _lines(X) if isinstance(X, list | tuple) and X and isinstance(X[0], os.PathLike) else X


def _take_shard(documents: Iterator[Any]) -> list[Any]:
    shard, characters = [], 0
    for document in islice(documents, SHARD_DOCUMENTS):
        shard.append(document)
        characters += len(document) if isinstance(document, str | list) else 0
        if characters > SHARD_CHARACTERS:
            break
    return shard


def _stream(X: Iterable[Any], y: Any, tokenizer: Tokenizer | None, n_threads: int | None) -> Iterator[Batch]:
    """Batches of a stream. `y` is a whole column, or a stream that is read in step."""
    documents, n_rows = iter(X), 0
    whole = read_ratings(y, _length(y)) if isinstance(y, Sized) else None
    stream = None if y is None or isinstance(y, Sized) else iter(y)
    while shard := _take_shard(documents):
        batch = read_batch(shard, stream and list(islice(stream, len(shard))), tokenizer, n_threads, n_rows)
        yield batch._replace(ratings=whole.between(n_rows, n_rows + len(shard))) if whole else batch
        n_rows += len(shard)
    if isinstance(y, Sized) and _length(y) != n_rows:
        raise ValueError(f"X has {n_rows:,} documents but y has {_length(y):,} ratings; their lengths must match")
    if stream and list(islice(stream, 1)):
        raise ValueError(f"X has {n_rows:,} documents but y has more ratings; their lengths must match")


def _length(y: Any) -> int:
    return len(next(iter(y.values()), ())) if isinstance(y, dict) else len(y)


def _spool(batches: Iterator[Batch]) -> tuple[Store, Column]:
    """A stream that ends within its first batch stays in memory; a longer one goes to disk."""
    head = list(islice(batches, 2))
    store = DiskStore() if len(head) > 1 else Store()
    return store, store.keep(chain(head, batches))


def read_pairs(
    pairs: Iterable[tuple[Any, Any]], tokenizer: Tokenizer | None, n_threads: int | None
) -> tuple[Store, Column]:
    """From a stream of (texts, ratings) batches of any sizes."""

    def batches() -> Iterator[Batch]:
        n_rows = 0
        for pair in pairs:
            if not (isinstance(pair, tuple | list) and len(pair) == 2) or isinstance(pair[0], str):
                raise TypeError("each batch must be a pair of lists, (texts, ratings), with None for no ratings")
            batch = read_batch(pair[0], pair[1], tokenizer, n_threads, n_rows)
            n_rows += batch.size
            yield from batch.cut()

    return _spool(batches())


def read_corpus(X: Any, y: Any, tokenizer: Tokenizer | None, n_threads: int | None) -> tuple[Store, Column]:
    """Collections stay in memory as one batch. Streams and files are read once, a shard at a time."""
    if is_dask(X):
        from sentifast.vectors.partitions import read_partitions

        return read_partitions(X, y, tokenizer, n_threads)
    X = opened(X)
    if isinstance(X, SparseRows | Tokens) or isinstance(X := as_documents(X), Sized):
        batch = read_batch(X, y, tokenizer, n_threads)
        return Store(), [batch] if batch.size else []
    return _spool(_stream(X, y, tokenizer, n_threads))
