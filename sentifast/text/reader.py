"""Read documents by a language's rules, in the words of one vocabulary."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntFlag, auto
from functools import cached_property
from typing import Any, Self

import numpy as np

from sentifast.runtime import resolve_threads
from sentifast.text import _batch, _reader, _source
from sentifast.text._table import WordTable
from sentifast.text._texts import Texts
from sentifast.text.binding import Binding, with_plain_words
from sentifast.text.characters import fold
from sentifast.text.documents import Tokenizer, as_column, texts_of_rows
from sentifast.text.language import Language
from sentifast.text.places import locate as locate_tokens
from sentifast.text.places import rewritten_places
from sentifast.text.tokens import Tokens, add_words, encode, require_punctuation, without_marks
from sentifast.text.vocabulary import Vocabulary, positions


class Flag(IntFlag):
    """The same bits as in _roles.pxd."""

    NEGATED = auto()
    MARK = auto()
    FUNCTION = auto()
    NEW_CLAUSE = auto()
    NEW_SENTENCE = auto()


@dataclass(frozen=True, eq=False)
class Reading:
    """Documents as a reader understands them. Each array has a value for each of `tokens.ids`.

    These are not always the written tokens: "isn't" is read as two, and an idiom as its plain words.
    """

    tokens: Tokens  # over the reader's vocabulary, with -1 for other words
    flags: np.ndarray
    weights: np.ndarray  # 1 for a plain word
    origins: np.ndarray | None = None  # the number, in its document, of the written token that each comes from
    starts: np.ndarray | None = None  # with `locate`, the characters of the text that each stands for
    ends: np.ndarray | None = None

    def _has(self, flag: Flag) -> np.ndarray:
        return self.flags & flag.value != 0

    def _numbers(self, start: Flag) -> np.ndarray:
        if self.origins is None:
            raise ValueError("clauses and sentences are found only with details=True")
        return np.cumsum(self._has(start)) - 1

    @cached_property
    def negated(self) -> np.ndarray:
        return self._has(Flag.NEGATED)

    @cached_property
    def clauses(self) -> np.ndarray:
        """Each token's clause, numbered through all documents."""
        return self._numbers(Flag.NEW_CLAUSE)

    @cached_property
    def sentences(self) -> np.ndarray:
        """Each token's sentence, numbered through all documents."""
        return self._numbers(Flag.NEW_SENTENCE)


def _as_column(documents: Any, keep: bool = False) -> Any:
    if isinstance(documents, Tokens):
        return documents
    column = as_column(documents, keep)
    # To a model, [["not good"]] is likelier a row of a table than a document of one token.
    return column if isinstance(column, Texts) else as_column(texts_of_rows(column, any_phrase=True), keep)


class Reader(_reader.Reader):
    """A language bound to a vocabulary. It never changes, so threads can share it.

    Args:
        punctuation: Whether texts are tokenised with their marks, which end clauses.
        dictionary: The words are a dictionary's entries: they also match their inflections, and may be phrases.
    """

    def __init__(
        self, language: Language, words: Vocabulary | Iterable[str], punctuation: bool = True, dictionary: bool = False
    ) -> None:
        self.language, self.dictionary = language, dictionary
        self.words: WordTable = (words if isinstance(words, Vocabulary) else Vocabulary(words)).words
        binding = Binding(language, self.words, punctuation, dictionary)
        self._all_words = binding.speller.words
        super().__init__(language, binding, punctuation)

    @classmethod
    def learn(cls, language: Language, tokens: Tokens) -> Self:
        """A reader of these tokens' words, which keep their ids, and of the plain words that they may be read as."""
        punctuation = not tokens.lacks_marks
        return cls(language, with_plain_words(language, tokens.words, punctuation), punctuation)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.language, self.words, self.punctuation, self.dictionary)

    def read(
        self,
        documents: Any,
        *,
        tokenizer: Tokenizer | None = None,
        n_threads: int | None = None,
        locate: bool = False,
        details: bool = True,
    ) -> Reading:
        """Read texts, lists of tokens or `Tokens`. With `locate`, also find each token's place in its text.

        Without `details` it is quicker, and the result has no clauses, sentences or origins.
        """
        threads = resolve_threads(n_threads)
        documents = _as_column(documents, keep=locate)
        written = self._encode(documents, tokenizer, threads)
        arrays = _batch.read_all(self, self._translate(written), len(written.ids), details or locate, threads)
        tokens = Tokens(arrays.pop("ids"), arrays.pop("offsets"), self.words, self.punctuation)
        if locate:
            places = locate_tokens(documents, written, tokenizer, threads)
            arrays["starts"], arrays["ends"] = rewritten_places(places, written, tokens, arrays["origins"])
        return Reading(tokens, **arrays)

    def _encode(self, documents: Any, tokenizer: Tokenizer | None, n_threads: int | None) -> Tokens:
        tokens = encode(documents, tokenizer=tokenizer, punctuation=self.punctuation, n_threads=n_threads)
        if self.punctuation:
            return require_punctuation(tokens)
        return without_marks(tokens) if tokens.punctuation else tokens

    def _prepare(self, documents: Any, tokenizer: Tokenizer | None, n_threads: int | None) -> Texts | _source.Source:
        """The slower part of `source`, for anything but a list of str."""
        documents = _as_column(documents)
        if tokenizer is None and isinstance(documents, Texts):
            return documents
        return self._translate(self._encode(documents, tokenizer, n_threads))

    def _translate(self, tokens: Tokens) -> _source.Source:
        """Find the tokens' words here, as they are spelt or else folded: a user's own tokens may have capitals."""
        found, spellings = positions(tokens.words, self._all_words), tokens.words
        folded = np.arange(len(spellings), dtype=np.int32)
        unusual = np.array(spellings.unusual(), np.int64)
        if len(unusual := unusual[found[unusual] < 0]):
            spellings = WordTable(spellings)
            words = [fold(spellings[word]) for word in unusual.tolist()]
            folded[unusual] = add_words(spellings, words)
            found[unusual] = [self._all_words.find(word) for word in words]
        return _source.of_tokens(tokens.ids, tokens.offsets, found, folded, spellings)
