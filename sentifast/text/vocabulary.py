"""A fixed list of words to count."""

from collections.abc import Iterable, KeysView, Mapping, Set
from typing import Any

import numpy as np
lazy from scipy.sparse import csr_array

from sentifast.text._table import WordTable
from sentifast.text.documents import Tokenizer
from sentifast.text.tokens import Tokens, encode_with


def positions(words: WordTable, among: WordTable) -> np.ndarray:
    """The id in another table of each word, or -1."""
    ids = np.empty(len(words), np.int32)
    among.find_each(words, ids)
    return ids


class Vocabulary:
    """Distinct words, matched exactly as they are spelt (see `fold`). It never changes, so threads can share it."""

    def __init__(self, words: Iterable[str]) -> None:
        if isinstance(words, str):
            raise ValueError("expected a list of words, but got a single string")
        self.words = words if isinstance(words, WordTable) else WordTable(words)

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: object) -> bool:
        return word in self.words

    def columns(self, tokens: Tokens) -> np.ndarray:
        """The position here of each of `tokens.words`, or -1."""
        if len(tokens.words) <= len(self):
            return positions(tokens.words, self.words)
        columns = np.full(len(tokens.words) + 1, -1, np.int32)  # the last takes the words that are not there
        columns[positions(self.words, tokens.words)] = np.arange(len(self))
        return columns[:-1]

    def encode(
        self,
        documents: Any,
        *,
        tokenizer: Tokenizer | None = None,
        punctuation: bool = False,
        n_threads: int | None = None,
    ) -> Tokens:
        """Tokens whose ids are positions in this vocabulary, and -1 for every other word."""
        if not isinstance(documents, Tokens):
            return encode_with(self.words, False, documents, tokenizer, punctuation, n_threads)
        return documents if documents.words is self.words else documents.renumber(self.columns(documents), self.words)

    def count(self, documents: Any, *, tokenizer: Tokenizer | None = None, n_threads: int | None = None) -> csr_array:
        """A float32 matrix with a row for each text, token list or document of a `Tokens`, and a column a word."""
        if isinstance(documents, Tokens):
            return documents.counts(self.columns(documents), len(self), n_threads)
        return self.encode(documents, tokenizer=tokenizer, n_threads=n_threads).counts(n_threads=n_threads)


def as_vocabulary(words: Vocabulary | Iterable[str] | Mapping[str, int]) -> Vocabulary:
    """A `vocabulary` argument: words in the order of their columns, a set of them, or a mapping of word to column."""
    if isinstance(words, Mapping):
        if sorted(words.values()) != list(range(len(words))):
            raise ValueError("a vocabulary's columns must be 0, 1, 2 and so on, each used once")
        words = sorted(words, key=words.__getitem__)
    elif isinstance(words, Set) and not isinstance(words, KeysView):  # a dict's keys have an order of their own
        words = sorted(words)
    vocabulary = words if isinstance(words, Vocabulary) else Vocabulary(words)
    if not len(vocabulary):
        raise ValueError("the vocabulary is empty")
    return vocabulary
