"""Classify raw text with word vectors and weighted n-grams."""

from sentifast.classifier.inference import Predictor
lazy from sentifast.classifier.estimator import SentimentClassifier  # only training needs scikit-learn

__all__ = ["Predictor", "SentimentClassifier"]
