"""The alternating loop, written once for shards anywhere."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sentifast.shards.memory import Column
from sentifast.vectors.corpus import Corpus, Shard
from sentifast.vectors.curvature import Curvature
from sentifast.vectors.document_step import DocumentStep, Sums
from sentifast.vectors.objective import Objective, Parameters
from sentifast.vectors.start import Projection, projection
from sentifast.vectors.word_step import WordStep, rebalance

SHORTENINGS = (1.0, 0.5, 0.2, 0.05, 0.0)
REGROWTH = 1.15  # a step that was too long is mostly too long again, and each try costs a round
MIN_SIZE = 0.05


class State(NamedTuple):
    """Everything between two rounds. A round builds a new state, so turning one down needs no undoing."""

    parameters: Parameters
    theta: Column
    sums: Sums
    losses: list[float]
    promise: float = np.inf  # of the last round, as a share of the loss gap closed before it
    size: float = 1.0  # of the next word step to try


def _first_step(shard: Shard, *, step: DocumentStep, guess: Projection, axes: np.ndarray) -> tuple[np.ndarray, Sums]:
    return step.from_zero(shard, step.engine.matmul(guess.theta(shard), axes.T))


@dataclass(frozen=True)
class Trainer:
    corpus: Corpus
    objective: Objective

    def _document_step(self, parameters: Parameters, **options: Any) -> DocumentStep:
        objective = self.objective
        curvature = Curvature.of_words(parameters.R, objective.word_counts, objective.engine)
        return DocumentStep(parameters.R, parameters.b, curvature, objective.doc_reg, objective.engine, **options)

    def start(self, parameters: Parameters) -> State:
        corpus, objective = self.corpus, self.objective
        guess, axes = projection(parameters.R, corpus.totals.root_counts, objective.doc_reg, objective.engine)
        first = partial(_first_step, step=self._document_step(parameters), guess=guess, axes=axes)
        theta, sums = corpus.store.map(first, corpus.shards)
        return State(parameters, theta, sums, [objective.loss(parameters, sums.value)])

    def rounds(self, state: State, max_iter: int, tol: float, resumable: bool) -> Iterator[State]:
        """Each round's state: a word step, then a document step. Ends early when no step lowers the loss.

        A round is the last when its word step promises, or the round before gained, less than `tol` of the gap closed
        so far. Knowing that ahead spares its sums, a fifth of a round, unless the state must be `resumable`.
        """
        corpus, objective = self.corpus, self.objective
        while len(state.losses) <= max_iter and state.promise >= tol:
            word_step = WordStep(objective, state.parameters, state.sums)
            gained = state.losses[-2] - state.losses[-1] if len(state.losses) > 1 else np.inf
            promise = min(word_step.promise, gained) / max(objective.baseline() - state.losses[-1], 1e-12)
            with_sums = resumable or (len(state.losses) < max_iter and promise >= tol)
            for shortening in SHORTENINGS:
                size = shortening * state.size
                parameters, change = rebalance(objective, word_step.take(size), state.sums, corpus.totals.n_documents)
                step = self._document_step(parameters, with_sums=with_sums, change=change)
                theta, sums = corpus.store.map(step, corpus.shards, state.theta)
                loss = objective.loss(parameters, sums.value)
                if loss < state.losses[-1]:
                    break
            else:
                return
            state = State(
                parameters, theta, sums, [*state.losses, loss], promise, min(max(REGROWTH * size, MIN_SIZE), 1)
            )
            yield state
