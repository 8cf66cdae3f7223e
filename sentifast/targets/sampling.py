"""Samples of rows, and folds to hold out."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

N_FOLDS = 5
ENOUGH_HELD_OUT = 3000
MAX_FOLD = 10_000
ROUNDS = 10  # runs of each class in a fold
STAYS_IN = -1
MAX_GROWTH = 0.5  # of a stream's sample past its limits, before it is thinned


def rows_by_class(labels: np.ndarray) -> list[np.ndarray]:
    small = labels.astype(np.uint16)  # NumPy sorts these in linear time
    return np.split(np.argsort(small, kind="stable"), np.cumsum(np.bincount(labels))[:-1])


def stratified_sample(labels: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """About `size` rows, in order, with each class's share kept and no class lost."""
    samples = (rng.permutation(rows)[: max(2, len(rows) * size // len(labels))] for rows in rows_by_class(labels))
    return np.sort(np.concatenate(list(samples)))


class StreamSample:
    """A uniform sample of a stream's rows, within a number of rows and a total size.

    Each row draws a ticket and the lowest tickets stay, so a sorted stream gives as fair a sample as a shuffled one.
    """

    def __init__(self, max_rows: float, max_size: float, rng: np.random.Generator) -> None:
        self.max_rows, self.max_size, self.rng = max_rows, max_size, rng
        self.n_seen = 0
        self._kept: list[tuple[Any, np.ndarray, np.ndarray]] = []  # each batch's rows, tickets and sizes
        self._cutoff = 1.0
        self._growth = 0.0  # since the last thinning, as a share of the limits

    def add(self, batch: Any, sizes: np.ndarray) -> None:
        """`batch` is anything with a `take` method, such as an array or `Tokens`."""
        self.n_seen += len(sizes)
        self._keep(batch, self.rng.random(len(sizes)), sizes)
        if self._growth > MAX_GROWTH:
            self.parts()

    def _keep(self, batch: Any, tickets: np.ndarray, sizes: np.ndarray) -> None:
        rows = np.flatnonzero(tickets < self._cutoff)
        if len(rows):
            self._kept.append((batch.take(rows), tickets[rows], sizes[rows]))
            self._growth += max(len(rows) / self.max_rows, sizes[rows].sum() / self.max_size)

    def parts(self) -> list[Any]:
        """What is kept of each batch so far, in order."""
        tickets = np.concatenate([[], *(tickets for _, tickets, _ in self._kept)])
        sizes = np.concatenate([[], *(sizes for _, _, sizes in self._kept)])
        order = np.argsort(tickets)
        n_fitting = int(np.searchsorted(np.cumsum(sizes[order]), self.max_size, "right"))
        n_kept = int(min(self.max_rows, max(n_fitting, 1)))
        if n_kept < len(tickets):
            self._cutoff, earlier, self._kept = tickets[order[n_kept]], self._kept, []
            for part in earlier:
                self._keep(*part)
        self._growth = 0.0
        return [batch for batch, _, _ in self._kept]


def sample_stream(
    batches: Iterable[Sequence[str]], max_rows: int, max_characters: float, rng: np.random.Generator
) -> tuple[list[str], int]:
    """A uniform sample of a stream's texts, in their order, and the number of texts in all."""
    sample = StreamSample(max_rows, max_characters, rng)
    for batch in batches:
        sample.add(np.fromiter(batch, object), np.fromiter(map(len, batch), np.int64))
    return [text for part in sample.parts() for text in part], sample.n_seen


def choose_folds(labels: np.ndarray, rng: np.random.Generator, groups: np.ndarray | None = None) -> list[np.ndarray]:
    """Stratified sets of rows to hold out in turn: all five on small data, one on large.

    Rows with the same number in `groups` share a fold. No fold holds the whole of a class.
    """
    if groups is None:
        groups = np.arange(len(labels))
    leader_of_group = np.empty(groups.max(initial=0) + 1, np.int64)
    leader_of_group[groups[::-1]] = np.arange(len(labels))[::-1]
    leader_of_row = leader_of_group[groups]
    leaders = np.flatnonzero(leader_of_row == np.arange(len(labels)))

    n_parts = max(N_FOLDS, len(leaders) // MAX_FOLD)
    parts = np.empty(len(labels), np.int64)
    parts[leaders] = _deal(labels[leaders], n_parts, rng)
    parts = parts[leader_of_row]
    for rows in rows_by_class(labels):
        if len(rows) and (parts[rows] == parts[rows[0]]).all():
            parts[np.isin(groups, groups[rows])] = STAYS_IN
    n_folds = min(N_FOLDS, -(-ENOUGH_HELD_OUT * n_parts // len(leaders)))
    return [fold for part in range(n_folds) if len(fold := np.flatnonzero(parts == part))]


def _deal(labels: np.ndarray, n_parts: int, rng: np.random.Generator) -> np.ndarray:
    """Deal each class in long runs. Neighbours often review one thing, and would let its name pass for sentiment.

    Each round of the deal gives every part one run, so a part samples the whole length of a sorted file.
    """
    parts = np.full(len(labels), STAYS_IN)
    for rows in rows_by_class(labels):
        n_runs = min(len(rows), n_parts * ROUNDS)
        if n_runs > 1:
            part_of_run = rng.permuted(np.tile(np.arange(n_parts), (ROUNDS, 1)), axis=1).ravel()
            parts[rows] = part_of_run[np.arange(len(rows)) * n_runs // len(rows)]
    return parts
