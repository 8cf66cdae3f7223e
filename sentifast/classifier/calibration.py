"""Turn the scores of held-out rows into one linear map to log-probabilities.

Scores have the shape (3, rows, targets): those of the SVM, of naive Bayes and of the regression on vectors.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from sentifast.classifier.labels import rows_by_class

N_FOLDS = 5
ENOUGH_HELD_OUT = 3000
MAX_FOLD = 10_000
MIN_RUNS, RUN_LENGTH = 8, 100  # of a class within a fold
MAX_MIXED_CLASSES = 12
LEAST_SLOPES = (0.25, 0.0, 0.0)
BIAS_SPREAD = 0.5
MIXING_SPREAD = 0.3


def choose_folds(labels: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """Stratified sets of rows to hold out in turn: all five on small data, one on large. A class's only row stays in.

    Rows are dealt in runs. Neighbours often review the same thing, and would let its name pass for sentiment.
    """
    n_parts = max(N_FOLDS, len(labels) // MAX_FOLD)
    parts = np.full(len(labels), -1)
    for rows in rows_by_class(labels):
        n_runs = min(len(rows), n_parts * max(MIN_RUNS, len(rows) // (n_parts * RUN_LENGTH)))
        if n_runs > 1:
            runs = rng.permutation(n_runs) + rng.integers(n_parts)
            parts[rows] = runs[np.arange(len(rows)) * n_runs // len(rows)] % n_parts
    n_folds = min(N_FOLDS, -(-ENOUGH_HELD_OUT * n_parts // len(labels)))
    return [fold for part in range(n_folds) if len(fold := np.flatnonzero(parts == part))]


@dataclass
class Calibration:
    mixing: np.ndarray  # (targets, targets), for the SVM's scores
    bayes_slope: float
    vector_slope: float
    bias: np.ndarray

    def logits(self, scores: np.ndarray) -> np.ndarray:
        mixed = np.einsum("nc,cd->nd", scores[0], self.mixing)
        return mixed + self.bayes_slope * scores[1] + self.vector_slope * scores[2] + self.bias


def with_first_class(logits: np.ndarray) -> np.ndarray:
    """A lone column is the log-odds of the second class, so the first gets zeros."""
    return np.column_stack([np.zeros(len(logits)), logits]) if logits.shape[1] == 1 else logits


def _expected_slopes(n_targets: int, terms_per_text: float) -> tuple[np.ndarray, np.ndarray]:
    """Means and spreads before any row is seen, so that a handful of rows cannot flatten or reverse the model."""
    bayes = min(50 / max(terms_per_text, 1), 0.7)  # naive Bayes is as good as the SVM on sentences, and poor on essays
    scale = 1 if n_targets == 1 else 0.6  # one class against the rest moves the odds between two classes twice
    return scale * np.array([3.0, bayes, 0.5]), np.array([1.5, 0.4 * bayes, 0.7])


def calibrate(
    scores: np.ndarray, labels: np.ndarray, weights: np.ndarray, prior: np.ndarray, terms_per_text: float
) -> Calibration:
    """Logistic regression on the scores, with biases drawn towards the `prior` logits.

    With several classes each may also borrow from the others' scores, as neighbouring star ratings should.
    """
    n_targets = scores.shape[2]
    n_mixed = n_targets**2 if 1 < n_targets <= MAX_MIXED_CLASSES else 0
    slopes, slope_spreads = _expected_slopes(n_targets, terms_per_text)
    expected = np.concatenate([slopes, prior, np.zeros(n_mixed)])
    spreads = np.concatenate([slope_spreads, np.full(n_targets, BIAS_SPREAD), np.full(n_mixed, MIXING_SPREAD)])
    rows = np.arange(len(labels))

    def unpack(values: np.ndarray) -> Calibration:
        mixing = values[0] * np.eye(n_targets)
        if n_mixed:
            mixing += values[-n_mixed:].reshape(mixing.shape)
        return Calibration(mixing, float(values[1]), float(values[2]), values[3 : 3 + n_targets])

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

    lowest = [*((LEAST_SLOPES - slopes) / slope_spreads), *[None] * (n_targets + n_mixed)]
    bounds = [(low, None) for low in lowest]
    best = minimize(loss, np.zeros(len(expected)), jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-7})
    return unpack(expected + spreads * best.x)
