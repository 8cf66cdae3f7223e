"""A start from sparse products alone, which closes about three quarters of the loss gap before any dense pass.

A randomised SVD finds the subspace. Then documents and words take turns at the step that would be exact if the other
side were Gaussian. Both use square roots of the counts, so that a word repeated in one document does not rule it.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from sentifast.kernels.engine import Engine, Weighting, eigen, floats
from sentifast.vectors.corpus import Corpus, Shard
from sentifast.vectors.curvature import Curvature

SVD_SWEEPS = 2
MATCHING_SWEEPS = 4
SPECTRUM_SWEEPS = 3
OVERSAMPLING = 14
MAX_AUTO_REG, MIN_AUTO_REG = 5.0, 0.01
LOGIT_VARIANCE = 6.0
DOCUMENT_SOFTNESS, WORD_SOFTNESS, WORD_BOLDNESS = 0.5, 1.8, 1.4
UNSEEN_COUNT = 1e-6


class _Moments(NamedTuple):
    word_sums: np.ndarray
    squares: np.ndarray


@dataclass(frozen=True)
class Projection:
    """θ = weighting(X) basis / (root length × variances + ridge), softened."""

    basis: np.ndarray
    variances: np.ndarray
    ridge: float
    engine: Engine
    softness: float = 0.0
    weighting: Weighting = "root"

    def theta(self, shard: Shard) -> np.ndarray:
        sums = self.engine.sparse_matmul(shard.by_document, self.basis, self.weighting)
        return self.engine.newton_rows(sums, shard.root_lengths, self.variances, self.ridge, softness=self.softness)

    def __call__(self, shard: Shard) -> _Moments:
        theta = self.theta(shard)
        word_sums = self.engine.sparse_matmul(shard.by_word, theta, self.weighting)
        return _Moments(word_sums, self.engine.gram(theta, theta, shard.root_lengths))


def _orthonormal(A: np.ndarray, engine: Engine) -> np.ndarray:
    """A's left singular vectors, zero beyond its rank."""
    A = floats(A)
    A = A / (max(A.max(), -A.min()) or 1)  # keeps the squares within float32
    values, axes = eigen(engine.gram(A, A))
    values[values < 1e-6 * values[0]] = 0
    scales = np.divide(1, np.sqrt(values), out=np.zeros_like(values), where=values > 0)
    return engine.matmul(A, axes * scales)


def subspace(corpus: Corpus, n_components: int, random: np.random.Generator, engine: Engine) -> np.ndarray:
    """Leading right singular vectors of the root counts, with rows and columns scaled by their smoothed sums."""
    roots, width = corpus.totals.root_counts, n_components + OVERSAMPLING
    scales = floats((roots + roots[roots > 0].mean()) ** -0.5)[:, None]
    basis = random.random((len(roots), width), np.float32) - np.float32(0.5)
    for _ in range(SVD_SWEEPS):
        # Centring drops the first component, which is only word frequency.
        basis *= scales
        basis -= floats(engine.weighted_sum(roots / roots.sum(), basis))
        sweep = Projection(basis, np.ones(width), roots.sum() / corpus.totals.n_documents, engine)
        basis = _orthonormal(floats(corpus.store.sum(sweep, corpus.shards).word_sums) * scales, engine)
    return basis * scales


def auto_regularisation(corpus: Corpus, basis: np.ndarray, n_components: int, engine: Engine) -> float:
    """min(5, σ_K / 4), for the K-th singular value of X − n qᵀ. Dimension k collapses at about σ_k / 2."""
    frequencies = corpus.totals.word_counts / corpus.totals.word_counts.sum()
    directions = basis * floats(frequencies)[:, None]
    # Fewer rows and fewer sweeps both underestimate σ_K, so one shard usually shows that it is past the cap.
    for shards in [corpus.shards[:1]] * 2 + [corpus.shards] * SPECTRUM_SWEEPS:
        directions = _orthonormal(directions, engine)
        centred = directions - floats(engine.weighted_sum(frequencies, directions))
        sweep = Projection(centred, np.zeros(basis.shape[1]), 1.0, engine, weighting="raw")
        product = corpus.store.sum(sweep, shards).word_sums
        product = engine.add_rows(product, -frequencies, engine.weighted_sum(np.ones(len(product)), product))
        squares = eigen(engine.gram(directions, product))[0][:n_components]
        if squares[-1] >= (4 * MAX_AUTO_REG) ** 2:
            break
        directions = product if product.any() else directions
    weakest = squares[squares >= 1e-5 * squares[0]][-1] ** 0.5  # the last that the corpus has, if it has fewer than K
    return float(np.clip(weakest / 4, MIN_AUTO_REG, MAX_AUTO_REG))


def projection(R: np.ndarray, roots: np.ndarray, doc_reg: float, engine: Engine) -> tuple[Projection, np.ndarray]:
    """The documents' Gaussian step for R, and the axes in which it gives θ."""
    mean, variances, axes = Curvature.of_words(R, roots, engine)
    return Projection(engine.matmul(R - mean, axes), variances, 2 * doc_reg, engine, DOCUMENT_SOFTNESS), axes


def match(
    corpus: Corpus, basis: np.ndarray, doc_reg: float, word_reg: float, engine: Engine
) -> tuple[np.ndarray, np.ndarray]:
    """R and b, from the subspace `basis` (V, K)."""
    roots, counts = corpus.totals.root_counts, corpus.totals.word_counts
    spread = (np.einsum("wk,wk->w", basis, basis) * roots).sum() / roots.sum()
    R = basis * np.float32((doc_reg / word_reg) ** 0.25 * np.sqrt(LOGIT_VARIANCE / max(spread, 1e-30)))
    solve = partial(Curvature.step, counts=roots, ridge=2 * word_reg, engine=engine, softness=WORD_SOFTNESS)
    for _ in range(MATCHING_SWEEPS):
        moments = corpus.store.sum(projection(R, roots, doc_reg, engine)[0], corpus.shards)
        curvature = Curvature.of_documents(moments.word_sums, moments.squares, roots.sum())
        bold = curvature._replace(variances=curvature.variances / WORD_BOLDNESS)
        R = solve(bold, floats(moments.word_sums) - floats(roots)[:, None] * curvature.mean)
    b = np.log(np.where(counts > 0, counts, UNSEEN_COUNT * counts[counts > 0].min()) / counts.sum())
    return R, floats(b - curvature.squared_lengths(R, engine) / 2)
