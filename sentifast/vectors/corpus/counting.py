"""Batches become immutable shards of counts, and the totals that training needs from them."""

from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from sentifast.kernels.checks import SparseRows
from sentifast.kernels.engine import Engine, floats
from sentifast.kernels.sampling import count_panels
from sentifast.shards.memory import Column, Store
from sentifast.targets import Extremes, Fingerprints, Scale, rows_from
from sentifast.vectors.corpus.batches import DocumentBatch
from sentifast.vectors.corpus.terms import Terms
from sentifast.vectors.settings import Settings

MAX_LENGTH = 1e15
# Lengths are binned by their logarithm, so that the median, to about 1%, comes from a sum.
BINS_PER_OCTAVE, OCTAVES = 32, 52
MIDDLE_DECIMALS = 6  # the middle of a scale such as 0.1 to 0.5 is inexact


class Shard(NamedTuple):
    """Documents that hold at least one known word."""

    by_document: SparseRows
    by_word: SparseRows  # the transpose, so that each word's sums have one owner too
    lengths: np.ndarray
    root_lengths: np.ndarray  # sums of the counts' square roots
    first_panel: int  # the panels of the sampled softmax are numbered through the whole corpus


class Totals(NamedTuple):
    n_documents: int
    n_panels: int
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
    fingerprints: Fingerprints  # of the texts that have a rating


class _Counted(NamedTuple):
    batch: DocumentBatch  # of counts
    lengths: np.ndarray


class _Survey(NamedTuple):
    """What must be known of all batches before any becomes a shard."""

    length_histogram: np.ndarray
    panel_counts: list[int]
    rating_extremes: list[Extremes]
    fingerprints: Fingerprints


def _count(batch: DocumentBatch, *, terms: Terms | None, engine: Engine) -> tuple[_Counted, _Survey]:
    counts, ratings, fingerprints = batch.documents, batch.ratings, Fingerprints()
    if terms and not isinstance(counts, SparseRows):
        if ratings and (rated := ~np.isnan(ratings.values).all(axis=1)).any():
            fingerprints = Fingerprints.of(batch.documents, rated)
        counts = terms.count(batch.documents, None, engine.n_threads)
    lengths = engine.row_sums(counts)
    if lengths.max(initial=0) > MAX_LENGTH:
        raise ValueError(f"the counts of row {batch.first_row + lengths.argmax()} pass the limit of {MAX_LENGTH:g}")
    lengths[lengths < 1 / MAX_LENGTH] = 0
    bins = np.rint((np.log2(lengths[lengths > 0]) + OCTAVES) * BINS_PER_OCTAVE).astype(int)
    histogram = np.bincount(bins, minlength=2 * OCTAVES * BINS_PER_OCTAVE)
    extremes = [ratings.extremes(batch.first_row)] if ratings else []
    survey = _Survey(histogram, [count_panels(len(bins))], extremes, fingerprints)
    return _Counted(batch._replace(documents=counts), lengths), survey


def _median_length(histogram: np.ndarray) -> float:
    below = np.cumsum(histogram)
    return float(2.0 ** (np.searchsorted(below, below[-1] / 2) / BINS_PER_OCTAVE - OCTAVES))


def _rated_sums(
    batch: DocumentBatch, filled: np.ndarray, by_word: SparseRows, scale: Scale, engine: Engine
) -> tuple[np.ndarray, np.ndarray]:
    """`Totals.rated_counts` and `Totals.side_sizes` for one shard."""
    n_targets = len(scale.targets)
    shape = (by_word.n_rows, 3, 2, n_targets)
    if batch.ratings:
        with rows_from(batch.first_row):
            s = scale.apply(batch.ratings)
        lean = np.round(s - 0.5, MIDDLE_DECIMALS)
        sides = np.stack([lean < 0, lean == 0, lean > 0], axis=1)
        if sides.any():
            shares = sides[:, :, None] * np.nan_to_num(np.stack([s, 1 - s], axis=1))[:, None]
            sums = engine.sparse_matmul(by_word, shares[filled].reshape(-1, 6 * n_targets))
            return sums.astype(float).reshape(shape), sides.sum(axis=0, dtype=float)
    return np.zeros(shape), np.zeros((3, n_targets))


def _shard(counted: _Counted, first_panel: int, *, cap: float, scale: Scale, engine: Engine) -> tuple[Shard, Totals]:
    counts, lengths = counted.batch.documents, counted.lengths
    if (lengths > cap).any():
        counts = engine.scale_rows(counts, cap / np.maximum(lengths, cap))
    filled = lengths > 0
    counts = counts._replace(indptr=counts.indptr[np.append(True, filled)]).between(0, len(filled))
    by_word = engine.transpose(counts)
    lengths, root_lengths = np.minimum(lengths[filled], cap), engine.row_sums(counts, "root")
    totals = Totals(
        counts.n_rows,
        count_panels(counts.n_rows),
        len(counts.data),
        engine.row_sums(by_word),
        engine.row_sums(by_word, "root"),
        *_rated_sums(counted.batch, filled, by_word, scale, engine),
    )
    return Shard(counts, by_word, floats(lengths), floats(root_lengths), first_panel), totals


def build_corpus(
    store: Store, batches: Column, terms: Terms | None, settings: Settings, scale: Scale | None = None
) -> Corpus:
    """Count, cap and transpose. `batches` is emptied on the way, to free the tokens. `scale` is a warm start's."""
    engine = settings.engine
    if type(store) is Store:
        batches[:] = [part for batch in batches for part in batch.cut()]
    counted, survey = store.map(partial(_count, terms=terms, engine=engine), batches)
    batches.clear()
    if not survey.length_histogram.any():
        raise ValueError("empty vocabulary: no document holds a word of the vocabulary")
    if not (scale and scale.targets):
        scale = Scale.of(survey.rating_extremes, settings.rating_range)
    cap = (settings.max_doc_weight or np.inf) * _median_length(survey.length_histogram)
    first_panels = store.keep(accumulate(survey.panel_counts[:-1], initial=0))
    shards, totals = store.map(partial(_shard, cap=cap, scale=scale, engine=engine), counted, first_panels)
    return Corpus(store, shards, totals, scale, survey.fingerprints)
