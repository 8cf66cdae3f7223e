"""Sparse matrices of links between numbered words."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from sentifast.runtime import row_slices

SLICE_LINKS = 1 << 20  # keeps temporary arrays small


def matrix(rows: ArrayLike, columns: ArrayLike, weights: ArrayLike, shape: tuple[int, int]) -> sparse.csr_array:
    """Weights summed by position. An index of -1 stands for a word that is left out."""
    rows, columns = np.asarray(rows, np.int32), np.asarray(columns, np.int32)
    kept = (rows >= 0) & (columns >= 0)
    values = np.broadcast_to(np.asarray(weights, np.float32), kept.shape)
    return sparse.csr_array((values[kept], (rows[kept], columns[kept])), shape=shape)


def joined(lists: Iterable[tuple[np.ndarray, ...]], n_words: int) -> sparse.csr_array:
    """One matrix from several lists of sources, targets and weights."""
    nothing = [np.empty(0, np.int32)] * 3
    sources, targets, weights = (np.concatenate(column) for column in zip(nothing, *lists, strict=True))
    return matrix(sources, targets, weights, (n_words, n_words))


def undirected(links: sparse.csr_array) -> sparse.csr_array:
    """Each link in both directions, without those from a word to itself."""
    backward = links.T.tocsr()  # transposing sorts the rows, which makes the sum a plain merge
    return without_loops((links if links.has_sorted_indices else backward.T.tocsr()) + backward)


def is_symmetric(links: sparse.csr_array) -> bool:
    """Bit for bit, by a random projection in wrapping integers. Transposing a large matrix takes seconds."""
    bits = with_weights(links, links.data.view(np.uint32).astype(np.uint64))
    probe = np.random.default_rng(0).integers(2**64, size=links.shape[0], dtype=np.uint64)
    return np.array_equal(bits @ probe, bits.T @ probe)


def without_loops(links: sparse.csr_array) -> sparse.csr_array:
    """Drop the diagonal and zeros, in place."""
    if links.diagonal().any():
        links.data[links.indices == row_numbers(links)] = 0
    links.eliminate_zeros()
    return links


def row_numbers(links: sparse.csr_array) -> np.ndarray:
    return np.repeat(np.arange(links.shape[0], dtype=np.int32), np.diff(links.indptr))


def with_weights(links: sparse.csr_array, weights: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array((weights, links.indices, links.indptr), shape=links.shape)


def with_mean_degree(links: sparse.csr_array, degree: float) -> sparse.csr_array:
    """The links times the number at which the sizes of a linked word's links add up to `degree` on average."""
    n_linked, size = np.count_nonzero(np.diff(links.indptr)), np.abs(links.data).sum(dtype=float)
    return with_weights(links, links.data * np.float32(degree * n_linked / size)) if size else links


def scaled(links: sparse.csr_array, factors: np.ndarray) -> sparse.csr_array:
    """Each link times the factors of both its words. A symmetric matrix stays exactly so."""
    factors, weights = factors.astype(np.float32), np.empty(links.nnz, np.float32)
    for first, last in row_slices(links.indptr, SLICE_LINKS):
        span = slice(links.indptr[first], links.indptr[last])
        both = np.repeat(factors[first:last], np.diff(links.indptr[first : last + 1]))
        both *= factors.take(links.indices[span])
        np.multiply(both, links.data[span], out=weights[span])
    return with_weights(links, weights)


def renumbered(links: sparse.csr_array, numbers: np.ndarray, n_words: int) -> sparse.csr_array:
    """The same links with word i as number `numbers[i]`."""
    return matrix(numbers[row_numbers(links)], numbers[links.indices], links.data, (n_words, n_words))
