"""Each document's MAP θ, with the words held fixed."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sentifast.arguments import check_number
from sentifast.kernels.checks import as_counts, as_floats, as_word_parameters, check_penalty
from sentifast.kernels.engine import Engine, floats
from sentifast.runtime import require_memory

HISTORY = 8  # secant pairs for each document
BLOCK_FLOATS = 1 << 19  # documents × dimensions searched together, which bounds the memory for the pairs


class Search:
    """The state of a block of documents, in the basis where the shared curvature is diagonal."""

    def __init__(
        self,
        observed: np.ndarray,
        counts: np.ndarray,
        start: np.ndarray,
        variances: np.ndarray,
        ridge: float,
        tol: float,
    ) -> None:
        self.observed, self.counts, self.variances, self.ridge, self.tol = observed, counts, variances, ridge, tol
        self.theta, self.trial, self.gradient = start.copy(), start.copy(), np.zeros_like(start)
        self.value = np.zeros(len(start))
        self.accepted = np.zeros(len(start), np.int64)
        self.pairs = np.zeros((len(start), HISTORY, 2, start.shape[1]), np.float32)  # a move, and the gradient's fall

    def run(self, R: np.ndarray, b: np.ndarray, max_iter: int, engine: Engine) -> int:
        """Iterate, dropping documents as they converge. Returns how many did not."""
        rows = np.flatnonzero(self.counts)
        if self.theta.any():
            log_z, mean = engine.softmax_pass(R, b, self.trial[rows], with_mean=True)
        else:  # at θ = 0 every document has the same distribution
            log_z, mean = (x.repeat(len(rows), 0) for x in engine.softmax_pass(R, b, self.trial[:1], with_mean=True))
        for remaining in range(max_iter, -1, -1):
            rows = rows[~engine.advance_search(self, rows, log_z, mean)]
            if not (len(rows) and remaining):
                break
            log_z, mean = engine.softmax_pass(R, b, self.trial[rows], with_mean=True)
        return len(rows)


def newton_theta(
    X: Any,
    R: ArrayLike,
    b: ArrayLike,
    doc_reg: float,
    start: ArrayLike | None = None,
    tol: float = 1e-4,
    max_iter: int = 200,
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
    check_number("tol", tol, 0)
    check_number("max_iter", max_iter, 1, integer=True)
    engine, (D, K) = Engine(n_threads, backend), (counts.n_rows, R.shape[1])
    require_memory(4 * D * K + 32 * K * K, f"θ for {D:,} documents in {K:,} dimensions")
    theta = np.zeros((D, K), np.float32) if start is None else as_floats("start", start, (D, K)).copy()
    unconverged, size = 0, max(1, BLOCK_FLOATS // K)
    with engine.blas():
        centre, variances, axes = engine.principal_axes(R, np.exp(b - b.max()))
        R = engine.matmul(R - floats(centre), axes)
        for first in range(0, D, size):
            block, rows = counts.between(first, first + size), slice(first, first + size)
            lengths = floats(engine.row_sums(block))
            rotated = engine.matmul(theta[rows], axes) * (lengths > 0)[:, None]
            search = Search(engine.sparse_matmul(block, R), lengths, rotated, floats(variances), 2.0 * doc_reg, tol)
            unconverged += search.run(R, b - b.max(), max_iter, engine)
            theta[rows] = engine.matmul(search.theta, axes.T)
    if unconverged:
        message = f"{unconverged:,} of {D:,} documents did not reach tol={tol:g} in max_iter={max_iter} steps"
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    return theta
