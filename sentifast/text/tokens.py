"""Documents as word ids."""

import string
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy.sparse import csr_array

from sentifast.runtime import resolve_threads
from sentifast.text import _count, _encode
from sentifast.text._table import WordTable
from sentifast.text.documents import Tokenizer, as_column, as_tokens

Sequence.register(WordTable)
MAX_COLUMNS = 2**31 - 65  # counting needs a few more, within 32 bits
OPTIONAL_MARKS = sorted(set(string.punctuation) - set("!?"))  # tokens only with punctuation=True


class Tokens:
    """Tokenised documents: document `d` is `ids[offsets[d]:offsets[d + 1]]`, and id `i` stands for `words[i]`.

    An id of -1 is a word outside a fixed `Vocabulary`. `punctuation` records how the texts were tokenised, and
    `lacks_marks` that the built-in tokenizer has dropped their marks.
    """

    def __init__(
        self,
        ids: ArrayLike,
        offsets: ArrayLike,
        words: Sequence[str],
        punctuation: bool = False,
        lacks_marks: bool = False,
    ) -> None:
        self.punctuation, self.lacks_marks = punctuation, lacks_marks
        self.ids = np.ascontiguousarray(ids, np.int32)
        self.offsets = np.ascontiguousarray(offsets, np.int64)
        self.words = words if isinstance(words, WordTable) else WordTable(words)
        ends = self.offsets
        if ends.ndim != 1 or not ends.size or ends[0] or (ends[-1],) != self.ids.shape or (ends[1:] < ends[:-1]).any():
            raise ValueError("offsets must rise from 0 to the number of ids")

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __repr__(self) -> str:
        return f"<Tokens: {len(self):,} documents, {len(self.ids):,} tokens, {len(self.words):,} words>"

    def frequencies(self, n_threads: int | None = None) -> np.ndarray:
        """How often each word occurs, by id."""
        return _count.frequencies(self.ids, len(self.words), resolve_threads(n_threads))

    def take(self, rows: ArrayLike | slice) -> Tokens:
        """The documents that a slice, row numbers or a mask pick, with the same words and ids."""
        if not isinstance(rows, slice):
            rows = np.atleast_1d(rows) if np.size(rows) else slice(0)
        starts, ends = self.offsets[:-1][rows], self.offsets[1:][rows]
        offsets = np.concatenate([[0], np.cumsum(ends - starts)])
        if len(starts) and np.array_equal(starts[1:], ends[:-1]):
            ids = self.ids[starts[0] : ends[-1]]
        else:
            ids = _count.gather(self.ids, np.ascontiguousarray(starts), offsets)
        return Tokens(ids, offsets, self.words, self.punctuation, self.lacks_marks)

    def extend(self, documents: Any, *, tokenizer: Tokenizer | None = None, n_threads: int | None = None) -> Tokens:
        """These documents followed by others. Words keep their ids, and new words come after them."""
        if isinstance(documents, Tokens) and documents.words is self.words:
            more = documents
        elif isinstance(documents, Tokens):
            words = WordTable(self.words)
            more = documents.renumber(add_words(words, documents.words[:]), words)
        else:
            more = encode_with(WordTable(self.words), True, documents, tokenizer, self.punctuation, n_threads)
        offsets = np.concatenate([self.offsets, more.offsets[1:] + len(self.ids)])
        ids = np.concatenate([self.ids, more.ids])
        return Tokens(ids, offsets, more.words, self.punctuation, self.lacks_marks or more.lacks_marks)

    def renumber(self, new_ids: np.ndarray, words: WordTable) -> Tokens:
        """The same documents in other `words`, where `new_ids` has the id of each present word, or -1."""
        ids = np.append(new_ids, np.int32(-1))[self.ids]
        return Tokens(ids, self.offsets, words, self.punctuation, self.lacks_marks)

    def counts(
        self, columns: ArrayLike | None = None, n_columns: int | None = None, n_threads: int | None = None
    ) -> csr_array:
        """Count each document's words. `columns[id]` is a word's column, or -1 to skip it; by default it is the id."""
        n_columns = len(self.words) if n_columns is None else n_columns
        if not 0 <= n_columns <= MAX_COLUMNS:
            raise ValueError(f"n_columns must be from 0 to {MAX_COLUMNS}, not {n_columns}")
        if columns is not None:
            columns = np.asarray(columns)
            if columns.shape != (len(self.words),) or (columns >= n_columns).any():
                raise ValueError(f"columns must hold a number below {n_columns} for each of {len(self.words)} words")
            columns = np.ascontiguousarray(columns, np.int32)
        return count_ids(self.ids[:, None], self.offsets, columns, n_columns, resolve_threads(n_threads))

    def to_lists(self) -> list[list[str]]:
        """Each document as a list of its tokens, with '' for a word outside a fixed vocabulary."""
        tokens = np.array([*self.words, ""], dtype=object)[self.ids].tolist()
        return [tokens[start:end] for start, end in pairwise(self.offsets.tolist())]


