"""Finding given words among tokens, and the tokens that a negation governs."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from sentifast.kernels.spin_layout import cuts
from sentifast.text import Tokens, fold, tokenize

CLAUSE_MARKS = tuple('.,;:!?()"')
CHUNK_TOKENS = 1 << 21


def word_list(words: Iterable[str], name: str) -> tuple[str, ...]:
    """The distinct words of a parameter, spelt as the tokenizer spells them."""
    if isinstance(words, str | bytes):
        raise ValueError(f"{name} must be a list of words, not a single string; write [{words!r}]")
    listed = list(words)
    for word in listed:
        if not isinstance(word, str):
            raise TypeError(f"{name} must hold strings, but holds {word!r}")
    return tuple(dict.fromkeys(fold(word.strip()) for word in listed))


def chunks(tokens: Tokens) -> Iterator[Tokens]:
    """Runs of whole documents, short enough for the cache and for Ctrl-C."""
    if len(tokens.ids) <= CHUNK_TOKENS:
        return iter([tokens])
    return (tokens.take(slice(first, last)) for first, last in pairwise(cuts(tokens.offsets, CHUNK_TOKENS)))


def flags(tokens: Tokens, words: Iterable[str]) -> np.ndarray:
    """Whether each id is one of these words. A last, false entry answers for the id -1."""
    table = np.zeros(len(tokens.words) + 1, bool)
    table[[tokens.words.find(word) for word in words]] = True
    table[-1] = False
    return table


def occurrences(tokens: Tokens, phrases: Iterable[str]) -> np.ndarray:
    """The sorted positions at which one of these words or phrases ends."""
    phrases = tuple(phrases)
    found = flags(tokens, phrases).take(tokens.ids)
    for phrase in phrases:
        if not (phrase.isascii() and phrase.replace("'", "").isalnum()) and len(phrase) > 1:
            ids = [tokens.words.find(word) for word in tokenize(phrase, punctuation=True)]
            if len(ids) > 1 and min(ids) >= 0:
                ends = np.flatnonzero(tokens.ids == ids[-1])
                ends = ends[ends - tokens.offsets[documents_of(tokens, ends)] >= len(ids) - 1]
                for distance, wanted in enumerate(reversed(ids)):
                    ends = ends[tokens.ids[ends - distance] == wanted]
                found[ends] = True
    return np.flatnonzero(found)


def documents_of(tokens: Tokens, positions: np.ndarray) -> np.ndarray:
    return np.searchsorted(tokens.offsets, positions, side="right") - 1


def governed(tokens: Tokens, openers: np.ndarray, closers: np.ndarray, reach: int | None = None) -> np.ndarray:
    """Whether each token follows an opener, by at most `reach` tokens and before a closer or its document's end."""
    ends = np.minimum(
        tokens.offsets[documents_of(tokens, openers) + 1],
        np.append(closers, len(tokens.ids))[np.searchsorted(closers, openers, side="right")],
    )
    if reach is not None:
        ends = np.minimum(ends, openers + 1 + reach)
    ends[:-1] = np.minimum(ends[:-1], openers[1:] + 1)
    bounds = np.concatenate([[0], np.column_stack([openers + 1, ends]).ravel(), [len(tokens.ids)]])
    return np.repeat(np.arange(len(bounds) - 1) % 2 == 1, np.diff(bounds))
