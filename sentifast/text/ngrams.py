"""Words and phrases under one range of ids."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from sentifast.runtime import require_memory
from sentifast.text import _ngrams
from sentifast.text._ngram_table import NgramTable
from sentifast.text.tokens import Tokens
from sentifast.text.vocabulary import Vocabulary

MAX_LENGTH = 16
MAX_TOKENS = 2**31 - 1


@dataclass(frozen=True, eq=False)
class Ngrams:
    """Ids below `len(vocabulary)` are its words. The i-th id after them is `prefixes[i]` followed by `last_words[i]`.

    Documents are described by `grams` arrays: `grams[t, n - 1]` is the id of the n-gram that ends at token t, or -1.
    """

    vocabulary: Vocabulary
    prefixes: np.ndarray
    last_words: np.ndarray
    max_length: int

    def __post_init__(self) -> None:
        n_words = len(self.vocabulary)
        if not (
            1 <= self.max_length <= MAX_LENGTH
            and self.prefixes.shape == self.last_words.shape == (self.prefixes.size,)
            and self.prefixes.dtype == self.last_words.dtype == np.int32
            and (self.prefixes.view(np.uint32) < np.arange(n_words, len(self), dtype=np.uint32)).all()
            and (self.last_words.view(np.uint32) < n_words).all()
        ):
            raise ValueError("each n-gram must extend an earlier one by a word of the vocabulary")

    @classmethod
    def learn(cls, tokens: Tokens, min_counts: Sequence[int], n_threads: int) -> tuple[Ngrams, np.ndarray]:
        """Every word, the pairs seen `min_counts[0]` times and so on; and the `grams` of these tokens."""
        if min_counts and len(tokens.ids) > MAX_TOKENS:
            raise ValueError(f"n-grams can be learnt from at most {MAX_TOKENS:,} tokens, not {len(tokens.ids):,}")
        n_words = len(tokens.words)
        grams = _start_grams(tokens, len(min_counts) + 1, n_threads)
        levels = [(np.empty(0, np.int32), np.empty(0, np.int32))]
        first_prefix, first_id = 0, n_words
        for column, min_count in enumerate(min_counts, 1):
            level = _ngrams.number_level(
                grams, tokens.offsets, column, n_words, first_prefix, first_id, min_count, n_threads
            )
            levels.append(level)
            first_prefix, first_id = first_id, first_id + len(level[0])
        prefixes, last_words = map(np.concatenate, zip(*levels, strict=True))
        return cls(Vocabulary(tokens.words), prefixes, last_words, len(levels)), grams

    def __len__(self) -> int:
        return len(self.vocabulary) + len(self.prefixes)

    def __reduce__(self) -> tuple[Any, ...]:
        return Ngrams, (self.vocabulary, self.prefixes, self.last_words, self.max_length)

    @cached_property
    def table(self) -> NgramTable:
        return NgramTable(self.prefixes, self.last_words, len(self.vocabulary))

    def first_id(self, length: int) -> int:
        """The number of n-grams shorter than `length`. `learn` numbers them in the order of their prefixes."""
        if length == 1:
            return 0
        return len(self.vocabulary) + int(self.prefixes.searchsorted(np.int32(self.first_id(length - 1))))

    def find(self, tokens: Tokens, n_threads: int) -> np.ndarray:
        """The `grams` of other documents."""
        ids = self.vocabulary.encode(tokens).ids
        if self.max_length == 1:
            return ids[:, None]
        _require_room(len(ids), self.max_length)
        return self.table.find(ids, tokens.offsets, self.max_length, n_threads)

    def word_ids(self, ids: np.ndarray) -> np.ndarray:
        """A row for each id: its words, after as many -1 as fill `max_length`."""
        n_words = len(self.vocabulary)
        ids = np.array(ids, np.int32)
        result = np.empty((len(ids), self.max_length), np.int32)
        for column in reversed(range(self.max_length)):
            longer = ids >= n_words
            links = ids[longer] - n_words
            ids[longer] = self.last_words[links]
            result[:, column] = ids
            ids[:] = -1
            ids[longer] = self.prefixes[links]
        return result

    def names(self, ids: np.ndarray) -> list[str]:
        """Each id's words, with spaces between them."""
        words = self.vocabulary.words[:] if len(ids) > len(self.vocabulary) else self.vocabulary.words
        return [" ".join([words[word] for word in row if word >= 0]) for row in self.word_ids(ids).tolist()]


def _require_room(n_tokens: int, width: int) -> None:
    require_memory(4 * (width + 2) * n_tokens, f"finding the n-grams of {n_tokens:,} tokens")


def _start_grams(tokens: Tokens, width: int, n_threads: int) -> np.ndarray:
    if width == 1:
        return tokens.ids[:, None]
    _require_room(len(tokens.ids), width)
    return _ngrams.start_grams(tokens.ids, len(tokens.words), width, n_threads)
