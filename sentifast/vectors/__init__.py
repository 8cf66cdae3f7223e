"""Sentiment word vectors (Maas et al. 2011).

Users of WordVectors need not wait for the training code, nor Dask workers for scikit-learn.
"""

from sentifast.vectors.word_vectors import WordVectors
lazy from sentifast.vectors.driver import sketch_counts
lazy from sentifast.vectors.estimator import SentimentVectors

__all__ = ["SentimentVectors", "WordVectors", "sketch_counts"]
