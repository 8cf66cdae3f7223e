"""The alternation of word steps and document steps, written once for shards anywhere."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from sentifast.shards.memory import Column
from sentifast.vectors.corpus import Corpus
from sentifast.vectors.curvature import Curvature
from sentifast.vectors.document_step import DocumentStep
from sentifast.vectors.objective import Objective, Parameters
from sentifast.vectors.sample_plan import SamplePlan
from sentifast.vectors.start import Projection
from sentifast.vectors.sums import Sums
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


@dataclass(frozen=True)
class Alternation:
    corpus: Corpus
    objective: Objective
    plan: SamplePlan | None  # None for the exact softmax

    def _document_step(self, parameters: Parameters, round_number: int, with_sums: bool) -> DocumentStep:
        objective, engine = self.objective, self.objective.engine
        curvature = Curvature.of_words(parameters.R, objective.word_counts, engine)
        samples = self.plan.draw(parameters.R, round_number) if self.plan else None
        return DocumentStep(parameters, curvature, objective.doc_reg, engine, samples, with_sums)

    def begin(self, parameters: Parameters, with_sums: bool) -> State:
        """Give the documents their first θ."""
        corpus, objective, engine = self.corpus, self.objective, self.objective.engine
        words = Curvature.of_words(parameters.R, corpus.totals.root_counts, engine)
        guess = Projection.onto(words.centre_and_rotate(parameters.R, 1, engine), words, objective.doc_reg, engine)
        samples = self.plan.draw(parameters.R, 0) if self.plan else None
        step = DocumentStep(parameters, words, objective.doc_reg, engine, samples, with_sums)
        theta, sums = corpus.store.accumulate(partial(step.begin, guess=guess), step.zero_sums, corpus.shards)
        return State(parameters, theta, sums, [objective.loss(parameters, sums.value)])

    def rounds(self, state: State, max_iter: int, tol: float, resumable: bool) -> Iterator[State]:
        """Each round's state: a word step, then a document step. Ends early when no step lowers the loss.

        A round is the last when its word step promises, or the round before gained, less than `tol` of the gap closed
        so far. Knowing that ahead spares its sums, a fifth of a round, unless the state must be `resumable`.
        """
        corpus, objective = self.corpus, self.objective
        while len(state.losses) <= max_iter and state.promise >= tol:
            trust = self.plan.trust(state.parameters.R) if self.plan else None
            word_step = WordStep(objective, state.parameters, state.sums, trust)
            gained = state.losses[-2] - state.losses[-1] if len(state.losses) > 1 else np.inf
            promise = min(word_step.promise, gained) / max(objective.baseline() - state.losses[-1], 1e-12)
            with_sums = resumable or (len(state.losses) < max_iter and promise >= tol)
            for shortening in SHORTENINGS:
                size = shortening * state.size
                parameters, change = rebalance(objective, word_step.take(size), state.sums, corpus.totals.n_documents)
                step = self._document_step(parameters, len(state.losses), with_sums)
                improve = partial(step.improve, change=change)
                theta, sums = corpus.store.accumulate(improve, step.zero_sums, corpus.shards, state.theta)
                loss = objective.loss(parameters, sums.value)
                if loss < state.losses[-1]:
                    break
            else:
                return
            next_size = min(max(REGROWTH * size, MIN_SIZE), 1)
            state = State(parameters, theta, sums, [*state.losses, loss], promise, next_size)
            yield state
