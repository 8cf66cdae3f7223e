"""Each document's MAP θ, with the words held fixed."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sentifast.arguments import check_number
from sentifast.kernels.checks import SparseRows, as_counts, as_floats, as_word_parameters, check_penalty
from sentifast.kernels.engine import Engine, Moments, floats, take_rows
from sentifast.kernels.sampling import PANEL_DOCUMENTS, WordSamples
from sentifast.kernels.search import Search
from sentifast.runtime import even_slices, require_memory

BLOCK_FLOATS = 1 << 19  # documents × dimensions searched together, which bounds the memory for the secants
MAX_STEPS = 200


def _converge(search: Search, softmax: Callable[[np.ndarray], Moments], max_iter: int, engine: Engine) -> int:
    """Iterate, dropping documents as they converge. Returns how many did not."""
    rows = np.flatnonzero(search.counts)
    for _ in range(max_iter + 1):
        if not len(rows):
            break
        rows = rows[~engine.advance_search(search, rows, *softmax(rows))]
    return len(rows)


@dataclass(frozen=True)
class ThetaSolver:
    """`newton_theta` for checked arrays, and with a `sample`, on the sampled softmax."""

    R: np.ndarray
    b: np.ndarray
    doc_reg: float
    engine: Engine
    sample: WordSamples | None = None

    def solve(
        self, counts: SparseRows, tol: float, max_iter: int = MAX_STEPS, start: ArrayLike | None = None
    ) -> np.ndarray:
        check_number("tol", tol, 0)
        check_number("max_iter", max_iter, 1, integer=True)
        engine, D, K = self.engine, counts.n_rows, self.R.shape[1]
        require_memory(4 * D * K + 32 * K * K, f"θ for {D:,} documents in {K:,} dimensions")
        theta = np.zeros((D, K), np.float32) if start is None else as_floats("start", start, (D, K)).copy()
        unconverged, b = 0, self.b - self.b.max()
        with engine.blas():
            centre, variances, axes = engine.principal_axes(self.R, np.exp(b))
            rotated = replace(self, R=engine.matmul(self.R - floats(centre), axes), b=b)
            for first, last in even_slices(D, K, BLOCK_FLOATS):
                block = counts.between(first, last)
                lengths = floats(engine.row_sums(block))
                first_trial = engine.matmul(theta[first:last], axes) * (lengths > 0)[:, None]
                observed = engine.sparse_matmul(block, rotated.R)
                search = Search(observed, lengths, first_trial, floats(variances), 2.0 * self.doc_reg, tol)
                unconverged += _converge(search, partial(rotated._softmax, block, search.trial), max_iter, engine)
                theta[first:last] = engine.matmul(search.theta, axes.T)
        if unconverged:
            message = f"{unconverged:,} of {D:,} documents did not reach tol={tol:g} in max_iter={max_iter} steps"
            warnings.warn(message, RuntimeWarning, stacklevel=3)
        return theta

    def _softmax(self, block: SparseRows, theta: np.ndarray, rows: np.ndarray) -> Moments:
        engine, theta = self.engine, theta[rows]
        if self.sample:
            panels = self.sample.panels(np.arange(len(rows)) // PANEL_DOCUMENTS)
            return engine.sampled_pass(self.R, self.b, theta, take_rows(block, rows), panels, with_mean=True)
        if theta.any():
            return engine.softmax_pass(self.R, self.b, theta, with_mean=True)
        log_z, mean = engine.softmax_pass(self.R, self.b, theta[:1], with_mean=True)  # the same for every document
        return log_z.repeat(len(rows)), mean.repeat(len(rows), axis=0)


def newton_theta(
    X: Any,
    R: ArrayLike,
    b: ArrayLike,
    doc_reg: float,
    start: ArrayLike | None = None,
    tol: float = 1e-4,
    max_iter: int = MAX_STEPS,
    *,
    n_threads: int | None = None,
    backend: str = "native",
) -> np.ndarray:
    """The θ_d that maximise Σ_w X_dw log p(w | θ_d) − doc_reg·|θ_d|², as float32 (D, K).

    An exact Hessian costs as much as K/4 gradients. So Newton steps start from one curvature that all documents
    share, which each corrects with its own secants (L-BFGS), and a step that does not gain is shortened. A document
    stops once the norm of its gradient is at most `tol` × max(its length, 1). Any left after `max_iter` steps keep
    their best point, with a RuntimeWarning.
    """
    R, b = as_word_parameters(R, b)
    counts = as_counts(X, len(R))
    check_penalty("doc_reg", doc_reg)
    return ThetaSolver(R, b, doc_reg, Engine(n_threads, backend)).solve(counts, tol, max_iter, start)
