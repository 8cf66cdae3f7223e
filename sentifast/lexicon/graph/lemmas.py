"""The single words of a WordNet, and matching tokens to them."""

import numpy as np

from sentifast.lexicon.graph import links
from sentifast.lexicon.graph.reading import flags, function_words
from sentifast.lexicon.graph.wordnet import PARTS_OF_SPEECH, Wordnet
from sentifast.text import Language, Tokens, Vocabulary, fold


class Lemmas:
    """Numbered words in alphabetical order.

    of_sense: the word of each sense, or -1 for a phrase.
    part_shares: (words, parts of speech), each word's share in each, by the ranks of its senses.
    """

    def __init__(self, wordnet: Wordnet, language: Language) -> None:
        lemmas = list(map(fold, wordnet.lemmas))
        self.words = sorted({lemma for lemma in lemmas if lemma and "_" not in lemma and " " not in lemma})
        self.numbers = {word: number for number, word in enumerate(self.words)}
        self.of_sense = np.array([self.numbers.get(lemma, -1) for lemma in lemmas], int)
        shape = len(self.words), len(PARTS_OF_SPEECH)
        uses = links.matrix(self.of_sense, wordnet.parts[wordnet.synsets], 1 / (1 + wordnet.ranks), shape)
        self.part_shares = uses.toarray() / uses.sum(axis=1)[:, None]
        self._language, self._vocabulary = language, Vocabulary(self.words)
        self._irregular = {fold(form): fold(lemma) for form, lemma in wordnet.irregular.items()}

    def __len__(self) -> int:
        return len(self.words)

    def base(self, word: str) -> int:
        """The word that this one inflects, or -1."""
        if (number := self.numbers.get(self._irregular.get(word, ""), -1)) >= 0:
            return number
        for base, part in self._language.base_forms(word):
            if (number := self.numbers.get(base, -1)) >= 0 and self.part_shares[number, PARTS_OF_SPEECH.find(part)]:
                return number
        return -1

    def of_tokens(self, tokens: Tokens) -> np.ndarray:
        """The word of each id, or -1 for a function word or an unknown one. A lemma such as "amazing" stays."""
        numbers = self._vocabulary.columns(tokens)
        unknown = np.flatnonzero(numbers < 0)
        numbers[unknown] = [self.base(tokens.words[at]) for at in unknown.tolist()]
        numbers[flags(tokens, function_words(self._language))[:-1]] = -1
        return numbers
