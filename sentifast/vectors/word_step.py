"""Improve the words from the shards' sums, with θ fixed."""

from collections.abc import Callable
from functools import partial

import numpy as np

from sentifast.kernels.engine import Engine, floats
from sentifast.vectors.curvature import Curvature
from sentifast.vectors.objective import Objective, Parameters
from sentifast.vectors.sums import Sums

STIFFNESS = 1.0
MAX_STEP = 0.4  # standard deviation that one step may add to a word's logits
# A rare word's step points at the few documents that hold it, and moves their logits by √K standard deviations.
RARE_COUNT = 0.3  # for each dimension, added to a word's count in its curvature
RARE_STEP, RARE_STEP_COUNT = 0.5, 10  # such a word's limit is RARE_STEP × ((count + RARE_STEP_COUNT) / K²)^¼
TINY_COUNT = 1e-30
MIN_SAMPLED_SHARE = 0.1  # of a word's real count: a sample's estimate of its expected count can even be negative
MAX_SAMPLED_RESCALE = 1.0  # of a bias in one round, since a sample can miss the documents that favour its word

Bend = tuple[np.ndarray, np.ndarray]  # a ψ, and each word's curvature along it


def _bent_step(gradient: np.ndarray, bends: list[Bend], solve: Callable[..., np.ndarray], engine: Engine) -> np.ndarray:
    """`solve(gradient)`, with each ψψᵀ added to the curvature by Sherman and Morrison's formula."""
    step = solve(gradient)
    for psi, bend in bends + bends[-2::-1]:  # there and back again keeps the step downhill for several ψ
        solved = np.tile(psi, (len(step), 1))
        solve(solved, out=solved)
        engine.add_rows(step, -bend * (step @ psi) / (1 + bend * (solved @ psi)), solved, out=step)
    return step


class WordStep:
    """A Newton step for every word at once. `promise` is the fall in loss per token that it predicts.

    It uses up the large arrays of `sums`, so that the round has room for its own.
    Where the sums come from samples, `trust` is the share of each word's step to take.
    """

    def __init__(self, objective: Objective, parameters: Parameters, sums: Sums, trust: np.ndarray | None) -> None:
        self.objective, self.parameters = objective, parameters
        engine, prior, R = objective.engine, objective.prior, parameters.R
        n_tokens, K = objective.word_counts.sum(), R.shape[1]
        curvature = Curvature.of_documents(sums, n_tokens, engine)

        # The bias moves first, to where the word's expected count is right; the step in r then keeps it there.
        least = TINY_COUNT + (0 if trust is None else MIN_SAMPLED_SHARE * objective.word_counts)
        old_counts = np.maximum(sums.expected[:, -1], least).astype(float)
        wanted = objective.word_counts + prior.counts
        found = old_counts + prior.counts * np.exp(parameters.b - prior.b, dtype=float)
        seen = wanted > 0
        self.rescale = np.log(wanted / found, out=np.zeros(len(R)), where=seen)
        counts = seen * old_counts * np.exp(self.rescale)
        bias_gains = wanted * self.rescale - wanted + found

        partners = sums.expected[:, :-1] / floats(old_counts)[:, None]  # each word's expected θ
        gradient, bends = self._gradient(sums.observed, counts, partners, curvature)
        sums.observed = sums.expected = None
        # A word whose expected θ is far from the mean is stiffer in that direction.
        stiff = curvature.centre_and_rotate(partners, 1, engine, out=partners)
        solve = partial(
            engine.newton_rows,
            counts=counts + RARE_COUNT * K,
            variances=curvature.variances,
            ridge=2 * prior.ridge,
            stiff=stiff,
            stiffness=STIFFNESS,
        )
        step = _bent_step(gradient, bends, solve, engine)

        squares = curvature.squared_lengths(step, engine)
        limits = floats(np.minimum(RARE_STEP * ((counts + RARE_STEP_COUNT) / K**2) ** 0.25, MAX_STEP))
        shortening = limits / np.maximum(np.sqrt(squares), limits)
        if trust is not None:
            shortening *= trust
            self.rescale = trust * np.clip(self.rescale, -MAX_SAMPLED_RESCALE, MAX_SAMPLED_RESCALE)
            bias_gains = wanted * self.rescale - found * np.expm1(self.rescale)
        step *= shortening[:, None]
        step_gains = engine.row_dots(gradient, step) * (1 - shortening / 2)
        self.promise = float(step_gains.sum() + bias_gains.sum()) / n_tokens

        # The step adds a mean and a variance to the word's logits, which the bias must take out again.
        share = np.divide(counts, wanted, out=np.zeros(len(R)), where=seen)
        self.spread = share * squares * shortening**2 / 2
        centred_drift = engine.row_dots(stiff, step)
        self.step = curvature.rotate_back(step, engine)
        self.drift = share * (centred_drift + self.step @ curvature.mean)

    def _gradient(
        self, observed: np.ndarray, counts: np.ndarray, partners: np.ndarray, curvature: Curvature
    ) -> tuple[np.ndarray, list[Bend]]:
        """The objective's gradient in R, and the ratings' part of its curvature. Both are in the curvature's axes."""
        objective, R = self.objective, self.parameters.R
        engine, prior = objective.engine, objective.prior
        gradient = engine.add_rows(observed, -counts, partners, out=observed)
        engine.add_rows(gradient, -2 * prior.ridge, prior.distances(R), out=gradient)
        bends = []
        if objective.sentiment_weight:
            sentiment = objective.sentiment_weight * objective.sentiment
            for (positive, negative), psi in zip(sentiment, self.parameters.psi, strict=True):
                _, slope, bend = engine.logistic_rows(positive, negative, R, psi[:-1], psi[-1])
                engine.add_rows(gradient, slope, psi[:-1], out=gradient)
                bends.append((curvature.rotate(floats(psi[None, :-1]), engine)[0], bend))
        return curvature.rotate(gradient, engine), bends

    def take(self, size: float) -> Parameters:
        R = self.objective.engine.add_rows(self.parameters.R, size, self.step)
        b = self.parameters.b + size * (self.rescale - self.drift) - size**2 * self.spread
        return Parameters(R, floats(b), self.objective.fit_psi(R, self.parameters.psi))
