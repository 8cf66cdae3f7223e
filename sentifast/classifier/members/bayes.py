"""Naive Bayes on the presence of terms."""

import numpy as np

from sentifast.classifier.calibration import Expectation
from sentifast.classifier.members.member import Member, TermWeights
from sentifast.classifier.members.subset import Subset

# Naive Bayes is as good as the SVM on sentences and poor on essays, so its part falls with the terms of a text.
MAX_SLOPE = 0.7
SLOPE_TIMES_TERMS = 50
RELATIVE_SPREAD = 0.4


class NaiveBayes(Member):
    def expectation(self, subset: Subset) -> Expectation:
        slope = min(SLOPE_TIMES_TERMS / max(subset.labelled.terms_per_row, 1), MAX_SLOPE)
        return Expectation(slope, spread=RELATIVE_SPREAD * slope)

    def fit(self, subset: Subset, targets: range) -> TermWeights:
        return TermWeights(subset.ratios, np.zeros(len(targets)))
