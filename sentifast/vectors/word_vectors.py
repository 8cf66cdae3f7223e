"""Trained vectors, apart from the trainer."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from sentifast import formats
from sentifast.arguments import check_number
from sentifast.kernels.checks import as_floats
from sentifast.storage import PathOrFile, Saveable
from sentifast.targets import Fingerprints
from sentifast.text import as_vocabulary, fold


def unit_rows(rows: np.ndarray) -> np.ndarray:
    """Scale each row to length 1, in place. Zero rows stay zero."""
    lengths = np.sqrt(np.einsum("ik,ik->i", rows, rows))
    rows /= np.where(lengths > 0, lengths, 1)[:, None]
    return rows


def saved_fingerprints(state: dict[str, Any]) -> Fingerprints:
    return Fingerprints(state["fingerprints"]) if "fingerprints" in state else Fingerprints()  # format 1 has none


def _largest(scores: np.ndarray, n: int) -> np.ndarray:
    """Positions of the n largest scores, largest first and ties in order."""
    # The least of n runs' maxima rules out nearly every score, several times faster than a partition does.
    runs = min(max(n, 1), len(scores))
    bound = scores[: len(scores) // runs * runs].reshape(runs, -1).max(axis=1).min()
    best = np.flatnonzero(scores >= bound)
    return best[np.argsort(-scores[best], kind="stable")[:n]]


class WordVectors(Saveable):
    """A vector for each word and, if ratings were given, a ψ and a bias for each of `targets`.

    A word is looked up as it is spelt, and then in the tokenizer's lower case. `fingerprints` are those of the texts
    whose ratings the vectors saw, so that a classifier does not score itself on them.
    """

    _kind = "word_vectors"

    def __init__(
        self,
        words: Iterable[str],
        vectors: ArrayLike,
        psi: ArrayLike | None = None,
        psi_bias: ArrayLike | None = None,
        targets: Sequence[Any] | None = None,
        fingerprints: Fingerprints | None = None,
    ) -> None:
        self.fingerprints = fingerprints or Fingerprints()
        self.index_to_key = as_vocabulary(words).words[:]
        self.key_to_index = {word: index for index, word in enumerate(self.index_to_key)}
        self.vectors = as_floats("vectors", vectors, (len(self.index_to_key), None), empty=False)
        rows = np.empty((0, self.vector_size)) if psi is None else np.atleast_2d(psi)
        self.targets = list(range(len(rows)) if targets is None else targets)
        self.psi = as_floats("psi", rows, (len(self.targets), self.vector_size))
        biases = np.zeros(len(rows)) if psi_bias is None else np.atleast_1d(psi_bias)
        self.psi_bias = as_floats("psi_bias", biases, (len(self.targets),))

    @property
    def vector_size(self) -> int:
        return int(self.vectors.shape[1])

    def __repr__(self) -> str:
        return f"<WordVectors: {len(self):,} words in {self.vector_size} dimensions>"

    def __len__(self) -> int:
        return len(self.index_to_key)

    def __iter__(self) -> Iterator[str]:
        return iter(self.index_to_key)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and (word in self.key_to_index or fold(word) in self.key_to_index)

    def _index(self, word: str) -> int:
        if word not in self:
            raise KeyError(f"{word!r} is not among the {len(self):,} words of the vocabulary")
        return self.key_to_index[word if word in self.key_to_index else fold(word)]

    def __getitem__(self, words: str | Iterable[str]) -> np.ndarray:
        """A word's vector, or a row for each of several words."""
        if isinstance(words, str) or not isinstance(words, Iterable):
            return self.vectors[self._index(words)].copy()
        return self.vectors[[self._index(word) for word in words]]

    @cached_property
    def _directions(self) -> np.ndarray:
        return unit_rows(self.vectors.copy())

    def similarity(self, first: str, second: str) -> float:
        """The cosine of two words' vectors."""
        return float(self._directions[self._index(first)] @ self._directions[self._index(second)])

    def most_similar(
        self, positive: str | Iterable[str] | np.ndarray, topn: int = 10, *, negative: str | Iterable[str] = ()
    ) -> list[tuple[str, float]]:
        """The nearest words by cosine to a word, a vector, or the sum of some words less the `negative` ones."""
        check_number("topn", topn, 0, integer=True)
        query, asked = np.zeros(self.vector_size, np.float32), []
        if isinstance(positive, np.ndarray) and positive.dtype.kind == "f":
            query, positive = as_floats("the vector", positive, query.shape).copy(), ()
        for sign, words in ((1, positive), (-1, negative)):
            for word in [words] if isinstance(words, str) else words:
                asked.append(self._index(word))
                query += sign * self._directions[asked[-1]]
        cosines = self._directions @ (query / (np.sqrt(query @ query) or 1))
        nearest = [index for index in _largest(cosines, topn + len(asked)).tolist() if index not in asked]
        return [(self.index_to_key[index], float(cosines[index])) for index in nearest[:topn]]

    def _polarity(self, vectors: np.ndarray, target: Any) -> np.ndarray:
        if not self.targets:
            raise ValueError("these vectors were trained without ratings, so words have no polarity")
        if target not in self.targets and not (target is None and len(self.targets) == 1):
            raise ValueError(f"target must be one of {self.targets}, not {target!r}")
        row = self.targets.index(target) if target in self.targets else 0
        return np.tanh((vectors @ self.psi[row].astype(float) + self.psi_bias[row]) / 2)

    def polarity(self, word: str, target: Any = None) -> float:
        """2 p(positive | word) − 1, from −1 to 1. `target` picks an aspect or a category where there are several."""
        return float(self._polarity(self.vectors[self._index(word)], target))

    def polarities(self, target: Any = None) -> np.ndarray:
        """Every word's polarity, in the order of `index_to_key`."""
        return self._polarity(self.vectors, target)

    def _extreme(self, sign: int, topn: int, target: Any) -> list[tuple[str, float]]:
        check_number("topn", topn, 0, integer=True)
        polarities = self.polarities(target)
        return [(self.index_to_key[index], float(polarities[index])) for index in _largest(sign * polarities, topn)]

    def most_positive(self, topn: int = 10, target: Any = None) -> list[tuple[str, float]]:
        return self._extreme(1, topn, target)

    def most_negative(self, topn: int = 10, target: Any = None) -> list[tuple[str, float]]:
        return self._extreme(-1, topn, target)

    def save_word2vec(self, path: PathOrFile, binary: bool = False) -> None:
        """Write the words and vectors for gensim and other readers of word2vec files. ψ is not part of that format."""
        formats.write_word2vec(path, self.index_to_key, self.vectors, binary=binary)

    @classmethod
    def load_word2vec(cls, path: PathOrFile, binary: bool | None = None) -> Self:
        return cls(*formats.read_word2vec(path, binary=binary))

    def _state(self) -> dict[str, Any]:
        arrays = {"vectors": self.vectors, "psi": self.psi, "psi_bias": self.psi_bias}
        return {"words": self.index_to_key, "targets": self.targets, "fingerprints": self.fingerprints.hashes, **arrays}

    @classmethod
    def _from_state(cls, state: dict[str, Any], tokenizer: Any = None) -> Self:
        return cls(**{**state, "fingerprints": saved_fingerprints(state)})
