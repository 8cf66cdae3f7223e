"""Improve one shard's θ with the words fixed, and sum what the word step needs."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sentifast.kernels.engine import Engine
from sentifast.vectors.corpus import Shard
from sentifast.vectors.curvature import Curvature

CAUTION = 1.2  # the shared curvature is raised by this factor, so that few steps overshoot
SHORT_LENGTH = 0.3  # for each dimension, added to a length: short documents overshoot most
STIFFNESS = 0.4
SHORTENINGS = (1.0, 0.4, 0.1, 0.01, 0.0)
ROUNDING = 1e-6  # of log Z


class Sums(NamedTuple):
    """All that leaves a shard. The last round needs only the value."""

    value: float  # Σ_d θ_d·Rᵀx_d − n_d log Z_d − λ|θ_d|²
    token_squares: np.ndarray  # Σ n θθᵀ
    observed: np.ndarray | None = None  # Xᵀθ
    expected: np.ndarray | None = None  # Σ_d n_d p(w | θ_d) [θ_d, 1]
    moments: np.ndarray | None = None  # Σ θθᵀ, and Σ θ as its last row


class ChangeOfBasis(NamedTuple):
    """θ → θ matrix − offset."""

    matrix: np.ndarray
    offset: np.ndarray


@dataclass(frozen=True)
class DocumentStep:
    R: np.ndarray
    b: np.ndarray
    curvature: Curvature
    doc_reg: float
    engine: Engine
    with_sums: bool = True
    change: ChangeOfBasis | None = None

    def __call__(self, shard: Shard, theta: np.ndarray) -> tuple[np.ndarray, Sums]:
        engine = self.engine
        if self.change:
            theta = engine.add_rows(engine.matmul(theta, self.change.matrix), -1, self.change.offset)
        observed = engine.sparse_matmul(shard.by_document, self.R)
        log_z, mean = engine.softmax_pass(self.R, self.b, theta, with_mean=True)
        gradient = engine.add_rows(engine.add_rows(observed, -shard.lengths, mean), -2 * self.doc_reg, theta)
        lengths = CAUTION * shard.lengths + SHORT_LENGTH * theta.shape[1]
        step = self.curvature.step(gradient, lengths, 2 * self.doc_reg, engine, expected=mean, stiffness=STIFFNESS)
        return self._settle(shard, observed, theta, log_z, step)

    def from_zero(self, shard: Shard, step: np.ndarray) -> tuple[np.ndarray, Sums]:
        """Move θ from 0 by as much of `step` as gains."""
        log_z = self.engine.softmax_pass(self.R, self.b, np.zeros((1, step.shape[1])))[0].repeat(len(step))
        observed = self.engine.sparse_matmul(shard.by_document, self.R)
        return self._settle(shard, observed, np.zeros(step.shape, np.float32), log_z, step)

    def _fit(self, observed: np.ndarray, theta: np.ndarray) -> np.ndarray:
        """The part of each document's value that needs no dense pass."""
        return self.engine.row_dots(observed, theta) - self.doc_reg * self.engine.row_dots(theta, theta)

    def _settle(
        self, shard: Shard, observed: np.ndarray, start: np.ndarray, log_z: np.ndarray, step: np.ndarray
    ) -> tuple[np.ndarray, Sums]:
        """Backtrack each document. The pass that accepts a step also adds that document to the sums."""
        engine, lengths = self.engine, shard.lengths
        expected = np.zeros((len(self.R), self.R.shape[1] + 1)) if self.with_sums else None
        before = self._fit(observed, start) - lengths * log_z
        theta, value = engine.add_rows(start, 1, step), 0.0
        rows: np.ndarray | slice = slice(None)
        for shortening in SHORTENINGS:
            if shortening < 1:
                theta[rows] = start[rows] + np.float32(shortening) * step[rows]
            trial, weights = theta[rows], lengths[rows]
            fit = self._fit(observed[rows], trial)
            ceiling = (fit - before[rows]) / weights + (ROUNDING if shortening else np.inf)
            log_z, _ = engine.softmax_pass(self.R, self.b, trial, weights=weights, ceiling=ceiling, sums=expected)
            accepted = log_z <= ceiling
            value += (fit - weights * log_z)[accepted].sum()
            if accepted.all():
                break
            rows = np.arange(len(theta))[rows][~accepted]
        else:
            value = -np.inf  # only parameters that overflow get here, and the loop turns them down
        sums = Sums(value, engine.gram(theta, theta, lengths))
        if self.with_sums:
            moments = np.vstack([engine.gram(theta, theta), engine.weighted_sum(np.ones_like(lengths), theta)])
            word_sums = engine.sparse_matmul(shard.by_word, theta)
            sums = sums._replace(observed=word_sums, expected=expected, moments=moments)
        return theta, sums
