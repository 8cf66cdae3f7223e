"""A symmetric matrix laid out so that its spins can be updated in place and in parallel."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from sentifast import runtime
from sentifast.kernels import _spin
from sentifast.kernels.checks import SparseRows, as_compressed

BLOCK_WORK = 1 << 12  # links that a thread takes at a time
CALL_WORK = 1 << 22  # links in one compiled call, so that Ctrl-C gets its turn
ROW_WORK = 4  # a row costs about as much as this many links


def cuts(work: np.ndarray, size: int) -> np.ndarray:
    """Bounds that split items, given their cumulative work from 0, into runs of about this size."""
    return np.union1d(np.searchsorted(work, np.arange(0, work[-1], size)), [len(work) - 1])


def csr_arrays(W: Any, name: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The int64 indptr, int32 indices and float32 weights of a square matrix."""
    if not sparse.issparse(W):
        W = np.asarray(W)
    if W.ndim != 2 or W.shape[0] != W.shape[1] or W.dtype.kind not in "biuf":
        raise ValueError(f"{name} must be a square matrix of real numbers, not {W.dtype} of shape {W.shape}")
    if W.shape[0] >= 2**31 - 2:
        raise ValueError(f"{name} has {W.shape[0]:,} rows; the limit is {2**31 - 3:,}")
    if not sparse.issparse(W):
        W = sparse.csr_array(W if W.dtype.itemsize > 2 else W.astype(np.float32))
    rows = SparseRows.of(as_compressed(name, W))  # the columns of a symmetric matrix are its rows
    return rows.indptr, rows.indices, rows.data


def row_slices(indptr: np.ndarray) -> Iterator[tuple[int, int]]:
    """Ranges of rows that are short enough for Ctrl-C."""
    return pairwise(cuts(indptr + np.arange(len(indptr)), CALL_WORK).tolist())


def components(W: Any) -> np.ndarray:
    """The lowest row of each row's connected component. SciPy's search is far slower and cannot be interrupted."""
    indptr, indices, _ = csr_arrays(W, "W")
    parents = np.arange(len(indptr) - 1, dtype=np.int32)
    for first, last in row_slices(indptr):
        _spin.join(indptr, indices, parents, first, last)
    while not np.array_equal(grandparents := parents[parents], parents):
        parents = grandparents
    return parents


class SpinLayout:
    """The rows of W sorted by colour and then by length, which makes the loops over them predictable.

    Row i here is row `order[i]` of W, and `position` is the inverse. `blocks` bounds the runs of rows that a thread
    takes, and `stages` the runs of blocks that share no link. None of it depends on the number of threads.
    """

    def __init__(self, W: Any, n_threads: int) -> None:
        indptr, indices, weights = csr_arrays(W, "W")
        self.n = n = len(indptr) - 1
        colours, taken = np.zeros(n, np.int32), np.zeros(n + 2, np.int32)
        for first, last in row_slices(indptr):
            if not _spin.colour(indptr, indices, colours, taken, first, last):
                raise ValueError("W is damaged: a column index is out of range")
        lengths = np.diff(indptr)
        key = colours.astype(np.int64) * 128 + np.minimum(lengths, 127)
        self.order = np.argsort(key.astype(np.min_scalar_type(key.max(initial=0))), kind="stable")
        self.position = np.empty(n, np.int32)
        self.position[self.order] = np.arange(n, dtype=np.int32)
        self.indptr = np.concatenate([[0], np.cumsum(lengths[self.order])])

        work = self.indptr + ROW_WORK * np.arange(n + 1)
        stage_rows = np.union1d(np.cumsum(np.bincount(colours, minlength=1)), cuts(work, CALL_WORK))
        self.blocks = np.union1d(stage_rows, cuts(work, BLOCK_WORK))
        self.stages = np.searchsorted(self.blocks, stage_rows)
        self.stage_rows = stage_rows
        self.longest_stage = int(np.diff(self.stages).max(initial=0))
        self.calls = list(pairwise(cuts(work[stage_rows], CALL_WORK).tolist()))
        self.is_small = work[-1] < 8 * BLOCK_WORK

        self.indices, self.weights = np.empty(indptr[-1], np.int32), np.empty(indptr[-1], np.float32)
        checks = np.zeros((len(self.blocks) - 1, 3))
        for first, last in self._block_ranges():
            _spin.reorder(
                *(indptr, indices, weights, self.order, self.position, self.indptr, self.indices, self.weights),
                *(self.blocks[first : last + 1], checks[first:last], runtime.isa, self.threads(n_threads)),
            )
        if not np.isfinite(checks).all():
            raise ValueError("W holds a NaN or a value that is infinite in float32")
        self.norm = float(np.sqrt(checks[:, 1].sum()))
        if abs(checks[:, 0].sum()) > 1e-6 * self.norm:
            raise ValueError("W is not symmetric; (W + W.T) / 2 is")
        self.negative_diagonal = float(checks[:, 2].max(initial=0))

    def threads(self, n_threads: int) -> int:
        return 1 if self.is_small else n_threads

    def _block_ranges(self) -> Iterator[tuple[int, int]]:
        return ((self.stages[first], self.stages[last]) for first, last in self.calls)

    @cached_property
    def matrix(self) -> sparse.csr_array:
        index = np.int32 if self.indptr[-1] < 2**31 else np.int64
        return sparse.csr_array((self.weights, self.indices, self.indptr.astype(index)), shape=(self.n, self.n))

    @cached_property
    def stage_matrices(self) -> list[tuple[slice, sparse.csr_array]]:
        return [(slice(first, last), self.matrix[first:last]) for first, last in pairwise(self.stage_rows)]

    def product(self, x: np.ndarray, n_threads: int, backend: str) -> np.ndarray:
        """W x for one vector, both in this layout's order."""
        x = np.ascontiguousarray(x, dtype=np.float32).reshape(self.n)
        if backend == "numpy":
            return self.matrix @ x
        out = np.empty_like(x)
        for first, last in self._block_ranges():
            blocks = self.blocks[first : last + 1]
            _spin.product(self.indptr, self.indices, self.weights, blocks, x, out, runtime.isa, self.threads(n_threads))
        return out
