"""Batches become immutable shards of counts, and the totals that training needs from them."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sentifast.kernels.checks import SparseRows
from sentifast.kernels.engine import Engine, floats
from sentifast.shards.memory import Column, Store
from sentifast.text import Vocabulary
from sentifast.vectors.batches import Batch, rows_from
from sentifast.vectors.ratings import Ratings, Scale

MAX_LENGTH = 1e15
# Lengths are binned by their logarithm, so that the median, to about 1%, comes from a sum.
BINS_PER_OCTAVE, OCTAVES = 32, 52


class Shard(NamedTuple):
    """Documents that hold at least one known word."""

    by_document: SparseRows
    by_word: SparseRows  # the transpose, so that each word's sums have one owner too
    lengths: np.ndarray
    root_lengths: np.ndarray  # sums of the counts' square roots


class _Survey(NamedTuple):
    length_histogram: np.ndarray
    rating_extremes: list[Ratings]


class Totals(NamedTuple):
    n_documents: int
    n_entries: int
    word_counts: np.ndarray
    root_counts: np.ndarray
    rated_counts: np.ndarray  # (V, 3, 2, targets): Σ X_dw [s_d, 1 − s_d], for s below, at and above 0.5
    side_sizes: np.ndarray  # (3, targets): the number of such documents


@dataclass(frozen=True)
class Corpus:
    store: Store
    shards: Column
    totals: Totals
    scale: Scale


def _count(batch: Batch, *, vocabulary: Vocabulary, engine: Engine) -> tuple[tuple[Batch, np.ndarray], _Survey]:
    counts = batch.documents
    if not isinstance(counts, SparseRows):
        counts = SparseRows.of(vocabulary.count(counts, n_threads=engine.n_threads))
    lengths = engine.row_sums(counts)
    if lengths.max(initial=0) > MAX_LENGTH:
        raise ValueError(f"the counts of row {batch.first_row + lengths.argmax()} pass the limit of {MAX_LENGTH:g}")
    lengths[lengths < 1 / MAX_LENGTH] = 0
    bins = np.rint((np.log2(lengths[lengths > 0]) + OCTAVES) * BINS_PER_OCTAVE).astype(int)
    histogram = np.bincount(bins, minlength=2 * OCTAVES * BINS_PER_OCTAVE)
    survey = _Survey(histogram, [batch.ratings.extremes()] if batch.ratings else [])
    return (batch._replace(documents=counts), lengths), survey


def _shard(counted: tuple[Batch, np.ndarray], *, cap: float, scale: Scale, engine: Engine) -> tuple[Shard, Totals]:
    (counts, ratings, first_row), lengths = counted
    if (lengths > cap).any():
        counts = engine.scale_rows(counts, cap / np.maximum(lengths, cap))
    filled = lengths > 0
    counts = counts._replace(indptr=counts.indptr[np.append(True, filled)]).between(0, len(filled))
    by_word = engine.transpose(counts)
    shard = Shard(counts, by_word, floats(np.minimum(lengths[filled], cap)), floats(engine.row_sums(counts, "root")))

    n_targets = len(scale.targets)
    rated_counts, side_sizes = np.zeros((counts.n_columns, 3, 2, n_targets)), np.zeros((3, n_targets))
    if ratings:
        with rows_from(first_row):
            s = scale.apply(ratings)
        lean = np.round(s - 0.5, 6)  # the middle of a scale such as 0.1 to 0.5 is inexact
        sides = np.stack([lean < 0, lean == 0, lean > 0], axis=1)
        shares = sides[:, :, None] * np.nan_to_num(np.stack([s, 1 - s], axis=1))[:, None]
        side_sizes += sides.sum(axis=0)
        sums = engine.sparse_matmul(by_word, shares[filled].reshape(-1, 6 * n_targets))
        rated_counts += sums.reshape(rated_counts.shape)
    word_counts, root_counts = engine.row_sums(by_word), engine.row_sums(by_word, "root")
    return shard, Totals(counts.n_rows, len(counts.data), word_counts, root_counts, rated_counts, side_sizes)


def build_corpus(
    store: Store,
    batches: Column,
    vocabulary: Vocabulary,
    max_doc_weight: float | None,
    rating_range: Any,
    scale: Scale | None,
    engine: Engine,
) -> Corpus:
    """Count, cap and transpose. `batches` is emptied on the way, to free the tokens. `scale` is a warm start's."""
    if type(store) is Store:
        batches[:] = [part for batch in batches for part in batch.cut()]
    counted, survey = store.map(partial(_count, vocabulary=vocabulary, engine=engine), batches)
    batches.clear()
    below = np.cumsum(survey.length_histogram)
    if not below[-1]:
        raise ValueError("empty vocabulary: no document holds a word of the vocabulary")
    median = 2.0 ** (np.searchsorted(below, below[-1] / 2) / BINS_PER_OCTAVE - OCTAVES)
    scale = scale if scale and scale.targets else Scale.of(survey.rating_extremes, rating_range)
    cap = np.inf if max_doc_weight is None else max_doc_weight * median
    shards, totals = store.map(partial(_shard, cap=cap, scale=scale, engine=engine), counted)
    return Corpus(store, shards, totals, scale)
