"""Sentiment word vectors (Maas et al. 2011)."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sentifast.vectors.word_vectors import WordVectors

if TYPE_CHECKING:
    from sentifast.vectors.driver import sketch_counts
    from sentifast.vectors.estimator import SentimentVectors

__all__ = ["SentimentVectors", "WordVectors", "sketch_counts"]

# Users of WordVectors need not wait for the training code, nor Dask workers for scikit-learn.
_LAZY_MODULES = {"SentimentVectors": "estimator", "sketch_counts": "driver"}


def __getattr__(name: str) -> Any:
    if name in _LAZY_MODULES:
        return getattr(import_module(f"{__name__}.{_LAZY_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
