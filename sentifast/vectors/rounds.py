"""The alternation of word steps and document steps, written once for shards anywhere."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from sentifast.kernels.engine import Engine
from sentifast.shards.memory import Column
from sentifast.vectors.balance import rebalance
from sentifast.vectors.corpus import Corpus, Shard
from sentifast.vectors.curvature import Curvature
from sentifast.vectors.document_step import DocumentStep
from sentifast.vectors.objective import Objective, Parameters
from sentifast.vectors.sample_plan import SamplePlan
from sentifast.vectors.start import Projection
from sentifast.vectors.sums import Sums
from sentifast.vectors.word_step import WordStep

SHORTENINGS = (1.0, 0.5, 0.2, 0.05, 0.0)
SAMPLED_SHORTENINGS = (1.0, 0.4, 0.1)  # a gain from less than that would be lost in the samples' noise
REGROWTH = 1.15  # a step that was too long is mostly too long again, and each try costs a round
MIN_SIZE = 0.05


class State(NamedTuple):
    """Everything between two rounds. A round builds new parameters and θ, so turning it down needs no undoing."""

    parameters: Parameters
    theta: Column
    sums: Sums
    losses: list[float]
    promise: float = np.inf  # of the last round, as a share of the loss gap closed before it
    size: float = 1.0  # of the next word step to try


def _add_observed(sums: Sums, shard: Shard, theta: np.ndarray, *, engine: Engine) -> None:
    engine.sparse_matmul(shard.by_word, theta, add_to=sums.observed)


@dataclass(frozen=True)
class Alternation:
    corpus: Corpus
    objective: Objective
    plan: SamplePlan | None  # None for the exact softmax

    def _document_step(
        self, parameters: Parameters, curvature: Curvature, round_number: int, with_sums: bool
    ) -> DocumentStep:
        draw = self.plan.draw(parameters.R, round_number) if self.plan else None
        return DocumentStep(parameters, curvature, self.objective.doc_reg, self.objective.engine, draw, with_sums)

    def begin(self, parameters: Parameters, with_sums: bool) -> State:
        """Give the documents their first θ."""
        corpus, objective, engine = self.corpus, self.objective, self.objective.engine
        words = Curvature.of_words(parameters.R, corpus.totals.root_counts, engine)
        guess = Projection.onto(words.centre_and_rotate(parameters.R, 1, engine), words, objective.doc_reg, engine)
        step = self._document_step(parameters, words, 0, with_sums)
        theta, sums = corpus.store.accumulate(partial(step.begin, guess=guess), step.zero_sums, corpus.shards)
        return State(parameters, theta, sums, [objective.loss(parameters, sums.value)])

    def _observed(self, state: State) -> np.ndarray:
        """Xᵀθ. It is summed apart from the document step, which is when a fit has the least memory to spare."""
        zero = partial(Sums.zero, *state.parameters.R.shape, observed=True)
        add_shard = partial(_add_observed, engine=self.objective.engine)
        return self.corpus.store.accumulate(add_shard, zero, self.corpus.shards, state.theta)[1].observed

    def _promise(self, word_step: WordStep, losses: list[float]) -> float:
        """The most that the next round is likely to gain, as a share of the loss gap closed so far."""
        gains = -np.diff([self.objective.baseline(), *losses])
        promise = word_step.promise if len(gains) == 1 else min(word_step.promise, gains[-1])
        if self.plan and len(gains) > 2:  # a sample's noise passes for promise, so follow the trend of the gains too
            promise = min(promise, gains[-1] ** 2 / gains[-2])
        return float(promise / max(gains.sum(), 1e-12))

    def _round(self, state: State, max_iter: int, tol: float, resumable: bool) -> State | None:
        """A word step, then a document step. None if even a short word step does not lower the loss."""
        corpus, objective, round_number = self.corpus, self.objective, len(state.losses)
        trust = self.plan.trust(state.parameters.R) if self.plan else None
        state.sums.observed = self._observed(state)
        word_step = WordStep(objective, state.parameters, state.sums, trust)
        promise = self._promise(word_step, state.losses)
        with_sums = resumable or (round_number < max_iter and promise >= tol)
        for shortening in SAMPLED_SHORTENINGS if self.plan else SHORTENINGS:
            size = shortening * state.size
            balanced = rebalance(objective, word_step.take(size), state.sums, corpus.totals.n_documents)
            step = self._document_step(balanced.parameters, balanced.curvature, round_number, with_sums)
            improve = partial(step.improve, change=balanced.change)
            theta, sums = corpus.store.accumulate(improve, step.zero_sums, corpus.shards, state.theta)
            loss = objective.loss(balanced.parameters, sums.value)
            if loss < state.losses[-1]:
                next_size = min(max(REGROWTH * size, MIN_SIZE), 1)
                return State(balanced.parameters, theta, sums, [*state.losses, loss], promise, next_size)
        return None

    def rounds(self, state: State, max_iter: int, tol: float, resumable: bool) -> Iterator[State]:
        """Each round's state. Ends early when no step lowers the loss.

        A round is the last when it promises less than `tol`. Knowing that ahead spares its sums, a fifth of a round,
        unless the state must be `resumable`.
        """
        while len(state.losses) <= max_iter and state.promise >= tol:
            improved = self._round(state, max_iter, tol, resumable)
            if improved is None:
                return
            state = improved
            yield state
