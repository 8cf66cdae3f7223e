"""What training minimises. docs/vectors.md has the formula."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sentifast.kernels.engine import Engine
from sentifast.vectors.corpus import Corpus

PSI_STEPS, PSI_HALVINGS = 8, 20
PSI_TOLERANCE = 1e-7  # twice the gain for each rated token that is not worth a step
HESSIAN_ROUNDING = 1e-5  # float32 sums leave a Hessian this uncertain
MAX_BALANCE = 10  # else a side's lone document would carry half of all the weight on sentiment


class Parameters(NamedTuple):
    R: np.ndarray  # (V, K) float32
    b: np.ndarray  # (V,) float32
    psi: np.ndarray  # (targets, K + 1) float64, the last column being b_c


class Penalties(NamedTuple):
    doc_reg: float  # λ
    word_reg: float  # ν


class Prior(NamedTuple):
    """Σ_w ridge_w |r_w − R_w|² + counts_w (e^δ − δ − 1), with δ = b_w − b_w°.

    A fresh fit has the paper's ν|R|². A warm start's prior stands in for the documents that the model saw before.
    """

    ridge: np.ndarray
    R: np.ndarray | float = 0.0
    counts: np.ndarray | float = 0.0
    b: np.ndarray | float = 0.0

    @property
    def is_fresh(self) -> bool:
        return isinstance(self.R, float)

    def distances(self, R: np.ndarray) -> np.ndarray:
        return R if self.is_fresh else R - self.R

    def penalty(self, parameters: Parameters, engine: Engine) -> float:
        away, shift = self.distances(parameters.R), parameters.b.astype(float) - self.b
        return float((self.ridge * engine.row_dots(away, away) + self.counts * (np.expm1(shift) - shift)).sum())


def sentiment_counts(corpus: Corpus, as_printed: bool) -> np.ndarray:
    """(targets, 2, V): each word's sums of X_dw s_d and X_dw (1 − s_d), with the two sides of 0.5 balanced."""
    low, middle, high = corpus.totals.side_sizes
    if as_printed:
        weights = 1 / np.maximum([low, middle + high, middle + high], 1)
    else:
        # Counted as high, as in the paper, middling ratings would thin that side out and turn plain words negative.
        mean = (low + high) / (1 + (low * high > 0))
        weights = np.minimum([mean / np.maximum(low, 1), np.ones_like(mean), mean / np.maximum(high, 1)], MAX_BALANCE)
        if corpus.scale.categorical:  # one label, however many ψ it is spread over
            weights /= len(corpus.scale.targets)
    return np.ascontiguousarray(np.einsum("wspt,st->tpw", corpus.totals.rated_counts, weights))


@dataclass(frozen=True)
class Objective:
    word_counts: np.ndarray
    sentiment: np.ndarray  # from `sentiment_counts`
    sentiment_weight: float
    doc_reg: float
    psi_reg: float
    prior: Prior
    engine: Engine

    def loss(self, parameters: Parameters, document_value: float) -> float:
        """−objective per token. `document_value` is the shards' Σ_d (θ_d·Rᵀx_d − n_d log Z_d − λ|θ_d|²)."""
        value = document_value + (self.word_counts * parameters.b).sum() - self.prior.penalty(parameters, self.engine)
        if self.sentiment_weight:
            for counts, psi in zip(self.sentiment, parameters.psi, strict=True):
                value += self._psi_value(self.sentiment_weight * counts, parameters.R, psi)[0]
        return float(-value / self.word_counts.sum())

    def baseline(self) -> float:
        """The loss of word frequencies alone."""
        counts = self.word_counts[self.word_counts > 0]
        unexplained = self.sentiment_weight * self.sentiment.sum() * np.log(2)
        return float((unexplained - (counts * np.log(counts / counts.sum())).sum()) / counts.sum())

    def _psi_value(self, counts: np.ndarray, R: np.ndarray, psi: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        values, slope, curvature = self.engine.logistic_rows(counts[0], counts[1], R, psi[:-1], psi[-1])
        return values.sum() - self.psi_reg * (psi[:-1] ** 2).sum(), slope, curvature

    def fit_psi(self, R: np.ndarray, start: np.ndarray | None = None) -> np.ndarray:
        """Each target's logistic regression on the word vectors, by Newton's method.

        With no weight on sentiment ψ moves no vector, but it is still fitted, so that words have a polarity.
        """
        fitted = np.zeros((len(self.sentiment), R.shape[1] + 1)) if start is None else start.copy()
        for counts, psi in zip((self.sentiment_weight or 1) * self.sentiment, fitted, strict=True):
            value, slope, curvature = self._psi_value(counts, R, psi)
            hessian = self._psi_hessian(R, curvature)
            for steps_taken in range(PSI_STEPS):
                pull = self.engine.weighted_sum(slope, R) - 2 * self.psi_reg * psi[:-1]
                gradient = np.append(pull, slope.sum(dtype=float))
                # The last point's Hessian is good enough to tell that this one has converged.
                if gradient @ np.linalg.solve(hessian, gradient) <= PSI_TOLERANCE * counts.sum():
                    break
                if steps_taken:
                    hessian = self._psi_hessian(R, curvature)
                step = np.linalg.solve(hessian, gradient)
                for _ in range(PSI_HALVINGS):
                    trial_value, *derivatives = self._psi_value(counts, R, psi + step)
                    if trial_value > value:
                        psi += step
                        value, (slope, curvature) = trial_value, derivatives
                        break
                    step /= 2
        return fitted

    def _psi_hessian(self, R: np.ndarray, curvature: np.ndarray) -> np.ndarray:
        K = R.shape[1]
        hessian = np.empty((K + 1, K + 1))
        hessian[:K, :K] = self.engine.gram(R, R, curvature) + 2 * self.psi_reg * np.eye(K)
        hessian[K, :K] = hessian[:K, K] = self.engine.weighted_sum(curvature, R)
        hessian[K, K] = curvature.sum(dtype=float)
        return hessian + np.diag(HESSIAN_ROUNDING * hessian.diagonal() + 1e-12)
