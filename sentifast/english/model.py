"""A classifier with the word lists that go with it."""

from functools import cached_property
from typing import Any, Self

import numpy as np

from sentifast.classifier.inference import Predictor
from sentifast.text import Tokenizer
lazy from sentifast.lexicon import Lexicon


class ReadyModel(Predictor):
    """A `Predictor` that also holds a lexicon, and the nouns among which `aspects` looks for topics.

    `word_lists` has the arrays behind both, with one value for each of the classifier's words.
    """

    word_lists: dict[str, np.ndarray]

    @cached_property
    def lexicon(self) -> Lexicon:
        """The polar words of English, from -1 to 1."""
        return Lexicon(self._listed("polarities"), self.model.index.language)

    @cached_property
    def noun_shares(self) -> dict[str, float]:
        """For each word that can name a topic, the share of its uses in which it is a noun.

        The share is negative for a noun that is too vague to be a topic alone, such as "life" in "battery life".
        """
        return self._listed("noun_shares")

    @cached_property
    def frequencies(self) -> dict[str, float]:
        """Each word's uses in a million words of general English."""
        return self._listed("frequencies")

    def _listed(self, name: str) -> dict[str, float]:
        values = self.word_lists[name].astype(np.float64).round(3).tolist()
        words = self.model.index.ngrams.vocabulary.words[:]
        return {word: value for word, value in zip(words, values, strict=True) if value}

    def _state(self) -> dict[str, Any]:
        return {**super()._state(), "word_lists": self.word_lists}

    @classmethod
    def _from_state(cls, state: dict[str, Any], tokenizer: Tokenizer | None = None) -> Self:
        self = super()._from_state(state, tokenizer)
        self.word_lists = {name: state["word_lists"][name] for name in ("polarities", "noun_shares", "frequencies")}
        if any(values.shape != (self.model.index.n_words,) for values in self.word_lists.values()):
            raise ValueError("the word lists do not match the classifier's words")
        return self
