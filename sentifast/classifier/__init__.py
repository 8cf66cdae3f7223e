"""Classify raw text with word vectors and weighted n-grams."""

from typing import TYPE_CHECKING, Any

from sentifast.classifier.inference import Predictor

if TYPE_CHECKING:
    from sentifast.classifier.estimator import SentimentClassifier

__all__ = ["Predictor", "SentimentClassifier"]


def __getattr__(name: str) -> Any:
    if name == "SentimentClassifier":  # predicting needs no scikit-learn, which is slow to import
        from sentifast.classifier.estimator import SentimentClassifier

        return SentimentClassifier
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
