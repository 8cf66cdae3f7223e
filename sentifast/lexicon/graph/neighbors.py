"""Each vector's nearest neighbours by cosine, a tile of rows at a time."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy import sparse

from sentifast.lexicon.graph import _nearest, links
from sentifast.runtime import require_memory
from sentifast.runtime.blas import blas_threads

TILE_ENTRIES = 1 << 17
MIN_TILE_ROWS = 96


def neighbor_links(vectors: np.ndarray, k: int, n_threads: int) -> sparse.csr_array:
    """From each row to its k nearest others, weighted by their cosine where that is positive."""
    n = len(vectors)
    k = min(k, n - 1)
    if k < 1 or not vectors.size:
        return sparse.csr_array((n, n), dtype=np.float32)
    vectors = vectors / np.abs(vectors).max(axis=1, keepdims=True).clip(1e-300)  # keeps the squares in range
    units = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1)).astype(np.float32)
    require_memory(50 * n * k, f"Linking {n:,} words to {k:,} neighbours each")
    transposed, step = np.ascontiguousarray(units.T), max(MIN_TILE_ROWS, TILE_ENTRIES // n)
    columns, best = np.full((n, k), -1, np.int32), np.zeros((n, k), np.float32)

    def search(first: int) -> None:
        tile = slice(first, first + step)
        cosines = units[tile] @ transposed
        np.fill_diagonal(cosines[:, tile], 0)
        _nearest.largest(cosines, columns[tile], best[tile])

    # One BLAS thread for each tile, so that the bits do not depend on the number of threads.
    with blas_threads(1), ThreadPoolExecutor(n_threads) as pool:
        list((pool.map if step < n else map)(search, range(0, n, step)))
    return links.matrix(np.arange(n).repeat(k), columns.ravel(), best.ravel(), (n, n))
