"""The result of `predict_details`."""

from typing import Self

import numpy as np

from sentifast.classifier.inference._scores import Scores
from sentifast.columns import Columns, nullable


class Predictions(Columns):
    """A row for each text, in these columns:

    label: The likeliest class. None for a blank, unknown or missing text, and where the classifier is unsure.
    confidence: The probability of the likeliest class.
    known_share: The share of the text's tokens that the classifier knows, lone punctuation marks aside.
    probability_<class>: One column for each class.

    A missing text has NaN for each number.
    """

    probabilities: np.ndarray  # the last columns as one array
    is_known: np.ndarray  # False for a blank, unknown or missing text

    @classmethod
    def of(cls, scores: Scores, classes: np.ndarray, min_confidence: float, is_missing: np.ndarray) -> Self:
        probabilities, best = scores.probabilities(), scores.best_classes()
        known_share, is_known = scores.known_share, scores.is_known
        probabilities[is_missing] = known_share[is_missing] = np.nan
        confidence = probabilities[np.arange(len(best)), best]
        labels = classes.astype(object)[best]
        labels[~is_known | (confidence < min_confidence)] = None
        self = cls(label=nullable(labels), confidence=confidence, known_share=known_share)
        self.update(zip((f"probability_{label}" for label in classes.tolist()), probabilities.T, strict=True))
        self.probabilities, self.is_known = probabilities, is_known
        return self

    @property
    def labels(self) -> np.ndarray:
        return self["label"]
