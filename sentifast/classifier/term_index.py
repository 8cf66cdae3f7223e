"""The classifier's terms: words, phrases, and words once more as a negation governs them."""

import string
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from sentifast.classifier._rows import Rows, mark_negated
from sentifast.text import NEGATIONS, Tokens, Vocabulary
from sentifast.text.ngrams import Ngrams

# The same numbers as in _rows.pxd. The last two end a negation's scope.
WORD, NEGATION, CONTRAST, MARK = range(4)
MAX_SCOPE = 1000


@dataclass(frozen=True, eq=False)
class TermIndex:
    """Ids from `len(ngrams)` on are the words again, for their uses within `scope` tokens after a negation."""

    ngrams: Ngrams
    roles: np.ndarray  # by word
    scope: int

    def __post_init__(self) -> None:
        if self.roles.dtype != np.uint8 or self.roles.shape != (len(self.ngrams.vocabulary),) or not self.roles.size:
            raise ValueError("the classifier needs words, and a role for each")
        if not 0 <= self.scope <= MAX_SCOPE or len(self) >= 2**31:
            raise ValueError(f"negation_scope must be from 0 to {MAX_SCOPE}, and the terms fewer than 2 billion")

    @classmethod
    def learn(cls, tokens: Tokens, min_counts: list[int], scope: int, n_threads: int) -> tuple[Self, Rows]:
        roles = np.full(len(tokens.words), WORD, np.uint8)
        for role, members in ((NEGATION, NEGATIONS), (CONTRAST, ["but"]), (MARK, string.punctuation)):
            roles[[word for word in map(tokens.words.find, members) if word >= 0]] = role
        ngrams, grams = Ngrams.learn(tokens, min_counts, n_threads)
        index = cls(ngrams, roles, scope)
        return index, Rows(index._negate(grams, tokens, n_threads), tokens.offsets, len(index), n_threads)

    def __len__(self) -> int:
        return len(self.ngrams) + len(self.roles)

    def _negate(self, grams: np.ndarray, tokens: Tokens, n_threads: int) -> np.ndarray:
        grams = grams if grams.shape[1] > 1 else grams.copy()  # words alone are a view of the tokens
        mark_negated(grams, tokens.offsets, self.roles, len(self.ngrams), self.scope, n_threads)
        return grams

    def find(self, tokens: Tokens, n_threads: int) -> np.ndarray:
        """A `grams` array, as in `Ngrams`, with the ids of these terms."""
        return self._negate(self.ngrams.find(tokens, n_threads), tokens, n_threads)

    def word_ids(self, ids: np.ndarray) -> np.ndarray:
        return self.ngrams.word_ids(ids % len(self.ngrams))

    def names(self, ids: np.ndarray) -> list[str]:
        names = zip(self.ngrams.names(ids % len(self.ngrams)), (ids >= len(self.ngrams)).tolist(), strict=True)
        return [f"(not) {name}" if negated else name for name, negated in names]

    def state(self) -> dict[str, Any]:
        return {
            "words": self.ngrams.vocabulary.words[:],
            "prefixes": self.ngrams.prefixes,
            "last_words": self.ngrams.last_words,
            "max_length": self.ngrams.max_length,
            "roles": self.roles,
            "negation_scope": self.scope,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        ngrams = Ngrams(Vocabulary(state["words"]), state["prefixes"], state["last_words"], int(state["max_length"]))
        return cls(ngrams, state["roles"], int(state["negation_scope"]))
