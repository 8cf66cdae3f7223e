"""Improve the words from the shards' sums, with θ fixed, and then balance the two penalties."""

from functools import partial

import numpy as np

from sentifast.kernels.engine import eigen, floats
from sentifast.vectors.curvature import Curvature
from sentifast.vectors.document_step import ChangeOfBasis, Sums
from sentifast.vectors.objective import Objective, Parameters

STIFFNESS = 1.0
MAX_STEP = 0.4  # standard deviation that one step may add to a word's logits
# A rare word's step points at the few documents that hold it, and moves their logits by √K standard deviations.
RARE_COUNT = 0.3  # for each dimension, added to a word's count in its curvature
RARE_STEP = 0.5  # times (count / K²)^¼, the limit for such a word


class WordStep:
    """A Newton step for every word at once. `promise` is the fall in loss per token that it predicts."""

    def __init__(self, objective: Objective, parameters: Parameters, sums: Sums) -> None:
        assert sums.observed is not None and sums.expected is not None
        self.objective, self.parameters = objective, parameters
        engine, prior, counts, R = objective.engine, objective.prior, objective.word_counts, parameters.R
        expected, K = np.maximum(sums.expected[:, -1], 1e-300), R.shape[1]
        partners = floats(sums.expected[:, :-1] / expected[:, None])  # each word's expected θ
        # The bias moves first, to where the word's expected count is right; the step in r then keeps it there.
        wanted, found = counts + prior.counts, expected + prior.counts * np.exp(parameters.b - prior.b, dtype=float)
        seen = wanted > 0
        self.rescale = np.log(wanted / found, out=np.zeros(len(R)), where=seen)
        expected = seen * expected * np.exp(self.rescale)
        gradient = floats(sums.observed) - floats(expected)[:, None] * partners
        gradient -= floats(2 * prior.ridge)[:, None] * (R - prior.R)

        curvature = Curvature.of_documents(sums.observed, sums.token_squares, counts.sum())
        solve = partial(
            curvature.step,
            counts=expected + RARE_COUNT * K,
            ridge=2 * prior.ridge,
            engine=engine,
            expected=partners,
            stiffness=STIFFNESS,
        )
        bends = []
        if objective.sentiment_weight:
            for sides, psi in zip(objective.sentiment_weight * objective.sentiment, parameters.psi, strict=True):
                _, slope, bend = engine.logistic_rows(sides[0], sides[1], R, psi[:-1], psi[-1])
                gradient += slope[:, None] * floats(psi[:-1])
                bends.append((floats(psi[:-1]), bend))
        step = solve(gradient)
        # Sherman–Morrison adds each ψψᵀ to the curvature. There and back again keeps the step downhill for several.
        for psi, bend in bends + bends[-2::-1]:
            solved = bend[:, None] * solve(np.broadcast_to(psi, R.shape))
            step -= ((step @ psi) / (1 + solved @ psi))[:, None] * solved

        squares = curvature.squared_lengths(step, engine)
        limits = floats(np.minimum(RARE_STEP * ((expected + 10) / K**2) ** 0.25, MAX_STEP))
        shortening = limits / np.maximum(np.sqrt(squares), limits)
        self.step = step * shortening[:, None]
        share = np.divide(expected, wanted, out=np.zeros(len(R)), where=seen)
        self.drift = share * np.einsum("wk,wk->w", partners, self.step)
        self.spread = share * squares * shortening**2 / 2
        gain = (np.einsum("wk,wk->w", gradient, self.step) * (1 - shortening / 2)).sum(dtype=float)
        self.promise = float(gain + (wanted * self.rescale - wanted + found).sum()) / counts.sum()

    def take(self, size: float) -> Parameters:
        R = self.parameters.R + np.float32(size) * self.step
        b = self.parameters.b + size * (self.rescale - self.drift) - size**2 * self.spread
        return Parameters(R, floats(b), self.objective.fit_psi(R, self.parameters.psi))


def rebalance(
    objective: Objective, parameters: Parameters, sums: Sums, n_documents: int
) -> tuple[Parameters, ChangeOfBasis | None]:
    """The parameters with the least penalty among those of the same likelihood, and what θ must do to match."""
    if not objective.prior.is_fresh:  # a warm start keeps the vectors' space
        return parameters, None
    assert sums.moments is not None
    engine, (R, b, psi), seen = objective.engine, parameters, objective.word_counts > 0
    theta_mean, centre = sums.moments[-1] / n_documents, engine.weighted_sum(seen / seen.sum(), R)
    R = (R - floats(centre)) * seen[:, None]
    b = b + R @ floats(theta_mean)
    directions, biases = psi[:, :-1], psi[:, -1] + psi[:, :-1] @ centre

    words = objective.prior.ridge[0] * engine.gram(R, R)
    documents = objective.doc_reg * (sums.moments[:-1] - n_documents * np.outer(theta_mean, theta_mean))
    if objective.sentiment_weight:
        documents += objective.psi_reg * directions.T @ directions
    # Minimise tr(AᵀWA) + tr(A⁻¹DA⁻ᵀ). The same floor under both leaves unused dimensions as they are.
    floor = 1e-6 * abs(np.trace(words) + np.trace(documents)) + 1e-20
    values, axes = eigen(words)
    root, inverse_root = axes * (values + floor) ** 0.5, axes * (values + floor) ** -0.5
    values, axes = eigen(root.T @ (documents + floor * np.eye(len(root))) @ root)
    scales = np.maximum(values, floor**2) ** 0.25
    forward, backward = inverse_root @ axes * scales, root @ axes / scales
    parameters = Parameters(engine.matmul(R, forward), b, np.column_stack([directions @ backward, biases]))
    return parameters, ChangeOfBasis(floats(backward), floats(theta_mean @ backward))
