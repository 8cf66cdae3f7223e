"""Turn the scores of held-out rows into one linear map to log-probabilities."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

N_FOLDS = 5
ENOUGH_HELD_OUT = 3000
MAX_FOLD = 10_000
MAX_MIXED_CLASSES = 12

# What is expected before any row is seen, so that a handful of rows cannot flatten or reverse the model.
# The two slopes are those of the SVM and of naive Bayes.
SLOPES = np.array([3.0, 0.3])
SLOPE_SPREADS = np.array([1.5, 0.25])
LEAST_SLOPES = (0.25, 0.0)
BIAS_SPREAD = 0.5
MIXING_SPREAD = 0.3


def choose_folds(labels: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """Stratified sets of rows to hold out in turn: all five on small data, one on large. A lone row stays in."""
    shuffled = rng.permutation(np.flatnonzero(np.bincount(labels)[labels] > 1))
    by_class = shuffled[np.argsort(labels[shuffled], kind="stable")]
    step = max(N_FOLDS, len(by_class) // MAX_FOLD)
    n_folds = min(N_FOLDS, len(by_class), -(-ENOUGH_HELD_OUT * step // max(len(by_class), 1)))
    return [np.sort(by_class[fold::step]) for fold in range(n_folds)]


@dataclass
class Calibration:
    """Logits are `svm_scores @ mixing + bayes_slope * bayes_scores + bias`."""

    mixing: np.ndarray
    bayes_slope: float
    bias: np.ndarray

    def logits(self, scores: np.ndarray) -> np.ndarray:
        return np.einsum("nc,cd->nd", scores[0], self.mixing) + self.bayes_slope * scores[1] + self.bias


def with_first_class(logits: np.ndarray) -> np.ndarray:
    """A lone column is the log-odds of the second class, so the first gets zeros."""
    return np.column_stack([np.zeros(len(logits)), logits]) if logits.shape[1] == 1 else logits


def calibrate(scores: np.ndarray, labels: np.ndarray, weights: np.ndarray, prior: np.ndarray) -> Calibration:
    """Logistic regression on `scores` of shape (2, rows, targets), drawn towards the `prior` logits.

    With several classes each may also borrow from the others' scores, as neighbouring star ratings should.
    """
    n_targets = scores.shape[2]
    n_mixed = n_targets**2 if 1 < n_targets <= MAX_MIXED_CLASSES else 0
    # One class against the rest moves the odds between two classes twice.
    slopes = SLOPES if n_targets == 1 else SLOPES * 0.6
    expected = np.concatenate([slopes, prior, np.zeros(n_mixed)])
    spreads = np.concatenate([SLOPE_SPREADS, np.full(n_targets, BIAS_SPREAD), np.full(n_mixed, MIXING_SPREAD)])
    rows = np.arange(len(labels))

    def unpack(values: np.ndarray) -> Calibration:
        mixing = values[0] * np.eye(n_targets)
        if n_mixed:
            mixing += values[-n_mixed:].reshape(mixing.shape)
        return Calibration(mixing, float(values[1]), values[2 : 2 + n_targets])

    def loss(offsets: np.ndarray) -> tuple[float, np.ndarray]:
        logits = np.ascontiguousarray(with_first_class(unpack(expected + spreads * offsets).logits(scores)).T)
        logits -= logits.max(axis=0)
        errors = np.exp(logits)
        totals = errors.sum(axis=0)
        value = (weights * (np.log(totals) - logits[labels, rows])).sum()
        errors *= weights / totals
        errors[labels, rows] -= weights
        errors = errors[-n_targets:]
        gradient = [np.einsum("snc,cn->s", scores, errors), errors.sum(axis=1)]
        if n_mixed:
            gradient.append(np.einsum("nc,dn->cd", scores[0], errors).ravel())
        return value + (offsets**2).sum() / 2, spreads * np.concatenate(gradient) + offsets

    lowest = [*((LEAST_SLOPES - slopes) / SLOPE_SPREADS), *[None] * (len(expected) - 2)]
    bounds = [(low, None) for low in lowest]
    best = minimize(loss, np.zeros(len(expected)), jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-7})
    return unpack(expected + spreads * best.x)
