"""A lexicon's score for texts."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from sentifast.lexicon.scope import CLAUSE_MARKS, chunks, governed, occurrences
from sentifast.text import Tokens

NEGATION_REACH = 4  # tokens
NEGATION_FACTOR = -0.75  # "not good" is less bad than "bad"


class Tally(NamedTuple):
    """For each text: its score, its numbers of positive and of negative matches, and its number of words."""

    score: np.ndarray
    positive: np.ndarray
    negative: np.ndarray
    total: np.ndarray


def tally(
    tokens: Tokens, polarities: np.ndarray, is_word: np.ndarray, negations: Iterable[str], but_words: Iterable[str]
) -> Tally:
    """`polarities` and `is_word` are by id, with a last entry for the id -1."""
    sums = []
    for chunk in chunks(tokens):
        values = polarities.take(chunk.ids)
        openers = occurrences(chunk, negations)
        values[openers] = 0
        closers = occurrences(chunk, (*CLAUSE_MARKS, *but_words))
        values[governed(chunk, openers, closers, NEGATION_REACH)] *= NEGATION_FACTOR
        filled = np.flatnonzero(np.diff(chunk.offsets))
        part = np.zeros((5, len(chunk)))
        columns = (values, np.abs(values), values > 0, values < 0, is_word.take(chunk.ids))
        for row, column in zip(part, columns, strict=True):
            row[filled] = np.add.reduceat(column, chunk.offsets[filled])
        sums.append(part)
    balance, size, *counts = np.concatenate(sums, axis=1)
    return Tally(balance / (size + 1), *(count.astype(np.int64) for count in counts))
