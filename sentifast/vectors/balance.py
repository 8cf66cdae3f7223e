"""Among parameters of the same likelihood, move to those with the least penalty."""

from typing import NamedTuple

import numpy as np

from sentifast.kernels.engine import eigen, floats
from sentifast.vectors.curvature import Curvature
from sentifast.vectors.document_step import ChangeOfBasis
from sentifast.vectors.objective import Objective, Parameters
from sentifast.vectors.sums import Sums

FLOOR_SHARE = 1e-6  # of the whole penalty, and so above the rounding of its float32 sums


class Balanced(NamedTuple):
    parameters: Parameters
    curvature: Curvature  # of these words
    change: ChangeOfBasis | None  # what θ must do to match


def _balancing_bases(words: np.ndarray, documents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The A that minimises tr(Aᵀ words A) + tr(A⁻¹ documents A⁻ᵀ), and A⁻ᵀ."""
    # The same floor under both leaves unused dimensions as they are.
    floor = FLOOR_SHARE * abs(np.trace(words) + np.trace(documents)) + 1e-20
    floors = floor * np.eye(len(words))
    root = np.linalg.cholesky(words + floors)
    values, axes = eigen(root.T @ (documents + floors) @ root)
    scales = np.maximum(values, floor**2) ** 0.25
    return np.linalg.solve(root.T, axes * scales), root @ axes / scales


def rebalance(objective: Objective, parameters: Parameters, sums: Sums, n_documents: int) -> Balanced:
    """Centre the vectors and θ, and change their basis. The given R is overwritten."""
    engine, (R, b, psi), counts = objective.engine, parameters, objective.word_counts
    if not objective.prior.is_fresh:  # a warm start keeps the vectors' space
        return Balanced(parameters, Curvature.of_words(R, counts, engine), None)
    theta_squares, theta_mean = sums.moments[:-1], sums.moments[-1] / n_documents
    seen = counts > 0
    centre = engine.weighted_sum(seen / seen.sum(), R)
    engine.add_rows(R, -1, centre, out=R)
    R[~seen] = 0
    b = b + R @ floats(theta_mean)
    directions, biases = psi[:, :-1], psi[:, -1] + psi[:, :-1] @ centre

    words = objective.prior.ridge[0] * engine.gram(R, R)
    documents = objective.doc_reg * (theta_squares - n_documents * np.outer(theta_mean, theta_mean))
    if objective.sentiment_weight:
        documents += objective.psi_reg * directions.T @ directions
    forward, backward = _balancing_bases(words, documents)

    # A rotation costs no penalty, and one into the curvature's axes spares the documents three of their own.
    shares = counts / counts.sum()
    mean = engine.weighted_sum(shares, R)
    variances, axes = eigen(forward.T @ (engine.gram(R, R, shares) - np.outer(mean, mean)) @ forward)
    forward, backward = forward @ axes, backward @ axes
    return Balanced(
        Parameters(engine.matmul(R, forward, out=R), b, np.column_stack([directions @ backward, biases])),
        Curvature(floats(mean @ forward), floats(variances), None),
        ChangeOfBasis(floats(backward), floats(theta_mean @ backward)),
    )
