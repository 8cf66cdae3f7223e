"""Each vector's nearest neighbours by cosine, a tile of rows at a time."""

import numpy as np
from scipy import sparse

from sentifast.lexicon.graph import _nearest, links
from sentifast.runtime import blas_threads, even_slices, map_in_threads, require_memory

TILE_ENTRIES = 1 << 17  # cosines that stay in the cache
MIN_TILE_ROWS = 96
BYTES_PER_LINK = 50  # at the peak of assembling the graph


def _unit_rows(vectors: np.ndarray) -> np.ndarray:
    largest = np.abs(vectors).max(axis=1, keepdims=True)
    vectors = vectors / np.where(largest > 0, largest, 1)  # keeps the squares in range
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1)).astype(np.float32)


def neighbor_links(vectors: np.ndarray, n_neighbors: int, n_threads: int) -> sparse.csr_array:
    """From each row to its nearest others, weighted by their cosine where that is positive."""
    n_words = len(vectors)
    n_neighbors = min(n_neighbors, n_words - 1)
    if n_neighbors < 1 or not vectors.size:
        return sparse.csr_array((n_words, n_words), dtype=np.float32)
    job = f"Linking {n_words:,} words to {n_neighbors:,} neighbours each"
    require_memory(BYTES_PER_LINK * n_words * n_neighbors, job)
    units = _unit_rows(vectors)
    transposed = np.ascontiguousarray(units.T)
    columns = np.full((n_words, n_neighbors), -1, np.int32)
    best = np.zeros((n_words, n_neighbors), np.float32)

    def search(first: int, last: int) -> None:
        cosines = units[first:last] @ transposed
        np.fill_diagonal(cosines[:, first:last], 0)
        _nearest.largest(cosines, columns[first:last], best[first:last])

    tiles = list(even_slices(n_words, size=max(MIN_TILE_ROWS, TILE_ENTRIES // n_words)))
    with blas_threads(1):  # so that the bits do not depend on the number of threads
        map_in_threads(search, tiles, n_threads)
    return links.matrix(np.arange(n_words).repeat(n_neighbors), columns.ravel(), best.ravel(), (n_words, n_words))
