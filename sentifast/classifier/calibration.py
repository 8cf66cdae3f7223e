"""Mix the members' scores into log-probabilities, by logistic regression on held-out rows.

Scores and logits have a column for each class, or with two classes one column, for the odds of the second.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import minimize

BIAS_SPREAD = 0.5
TOLERANCE = 1e-5  # of the loss, relative
MAX_ITERATIONS = 200
ONE_AGAINST_REST = 0.6  # such scores move the odds between two classes twice, so several of them need less slope

Mixing = float | np.ndarray  # a slope for every score, or a matrix from a member's scores to the logits


@dataclass(frozen=True)
class Expectation:
    """A member's part in the mix before any row is seen, so that a handful of rows cannot flatten or reverse it.

    The member adds `scores @ (s · direction + cross)` to the logits. The slope s is normal around `slope`, and each
    entry of `cross` around 0. With no `direction`, the member scores each logit's class against the rest.
    """

    slope: float
    spread: float
    least: float = 0.0
    cross_spread: float = 0.0
    direction: np.ndarray | None = None

    def scaled(self, factor: float) -> Self:
        return replace(self, slope=factor * self.slope, spread=factor * self.spread, least=factor * self.least)


class HeldOut(NamedTuple):
    """Rows that the members scored without having seen their labels."""

    scores: list[np.ndarray]  # by member, with a row for each label
    expectations: list[Expectation]  # by member
    labels: np.ndarray
    weights: np.ndarray


class Calibration(NamedTuple):
    mixings: list[Mixing]  # by member
    bias: np.ndarray
    loss: float  # the log-loss of the held-out rows, and the penalty for leaving the expectations

    def logits(self, scores: Sequence[np.ndarray]) -> np.ndarray:
        parts = (np.dot(member, mixing) for member, mixing in zip(scores, self.mixings, strict=True))
        return sum(parts, self.bias)


def logits_of_shares(shares: np.ndarray) -> np.ndarray:
    logs = np.log(shares)
    return logs[1:] - logs[0] if len(logs) == 2 else logs - logs.mean()


def best_classes(logits: np.ndarray) -> np.ndarray:
    return (logits[:, 0] > 0).astype(np.int64) if logits.shape[1] == 1 else logits.argmax(axis=1)


def calibrate(held_out: HeldOut, expected_bias: np.ndarray, bias_spread: float = BIAS_SPREAD) -> Calibration:
    """The likeliest mix of any number of members."""
    scores, expectations, labels, weights = held_out
    n_logits = len(expected_bias)
    if n_logits > 1:
        expectations = [one.scaled(ONE_AGAINST_REST) if one.direction is None else one for one in expectations]
    slopes = [_Normal(one.slope, one.spread, one.least) for one in expectations]
    directed = [
        member if one.direction is None else member @ one.direction
        for member, one in zip(scores, expectations, strict=True)
    ]
    # The bias, and each score that may cross over to any logit, has a free coefficient for each logit.
    crossing = [number for number, one in enumerate(expectations) if one.cross_spread]
    features = np.hstack([np.ones((len(labels), 1)), *(scores[number] for number in crossing)])
    coefficients = [_Normal(mean, bias_spread) for mean in expected_bias]
    for number in crossing:
        coefficients += [_Normal(0, expectations[number].cross_spread)] * (scores[number].shape[1] * n_logits)

    regression = _Regression(np.array(directed), features, labels, weights)
    values, loss = regression.solve(slopes + coefficients)
    found_slopes, (bias, *crosses) = regression.unpack(values)
    mixings: list[Mixing] = []
    for member, one, slope in zip(scores, expectations, found_slopes.tolist(), strict=True):
        mixing = slope if one.direction is None else slope * one.direction
        if one.cross_spread:
            mixing = np.dot(np.eye(member.shape[1]), mixing) + [crosses.pop(0) for _ in range(member.shape[1])]
        mixings.append(mixing)
    return Calibration(mixings, bias, loss)


class _Normal(NamedTuple):
    mean: float
    spread: float
    least: float = -np.inf


class _Regression:
    """logits = Σ slopes[m] · directed[m] + features @ coefficients. Arrays have the rows last, which NumPy prefers."""

    def __init__(self, directed: np.ndarray, features: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> None:
        self.directed = np.ascontiguousarray(directed.transpose(0, 2, 1), np.float32)
        self.features = np.ascontiguousarray(features.T, np.float32)
        self.weights = weights.astype(np.float32)
        self.n_members, self.n_logits, self.n_rows = self.directed.shape
        self.true_cells = labels * self.n_rows + np.arange(self.n_rows)

    def unpack(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return values[: self.n_members], values[self.n_members :].reshape(-1, self.n_logits)

    def solve(self, beliefs: list[_Normal]) -> tuple[np.ndarray, float]:
        means, spreads, lowest = np.array(beliefs).T
        # In units of its own curvature each value moves the loss alike, which saves most of the iterations.
        units = (self._curvatures(means) + spreads**-2) ** -0.5

        def objective(steps: np.ndarray) -> tuple[float, np.ndarray]:
            loss, gradient = self._loss(means + units * steps)
            offsets = units * steps / spreads
            return loss + offsets @ offsets / 2, units * (gradient + offsets / spreads)

        bounds = [(low, None) for low in ((lowest - means) / units).tolist()]
        options = {"ftol": TOLERANCE, "maxiter": MAX_ITERATIONS}
        best = minimize(objective, np.zeros(len(means)), jac=True, method="L-BFGS-B", bounds=bounds, options=options)
        return np.maximum(means + units * best.x, lowest), float(best.fun)

    def _probabilities(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Every class's probability for each row, and the log of the true one's."""
        slopes, coefficients = self.unpack(values.astype(np.float32))
        logits = np.zeros((max(self.n_logits, 2), self.n_rows), np.float32)
        logits[-self.n_logits :] = np.tensordot(slopes, self.directed, 1) + np.dot(coefficients.T, self.features)
        logits -= logits.max(axis=0)
        odds = np.exp(logits)
        totals = odds.sum(axis=0)
        return odds / totals, logits.ravel()[self.true_cells] - np.log(totals)

    def _loss(self, values: np.ndarray) -> tuple[float, np.ndarray]:
        errors, true_logs = self._probabilities(values)
        errors.ravel()[self.true_cells] -= 1
        errors = errors[-self.n_logits :] * self.weights
        gradient = np.append(np.tensordot(self.directed, errors, 2), self.features @ errors.T)
        return -float((self.weights * true_logs).sum(dtype=float)), gradient

    def _curvatures(self, values: np.ndarray) -> np.ndarray:
        """The diagonal of the loss's Hessian."""
        shares = self._probabilities(values)[0][-self.n_logits :]
        weighted = shares * self.directed
        variances = (weighted * self.directed).sum(axis=1) - weighted.sum(axis=1) ** 2
        of_coefficients = (self.features**2 * self.weights) @ (shares * (1 - shares)).T
        return np.maximum(np.append(variances @ self.weights, of_coefficients), 0)