def count_ids(
    ids: np.ndarray, offsets: np.ndarray, columns: np.ndarray | None, n_columns: int, n_threads: int
) -> csr_array:
    """Count by document, where `ids` has a row of one or more ids for each token."""
    arrays = _count.count_rows(ids.ravel(), offsets * ids.shape[1], columns, n_columns, n_threads)
    counts = csr_array(arrays, shape=(len(offsets) - 1, n_columns))
    counts.has_canonical_format = True
    return counts


def encode_with(
    words: WordTable,
    grow: bool,
    documents: Any,
    tokenizer: Tokenizer | None,
    punctuation: bool,
    n_threads: int | None,
) -> Tokens:
    if tokenizer is not None and not callable(tokenizer):
        raise TypeError(f"tokenizer must be None or a function from a text to its tokens, not {tokenizer!r}")
    read = partial(as_tokens, tokenizer=tokenizer)
    threads, split = resolve_threads(n_threads), tokenizer is None
    column = as_column(documents)
    ids, offsets, has_split = _encode.encode(column, words, grow, punctuation, split, read, threads)
    return Tokens(ids, offsets, words, punctuation, lacks_marks=has_split and not punctuation)


def add_words(table: WordTable, words: list[str]) -> np.ndarray:
    """The id of each word, as it is spelt, in a table that gains those it lacks."""
    return _encode.encode([words], table, True, False, False, as_tokens, 1)[0]


def require_punctuation(tokens: Tokens) -> Tokens:
    """Refuse tokens that would give other results than their texts, since marks end clauses and negations."""
    if tokens.lacks_marks:
        raise ValueError(
            "these Tokens have lost their punctuation, which is needed here; "
            "pass the texts, or encode(texts, punctuation=True)"
        )
    return tokens


def without_marks(tokens: Tokens) -> Tokens:
    """The tokens as they would be without `punctuation`."""
    marks = [word for word in map(tokens.words.find, OPTIONAL_MARKS) if word >= 0]
    kept = np.flatnonzero(~np.isin(tokens.ids, marks))
    return Tokens(tokens.ids[kept], kept.searchsorted(tokens.offsets), tokens.words, lacks_marks=True)


def encode(
    documents: Any, *, tokenizer: Tokenizer | None = None, punctuation: bool = False, n_threads: int | None = None
) -> Tokens:
    """Tokenise texts, or take lists of tokens as they are. Ids follow the order of first appearance.

    With `punctuation`, every ASCII mark is a token, and other scripts' marks count as their ASCII likes.
    """
    if isinstance(documents, Tokens):
        return documents
    return encode_with(WordTable(), True, documents, tokenizer, punctuation, n_threads)


def tokenize(text: str, *, punctuation: bool = False) -> list[str]:
    """The tokens of one text."""
    return encode([text], punctuation=punctuation, n_threads=1).to_lists()[0]
