"""Improve one shard's θ with the words fixed, and sum what the word step needs."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sentifast.kernels.engine import Engine
from sentifast.vectors.corpus import Shard
from sentifast.vectors.curvature import Curvature
from sentifast.vectors.objective import Parameters
from sentifast.vectors.sample_plan import Draw
from sentifast.vectors.softmax import ExactSoftmax, SampledSoftmax
from sentifast.vectors.start import Projection
from sentifast.vectors.sums import Sums

CAUTION = 1.2  # the shared curvature is raised by this factor, so that few steps overshoot
SHORT_LENGTH = 0.8  # for each dimension, added to a length: short documents overshoot most
MAX_HELD_BACK = 0.04  # in the loss for each token; past this, a shard takes two steps in a round
STIFFNESS = 1.0
SHORTENINGS = (1.0, 0.4, 0.1, 0.01, 0.0)
ROUNDING = 1e-6  # of log Z


class ChangeOfBasis(NamedTuple):
    """θ → θ matrix − offset."""

    matrix: np.ndarray
    offset: np.ndarray


@dataclass(frozen=True)
class DocumentStep:
    parameters: Parameters
    curvature: Curvature  # of the words
    doc_reg: float
    engine: Engine
    draw: Draw | None  # None for the exact softmax
    with_sums: bool

    def zero_sums(self) -> Sums:
        return Sums.zero(*self.parameters.R.shape, expected=self.with_sums)

    def begin(self, sums: Sums, shard: Shard, *, guess: Projection) -> np.ndarray:
        """Move θ from 0 towards the guess, which is in the curvature's axes, by as much as gains."""
        softmax, b = self._softmax(shard), self.parameters.b
        step = self.curvature.rotate_back(guess.theta(shard), self.engine)
        log_z = np.full(len(step), np.log(np.exp(b - b.max(), dtype=float).sum()) + b.max())
        return self._settle(sums, softmax, softmax.observed(), np.zeros(step.shape, np.float32), log_z, step)

    def improve(self, sums: Sums, shard: Shard, theta: np.ndarray, *, change: ChangeOfBasis | None) -> np.ndarray:
        """A Newton step for each document."""
        engine, softmax = self.engine, self._softmax(shard)
        if change:
            theta = engine.matmul(theta, change.matrix)
            engine.add_rows(theta, -1, change.offset, out=theta)
        observed = softmax.observed()
        log_z, step = self._newton_step(softmax, observed, theta)
        if self.draw and self._falls_behind(shard.lengths, step):  # only sampled passes are cheap enough to repeat
            theta, log_z, step = self._step_ahead(softmax, observed, theta, log_z, step)
        return self._settle(sums, softmax, observed, theta, log_z, step)

    def _falls_behind(self, lengths: np.ndarray, step: np.ndarray) -> bool:
        """Whether `SHORT_LENGTH` holds these steps back so much that one a round would not keep up with the words."""
        rotated = step if self.curvature.axes is None else self.engine.matmul(step, self.curvature.axes)
        squares = self.curvature.squared_lengths(rotated, self.engine).sum(dtype=float)
        return bool(SHORT_LENGTH * step.shape[1] * squares > MAX_HELD_BACK * lengths.sum(dtype=float))

    def _step_ahead(
        self, softmax: ExactSoftmax, observed: np.ndarray, theta: np.ndarray, log_z: np.ndarray, step: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """θ after its step, with log Z and the next step there. Where the step loses, θ stays and it is shortened."""
        moved = self.engine.add_rows(theta, 1, step)
        moved_log_z, next_step = self._newton_step(softmax, observed, moved)
        gain = self._fit(observed, moved) - self._fit(observed, theta) - softmax.shard.lengths * (moved_log_z - log_z)
        lost = ~(gain > 0)
        moved[lost], moved_log_z[lost], next_step[lost] = theta[lost], log_z[lost], SHORTENINGS[1] * step[lost]
        return moved, moved_log_z, next_step

    def _newton_step(
        self, softmax: ExactSoftmax, observed: np.ndarray, theta: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """log Z at θ, and the step from there."""
        engine, curvature, lengths, ridge = self.engine, self.curvature, softmax.shard.lengths, 2 * self.doc_reg
        log_z, mean = softmax.moments(theta)
        gradient = engine.add_rows(observed, -lengths, mean)
        engine.add_rows(gradient, -ridge, theta, out=gradient)
        curvature.rotate(gradient, engine)
        # A document whose mean word is far from the corpus's is stiffer in that direction.
        stiff = curvature.centre_and_rotate(mean, 1, engine, out=mean)
        cautious_lengths = CAUTION * lengths + SHORT_LENGTH * theta.shape[1]
        step = engine.newton_rows(
            gradient, cautious_lengths, curvature.variances, ridge, stiff=stiff, stiffness=STIFFNESS, out=gradient
        )
        return log_z, curvature.rotate_back(step, engine)

    def _softmax(self, shard: Shard) -> ExactSoftmax:
        arguments = self.parameters, shard, self.with_sums, self.engine
        return SampledSoftmax(*arguments, self.draw) if self.draw else ExactSoftmax(*arguments)

    def _fit(self, observed: np.ndarray, theta: np.ndarray) -> np.ndarray:
        """The part of each document's value that needs no dense pass."""
        return self.engine.row_dots(observed, theta) - self.doc_reg * self.engine.row_dots(theta, theta)

    def _settle(
        self,
        sums: Sums,
        softmax: ExactSoftmax,
        observed: np.ndarray,
        start: np.ndarray,
        start_log_z: np.ndarray,
        step: np.ndarray,
    ) -> np.ndarray:
        """Shorten each document's step until it gains, add the shard to `sums`, and give the new θ."""
        engine, shard = self.engine, softmax.shard
        before = self._fit(observed, start) - shard.lengths * start_log_z
        theta = trial = engine.add_rows(start, 1, step)
        rows, log_z, value = np.arange(len(theta)), np.zeros(len(theta)), 0.0
        for shortening in SHORTENINGS:
            if shortening < 1:
                theta[rows] = trial = start[rows] + np.float32(shortening) * step[rows]
            lengths, fit = shard.lengths[rows], self._fit(observed, trial)
            ceiling = (fit - before[rows]) / lengths + (ROUNDING if shortening else np.inf)
            log_z[rows] = found = softmax.try_theta(trial, rows, ceiling)
            accepted = found <= ceiling
            value += (fit - lengths * found)[accepted].sum()
            if accepted.all():
                break
            rows, observed = rows[~accepted], observed[~accepted]
        else:
            value = -np.inf  # only parameters that overflow get here, and the round turns them down

        sums.value += value
        sums.token_squares += engine.gram(theta, theta, shard.lengths)
        if self.with_sums:
            engine.add_rows(sums.expected, 1, softmax.finish(theta, log_z), out=sums.expected)
            sums.moments += np.vstack([engine.gram(theta, theta), engine.weighted_sum(np.ones(len(theta)), theta)])
        return theta
