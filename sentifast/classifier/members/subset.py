"""The labelled rows outside one fold, and what all members need to know of their terms."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sentifast.classifier.inference import EMPHASIS_UNIT, TermRows
from sentifast.classifier.members.sums import count_terms, sum_terms
from sentifast.runtime import map_in_threads
from sentifast.shards.memory import Column, Store
from sentifast.targets import rows_by_class
from sentifast.text.weighting import WEIGHTINGS, log_count_ratio

LEAST_SCALE = 0.3  # a term that is even between the classes can still matter beside others
LENGTH_FLOOR = LEAST_SCALE**2  # as if every text held one more term that is even

# Clean labels repay members that trust them more. Those are tried where there are rows enough to tell, and little work.
LEAST_STRICT_ROWS = 1000
MAX_STRICT_WORK = 4_000_000  # the terms of all rows, times the classes


class TermShard(NamedTuple):
    rows: TermRows
    labels: np.ndarray
    weights: np.ndarray  # float32, with mean 1 over all shards
    folds: np.ndarray

    def outside(self, fold: int | None) -> np.ndarray:
        return np.arange(len(self.labels)) if fold is None else np.flatnonzero(self.folds != fold)


@dataclass(frozen=True)
class LabelledTerms:
    """Every labelled text as a row of terms."""

    store: Store
    shards: Column  # of TermShard
    n_classes: int
    n_rows: int
    n_words: int  # the first terms are the words, and the last are the same words under a negation
    terms_per_row: float
    least_rows: np.ndarray  # by term: a subset uses a term only if so many of its rows hold it

    def __iter__(self) -> Iterator[TermShard]:
        return self.store.fetch(self.shards)

    @property
    def suits_strict_members(self) -> bool:
        return self.n_rows >= LEAST_STRICT_ROWS and self.n_rows * self.terms_per_row * self.n_classes <= MAX_STRICT_WORK

    @property
    def targets(self) -> range:
        """The classes that get a score: all of them, or just the second of two."""
        return range(1 if self.n_classes == 2 else 0, self.n_classes)


class Subset:
    """The rows outside `fold`, or all of them if that is None.

    `has_vector` marks the terms that a member gives a weight even if no row holds them.

    Attributes:
        class_sizes: The weight of each class's rows.
        counts: The weight of each class's rows that hold each term, or 0 for a term that is too rare.
        ratios: Naive Bayes's log-count ratio for each target and term.
        scales: The square of what each term counts for, for each target. It is 0 for a term that is too rare.
        length_scales: A row's length is √(LENGTH_FLOOR + Σ emphasis² · length_scales).
        factors: For each shard, what turns each row's sum of stored emphasis into a sum at unit length.
    """

    def __init__(
        self, labelled: LabelledTerms, fold: int | None, weighting: str, has_vector: np.ndarray, n_threads: int
    ) -> None:
        self.labelled, self.fold = labelled, fold
        is_used = self._count_terms(n_threads) >= labelled.least_rows
        self._weigh_terms(is_used.astype(np.float32), weighting, n_threads)
        self.length_scales = np.maximum(self.scales.mean(axis=0), has_vector * np.float32(LEAST_SCALE**2))
        self.factors = [self._factors(shard.rows, n_threads) for shard in labelled]

    def _count_terms(self, n_threads: int) -> np.ndarray:
        """Set `counts` and `class_sizes`. Returns the number of rows that hold each term, whatever their weight."""
        n_classes, n_terms = self.labelled.n_classes, len(self.labelled.least_rows)
        self.counts, self.class_sizes = np.zeros((n_classes, n_terms), np.float32), np.zeros(n_classes)
        n_rows = np.zeros(n_terms, np.float32)
        for shard in self.labelled:
            rows = shard.outside(self.fold)
            labels = shard.labels[rows]
            self.class_sizes += np.bincount(labels, shard.weights[rows], n_classes)
            jobs = [(shard.rows, rows, np.ones_like(shard.weights), n_rows)]
            for label, places in enumerate(rows_by_class(labels)):
                jobs.append((shard.rows, rows[places], shard.weights, self.counts[label]))
            map_in_threads(count_terms, jobs, n_threads)
        return n_rows

    def _weigh_terms(self, is_used: np.ndarray, weighting: str, n_threads: int) -> None:
        targets = self.labelled.targets
        self.counts *= is_used
        everywhere = self.counts.sum(axis=0)
        self.ratios = np.empty((len(targets), len(is_used)), np.float32)
        self.scales = np.empty_like(self.ratios)

        def weigh(position: int, target: int) -> None:
            inside, n_inside = self.counts[target], self.class_sizes[target]
            sides = inside, everywhere - inside, n_inside, self.class_sizes.sum() - n_inside
            self.ratios[position] = log_count_ratio(*sides)
            scale = self.ratios[position] if weighting == "naive_bayes" else WEIGHTINGS[weighting](*sides)
            np.multiply(scale * scale + LEAST_SCALE**2, is_used, out=self.scales[position])

        map_in_threads(weigh, list(enumerate(targets)), n_threads)

    def _factors(self, rows: TermRows, n_threads: int) -> np.ndarray:
        squares = sum_terms(rows, np.arange(len(rows)), self.length_scales[None], n_threads, squared=True)
        return 1 / np.sqrt(LENGTH_FLOOR * EMPHASIS_UNIT**2 + squares.ravel())

    def __iter__(self) -> Iterator[tuple[TermShard, np.ndarray]]:
        """Each shard with its factors."""
        return zip(self.labelled, self.factors, strict=True)
