"""A linear model from the polarities of single words, so that a lexicon can be a classifier's prior."""

from collections.abc import Mapping

import numpy as np

from sentifast.classifier.inference.model import LinearModel
from sentifast.classifier.inference.term_index import FLAT_CURVE, TermIndex
from sentifast.text import Language, Vocabulary, fold
from sentifast.text.ngrams import Ngrams


def unigram_model(polarities: Mapping[str, float], language: Language) -> LinearModel:
    """Its one score is the sum of a text's polarities, reversed under a negation, over √(1 + their number)."""
    by_token = {fold(word): polarity for word, polarity in polarities.items()}
    by_token |= dict.fromkeys(by_token.keys() & {*language.negations, *language.degree_words}, 0.0)  # they only modify
    no_phrases = np.empty(0, np.int32)
    words = Ngrams(Vocabulary(by_token), no_phrases, no_phrases, max_length=1)
    index = TermIndex(words, language, FLAT_CURVE, dictionary=True)
    plain = np.fromiter(by_token.values(), np.float32, len(by_token))
    weights = np.concatenate([plain, -plain])
    return LinearModel(index, weights[:, None], weights != 0, np.zeros(1), np.zeros(1), length_floor=1.0)
