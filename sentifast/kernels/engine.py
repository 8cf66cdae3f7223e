"""The building blocks of the vector model, each on the compiled kernel or on its NumPy twin."""

import math
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from sentifast import runtime
from sentifast.kernels import _products, _rows, _sampled, _softmax, _sparse, twins
from sentifast.kernels.checks import SparseRows
from sentifast.kernels.sampling import Panels
from sentifast.kernels.search import Search
from sentifast.runtime import blas_threads

Moments = tuple[np.ndarray, np.ndarray]  # each document's log Z, and its mean word vector
Weighting = Literal["raw", "root", "presence"]
WEIGHTINGS = ("raw", "root", "presence")
LINE_FLOATS = 16
SMALL_ARRAY = 10_000  # floats below which NumPy has the shorter call
SLICE_PRODUCTS = 1 << 32  # multiply-adds between two looks for Ctrl-C
PARALLEL_WORK = 1_500_000  # multiply-adds that repay waking the other threads


def floats(array: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(array, np.float32)


def empty_floats(*shape: int) -> np.ndarray:
    """A float32 array that starts on a cache line, so that gathering one of its rows reads as few lines as can be."""
    size = math.prod(shape)
    memory = np.empty(size + LINE_FLOATS, np.float32)
    start = -(memory.ctypes.data // 4) % LINE_FLOATS
    return memory[start : start + size].reshape(shape)


def take_rows(X: SparseRows, rows: np.ndarray) -> SparseRows:
    """Some of X's rows, given by their rising numbers."""
    return X if len(rows) == X.n_rows else SparseRows.of(X.to_scipy()[rows])


class Halved(NamedTuple):
    """A matrix rounded to bfloat16, for `sparse_matmul` alone. That waits on memory, so it runs twice as fast."""

    cells: np.ndarray  # in the backend's own layout
    shape: tuple[int, ...]


@dataclass(frozen=True)
class Engine:
    """Runs on arrays whose shapes the caller has checked. On the native backend, threads change no bit."""

    n_threads: int | None = None
    backend: str = "native"

    def __post_init__(self) -> None:
        runtime.check_backend(self.backend)
        runtime.resolve_threads(self.n_threads)

    def _threads(self, work: int) -> int:
        # Resolved at each call, since a Dask worker has other cores than the client that made this engine.
        return 1 if work < PARALLEL_WORK else runtime.resolve_threads(self.n_threads)

    def blas(self) -> AbstractContextManager[None]:
        """Hold BLAS to one thread beside the native kernels: more would spin against OpenMP's and change bits."""
        return blas_threads(1 if self.backend == "native" else runtime.resolve_threads(self.n_threads))

    def twin_threads(self) -> AbstractContextManager[None]:
        """`blas()` for a call that uses BLAS only on the NumPy backend."""
        return nullcontext() if self.backend == "native" else self.blas()

    def softmax_pass(
        self,
        R: np.ndarray,
        b: np.ndarray,
        theta: np.ndarray,
        *,
        with_mean: bool = False,
        weights: np.ndarray | None = None,
        ceiling: np.ndarray | None = None,
        sums: np.ndarray | None = None,
        observed: SparseRows | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """log Z (D,) in float64, and with `with_mean` the mean word vector under p(w | θ_d), (D, K).

        `sums` (V, K + 1), if given, gains Σ_d weights_d · p(w | θ_d) · [θ_d, 1]. A document whose log Z is above its
        `ceiling` is left out of it, so that one pass both tests a step and sums over the documents that keep it.
        With `observed` counts X, whose row sums the weights must be, `sums` also loses Σ_d X_dw · [θ_d, 1].
        """
        log_z = np.empty(len(theta))
        mean = np.empty(theta.shape if with_mean else (0, 0), np.float32)
        arguments = floats(R), floats(b), floats(theta), weights, ceiling, log_z, mean if with_mean else None, sums
        if self.backend == "numpy":
            twins.softmax_pass(*arguments)
            if sums is not None and observed is not None:
                sums -= observed.to_scipy().T @ np.column_stack([floats(theta), np.ones(len(theta), np.float32)])
        elif len(theta):
            _softmax.softmax_pass(*arguments, observed, runtime.isa, self._threads(R.size * len(theta)))
        return log_z, mean

    def sampled_pass(
        self,
        R: np.ndarray,
        b: np.ndarray,
        theta: np.ndarray,
        X: SparseRows,
        panels: Panels,
        *,
        with_mean: bool = False,
        weights: np.ndarray | None = None,
        ceiling: np.ndarray | None = None,
        sums: np.ndarray | None = None,
    ) -> Moments:
        """`softmax_pass`, estimated from each document's own words in X and its panel's sample of the others.

        No row of X may repeat a word. `sums` is float32 and gains only the sample's part, which
        `add_own_sums` completes.
        """
        log_z = np.empty(len(theta))
        mean = np.empty(theta.shape if with_mean else (0, 0), np.float32)
        R, b, theta = floats(R), floats(b), floats(theta)
        panel_work = panels.samples.shape[1] * R.shape[1]
        for first, last in runtime.row_slices(panels.starts * panel_work, SLICE_PRODUCTS):
            some = panels._replace(starts=panels.starts[first : last + 1], samples=panels.samples[first:last])
            arguments = R, b, theta, X, some, weights, ceiling, log_z, mean if with_mean else None, sums
            if self.backend == "numpy":
                twins.sampled_pass(*arguments)
            else:
                _sampled.sampled_pass(*arguments, runtime.isa, self._threads(panel_work * len(theta)))
        return log_z, mean

    def add_own_sums(
        self,
        R: np.ndarray,
        b: np.ndarray,
        theta: np.ndarray,
        by_word: SparseRows,
        inclusion: np.ndarray,
        log_scales: np.ndarray,
        sums: np.ndarray,
    ) -> None:
        """sums[w] += Σ_d exp(θ_d·r_w + b_w + log_scales_d) [θ_d, 1], over the documents that hold word w.

        A word that is in every sample is left alone, since the sampled pass was exact for it.
        """
        arguments = floats(R), floats(b), floats(theta), by_word, inclusion, floats(log_scales), sums
        if self.backend == "numpy":
            twins.add_own_sums(*arguments)
        else:
            _sampled.add_own_sums(*arguments, runtime.isa, self._threads(len(by_word.data) * R.shape[1]))

    def matmul(self, A: np.ndarray, B: np.ndarray, *, out: np.ndarray | None = None) -> np.ndarray:
        """A B in float32, for a tall A and a small B. `out` may be A."""
        out = empty_floats(len(A), B.shape[1]) if out is None else out
        if self.backend == "numpy" or not A.size:
            return np.matmul(floats(A), floats(B), out=out)
        _products.matmul(floats(A), floats(B), out, runtime.isa, self._threads(out.size * len(B)))
        return out

    def gram(self, A: np.ndarray, B: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        """Aᵀ diag(weights) B in float64, for tall A and B."""
        arguments = floats(A), floats(B), None if weights is None else floats(weights)
        if self.backend == "numpy":
            return twins.gram(*arguments)
        return _products.gram(*arguments, runtime.isa, self._threads(A.size * B.shape[1]))

    def weighted_sum(self, weights: np.ndarray, A: np.ndarray) -> np.ndarray:
        """weights · A in float64."""
        if self.backend == "numpy" or not A.size:
            return self.gram(weights[:, None], A)[0]
        return _products.weighted_sum(floats(weights), floats(A), runtime.isa, self._threads(4 * A.size))

    def row_dots(self, A: np.ndarray, B: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        """Σ_k A_ik B_ik weights_k in float64, for each row i."""
        if self.backend == "numpy":
            return twins.row_dots(A, B if weights is None else B * floats(weights)).astype(float)
        out, weights = np.empty(len(A)), None if weights is None else floats(weights)
        _rows.row_dots(floats(A), floats(B), weights, out, self._threads(4 * A.size))
        return out

    def add_rows(
        self, A: np.ndarray, scales: float | np.ndarray, B: np.ndarray, *, out: np.ndarray | None = None
    ) -> np.ndarray:
        """A + scales · B in float32, with one scale or one for each row. B may be a single row, and `out` may be A."""
        scales = np.asarray(scales, np.float32)
        if self.backend == "numpy" or A.size < SMALL_ARRAY:
            return np.add(floats(A), scales[..., None] * floats(B), out=out)
        out = empty_floats(*A.shape) if out is None else out
        B, threads = floats(np.atleast_2d(B)), self._threads(4 * A.size)
        _rows.add_rows(floats(A), np.broadcast_to(scales, len(A)), B, out, threads)
        return out

    def halve(self, B: np.ndarray) -> Halved:
        bits = floats(B).view(np.uint32)
        if self.backend == "numpy":
            return Halved(((bits + 0x8000) & 0xFFFF0000).view(np.float32), B.shape)
        pairs = empty_floats(len(B), math.ceil(B.shape[1] / (2 * LINE_FLOATS)) * LINE_FLOATS).view(np.uint32)
        _sparse.pack_halves(bits, pairs, self._threads(4 * B.size))
        return Halved(pairs, B.shape)

    def sparse_matmul(
        self, X: SparseRows, B: np.ndarray | Halved, weighting: Weighting = "raw", *, add_to: np.ndarray | None = None
    ) -> np.ndarray:
        """X B in float32, with X's entries as they are, their square roots, or 1 where they are positive.

        With `add_to`, the product is added to that array, and the array is returned.
        """
        cells, K = B.cells if isinstance(B, Halved) else floats(B), B.shape[1]
        if not len(X.data):
            return np.zeros((X.n_rows, K), np.float32) if add_to is None else add_to
        if self.backend == "numpy":
            product = twins.weighted(X, weighting).to_scipy() @ cells
            return product if add_to is None else np.add(add_to, product, out=add_to)
        out = empty_floats(X.n_rows, K) if add_to is None else add_to
        threads, code = self._threads(len(X.data) * K), WEIGHTINGS.index(weighting)
        _sparse.matmul(X.data, X.indices, X.indptr, code, cells, out, add_to is not None, runtime.isa, threads)
        return out

    def row_sums(self, X: SparseRows, weighting: Weighting = "raw") -> np.ndarray:
        out = np.zeros(X.n_rows)
        if self.backend == "numpy":
            filled = np.flatnonzero(np.diff(X.indptr))
            out[filled] = np.add.reduceat(twins.weighted(X, weighting).data, X.indptr[filled], dtype=np.float64)
        elif len(X.data):
            _sparse.row_sums(X.data, X.indptr, WEIGHTINGS.index(weighting), out, self._threads(8 * len(X.data)))
        return out

    def scale_rows(self, X: SparseRows, scales: np.ndarray) -> SparseRows:
        if self.backend == "numpy":
            return X._replace(data=X.data * floats(scales).repeat(np.diff(X.indptr)))
        data = np.empty_like(X.data)
        _sparse.scale_rows(X.data, X.indptr, floats(scales), data, self._threads(4 * len(data)))
        return X._replace(data=data)

    def transpose(self, X: SparseRows) -> SparseRows:
        if self.backend == "numpy":
            return SparseRows.of(X.to_scipy().T.tocsr())
        return SparseRows(*_sparse.transpose(*X, self._threads(16 * len(X.data))), X.n_rows)

    def newton_rows(
        self,
        gradient: np.ndarray,
        counts: np.ndarray,
        variances: np.ndarray,
        ridge: float | np.ndarray,
        *,
        stiff: np.ndarray | None = None,
        stiffness: float = 0.0,
        softness: float = 0.0,
        out: np.ndarray | None = None,
    ) -> np.ndarray:
        """Each row's Newton step under the curvature count · (diag(variances) + stiffness · stiff stiffᵀ) + ridge.

        The softmax grows exponentially where this model grows linearly, so `softness` shortens a step whose length
        in the norm of `variances` is z to log(1 + softness · z) / softness. `out` may be `gradient`.
        """
        ridges = np.broadcast_to(np.asarray(ridge, np.float32), len(counts))
        stiff = None if stiff is None else floats(stiff)
        arguments = floats(gradient), floats(counts), floats(variances), ridges, stiff, stiffness, softness
        out = empty_floats(*gradient.shape) if out is None else out
        if self.backend == "numpy":
            out[:] = twins.newton_rows(*arguments)
        else:
            _rows.newton_rows(*arguments, out, self._threads(16 * out.size))
        return out

    def advance_search(self, search: Search, rows: np.ndarray, log_z: np.ndarray, mean: np.ndarray) -> np.ndarray:
        """Judge the trial points of `rows`, propose the next ones, and say which rows have converged."""
        if self.backend == "numpy":
            return twins.advance_search(search, rows, log_z, mean)
        done = np.empty(len(rows), np.uint8)
        _rows.advance_search(search, rows, log_z, mean, done, self._threads(64 * mean.size))
        return done.view(bool)

    def logistic_rows(
        self, positive: np.ndarray, negative: np.ndarray, R: np.ndarray, psi: np.ndarray, psi_bias: float
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each word's sentiment log-likelihood, its slope in the logit ψ·r + b_c, and minus its curvature."""
        counts = np.ascontiguousarray(positive, np.float64), np.ascontiguousarray(negative, np.float64)
        if self.backend == "numpy":
            return twins.logistic_rows(*counts, floats(R), floats(psi), psi_bias)
        out = np.empty(len(R)), np.empty(len(R), np.float32), np.empty(len(R), np.float32)
        _rows.logistic_rows(*counts, floats(R), floats(psi), psi_bias, *out, self._threads(8 * R.size))
        return out

    def principal_axes(self, A: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The weighted mean of A's rows, and the eigenvalues and eigenvectors of their covariance."""
        weights = weights / weights.sum()
        mean = self.weighted_sum(weights, A)
        centred = self.add_rows(A, -1, mean)
        return mean, *eigen(self.gram(centred, centred, weights))


def eigen(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Eigenvalues, largest first, and eigenvectors of a matrix that only rounding keeps from being semi-definite."""
    values, vectors = np.linalg.eigh(matrix)
    vectors = vectors[:, ::-1]
    # LAPACK's signs turn on rounding; fixed ones let two backends, or two shardings, reach the same vectors.
    signs = np.sign(vectors[abs(vectors).argmax(axis=0), np.arange(len(values))])
    return np.maximum(values[::-1], 0), vectors * signs
