"""The links from each synset to the words of its definition."""

import numpy as np
from scipy import sparse

from sentifast.lexicon.fitted import WordnetWeights
from sentifast.lexicon.graph.reading import flags
from sentifast.text import Language, Reader, Tokens
from sentifast.text.language.rules import MAX_REACH


def _of_definitions(language: Language) -> Language:
    """A definition means its words literally, has more ways to negate, and negates to the end of the clause."""
    # Read as a plain negation, "free from" leaves no "free" to link to.
    plain = dict.fromkeys(language.gloss_negations, language.negations[0]) if language.negations else {}
    return Language(
        negations=(*language.negations, *language.privatives),
        but_words=language.but_words,
        affirming=language.affirming,
        spellings={**language.spellings, **plain},
        clause_marks=language.clause_marks,
        sentence_marks=language.sentence_marks,
        negation_reach=MAX_REACH,
        respell=False,
    )


class Definitions:
    """The words of all definitions in a row, and how each stands in its own. `word_of_token` is -1 for other ids."""

    def __init__(
        self, tokens: Tokens, word_of_token: np.ndarray, n_words: int, language: Language, n_threads: int | None
    ) -> None:
        reading = Reader(_of_definitions(language), tokens.words).read(tokens, n_threads=n_threads)
        words = np.append(word_of_token, np.int32(-1))[reading.tokens.ids]
        kept = np.flatnonzero(words >= 0)
        self.words, self.offsets = words[kept], np.searchsorted(kept, reading.tokens.offsets)
        self.signs = np.where(reading.negated[kept], np.float32(-1), np.float32(1))
        self.is_privative = flags(tokens, language.privatives)[reading.tokens.ids[kept]]
        self.counts = np.bincount(self.words, minlength=n_words).clip(1)

    def links(self, weights: WordnetWeights, by_length: bool) -> sparse.csr_array:
        """(synsets, words). A common word says less, and `by_length` so does one of a long definition."""
        lengths = np.diff(self.offsets)
        by_word = self.counts**-weights.gloss_frequency_power
        by_synset = weights.gloss / (lengths.clip(1) if by_length else np.ones(len(lengths)))
        values = self.signs * by_word.astype(np.float32)[self.words] * by_synset.astype(np.float32).repeat(lengths)
        values[self.is_privative] *= weights.privative
        indices, indptr = self.words.astype(np.int32), self.offsets.astype(np.int32)
        return sparse.csr_array((values, indices, indptr), shape=(len(lengths), len(self.counts)))
