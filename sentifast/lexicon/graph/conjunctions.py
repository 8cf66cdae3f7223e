"""Words that a corpus joins with "and" mostly share a polarity, and those joined with "but" differ."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from sentifast.lexicon import english
from sentifast.lexicon.graph import links
from sentifast.lexicon.scope import chunks, documents_of, flags, word_list
from sentifast.text import Tokens

MAX_FILLERS = 2


@dataclass(frozen=True)
class Grammar:
    """The function words of a language."""

    negations: tuple[str, ...]
    and_words: tuple[str, ...]
    but_words: tuple[str, ...]

    @classmethod
    def of(cls, negations: Iterable[str], and_words: Iterable[str], but_words: Iterable[str]) -> "Grammar":
        lists = {"negations": negations, "and_words": and_words, "but_words": but_words}
        return cls(*(word_list(words, name) for name, words in lists.items()))

    @property
    def is_english(self) -> bool:
        return "and" in self.and_words

    @property
    def or_words(self) -> tuple[str, ...]:
        return ("or",) if self.is_english else ()

    @property
    def fillers(self) -> tuple[str, ...]:
        return english.FILLERS if self.is_english else ()

    def function_words(self) -> set[str]:
        stop_words = english.STOP_WORDS if self.is_english else ()
        return {*self.negations, *self.and_words, *self.but_words, *stop_words}


def joined_pairs(
    tokens: Tokens, numbers: np.ndarray, n_words: int, joiners: Iterable[str], contrast: bool, grammar: Grammar
) -> sparse.csr_array:
    """For each pair of words, how many more times `joiners` says that they agree than that they differ.

    `numbers[id]` is a token's word, or -1. A negation after the joiner reverses the link ("good and not boring"),
    as does one before a contrast ("not great but good"). Before "and" it may govern both words, so it does not.
    """
    is_joiner, is_filler, is_negation, is_comma = (
        flags(tokens, words) for words in (joiners, grammar.fillers, grammar.negations, ",")
    )
    numbers = np.append(numbers, -1)
    found = []
    for chunk in chunks(tokens):
        at = np.flatnonzero(is_joiner.take(chunk.ids))
        rows = documents_of(chunk, at)
        first, last = chunk.offsets[rows], chunk.offsets[rows + 1]

        def ids(positions: np.ndarray, all_ids: np.ndarray = chunk.ids) -> np.ndarray:
            return all_ids.take(positions, mode="clip")

        def past_fillers(positions: np.ndarray, step: int) -> np.ndarray:
            for _ in range(MAX_FILLERS):
                positions = positions + step * is_filler[ids(positions)]
            return positions

        left = at - 1 - is_comma[ids(at - 1)]
        right = past_fillers(at + 1, 1)
        reverse = is_negation[ids(right)]
        right = past_fillers(right + reverse, 1)
        if contrast:
            before = past_fillers(left - 1, -1)
            reverse ^= ~(is_negation[ids(before)] & (before >= first))
        pairs = np.stack([numbers[ids(left)], numbers[ids(right)], 1 - 2 * reverse])
        found.append(pairs[:, (left >= first) & (right < last)])
    sources, targets, signs = np.concatenate(found, axis=1)
    return links.undirected(links.matrix(sources, targets, signs, (n_words, n_words)))
