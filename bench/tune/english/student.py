"""Fit the weights of terms to soft targets.

Each term has three numbers: its polarity, how much it makes a text an opinion, and the log of its scale. Each is a
linear function of the term's features plus a part of its own, which is pulled towards 0. So a word that the lessons
never show still gets what the lexicon and the teacher know of it. With u and v the first two, summed over a text and
divided by its length as in `LinearModel`, the logits of negative, neutral and positive are -u, bias - v and u.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, log_softmax

from bench.tune.english.texts import NEGATIVE, NEUTRAL, POSITIVE

POLARITY, OPINION, LOG_SCALE = range(3)
LENGTH_FLOOR = 2.0
FEATURE_PENALTY = 1.0
SIDE_WEIGHT = 0.5  # of a second loss, on the side alone, which keeps the score's sign right on faint opinions
N_STEPS = 50


class Terms(NamedTuple):
    features: np.ndarray  # (terms, features)
    penalties: np.ndarray  # (terms, 3), on the square of each term's own parts; infinite for a part that stays 0
    is_counted: np.ndarray  # whether a term adds to a text's length


class Student(NamedTuple):
    weights: np.ndarray  # (terms, 3): what each term adds to the three logits
    scales: np.ndarray
    bias: np.ndarray


def fit(rows: sparse.csr_array, targets: np.ndarray, weights: np.ndarray, terms: Terms) -> Student:
    """`rows` holds each text's emphasis on each term, and `weights` how much each text matters."""
    squares = rows.power(2) @ sparse.diags_array(terms.is_counted.astype(np.float32))
    squares.eliminate_zeros()
    n_terms, n_features = terms.features.shape

    # The optimiser's variables are scaled to a like curvature, or common words would hold the rare ones back.
    curvatures = rows.power(2).T @ (weights / (LENGTH_FLOOR + squares.sum(axis=1))) / 2
    own_steps = 1 / np.sqrt(curvatures[:, None] + terms.penalties)
    own_pulls = np.where(np.isfinite(terms.penalties), terms.penalties, 0)
    sums = (rows @ terms.features) * np.sqrt(weights / (LENGTH_FLOOR + squares.sum(axis=1)))[:, None]
    whitening = np.linalg.inv(np.linalg.cholesky(sums.T @ sums / 2 + FEATURE_PENALTY * np.eye(n_features))).T
    bias_step = 2 / np.sqrt(weights.sum())

    def unpack(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        own, slopes = np.split(values[:-1].reshape(-1, 3), [n_terms])
        return own * own_steps, whitening @ slopes, values[-1] * bias_step

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        own, slopes, bias = unpack(values)
        numbers = own.astype(np.float32) + terms.features @ slopes.astype(np.float32)
        scales = np.exp(numbers[:, LOG_SCALE])
        lengths = np.sqrt(LENGTH_FLOOR + squares @ scales)
        u, v = (rows @ numbers[:, column].copy() / lengths for column in (POLARITY, OPINION))
        value, by_u, by_v = _text_losses(u, bias - v, targets, weights)
        gradient = np.column_stack(
            [
                rows.T @ (by_u / lengths).astype(np.float32),
                rows.T @ (by_v / lengths).astype(np.float32),
                scales * (squares.T @ (-(by_u * u + by_v * v) / (2 * lengths**2)).astype(np.float32)),
            ]
        )
        value += (own_pulls * own**2).sum() / 2 + FEATURE_PENALTY * (slopes**2).sum() / 2
        by_own = (gradient + own_pulls * own) * own_steps
        by_slopes = whitening.T @ (terms.features.T @ gradient + FEATURE_PENALTY * slopes)
        return value, np.concatenate([by_own.ravel(), by_slopes.ravel(), [-by_v.sum() * bias_step]])

    start = np.zeros(3 * (n_terms + n_features) + 1)
    best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": N_STEPS, "maxcor": 5})
    own, slopes, bias = unpack(best.x)
    polarity, opinion, log_scale = (own + terms.features @ slopes).T
    logits = np.column_stack([-polarity, -opinion, polarity])
    return Student(logits, np.exp(log_scale) * terms.is_counted, np.array([0, bias, 0]))


def _text_losses(
    u: np.ndarray, neutral: np.ndarray, targets: np.ndarray, weights: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """The cross-entropy of all texts, and its derivatives by each text's u and v."""
    logs = log_softmax(np.array([-u, neutral, u], np.float64), axis=0)
    errors = np.exp(logs) - targets.T
    negative, positive = SIDE_WEIGHT * targets[:, NEGATIVE], SIDE_WEIGHT * targets[:, POSITIVE]
    side_loss = (positive + negative) * np.logaddexp(0, -2 * u) + negative * 2 * u
    by_u = errors[POSITIVE] - errors[NEGATIVE] + 2 * ((positive + negative) * expit(2 * u) - positive)
    return weights @ (side_loss - (targets.T * logs).sum(axis=0)), weights * by_u, -weights * errors[NEUTRAL]
