"""The words and phrases that a model has vectors for, and how documents are counted against them."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from sentifast.kernels.checks import SparseRows
from sentifast.text import Tokenizer, Vocabulary, as_vocabulary, encode, fold
lazy from sentifast.text import TokenCounter


@dataclass(frozen=True)
class Terms:
    names: list[str]  # by column. Spaces join a phrase's tokens
    ngram_range: tuple[int, int] = (1, 1)

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self.names)

    @cached_property
    def _phrase_counter(self) -> Any:
        return TokenCounter(vocabulary=self.names, ngram_range=self.ngram_range).fit([])

    def count(self, documents: Any, tokenizer: Tokenizer | None, n_threads: int | None) -> SparseRows:
        if self.ngram_range == (1, 1):
            return SparseRows.of(self._vocabulary.count(documents, tokenizer=tokenizer, n_threads=n_threads))
        tokens = encode(documents, tokenizer=tokenizer, n_threads=n_threads)
        return SparseRows.of(self._phrase_counter.set_params(n_threads=n_threads).transform(tokens))


def given_words(vocabulary: Any) -> list[str]:
    """The `vocabulary` parameter as a list. It is read more than once, so it cannot be a generator."""
    if isinstance(vocabulary, str) or not isinstance(vocabulary, Collection | Vocabulary):
        raise ValueError(f"vocabulary must be a list of words or a mapping of word to column, not {vocabulary!r}")
    return as_vocabulary(vocabulary).words[:]


def _refuse_text(word: str, text: str) -> list[str]:
    raise ValueError(
        f"the vocabulary has {word!r}, which the built-in tokenizer never gives, since it ignores case; "
        "use lower-case words, or pass token lists or your own tokenizer="
    )


def text_guard(words: list[str]) -> Tokenizer | None:
    """A tokenizer that refuses raw text, if the built-in one would miss some of `words` in silence."""
    cased = next((word for word in words if word.lower() != word and fold(word) != word), None)
    return partial(_refuse_text, cased) if cased else None
