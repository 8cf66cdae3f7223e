"""Where tokens stand in their texts."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from sentifast.text import _batch
from sentifast.text._texts import Texts
from sentifast.text.documents import Tokenizer
from sentifast.text.tokens import Tokens

NEARBY = 200  # characters that may lie between two tokens of a user's tokenizer


def _search(text: str, words: list[str]) -> Iterator[tuple[int, int]]:
    """Look for each token in turn, in any case. One that the text spells otherwise gets an empty place."""
    plain = text.lower() if len(text.lower()) == len(text) else "".join(letter.lower()[0] for letter in text)
    end = 0
    for word in map(str.lower, words):
        start = plain.find(word, end, end + NEARBY + len(word))
        start, end = (start, start + len(word)) if start >= 0 else (end, end)
        yield start, end


def locate(
    documents: Sequence[Any] | Tokens, tokens: Tokens, tokenizer: Tokenizer | None, n_threads: int
) -> np.ndarray:
    """A row for each of the documents' `tokens`, with its start and end.

    A document that is already tokens counts as their text with a space between each two.
    """
    if tokenizer is None and isinstance(documents, Texts):
        return _batch.locate_all(documents, tokens.offsets, tokens.punctuation, n_threads)
    places: list[tuple[int, int]] = []
    for row, words in enumerate(tokens.to_lists()):
        document = None if isinstance(documents, Tokens) else documents[row]
        places += _search(document if isinstance(document, str) else " ".join(words), words)
    return np.array(places, np.int64).reshape(-1, 2)


def rewritten_places(
    places: np.ndarray, written: Tokens, read: Tokens, origins: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The starts and ends of the tokens as they were read. Each reaches up to the origin of the next."""
    first = np.repeat(written.offsets[:-1], np.diff(read.offsets)) + origins
    last = np.maximum(first, np.append(first[1:], len(places)) - 1)
    return places[first, 0], places[last, 1]
