"""A classifier's terms: words, phrases, and the words once more as a negation governs them."""

import string
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from sentifast.classifier.inference._terms import EMPHASIS_UNIT, TermMaker
from sentifast.runtime import resolve_threads
from sentifast.text import Language, Reader, Reading, Tokens, Vocabulary
from sentifast.text.ngrams import Ngrams

__all__ = ["EMPHASIS_UNIT", "FLAT_CURVE", "NEGATED_PREFIX", "VERDICT_CURVE", "TermIndex", "TermRows"]

NEGATED_PREFIX = "(not) "
MAX_EMPHASIS = 255 / EMPHASIS_UNIT

# Reviewers give their verdict last, so the last token counts more than an early one.
VERDICT_BOOST = 1.5
VERDICT_DECAY = 80  # tokens over which the boost falls by a factor of e
VERDICT_REACH = 512  # tokens beyond which nothing is left of it
VERDICT_CURVE = 1 + VERDICT_BOOST * np.exp(-np.arange(VERDICT_REACH) / VERDICT_DECAY)
FLAT_CURVE = np.ones(1)


@dataclass(frozen=True, eq=False)
class TermRows:
    """The distinct terms of some texts, in compressed rows: text i has `terms[offsets[i]:offsets[i + 1]]`."""

    offsets: np.ndarray  # int64
    terms: np.ndarray  # int32
    emphasis: np.ndarray  # uint8, beside `terms`; EMPHASIS_UNIT stands for 1
    n_terms: int  # of the index
    n_tokens: np.ndarray  # int64, by text

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def csr(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The `data`, `indices` and `indptr` of a sparse matrix of emphasis, in which a plain use is 1."""
        return self.emphasis / np.float32(EMPHASIS_UNIT), self.terms, self.offsets


@dataclass(frozen=True, eq=False)
class TermIndex:
    """Numbers the terms: first the words, then the phrases by rising length, then the negated words.

    A text holds each term once, with the emphasis of its last use: the weight that `language` gives the token, times
    `curve` at the token's distance from the end. The curve's last value holds for all greater distances.
    """

    ngrams: Ngrams
    language: Language
    curve: np.ndarray
    punctuation: bool = True  # whether every mark is a token
    dictionary: bool = False  # whether the words are a lexicon's entries, which also match their inflections

    def __post_init__(self) -> None:
        object.__setattr__(self, "curve", np.asarray(self.curve, np.float64))
        if not self.n_words or len(self) >= 2**31 - 1:
            raise ValueError("a classifier needs at least one word, and fewer than 2 billion terms")
        if self.curve.ndim != 1 or not self.curve.size or not ((self.curve > 0) & (self.curve <= MAX_EMPHASIS)).all():
            raise ValueError(f"the curve of emphasis must be a list of numbers above 0 and up to {MAX_EMPHASIS}")

    @classmethod
    def learn(
        cls,
        tokens: Tokens,
        min_counts: Sequence[int],
        language: Language,
        n_threads: int,
        curve: np.ndarray = VERDICT_CURVE,
    ) -> tuple[Self, TermRows]:
        """Every word, the pairs seen `min_counts[0]` times and so on; and the rows of these texts."""
        reading = Reader.learn(language, tokens).read(tokens, n_threads=n_threads, details=False)
        ngrams, grams = Ngrams.learn(reading.tokens, min_counts, n_threads)
        # Lists of tokens may have had no marks, and then those of a raw text would only break its phrases.
        has_marks = any(mark in tokens.words for mark in string.punctuation if mark not in "!?")
        index = cls(ngrams, language, curve, tokens.punctuation and has_marks)
        return index, index._rows(reading, grams, n_threads)

    def __len__(self) -> int:
        return len(self.ngrams) + self.n_words

    def __reduce__(self) -> tuple[Any, ...]:
        return TermIndex, (self.ngrams, self.language, self.curve, self.punctuation, self.dictionary)

    @property
    def n_words(self) -> int:
        return len(self.ngrams.vocabulary)

    @cached_property
    def reader(self) -> Reader:
        return Reader(self.language, self.ngrams.vocabulary, self.punctuation, self.dictionary)

    @cached_property
    def maker(self) -> TermMaker:
        return TermMaker(self.ngrams.max_length, len(self.ngrams), len(self), self.curve)

    def rows(self, texts: Any, n_threads: int | None = None) -> TermRows:
        """The rows of texts, lists of tokens or any `Tokens`."""
        n_threads = resolve_threads(n_threads)
        reading = self.reader.read(texts, n_threads=n_threads, details=False)
        return self._rows(reading, self.ngrams.find(reading.tokens, n_threads), n_threads)

    def _rows(self, reading: Reading, grams: np.ndarray, n_threads: int) -> TermRows:
        grams = grams if grams.shape[1] > 1 else grams.copy()  # words alone are a view of the tokens
        offsets = reading.tokens.offsets
        arrays = self.maker.rows(grams, offsets, reading.flags, reading.weights, n_threads)
        return TermRows(*arrays, n_terms=len(self), n_tokens=np.diff(offsets))

    def uses(self, reading: Reading) -> np.ndarray:
        """For one text, `uses[n - 1, t]` is the term of n words that ends at token t, or -1."""
        uses = self.ngrams.find(reading.tokens, 1).T.copy()
        self.maker.negate(uses, reading.flags)
        return uses

    def is_negated(self, ids: np.ndarray) -> np.ndarray:
        return ids >= len(self.ngrams)

    def word_ids(self, ids: np.ndarray) -> np.ndarray:
        """A row for each term: its words, after as many -1 as fill the longest phrase's length."""
        return self.ngrams.word_ids(ids % len(self.ngrams))

    def names(self, ids: np.ndarray) -> list[str]:
        names = zip(self.ngrams.names(ids % len(self.ngrams)), self.is_negated(ids).tolist(), strict=True)
        return [NEGATED_PREFIX + name if is_negated else name for name, is_negated in names]

    def ids_in(self, other: TermIndex) -> np.ndarray:
        """For each term here, the id of the same term in `other`, or -1."""
        n_phrases = len(self.ngrams) - self.n_words
        words = other.ngrams.vocabulary.columns(Tokens([], [0], self.ngrams.vocabulary.words))
        phrases = self.word_ids(np.arange(self.n_words, len(self.ngrams)))
        lengths = (phrases >= 0).sum(axis=1)
        offsets = np.concatenate([[0], np.cumsum(lengths)])
        phrase_words = phrases[phrases >= 0]
        grams = other.ngrams.find(Tokens(words[phrase_words], offsets, other.ngrams.vocabulary.words), 1)
        fits = lengths <= other.ngrams.max_length
        phrase_ids = np.full(n_phrases, -1)
        phrase_ids[fits] = grams[offsets[1:][fits] - 1, lengths[fits] - 1]
        return np.concatenate([words, phrase_ids, np.where(words < 0, -1, words + len(other.ngrams))])

    def pruned(self, keep: np.ndarray) -> tuple[Self, np.ndarray]:
        """An index of the terms that the mask `keep` marks, and the id here of each of its terms.

        A phrase is found through its parts, so those stay too, and a word stays both plain and negated.
        """
        ngrams, n_words = self.ngrams, self.n_words
        if keep.shape != (len(self),) or keep.dtype != bool:
            raise ValueError(f"keep must be a mask of the {len(self):,} terms")
        words = self.word_ids(np.flatnonzero(keep))
        offsets = np.concatenate([[0], np.cumsum((words >= 0).sum(axis=1))])
        parts = ngrams.find(Tokens(words[words >= 0], offsets, ngrams.vocabulary.words), 1)
        is_needed = np.zeros(len(ngrams), bool)
        is_needed[parts[parts >= 0]] = True

        new_ids = np.cumsum(is_needed, dtype=np.int32) - np.int32(1)
        kept_words, kept_phrases = np.flatnonzero(is_needed[:n_words]), np.flatnonzero(is_needed[n_words:])
        vocabulary = ngrams.vocabulary
        if len(kept_words) < n_words:
            vocabulary = Vocabulary(vocabulary.words[word] for word in kept_words.tolist())
        prefixes, last_words = new_ids[ngrams.prefixes[kept_phrases]], new_ids[ngrams.last_words[kept_phrases]]
        smaller = replace(self, ngrams=Ngrams(vocabulary, prefixes, last_words, ngrams.max_length))
        return smaller, np.concatenate([kept_words, n_words + kept_phrases, len(ngrams) + kept_words])

    def state(self) -> dict[str, Any]:
        return {
            "words": self.ngrams.vocabulary.words[:],
            "prefixes": self.ngrams.prefixes,
            "last_words": self.ngrams.last_words,
            "max_length": self.ngrams.max_length,
            "language": self.language.state(),
            "curve": self.curve,
            "punctuation": self.punctuation,
            "dictionary": self.dictionary,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        ngrams = Ngrams(Vocabulary(state["words"]), state["prefixes"], state["last_words"], int(state["max_length"]))
        language = Language.from_state(state["language"])
        return cls(ngrams, language, state["curve"], bool(state["punctuation"]), bool(state["dictionary"]))
