"""The first pass over the texts: what each one's sentiment is, and which rows count."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from sentifast.analysis.report.corpus import Corpus
from sentifast.analysis.report.dates import Calendar
from sentifast.analysis.report.groups import Groups
from sentifast.analysis.report.ratings import GivenRatings
from sentifast.analysis.sentiment import analyze
from sentifast.analysis.sides import LABELS
from sentifast.targets import hash_texts
from sentifast.text import encode

UNKNOWN, BLANK = 3, 4  # a row's side is one of these, or a position in LABELS
MAX_WORDS_OF_A_STOCK_PHRASE = 3  # many people write "Love it", so its repeats are not copies
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # any large odd number


def side_codes(labels: np.ndarray) -> np.ndarray:
    codes = np.full(len(labels), UNKNOWN, np.int8)
    for code, side in enumerate(LABELS):
        codes[labels == side] = code
    return codes


def _first_of_each(hashes: np.ndarray, *others: np.ndarray) -> np.ndarray:
    """Which rows are the first with their hash and their values of the other columns."""
    for column in others:
        hashes = hashes * _MIXER + column.astype(np.int64).view(np.uint64)
    order = hashes.argsort()
    run_starts = np.flatnonzero(np.append(True, np.diff(hashes[order]) != 0))
    is_first = np.zeros(len(hashes), bool)
    is_first[np.minimum.reduceat(order, run_starts)] = True
    return is_first


@dataclass(frozen=True)
class Scope:
    """The rows that count, in the whole or within their groups."""

    counted: np.ndarray  # has a sentiment, and is no copy of an earlier row
    fresh: np.ndarray  # and no earlier row has its words, even on another day


@dataclass(frozen=True)
class Survey:
    """All that is known about each row, but for its aspects."""

    corpus: Corpus
    groups: Groups | None
    calendar: Calendar | None
    ratings: GivenRatings | None
    sides: np.ndarray  # positions in LABELS, UNKNOWN or BLANK
    scores: np.ndarray
    whole: Scope
    grouped: Scope  # a review that is listed under two products counts once in the whole, and once for each

    @classmethod
    def of(
        cls,
        corpus: Corpus,
        groups: Groups | None,
        calendar: Calendar | None,
        ratings: GivenRatings | None,
        model: Any,
        n_threads: int | None,
    ) -> Self:
        parts = corpus.map(lambda _, batch, threads: _read_batch(batch, model, threads), model, n_threads)
        sides, scores, hashes, is_stock = map(np.concatenate, zip(*parts, strict=True))
        # The same words with another date or rating are another person's, or a second visit.
        circumstances = [] if calendar is None else [calendar.days]
        circumstances += [] if ratings is None else [ratings.levels]

        def scope(*within: np.ndarray) -> Scope:
            is_new = _first_of_each(hashes, *within)
            is_own = _first_of_each(hashes, *within, *circumstances) if circumstances else is_new
            return Scope((sides < UNKNOWN) & (is_own | is_stock), (sides < UNKNOWN) & is_new)

        whole = scope()
        return cls(corpus, groups, calendar, ratings, sides, scores, whole, scope(groups.codes) if groups else whole)

    @property
    def eras(self) -> np.ndarray:
        """0 for each row of an earlier period, 1 for a recent one, and -1 for one with no date."""
        if self.calendar is None:
            return np.full(len(self.sides), -1, np.int8)
        periods = self.calendar.periods
        return np.where(periods < 0, -1, periods >= self.calendar.first_recent).astype(np.int8)


def _read_batch(batch: Any, model: Any, n_threads: int | None) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each text's side, score and hash, and whether it is a stock phrase."""
    result, tokens = analyze(batch, model, n_threads=n_threads), encode(batch, n_threads=n_threads)
    sides = side_codes(result.label)
    unread = np.flatnonzero(sides == UNKNOWN)
    sides[unread] = [UNKNOWN if batch[row].strip() else BLANK for row in unread.tolist()]
    is_stock = np.diff(tokens.offsets) <= MAX_WORDS_OF_A_STOCK_PHRASE
    return sides, result.score.astype(np.float32), hash_texts(tokens), is_stock
