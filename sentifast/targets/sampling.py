"""Samples of rows, and folds to hold out."""

from collections.abc import Iterable, Sequence

import numpy as np

N_FOLDS = 5
ENOUGH_HELD_OUT = 3000
MAX_FOLD = 10_000
ROUNDS = 10  # runs of each class in a fold
STAYS_IN = -1


def rows_by_class(labels: np.ndarray) -> list[np.ndarray]:
    small = labels.astype(np.uint16)  # NumPy sorts these in linear time
    return np.split(np.argsort(small, kind="stable"), np.cumsum(np.bincount(labels))[:-1])


def stratified_sample(labels: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """About `size` rows, in order, with each class's share kept and no class lost."""
    samples = (rng.permutation(rows)[: max(2, len(rows) * size // len(labels))] for rows in rows_by_class(labels))
    return np.sort(np.concatenate(list(samples)))


def sample_stream(
    batches: Iterable[Sequence[str]], max_rows: int, max_characters: float, rng: np.random.Generator
) -> tuple[list[str], int]:
    """A uniform sample of a stream's texts within both limits, in their order, and the number of texts in all.

    Each text draws a ticket and the lowest tickets stay, so a sorted stream gives as fair a sample as a shuffled one.
    """
    texts: list[str] = []
    tickets, lengths, cutoff, n_seen = np.empty(0), np.empty(0, np.int64), 1.0, 0

    def thin() -> None:
        nonlocal texts, tickets, lengths, cutoff
        order = np.argsort(tickets)
        n_kept = min(max_rows, max(1, int(np.searchsorted(np.cumsum(lengths[order]), max_characters, "right"))))
        if n_kept < len(texts):
            cutoff, kept = tickets[order[n_kept]], np.sort(order[:n_kept])
            texts, tickets, lengths = [texts[row] for row in kept.tolist()], tickets[kept], lengths[kept]

    for batch in batches:
        drawn = rng.random(len(batch))
        entering = [batch[row] for row in np.flatnonzero(drawn < cutoff).tolist()]
        n_seen += len(batch)
        texts += entering
        tickets = np.append(tickets, drawn[drawn < cutoff])
        lengths = np.append(lengths, np.fromiter(map(len, entering), np.int64))
        if len(texts) > 2 * max_rows or lengths.sum() > 2 * max_characters:
            thin()
    thin()
    return texts, n_seen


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
