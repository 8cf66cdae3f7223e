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
MIN_PARALLEL_BLOCKS = 8
N_LENGTHS = 128  # longer rows are sorted as if they had one length
MAX_SKEW = 1e-6  # as a share of the matrix's norm


def _cuts(work: np.ndarray, size: int) -> np.ndarray:
    """Bounds that split items, given their cumulative work from 0, into runs of about this size."""
    return np.union1d(np.searchsorted(work, np.arange(0, work[-1], size)), [len(work) - 1])


def square_rows(W: Any, name: str) -> SparseRows:
    """The checked rows of a square matrix, sparse or dense."""
    if not sparse.issparse(W):
        W = np.asarray(W)
    if W.ndim != 2 or W.shape[0] != W.shape[1] or W.dtype.kind not in "biuf":
        raise ValueError(f"{name} must be a square matrix of real numbers, not {W.dtype} of shape {W.shape}")
    if W.shape[0] >= 2**31 - 2:
        raise ValueError(f"{name} has {W.shape[0]:,} rows; the limit is {2**31 - 3:,}")
    if not sparse.issparse(W):
        W = sparse.csr_array(W if W.dtype.itemsize > 2 else W.astype(np.float32))
    return SparseRows.of(as_compressed(name, W))  # the columns of a symmetric matrix are its rows


def components(W: Any) -> np.ndarray:
    """The lowest row of each row's connected component. SciPy's search is far slower and cannot be interrupted."""
    links = square_rows(W, "W")
    parents = np.arange(links.n_rows, dtype=np.int32)
    for first, last in runtime.row_slices(links.indptr, CALL_WORK):
        _spin.join(links.indptr, links.indices, parents, first, last)
    while not np.array_equal(grandparents := parents[parents], parents):
        parents = grandparents
    return parents


def _colours(links: SparseRows) -> np.ndarray:
    """A number from 1 for each row, such that linked rows differ."""
    colours, taken = np.zeros(links.n_rows, np.int32), np.zeros(links.n_rows + 2, np.int32)
    for first, last in runtime.row_slices(links.indptr, CALL_WORK):
        if not _spin.colour(links.indptr, links.indices, colours, taken, first, last):
            raise ValueError("W is damaged: a column index is out of range")
    return colours


class SpinLayout:
    """The rows of W sorted by colour and then by length, which makes the loops over them predictable.

    links: the sorted rows. Row i here is row `order[i]` of W, and `position` is the inverse.
    blocks: the bounds of the runs of rows that a thread takes.
    stages: the bounds of the runs of blocks that share no link. `stage_rows` has the same bounds in rows.
    calls: the ranges of stages that one compiled call takes.

    None of it depends on the number of threads.
    """

    def __init__(self, W: Any, n_threads: int) -> None:
        source = square_rows(W, "W")
        self.n = source.n_rows
        colours, lengths = _colours(source), np.diff(source.indptr)
        key = colours.astype(np.int64) * N_LENGTHS + np.minimum(lengths, N_LENGTHS - 1)
        narrow_key = key.astype(np.min_scalar_type(key.max(initial=0)))  # which NumPy sorts by radix
        self.order = np.argsort(narrow_key, kind="stable")
        self.position = np.empty(self.n, np.int32)
        self.position[self.order] = np.arange(self.n, dtype=np.int32)
        indptr = np.concatenate([[0], np.cumsum(lengths[self.order])])
        self.links = SparseRows(np.empty_like(source.data), np.empty_like(source.indices), indptr, self.n)
        self._divide_work(colours)
        self._copy_and_check(source, n_threads)

    def _divide_work(self, colours: np.ndarray) -> None:
        work = self.links.indptr + ROW_WORK * np.arange(self.n + 1)
        colour_rows = np.cumsum(np.bincount(colours, minlength=1))
        self.stage_rows = np.union1d(colour_rows, _cuts(work, CALL_WORK))
        self.blocks = np.union1d(self.stage_rows, _cuts(work, BLOCK_WORK))
        self.stages = np.searchsorted(self.blocks, self.stage_rows)
        self.longest_stage = int(np.diff(self.stages).max(initial=0))
        self.calls = list(runtime.row_slices(work[self.stage_rows], CALL_WORK))
        self.is_small = work[-1] < MIN_PARALLEL_BLOCKS * BLOCK_WORK

    def _copy_and_check(self, source: SparseRows, n_threads: int) -> None:
        checks = np.zeros((len(self.blocks) - 1, 3))
        for first, last in self._block_ranges():
            _spin.reorder(
                source=source,
                target=self.links,
                order=self.order,
                position=self.position,
                blocks=self.blocks[first : last + 1],
                checks=checks[first:last],
                isa=runtime.isa,
                n_threads=self.threads(n_threads),
            )
        if not np.isfinite(checks).all():
            raise ValueError("W holds a NaN or a value that is infinite in float32")
        skews, squares, negative_diagonals = checks.T
        self.norm = float(np.sqrt(squares.sum()))
        if abs(skews.sum()) > MAX_SKEW * self.norm:
            raise ValueError("W is not symmetric; (W + W.T) / 2 is")
        self.negative_diagonal = float(negative_diagonals.max(initial=0))

    def threads(self, n_threads: int) -> int:
        return 1 if self.is_small else n_threads

    def _block_ranges(self) -> Iterator[tuple[int, int]]:
        return ((self.stages[first], self.stages[last]) for first, last in self.calls)

    @cached_property
    def matrix(self) -> sparse.csr_array:
        return self.links.to_scipy()

    @cached_property
    def stage_matrices(self) -> list[tuple[slice, sparse.csr_array]]:
        return [(slice(first, last), self.matrix[first:last]) for first, last in pairwise(self.stage_rows)]

    def product(self, x: np.ndarray, n_threads: int, backend: str) -> np.ndarray:
        """W x for one vector, both in this layout's order."""
        x = np.ascontiguousarray(x, dtype=np.float32).reshape(self.n)
        if backend == "numpy":
            return self.matrix @ x
        out, n_threads = np.empty_like(x), self.threads(n_threads)
        for first, last in self._block_ranges():
            blocks = self.blocks[first : last + 1]
            _spin.product(links=self.links, blocks=blocks, x=x, out=out, isa=runtime.isa, n_threads=n_threads)
        return out
