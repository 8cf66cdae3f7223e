"""Remember which texts a model was trained on, without keeping them."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from sentifast.targets import _copies
from sentifast.text import Tokens

MAX_FINGERPRINTS = 50_000


def hash_texts(tokens: Tokens) -> np.ndarray:
    """A 64-bit hash of each text's words, with no regard to case or punctuation."""
    return _copies.hash_texts(tokens.ids, tokens.offsets, _copies.hash_words(tokens.words), 1)


@dataclass(frozen=True, eq=False)
class Fingerprints:
    """32-bit hashes of texts' words, with no regard to case or punctuation. Two sets are joined with `+`.

    Only the lowest `MAX_FINGERPRINTS` are kept. They are a fair sample, so shares can still be estimated.
    """

    hashes: np.ndarray = field(default_factory=lambda: np.empty(0, np.uint32))  # rising; all that a model file needs

    def __post_init__(self) -> None:
        if self.hashes.dtype != np.uint32 or self.hashes.ndim != 1 or (self.hashes[1:] <= self.hashes[:-1]).any():
            raise ValueError("fingerprints must be rising uint32")

    @classmethod
    def of(cls, tokens: Tokens, rows: np.ndarray | None = None) -> Self:
        """Of all texts, or of those that a mask or row numbers pick."""
        hashes = hash_texts(tokens).astype(np.uint32)
        return cls.of_hashes(hashes if rows is None else hashes[rows])

    @classmethod
    def of_hashes(cls, hashes: np.ndarray) -> Self:
        """From the hashes that `find_copies` has already taken."""
        hashes = np.sort(hashes)
        is_new = np.append(True, hashes[1:] != hashes[:-1])[: len(hashes)]
        return cls(hashes[is_new][:MAX_FINGERPRINTS].copy())

    def __add__(self, other: Self) -> Self:
        return self.of_hashes(np.concatenate([self.hashes, other.hashes]))

    def check(self, tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
        """Two masks: the texts known to be among these, and those known not to be. The sample may miss some of each."""
        if not len(self.hashes):
            return np.zeros(len(tokens), bool), np.ones(len(tokens), bool)
        hashes = hash_texts(tokens).astype(np.uint32)
        seen = self.hashes[np.minimum(self.hashes.searchsorted(hashes), len(self.hashes) - 1)] == hashes
        is_sampled = (hashes <= self.hashes[-1]) | (len(self.hashes) < MAX_FINGERPRINTS)
        return seen, is_sampled & ~seen
