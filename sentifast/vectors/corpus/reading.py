"""Collections, streams and files of documents, as batches in a store."""

import fileinput
import os
from collections.abc import Iterable, Iterator, Sized
from itertools import chain, islice
from typing import Any

from sentifast.kernels.checks import SparseRows
from sentifast.shards import is_dask
from sentifast.shards.disk import DiskStore
from sentifast.shards.memory import Column, Store
from sentifast.targets import read_ratings, split_table
from sentifast.text import Tokenizer, Tokens
from sentifast.text.documents import as_documents
from sentifast.vectors.corpus import batches
from sentifast.vectors.corpus.batches import DocumentBatch, read_batch
lazy from sentifast.vectors.corpus.partitions import read_partitions

SHARD_CHARACTERS = 100_000_000  # ends a stream's batch early when its documents are very long


def _lines(paths: Iterable[os.PathLike[str]]) -> Iterator[str]:
    with fileinput.FileInput(list(paths), openhook=fileinput.hook_compressed, encoding="utf-8-sig") as lines:
        yield from lines


def opened(X: Any) -> Any:
    """The lines of a `Path` or of several; anything else as it is."""
    if isinstance(X, os.PathLike):
        return _lines([X])
    return _lines(X) if isinstance(X, list | tuple) and X and isinstance(X[0], os.PathLike) else X


def _shards_of(documents: Iterator[Any]) -> Iterator[list[Any]]:
    shard, characters = [], 0
    for document in documents:
        shard.append(document)
        characters += len(document) if isinstance(document, str | list) else 0
        if len(shard) == batches.SHARD_DOCUMENTS or characters > SHARD_CHARACTERS:
            yield shard
            shard, characters = [], 0
    if shard:
        yield shard


def _with_whole_ratings(X: Any, y: Any, tokenizer: Tokenizer | None, n_threads: int | None) -> Iterator[DocumentBatch]:
    """Batches of a stream whose ratings, if any, are all at hand."""
    ratings, n_rows = read_ratings(y), 0
    for shard in _shards_of(iter(X)):
        batch = read_batch(shard, None, tokenizer, n_threads, n_rows)
        yield batch._replace(ratings=ratings.between(n_rows, n_rows + len(shard))) if ratings else batch
        n_rows += len(shard)
    if y is not None and (n_ratings := max(map(len, split_table(y, "y").values()))) != n_rows:
        raise ValueError(f"X has {n_rows:,} documents but y has {n_ratings:,} ratings; their lengths must match")


def _in_step(X: Any, y: Any, tokenizer: Tokenizer | None, n_threads: int | None) -> Iterator[DocumentBatch]:
    """Batches of a stream whose ratings are a second stream."""
    ratings, n_rows = iter(y), 0
    for shard in _shards_of(iter(X)):
        yield read_batch(shard, list(islice(ratings, len(shard))), tokenizer, n_threads, n_rows)
        n_rows += len(shard)
    if list(islice(ratings, 1)):
        raise ValueError(f"X has {n_rows:,} documents but y has more ratings; their lengths must match")


def _spool(stream: Iterator[DocumentBatch]) -> tuple[Store, Column]:
    """A stream that ends within its first batch stays in memory; a longer one goes to disk."""
    head = list(islice(stream, 2))
    store = DiskStore() if len(head) > 1 else Store()
    return store, store.keep(chain(head, stream))


def read_pairs(
    pairs: Iterable[tuple[Any, Any]], tokenizer: Tokenizer | None, n_threads: int | None
) -> tuple[Store, Column]:
    """From a stream of (texts, ratings) batches of any sizes."""

    def stream() -> Iterator[DocumentBatch]:
        n_rows = 0
        for pair in pairs:
            if not (isinstance(pair, tuple | list) and len(pair) == 2) or isinstance(pair[0], str):
                raise TypeError("each batch must be a pair of lists, (texts, ratings), with None for no ratings")
            texts, ratings = pair
            batch = read_batch(texts, ratings, tokenizer, n_threads, n_rows)
            n_rows += batch.size
            yield from batch.cut()

    return _spool(stream())


def read_corpus(X: Any, y: Any, tokenizer: Tokenizer | None, n_threads: int | None) -> tuple[Store, Column]:
    """Collections stay in memory as one batch. Streams and files are read once, a shard at a time."""
    if is_dask(X):
        return read_partitions(X, y, tokenizer, n_threads)
    X = opened(X)
    if not isinstance(X, SparseRows | Tokens | Sized):
        X = as_documents(X)
    if isinstance(X, SparseRows | Sized):
        batch = read_batch(X, y, tokenizer, n_threads)
        return Store(), [batch] if batch.size else []
    read = _with_whole_ratings if y is None or isinstance(y, Sized) else _in_step
    return _spool(read(X, y, tokenizer, n_threads))
