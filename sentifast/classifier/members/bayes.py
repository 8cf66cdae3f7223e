"""Naive Bayes on the presence of terms, in several forms whose worth differs from task to task."""

from dataclasses import dataclass, replace

import numpy as np

from sentifast.classifier.calibration import Expectation
from sentifast.classifier.inference import TermIndex
from sentifast.classifier.members.member import Member, TermWeights
from sentifast.classifier.members.subset import LabelledTerms, Subset
from sentifast.text.weighting import log_count_ratio

# Naive Bayes is as good as the SVM on sentences and poor on essays, so its part falls with the terms of a text.
MAX_SLOPE = 0.5
SLOPE_TIMES_TERMS = 35
RELATIVE_SPREAD = 0.6

WORD_COUNT_FACTOR = 3  # a rare word is better evidence than a rare phrase
STRICT_COUNT_FACTOR = 7  # for words and pairs, which the mix can prefer if the labels are clean
NEGATED_SLOPE, NEGATED_SPREAD = -0.3, 0.7


def bayes_members(index: TermIndex, labelled: LabelledTerms) -> list[Member]:
    members = [TermBayes(), ShortTermBayes(index.n_words, WORD_COUNT_FACTOR), NegatedBayes()]
    if labelled.suits_strict_members:
        members.append(ShortTermBayes(index.ngrams.first_id(3), STRICT_COUNT_FACTOR, is_second=True))
    return members


def _expectation(subset: Subset) -> Expectation:
    slope = min(SLOPE_TIMES_TERMS / max(subset.labelled.terms_per_row, 1), MAX_SLOPE)
    return Expectation(slope, spread=RELATIVE_SPREAD * slope)


class TermBayes(Member):
    """On all terms."""

    def expectation(self, subset: Subset) -> Expectation:
        return _expectation(subset)

    def fit(self, subset: Subset, targets: range) -> TermWeights:
        return TermWeights(subset.ratios, np.zeros(len(targets)))


@dataclass(frozen=True)
class ShortTermBayes(Member):
    """On the first `n_terms` terms, such as the words, which longer phrases would otherwise outnumber.

    Counts are multiplied by `count_factor`, which makes the smoothing that much lighter.
    """

    n_terms: int
    count_factor: int
    is_second: bool = False

    def expectation(self, subset: Subset) -> Expectation:
        return replace(_expectation(subset), slope=0.0) if self.is_second else _expectation(subset)

    def fit(self, subset: Subset, targets: range) -> TermWeights:
        counts, sizes = self.count_factor * subset.counts[:, : self.n_terms], subset.class_sizes
        everywhere = counts.sum(axis=0)
        ratios = [
            log_count_ratio(counts[target], everywhere - counts[target], sizes[target], sizes.sum() - sizes[target])
            for target in targets
        ]
        return TermWeights(np.array(ratios), np.zeros(len(targets)), np.arange(self.n_terms))


class NegatedBayes(Member):
    """Gives each negated word the ratio of its plain use, so that it counts even if no training text negates it.

    The mix finds the sign: a negation reverses praise, but it leaves a topic as it is.
    """

    def expectation(self, subset: Subset) -> Expectation:
        return Expectation(NEGATED_SLOPE, spread=NEGATED_SPREAD, least=-np.inf)

    def fit(self, subset: Subset, targets: range) -> TermWeights:
        n_terms, n_words = subset.ratios.shape[1], subset.labelled.n_words
        return TermWeights(subset.ratios[:, :n_words], np.zeros(len(targets)), np.arange(n_terms - n_words, n_terms))
