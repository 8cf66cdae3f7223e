"""Copies and near-copies of a text, which must share a fold and count as one text."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from sentifast.targets import _copies
from sentifast.text import Tokens

SURVEYED_TEXTS = 2000  # tell which words and pairs of words are common
COMMON_WORD_SHARE, COMMON_PAIR_SHARE, MIN_COMMON_COUNT = 0.15, 0.02, 12
N_COUNTERS = 1 << 17
SLOTS_PER_KEY = 2
BLOCK_ROWS = 1 << 14  # described at a time, so that their keys stay in the cache and Ctrl-C is heard
MIN_PARALLEL_TOKENS = 1 << 15


@dataclass(frozen=True)
class Copies:
    """For each row, the first row with the same words (`originals`) and the first with nearly the same (`groups`)."""

    originals: np.ndarray
    groups: np.ndarray
    hashes: np.ndarray  # of each row's words, as `Fingerprints` holds them

    @property
    def count(self) -> int:
        """The rows that repeat or nearly repeat an earlier one."""
        return int(np.count_nonzero(self.groups != np.arange(len(self.groups))))

    def weights(self, labels: np.ndarray, sample_weight: np.ndarray) -> np.ndarray:
        """Weights under which a text counts once, however often it was given.

        A repeat with the same label gets 0, and near-copies with the same label share one text's weight. Where the
        labels of one text differ, the commonest has the full weight and the others have theirs in proportion.
        """
        weights = np.array(sample_weight, np.float64)
        in_company = np.bincount(self.groups, weights > 0)[self.groups] > 1
        rows = np.flatnonzero(in_company & (weights > 0))
        if not len(rows):
            return weights
        n_labels = int(labels.max()) + 1
        _, firsts, repeats = np.unique(
            self.originals[rows].astype(np.int64) * n_labels + labels[rows], return_index=True, return_inverse=True
        )
        kept, totals = rows[firsts], np.bincount(repeats, weights[rows])
        most_repeats = np.zeros(len(weights), np.int64)
        np.maximum.at(most_repeats, self.originals[kept], np.bincount(repeats))
        _, family, family_sizes = np.unique(
            self.groups[kept].astype(np.int64) * n_labels + labels[kept], return_inverse=True, return_counts=True
        )
        weights[rows] = 0
        weights[kept] = totals / most_repeats[self.originals[kept]] / family_sizes[family]
        return weights


def find_copies(tokens: Tokens, n_threads: int = 1) -> Copies:
    """Group the texts that are the same but for case, punctuation, a prefix, a sign-off or a few words."""
    return find_copies_in_parts(lambda: [tokens], len(tokens), n_threads)


def find_copies_in_parts(parts: Callable[[], Iterable[Tokens]], n_rows: int, n_threads: int = 1) -> Copies:
    """The same for `n_rows` texts that need not fit in memory. Each call of `parts` gives them in order."""
    hasher, hashes = _WordHasher(), np.empty(n_rows, np.uint64)
    for rows, part, offsets, threads in _blocks(parts(), n_threads):
        hashes[rows] = _copies.hash_texts(part.ids, offsets, hasher(part), threads)
    commonness = _survey(parts(), hashes, hasher)

    sketches = np.empty((n_rows, _copies.SKETCH_SIZE), np.uint8)
    exact = np.empty((n_rows, _copies.N_EXACT_KEYS), np.uint32)
    slots = np.zeros(SLOTS_PER_KEY * _copies.N_KEYS * n_rows + 1, np.uint32)
    row_mask = (1 << n_rows.bit_length()) - 1
    copies = Copies(np.empty(n_rows, np.int32), np.empty(n_rows, np.int32), exact[:, 0])
    for rows, part, offsets, threads in _blocks(parts(), n_threads):
        keys = np.empty((len(offsets) - 1, _copies.N_KEYS), np.uint64)
        keys[:, 0] = hashes[rows]
        _copies.describe_texts(part.ids, offsets, hasher(part), commonness, keys, sketches[rows], threads)
        exact[rows] = keys[:, : _copies.N_EXACT_KEYS]
        _copies.match(keys, rows.start, sketches, exact, slots, row_mask, copies.originals, copies.groups)
    return copies


def _blocks(parts: Iterable[Tokens], n_threads: int) -> Iterator[tuple[slice, Tokens, np.ndarray, int]]:
    """Each block's rows among all, its part, its offsets in that part, and the threads that it is worth."""
    first_row = 0
    for part in parts:
        for start in range(0, len(part), BLOCK_ROWS):
            offsets = part.offsets[start : start + BLOCK_ROWS + 1]
            rows = slice(first_row, first_row + len(offsets) - 1)
            yield rows, part, offsets, n_threads if offsets[-1] - offsets[0] >= MIN_PARALLEL_TOKENS else 1
            first_row = rows.stop


class _WordHasher:
    """Hashes a vocabulary once for all the parts that share it."""

    words: object = None

    def __call__(self, tokens: Tokens) -> np.ndarray:
        if tokens.words is not self.words:
            self.words, self.hashes = tokens.words, _copies.hash_words(tokens.words)
        return self.hashes


def _lowest_distinct(hashes: np.ndarray) -> np.ndarray:
    """Rows for the survey: a sample that neither the order of the texts nor their exact repeats can change."""
    share = 2 * SURVEYED_TEXTS / max(len(hashes), 1)  # sorting only the lowest hashes saves time
    while True:
        rows = np.flatnonzero(hashes <= share * 2.0**64)
        firsts = np.unique(hashes[rows], return_index=True)[1]
        if len(firsts) >= SURVEYED_TEXTS or share >= 1:
            return rows[firsts[:SURVEYED_TEXTS]]
        share *= 4


def _survey(parts: Iterable[Tokens], hashes: np.ndarray, hasher: _WordHasher) -> np.ndarray:
    """Flag, by hash, the words and pairs that are in many texts. A shared disclaimer must not make texts alike."""
    surveyed, first_row = np.sort(_lowest_distinct(hashes)), 0
    word_counts, pair_counts = np.zeros((2, N_COUNTERS), np.int32)
    for part in parts:
        rows = surveyed[(first_row <= surveyed) & (surveyed < first_row + len(part))] - first_row
        _copies.count_words_and_pairs(part.ids, part.offsets, hasher(part), rows, word_counts, pair_counts)
        first_row += len(part)
    by_chance = 2 * int(pair_counts.sum()) // N_COUNTERS  # very long texts fill every counter
    common_pairs = pair_counts > by_chance + max(int(COMMON_PAIR_SHARE * len(surveyed)), MIN_COMMON_COUNT)
    common_words = word_counts > max(int(COMMON_WORD_SHARE * len(surveyed)), MIN_COMMON_COUNT)
    return common_pairs * np.uint8(_copies.COMMON_PAIR) | common_words * np.uint8(_copies.COMMON_WORD)
