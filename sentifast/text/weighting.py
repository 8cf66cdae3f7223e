"""How much a term counts, from the documents of one class and of the rest that hold it.

Each function takes the two sides' document frequencies by term, and their numbers of documents.
"""

from collections.abc import Callable

import numpy as np

SMOOTHING = 1.4
TINY = 1e-3  # keeps a side with no terms from dividing by zero
IDF_SMOOTHING = 0.5


def log_count_ratio(inside: np.ndarray, outside: np.ndarray, n_inside: float, n_outside: float) -> np.ndarray:
    """Naive Bayes's weight. Smoothing follows each side's size, since adding one to both would erase a small class."""
    total_inside, total_outside = float(inside.sum()) + TINY, float(outside.sum()) + TINY
    total = total_inside + total_outside
    return np.log((inside * (total / total_inside) + SMOOTHING) / (outside * (total / total_outside) + SMOOTHING))


def delta_idf(inside: np.ndarray, outside: np.ndarray, n_inside: float, n_outside: float) -> np.ndarray:
    """The difference between the two sides' smoothed inverse document frequencies."""
    size_ratio = float((n_outside + IDF_SMOOTHING) / (n_inside + IDF_SMOOTHING))
    return np.log((inside + IDF_SMOOTHING) / (outside + IDF_SMOOTHING) * size_ratio)


def binary(inside: np.ndarray, outside: np.ndarray, n_inside: float, n_outside: float) -> np.ndarray:
    return np.ones_like(inside)


WEIGHTINGS: dict[str, Callable[[np.ndarray, np.ndarray, float, float], np.ndarray]] = {
    "naive_bayes": log_count_ratio,
    "delta_idf": delta_idf,
    "binary": binary,
}
