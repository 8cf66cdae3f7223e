"""The log-likelihoods of Maas et al. and their gradients, with no penalties."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sentifast.kernels.checks import as_counts, as_floats, as_word_parameters
from sentifast.kernels.engine import Engine, floats
from sentifast.runtime import even_slices, require_memory

BLOCK_DOCUMENTS = 16_384  # at a time, so that their temporary arrays stay small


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
    words = np.column_stack([R, b])  # with [θ, 1], one product gives θ·r + b
    value, theta_gradient = 0.0, np.empty_like(theta)
    excess = np.zeros(words.shape)  # Σ_d (expected − observed count) · [θ_d, 1]
    with engine.twin_threads():
        for first, last in even_slices(len(theta), size=BLOCK_DOCUMENTS):
            block, block_theta = counts.between(first, last), theta[first:last]
            lengths = engine.row_sums(block)
            log_z, mean = engine.softmax_pass(
                R, b, block_theta, with_mean=True, weights=floats(lengths), sums=excess, observed=block
            )
            _require_finite(log_z)
            seen = engine.sparse_matmul(block, words)  # Σ_w X_dw [r_w, b_w]
            seen_R, seen_b = seen[:, :-1], seen[:, -1]
            value += np.einsum("dk,dk->", seen_R, block_theta, dtype=float) + (seen_b - lengths * log_z).sum()
            mean *= floats(lengths)[:, None]
            np.subtract(seen_R, mean, out=theta_gradient[first:last])
    return SemanticGradients(float(value), -floats(excess[:, :-1]), -floats(excess[:, -1]), theta_gradient)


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
