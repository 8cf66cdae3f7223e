"""Fit three linear models to each of several subsets of the same rows.

An SVM and naive Bayes see the n-grams, and a ridge regression sees the vector features. Beside the n-grams the vectors
would be drowned, since n-grams alone fit the training rows perfectly; so calibration weighs the three instead.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sentifast.classifier._rows import Rows
from sentifast.kernels.engine import Engine
from sentifast.text.weighting import WEIGHTINGS, log_count_ratio

TOLERANCE = 0.1  # root mean square of the projected gradient, in margins; a tighter one changes no accuracy
MAX_EPOCHS = 100
CONSTANT = 0.2  # the feature behind the SVM's bias; a long one that all rows share would slow the solver
RIDGE = 1.0
FLOOR = 0.3  # the least scale of a term: one that is even between the classes can still matter beside others
SLICE = 1 << 24  # terms between two looks for Ctrl-C
MIN_PARALLEL = 1 << 15  # terms that make threads worth starting


@dataclass
class Fit:
    """The models of one subset, with an entry for each target: every class, or just the second of two."""

    rows: np.ndarray
    scales: list[np.ndarray]  # by term, squared
    mean_scale: np.ndarray  # of those. All classes share a row's length, so that their weights can be mixed later
    factors: np.ndarray  # 1 / length, for each of `rows`
    bayes: list[np.ndarray]
    ridge: np.ndarray
    ridge_bias: np.ndarray
    svm: list[np.ndarray] = field(default_factory=list)
    svm_bias: list[float] = field(default_factory=list)


@dataclass
class Trainer:
    rows: Rows
    features: np.ndarray  # from the word vectors
    labels: np.ndarray
    weights: np.ndarray
    n_classes: int
    min_rows: dict[int, int]  # from each of these ids on, a term counts only if so many of a subset's rows hold it
    weighting: str
    C: float
    seed: int
    n_threads: int
    stopped: threading.Event = field(default_factory=threading.Event)

    @property
    def targets(self) -> range:
        return range(1 if self.n_classes == 2 else 0, self.n_classes)

    def fit(self, subsets: Sequence[np.ndarray]) -> list[Fit]:
        with Engine(1).blas() if self.features.size else nullcontext():
            fits = self._map(self._weigh, [(rows,) for rows in subsets])
        jobs = [(fit, number) for fit in fits for number in range(len(self.targets))]
        for (fit, _), (weights, bias) in zip(jobs, self._map(self._solve, jobs), strict=True):
            fit.svm.append(weights)
            fit.svm_bias.append(bias)
        return fits

    def scores(self, fit: Fit, rows: np.ndarray) -> np.ndarray:
        """The scores of the SVM, naive Bayes and the regression, with shape (3, rows, targets)."""
        jobs = [(rows, fit.mean_scale, True), *((rows, weights, False) for weights in fit.svm + fit.bayes)]
        lengths, *sums = self._map(self._dot, jobs)
        svm, bayes = (np.array(sums, np.float64) * inverse_root(lengths)).reshape(2, -1, len(rows))
        ridge = np.einsum("nk,ck->nc", self.features[rows], fit.ridge)
        return np.array([svm.T + fit.svm_bias, bayes.T, ridge + fit.ridge_bias])

    def _map(self, function: Callable[..., Any], jobs: Sequence[tuple[Any, ...]]) -> list[Any]:
        """Each job runs on one thread from start to end, so results do not depend on the number of threads."""
        if self.n_threads == 1 or len(jobs) == 1 or self.rows.size < MIN_PARALLEL:
            return [function(*job) for job in jobs]
        with ThreadPoolExecutor(self.n_threads) as pool:
            try:
                futures = [pool.submit(function, *job) for job in jobs]
                while wait(futures, 0.1).not_done:  # a signal that reaches another thread would not end a plain wait
                    pass
                return [future.result() for future in futures]
            except BaseException:
                self.stopped.set()
                raise

    def _slices(self, n_rows: int) -> Iterator[slice]:
        step = max(1, SLICE * len(self.labels) // max(1, self.rows.size))
        for start in range(0, n_rows, step):
            if self.stopped.is_set():
                raise InterruptedError
            yield slice(start, start + step)

    def _dot(self, rows: np.ndarray, weights: np.ndarray, squared: bool) -> np.ndarray:
        sums = np.empty(len(rows), np.float32)
        for part in self._slices(len(rows)):
            self.rows.dot(rows[part], weights, squared, sums[part])
        return sums

    def _weigh(self, rows: np.ndarray) -> Fit:
        labels, weights = self.labels[rows], self.weights[rows].astype(np.float32)
        totals = np.zeros((self.rows.n_terms, self.n_classes + 1), np.float32)
        for part in self._slices(len(rows)):
            self.rows.tally(rows[part], labels[part], weights[part], False, totals)
        used = totals[:, -1] > 0
        for first, least in self.min_rows.items():
            used[first:] = totals[first:, -1] >= least
        by_class = np.multiply(totals.T[:-1], used, order="C")
        everywhere = by_class.sum(axis=0)
        sizes = np.bincount(labels, weights, self.n_classes)
        scales, bayes = [], []
        for target in self.targets:
            sides = by_class[target], everywhere - by_class[target], sizes[target], sizes.sum() - sizes[target]
            bayes.append(log_count_ratio(*sides))
            scale = bayes[-1] if self.weighting == "naive_bayes" else WEIGHTINGS[self.weighting](*sides)
            scales.append((scale * scale + FLOOR**2) * used)
        mean_scale = scales[0] if len(scales) == 1 else sum(scales[1:], scales[0]) / len(scales)
        factors = inverse_root(self._dot(rows, mean_scale, True))
        return Fit(
            rows, scales, mean_scale, factors, bayes, *self._regress(rows, weights * (sizes.mean() / sizes)[labels])
        )

    def _regress(self, rows: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Ridge regression of each target on the vector features, under weights that balance the classes."""
        if not self.features.size:
            return np.zeros((len(self.targets), 0)), np.zeros(len(self.targets))
        engine, features = Engine(1), self.features[rows]
        centre = engine.weighted_sum(weights / weights.sum(), features)
        features -= centre.astype(np.float32)
        gram = engine.gram(features, features, weights) + RIDGE * np.eye(len(centre))
        signs = np.where(self.labels[rows, None] == self.targets, 1, -1)
        slopes = np.linalg.solve(gram, engine.gram(features, signs, weights)).T
        return slopes, -(slopes * centre).sum(axis=1)

    def _solve(self, fit: Fit, number: int) -> tuple[np.ndarray, float]:
        """One class against the rest, with both sides weighing the same."""
        rows, scale = fit.rows, fit.scales[number]
        inside = (self.labels[rows] == self.targets[number]).astype(np.intp)
        weights = self.weights[rows]
        costs = self.C * weights * weights.sum() / (2 * np.bincount(inside, weights)[inside])
        lengths = fit.factors > 0 if scale is fit.mean_scale else self._dot(rows, scale, True) * fit.factors**2
        problem = np.zeros((len(rows), 5), np.float32)
        problem.T[:4] = 2 * inside - 1, fit.factors, lengths + CONSTANT**2, 0.5 / np.maximum(costs, 1e-20)
        terms = np.zeros((len(scale) + 1, 2), np.float32)
        terms[:-1, 1], terms[-1, 1] = scale, CONSTANT**2
        rng = np.random.default_rng([self.seed, number])
        for _ in range(MAX_EPOCHS):
            order = rng.permutation(len(rows))
            violation = sum(self.rows.descend(order[part], rows, problem, terms) for part in self._slices(len(rows)))
            if violation < TOLERANCE**2 * len(rows):
                break
        return terms[:-1, 0].copy(), float(terms[-1, 0])


def inverse_root(values: np.ndarray) -> np.ndarray:
    """1 / √values, and 0 for an empty row."""
    return np.divide(1, np.sqrt(values), out=np.zeros_like(values), where=values > 0)
