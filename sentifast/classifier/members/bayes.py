"""Naive Bayes on the presence of terms, in three forms whose worth differs from task to task."""

import numpy as np

from sentifast.classifier.calibration import Expectation
from sentifast.classifier.members.member import Member, TermWeights
from sentifast.classifier.members.subset import Subset
from sentifast.text.weighting import log_count_ratio

# Naive Bayes is as good as the SVM on sentences and poor on essays, so its part falls with the terms of a text.
MAX_SLOPE = 0.5
SLOPE_TIMES_TERMS = 35
RELATIVE_SPREAD = 0.6

WORD_COUNT_FACTOR = 3  # makes the smoothing that much lighter: a rare word is better evidence than a rare phrase
NEGATED_SLOPE, NEGATED_SPREAD = -0.3, 0.7


def _expectation(subset: Subset) -> Expectation:
    slope = min(SLOPE_TIMES_TERMS / max(subset.labelled.terms_per_row, 1), MAX_SLOPE)
    return Expectation(slope, spread=RELATIVE_SPREAD * slope)


class TermBayes(Member):
    """On all terms."""

    def expectation(self, subset: Subset) -> Expectation:
        return _expectation(subset)

    def fit(self, subset: Subset, targets: range) -> TermWeights:
        return TermWeights(subset.ratios, np.zeros(len(targets)))


class WordBayes(Member):
    """On the plain words, which the phrases would otherwise outnumber."""

    def expectation(self, subset: Subset) -> Expectation:
        return _expectation(subset)

    def fit(self, subset: Subset, targets: range) -> TermWeights:
        counts, sizes = WORD_COUNT_FACTOR * subset.word_counts, subset.class_sizes
        everywhere = counts.sum(axis=0)
        ratios = [
            log_count_ratio(counts[target], everywhere - counts[target], sizes[target], sizes.sum() - sizes[target])
            for target in targets
        ]
        return TermWeights(np.array(ratios), np.zeros(len(targets)), np.arange(subset.labelled.n_words))


class NegatedBayes(Member):
    """Gives each negated word the ratio of its plain use, so that it counts even if no training text negates it.

    The mix finds the sign: a negation reverses praise, but it leaves a topic as it is.
    """

    def expectation(self, subset: Subset) -> Expectation:
        return Expectation(NEGATED_SLOPE, spread=NEGATED_SPREAD, least=-np.inf)

    def fit(self, subset: Subset, targets: range) -> TermWeights:
        n_terms, n_words = subset.ratios.shape[1], subset.labelled.n_words
        return TermWeights(subset.ratios[:, :n_words], np.zeros(len(targets)), np.arange(n_terms - n_words, n_terms))
