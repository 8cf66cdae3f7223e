"""Each vector's nearest neighbours by cosine, a tile of rows at a time."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy import sparse

from sentifast.kernels.blas import blas_threads
from sentifast.lexicon import links

TILE_ENTRIES = 1 << 21
MIN_TILE_ROWS = 48


def _largest(values: np.ndarray, k: int) -> np.ndarray:
    """The columns of each row's k largest values, in no order."""
    return np.argpartition(values, -k, axis=1)[:, -k:]


def neighbor_links(vectors: np.ndarray, k: int, n_threads: int) -> sparse.csr_array:
    """From each row to its k nearest others, weighted by their cosine where that is positive."""
    n = len(vectors)
    k = min(k, n - 1)
    if k < 1 or not vectors.size:
        return sparse.csr_array((n, n), dtype=np.float32)
    vectors = vectors / np.abs(vectors).max(axis=1, keepdims=True).clip(1e-300)  # keeps the squares in range
    units = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1)).astype(np.float32)
    # The k best columns lie in the k groups with the best maxima, and maxima are far cheaper than a partition.
    depth = max(1, int((n / k) ** 0.5))
    n_groups = -(-n // depth)
    padded = np.zeros((units.shape[1], depth * n_groups), np.float32)
    padded[:, :n] = units.T
    step = max(MIN_TILE_ROWS, TILE_ENTRIES // n)

    def search(first: int) -> tuple[np.ndarray, np.ndarray]:
        cosines = units[first : first + step] @ padded
        rows = np.arange(len(cosines))[:, None]
        cosines[rows, first + rows] = 0
        groups = _largest(cosines.reshape(-1, depth, n_groups).max(axis=1), k)
        candidates = (groups[:, :, None] + n_groups * np.arange(depth)).reshape(len(rows), -1)
        best = candidates[rows, _largest(cosines[rows, candidates], k)]
        return best, cosines[rows, best]

    # One BLAS thread for each tile, so that the bits do not depend on the number of threads.
    with blas_threads(1), ThreadPoolExecutor(n_threads) as pool:
        found = list(pool.map(search, range(0, n, step))) if step < n else [search(0)]
    columns, cosines = (np.concatenate(part).ravel() for part in zip(*found, strict=True))
    return links.matrix(np.arange(n).repeat(k), np.where(cosines > 0, columns, -1), cosines, (n, n))
