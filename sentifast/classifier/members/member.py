"""What the mix needs from a member."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from sentifast.classifier.calibration import Expectation
from sentifast.classifier.inference import TermRows
from sentifast.classifier.members.subset import Subset
from sentifast.classifier.members.sums import sum_terms, sum_vectors
from sentifast.targets import Fingerprints
from sentifast.text import Tokens

HARMLESS_SHARE = 0.01  # of the held-out rows. So many short texts, such as "Love it", turn up in any two sets


class TermWeights(NamedTuple):
    weights: np.ndarray  # float32 (scores, terms), in any layout. Most members have a score for each target
    bias: np.ndarray  # (scores,)
    terms: np.ndarray | None = None  # their ids, if the weights are not for all terms

    def sums(self, rows: TermRows, chosen: np.ndarray, n_threads: int) -> np.ndarray:
        """Σ weight · stored emphasis, for each of the `chosen` rows and each score."""
        if self.terms is None:
            return sum_terms(rows, chosen, self.weights, n_threads)
        return sum_vectors(rows, chosen, self.terms, self.weights.T, n_threads)

    @staticmethod
    def join(groups: list[TermWeights]) -> TermWeights:
        """The weights of several groups of targets, one after another."""
        if len(groups) == 1:
            return groups[0]
        by_term = np.hstack([group.weights.T for group in groups])
        return TermWeights(by_term.T, np.concatenate([group.bias for group in groups]), groups[0].terms)


class Member(ABC):
    vector_terms = np.empty(0, np.int64)  # the ids of terms that get a weight even if no labelled row holds them
    fingerprints: Fingerprints | None = Fingerprints()  # of texts whose labels it knows from elsewhere; None for any
    is_traceable = True  # False if it came from elsewhere with no record of what it was made from

    @abstractmethod
    def expectation(self, subset: Subset) -> Expectation:
        """The part that this member would have in the mix if no row were held out."""

    def share_out(self, targets: range) -> list[range]:
        """The groups of targets that are fitted together, each on one thread."""
        return [targets]

    @abstractmethod
    def fit(self, subset: Subset, targets: range) -> TermWeights:
        """Weights for each of one group's classes against the rest."""


def unseen_rows(tokens: Tokens, fingerprints: Fingerprints | None) -> np.ndarray:
    """A mask of the held-out texts that can judge a model. Those whose labels it may have seen would flatter it."""
    if fingerprints is None:
        return np.zeros(len(tokens), bool)
    seen, unseen = fingerprints.check(tokens)
    is_harmless = seen.sum() <= HARMLESS_SHARE * (seen.sum() + unseen.sum())
    return unseen | is_harmless
