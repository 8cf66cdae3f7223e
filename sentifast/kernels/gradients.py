"""The log-likelihoods of Maas et al. and their gradients, with no penalties."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sentifast.kernels.checks import as_counts, as_floats, as_word_parameters
from sentifast.kernels.engine import Engine, floats
from sentifast.runtime import require_memory

BLOCK_DOCUMENTS = 16_384  # float32 sums stop at this many documents; blocks are added in float64


class SemanticGradients(NamedTuple):
    value: float
    R: np.ndarray
    b: np.ndarray
    theta: np.ndarray


class SentimentGradients(NamedTuple):
    value: float
    R: np.ndarray
    psi: np.ndarray
    psi_bias: float


def _require_finite(values: np.ndarray | float) -> None:
    if not np.isfinite(values).all():
        raise OverflowError("a logit is too large for float32; scale the parameters down")


def log_normalizer(
    R: ArrayLike, b: ArrayLike, theta: ArrayLike, *, n_threads: int | None = None, backend: str = "native"
) -> np.ndarray:
    """log Σ_w exp(θ_d·r_w + b_w) for R (V, K), b (V,) and theta (D, K), as float64 (D,)."""
    R, b = as_word_parameters(R, b)
    engine = Engine(n_threads, backend)
    with engine.twin_threads():
        log_z, _ = engine.softmax_pass(R, b, as_floats("theta", theta, (None, R.shape[1])))
    _require_finite(log_z)
    return log_z


def semantic_gradients(
    X: Any, R: ArrayLike, b: ArrayLike, theta: ArrayLike, *, n_threads: int | None = None, backend: str = "native"
) -> SemanticGradients:
    """Σ_d Σ_w X_dw log p(w | θ_d) and its float32 gradients, for counts X (D, V), R (V, K), b (V,), theta (D, K)."""
    R, b = as_word_parameters(R, b)
    counts = as_counts(X, len(R))
    theta = as_floats("theta", theta, (counts.n_rows, R.shape[1]))
    engine = Engine(n_threads, backend)
    require_memory(20 * R.size, "The gradient of R")
    value, theta_gradient = 0.0, np.empty_like(theta)
    expected, observed = np.zeros((2, len(R), R.shape[1] + 1))
    with engine.twin_threads():
        for start in range(0, len(theta), BLOCK_DOCUMENTS):
            rows = slice(start, start + BLOCK_DOCUMENTS)
            block = counts.between(rows.start, rows.stop)
            lengths = engine.row_sums(block)
            log_z, mean = engine.softmax_pass(R, b, theta[rows], with_mean=True, weights=floats(lengths), sums=expected)
            _require_finite(log_z)
            value -= (lengths * log_z).sum()
            theta_gradient[rows] = engine.add_rows(engine.sparse_matmul(block, R), -lengths, mean)
            word_sums, totals = engine.transposed_products(block, theta[rows])
            observed[:, :-1] += word_sums
            observed[:, -1] += totals
    value += np.einsum("wk,wk->", observed[:, :-1], R) + (observed[:, -1] * b).sum()
    observed -= expected
    return SemanticGradients(float(value), floats(observed[:, :-1]), floats(observed[:, -1]), theta_gradient)


def sentiment_gradients(
    positive: ArrayLike,
    negative: ArrayLike,
    R: ArrayLike,
    psi: ArrayLike,
    psi_bias: float,
    *,
    n_threads: int | None = None,
    backend: str = "native",
) -> SentimentGradients:
    """Σ_w positive_w log σ(ψ·r_w + b_c) + negative_w log σ(−ψ·r_w − b_c) and its gradients.

    `positive` and `negative` (V,) are each word's weighted sums of X_dw s_d and X_dw (1 − s_d).
    """
    R = as_floats("R", R, (None, None), empty=False)
    psi, bias = as_floats("psi", psi, (R.shape[1],)), float(as_floats("psi_bias", psi_bias, ()))
    positive, negative = as_floats("positive", positive, (len(R),)), as_floats("negative", negative, (len(R),))
    if min(positive.min(), negative.min()) < 0:
        row = np.minimum(positive, negative).argmin()
        raise ValueError(f"positive and negative are sums of counts, but one is negative in row {row}")
    engine = Engine(n_threads, backend)
    with engine.twin_threads():
        values, slope, _ = engine.logistic_rows(positive, negative, R, psi, bias)
        psi_gradient, R_gradient = engine.weighted_sum(slope, R), engine.matmul(slope[:, None], psi[None])
    _require_finite(value := float(values.sum()))
    return SentimentGradients(value, R_gradient, floats(psi_gradient), float(slope.sum(dtype=np.float64)))
