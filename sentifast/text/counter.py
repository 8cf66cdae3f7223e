"""A scikit-learn transformer from texts to counts of words and phrases."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from sentifast.runtime import resolve_threads
from sentifast.text import _count
from sentifast.text.characters import fold
from sentifast.text.documents import Tokenizer, as_documents
from sentifast.text.ngrams import MAX_LENGTH, MAX_TOKENS, Ngrams
from sentifast.text.tokens import Tokens, count_ids, encode
from sentifast.text.vocabulary import as_vocabulary


# As with CountVectorizer, the counts stay sparse whatever `transform_output` asks for.
class TokenCounter(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Count tokens and n-grams like `CountVectorizer`, compiled and in parallel.

    Input is texts or lists of tokens, and output a float32 CSR array. Columns hold words in order of first
    appearance, then pairs, and so on.

    Args:
        ngram_range: The shortest and longest n-grams, in tokens.
        min_df, max_df: Keep terms found in at least and at most this many documents, or this share of them.
        max_features: Keep only this many of the most frequent terms; with `binary`, those in most documents.
        binary: Count a term once in each document.
        vocabulary: Fixed terms in column order, or a mapping of term to column. Spaces join a phrase's tokens.
        tokenizer: A function from a text to its tokens, in place of the built-in one.
        punctuation: Have the built-in tokenizer keep marks such as the comma.
        n_threads: None follows OpenMP's setting, and -1 uses every core.
    """

    def __init__(
        self,
        *,
        ngram_range: tuple[int, int] = (1, 1),
        min_df: float = 1,
        max_df: float = 1.0,
        max_features: int | None = None,
        binary: bool = False,
        vocabulary: Iterable[str] | Mapping[str, int] | None = None,
        tokenizer: Tokenizer | None = None,
        punctuation: bool = False,
        n_threads: int | None = None,
    ) -> None:
        self.ngram_range = ngram_range
        self.min_df = min_df
        self.max_df = max_df
        self.max_features = max_features
        self.binary = binary
        self.vocabulary = vocabulary
        self.tokenizer = tokenizer
        self.punctuation = punctuation
        self.n_threads = n_threads

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> csr_array:
        self._check_parameters()
        self.__dict__.pop("vocabulary_", None)
        self._unreachable: list[str] = []
        if self.vocabulary is not None:
            self._fix_vocabulary(self.vocabulary)
            return self.transform(X)
        threads = resolve_threads(self.n_threads)
        tokens = encode(X, tokenizer=self.tokenizer, punctuation=self.punctuation, n_threads=threads)
        shortest, longest = self.ngram_range
        low, high = (n if isinstance(n, Integral) else n * len(tokens) for n in (self.min_df, self.max_df))
        ngrams, grams = Ngrams.learn(tokens, [max(1, min(int(low), MAX_TOKENS))] * (longest - 1), threads)
        keep = np.arange(len(ngrams)) >= ngrams.first_id(shortest)
        if low > 1 or high < len(tokens) or (self.binary and self.max_features is not None):
            spread = np.bincount(count_ids(grams, tokens.offsets, None, len(keep), threads).indices, None, len(keep))
            keep &= (low <= spread) & (spread <= high)
        if self.max_features is not None:
            totals = spread if self.binary else _count.frequencies(grams.ravel(), len(keep), threads)
            keep[np.argsort(np.where(keep, -totals, 1), kind="stable")[self.max_features :]] = False
        if not keep.any():
            raise ValueError("the vocabulary is empty: the texts have no token, or min_df and max_df leave none")
        self._ngrams, self._terms = ngrams, np.flatnonzero(keep)
        self._columns = None if keep.all() else np.where(keep, np.cumsum(keep) - 1, -1).astype(np.int32)
        return self._count(grams, tokens.offsets, threads)

    def transform(self, X: Any) -> csr_array:
        self._check_fitted()
        if self._unreachable and self.tokenizer is None and not isinstance(X, Tokens):
            X = list(as_documents(X))
            if any(isinstance(document, str) for document in X):
                raise ValueError(
                    f"no text can yield the vocabulary's term {self._unreachable[0]!r}: spell terms as "
                    "sentifast.text.fold does, and set ngram_range to cover their lengths"
                )
        threads = resolve_threads(self.n_threads)
        tokens = self._ngrams.vocabulary.encode(
            X, tokenizer=self.tokenizer, punctuation=self.punctuation, n_threads=threads
        )
        return self._count(self._ngrams.find(tokens, threads), tokens.offsets, threads)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Each column's term."""
        self._check_fitted()
        return np.array(self._ngrams.names(self._terms), dtype=object)

    @cached_property
    def vocabulary_(self) -> dict[str, int]:
        """Each term's column. It is built when first asked for, since that takes longer than counting."""
        return {term: column for column, term in enumerate(self.get_feature_names_out())}

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_columns")

    def _check_fitted(self) -> None:
        if self.vocabulary is not None and not self.__sklearn_is_fitted__():
            self.fit([])
        check_is_fitted(self)

    def _count(self, grams: np.ndarray, offsets: np.ndarray, threads: int) -> csr_array:
        counts = count_ids(grams, offsets, self._columns, len(self._terms), threads)
        if self.binary:
            counts.data.fill(1)
        return counts

    def _fix_vocabulary(self, vocabulary: Iterable[str] | Mapping[str, int]) -> None:
        terms = as_vocabulary(vocabulary).words[:]
        shortest, longest = self.ngram_range
        self._unreachable = [
            term for term in terms if fold(term) != term or not shortest <= term.count(" ") + 1 <= longest
        ]
        phrases = encode(terms, tokenizer=lambda term: term.split(" ", longest - 1))
        self._ngrams, grams = Ngrams.learn(phrases, [1] * (longest - 1), 1)
        lengths = np.diff(phrases.offsets)
        self._terms = grams[phrases.offsets[1:] - 1, lengths - 1]
        columns = np.full(len(self._ngrams), -1, np.int32)
        columns[self._terms] = np.where(lengths >= shortest, np.arange(len(terms)), -1)
        self._columns = columns

    def _check_parameters(self) -> None:
        lengths = self.ngram_range
        whole = np.shape(lengths) == (2,) and all(isinstance(length, Integral) for length in lengths)
        if not (whole and 1 <= lengths[0] <= lengths[1] <= MAX_LENGTH):
            raise ValueError(f"ngram_range must be two rising integers from 1 to {MAX_LENGTH}, not {lengths!r}")
        for name, value in (("min_df", self.min_df), ("max_df", self.max_df)):
            if not (isinstance(value, Real) and 0 <= float(value) <= (np.inf if isinstance(value, Integral) else 1)):
                raise ValueError(f"{name} must be a number of documents or a share from 0 to 1, not {value!r}")
        if self.max_features is not None and not (isinstance(self.max_features, Integral) and self.max_features > 0):
            raise ValueError(f"max_features must be None or a positive integer, not {self.max_features!r}")
