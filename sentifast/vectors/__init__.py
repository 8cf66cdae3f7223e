"""Sentiment word vectors (Maas et al. 2011)."""

from typing import TYPE_CHECKING, Any

from sentifast.vectors.word_vectors import WordVectors

if TYPE_CHECKING:
    from sentifast.vectors.estimator import SentimentVectors

__all__ = ["SentimentVectors", "WordVectors"]


def __getattr__(name: str) -> Any:
    if name == "SentimentVectors":  # Dask workers and users of WordVectors need not wait for scikit-learn
        from sentifast.vectors.estimator import SentimentVectors

        return SentimentVectors
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
