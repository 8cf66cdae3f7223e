"""Why each word of an induced lexicon has its sign."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np
lazy from scipy.sparse import csr_array, diags_array


class Evidence:
    """The couplings and spins of a fit, with a row for each word of its graph.

    `stability` is an array, or a function that computes it when it is first wanted.
    """

    def __init__(
        self,
        numbers: Mapping[str, int],
        couplings: csr_array,
        spins: np.ndarray,
        reached: np.ndarray,
        stability: np.ndarray | Callable[[], np.ndarray],
    ) -> None:
        self.numbers, self.couplings, self.spins, self.reached = numbers, couplings, spins, reached
        self._stability = stability

    @cached_property
    def words(self) -> list[str]:
        return list(self.numbers)

    @property
    def stability(self) -> np.ndarray:
        if callable(stability := self._stability):
            self._stability = stability = stability()
        return stability

    def rows(self, words: Iterable[str]) -> np.ndarray:
        return np.fromiter(map(self.numbers.__getitem__, words), int)

    def pulls(self, word: str) -> list[tuple[str, float]]:
        """Each neighbour's share of the pull on a word, those that agree with its sign first."""
        row = self.numbers[word]
        span = slice(*self.couplings.indptr[row : row + 2])
        neighbors = self.couplings.indices[span]
        pulls = self.couplings.data[span].astype(float) * self.spins[neighbors]
        order = np.argsort(pulls if self.spins[row] < 0 else -pulls, kind="stable")
        total = np.abs(pulls).sum()
        return [(self.words[neighbors[at]], float(pulls[at] / total)) for at in order if pulls[at]]

    def state(self, words: Iterable[str]) -> dict[str, Any]:
        """What is needed to explain these words."""
        kept = np.zeros(len(self.spins), np.float32)
        kept[self.rows(words)] = 1
        return {
            "words": self.words,
            "couplings": diags_array(kept, format="csr") @ self.couplings,
            "spins": self.spins,
            "reached": self.reached,
            "stability": self.stability,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any], words: Iterable[str]) -> Self:
        n_words = len(state["words"])
        numbers = {word: number for number, word in enumerate(state["words"])}
        couplings = csr_array(state["couplings"], dtype=np.float32)
        arrays = [state["spins"].astype(np.float32), state["reached"].astype(bool), state["stability"].astype(float)]
        shapes_fit = couplings.shape == (n_words, n_words) and all(array.shape == (n_words,) for array in arrays)
        if not shapes_fit or len(numbers) != n_words or not all(word in numbers for word in words):
            raise ValueError("the lexicon's evidence does not match its words")
        return cls(numbers, couplings, *arrays)
