"""Sums over chosen rows of terms, in slices that let Ctrl-C through."""

from collections.abc import Iterator

import numpy as np

from sentifast import runtime
from sentifast.classifier.inference import TermRows
from sentifast.classifier.members import _sums

PARALLEL_TERMS = 1 << 17  # in all rows together; fewer do not repay starting threads


def _slices(rows: TermRows, chosen: np.ndarray, width: int) -> Iterator[slice]:
    row_work = width * len(rows.terms) / max(len(rows), 1)
    return (slice(first, last) for first, last in runtime.even_slices(len(chosen), row_work))


def _useful_threads(rows: TermRows, chosen: np.ndarray, n_threads: int) -> int:
    return n_threads if len(rows.terms) * len(chosen) >= PARALLEL_TERMS * len(rows) else 1


def count_terms(rows: TermRows, chosen: np.ndarray, weights: np.ndarray, counts: np.ndarray) -> None:
    """Add each chosen row's weight to the count of each of its terms."""
    for part in _slices(rows, chosen, 1):
        _sums.count_terms(chosen[part], rows.offsets, rows.terms, weights, counts)


def sum_terms(
    rows: TermRows, chosen: np.ndarray, values: np.ndarray, n_threads: int, squared: bool = False
) -> np.ndarray:
    """Σ values[c, term] · stored emphasis (or its square), for each chosen row and each c."""
    sums = np.empty((len(chosen), len(values)), np.float32)
    n_threads = _useful_threads(rows, chosen, n_threads)
    for part in _slices(rows, chosen, len(values)):
        _sums.sum_terms(chosen[part], rows.offsets, rows.terms, rows.emphasis, values, squared, sums[part], n_threads)
    return sums


def sum_vectors(
    rows: TermRows, chosen: np.ndarray, terms: np.ndarray, vectors: np.ndarray, n_threads: int
) -> np.ndarray:
    """Σ vector · stored emphasis for each chosen row, where `vectors` has a row for each of the ids in `terms`."""
    vector_of_term = np.full(terms.max(initial=0) + 2, -1, np.int32)
    vector_of_term[terms] = np.arange(len(terms))
    arrays = rows.offsets, rows.terms, rows.emphasis, vector_of_term, np.ascontiguousarray(vectors, np.float32)
    sums = np.empty((len(chosen), vectors.shape[1]), np.float32)
    n_threads = _useful_threads(rows, chosen, n_threads)
    for part in _slices(rows, chosen, 1):
        _sums.sum_vectors(chosen[part], *arrays, sums[part], runtime.isa, n_threads)
    return sums
