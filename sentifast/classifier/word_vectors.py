"""The word vectors that a classifier uses: none, given, or trained on its own texts."""

from typing import TYPE_CHECKING, Any

import numpy as np

import sentifast
from sentifast.text import Tokens

if TYPE_CHECKING:
    from sentifast.classifier.estimator import SentimentClassifier
    from sentifast.vectors import WordVectors

MIN_TEXTS = 1500  # vectors from fewer texts than this add nothing to the n-grams


def is_trained(vectors: Any) -> bool:
    return hasattr(getattr(vectors, "vectors_", vectors), "index_to_key")


def check_vectors(vectors: Any) -> None:
    if vectors is None or (isinstance(vectors, str) and vectors == "auto"):
        return
    if not isinstance(vectors, sentifast.SentimentVectors | sentifast.WordVectors):
        raise ValueError(f"vectors must be 'auto', None, a SentimentVectors or a WordVectors, not {vectors!r}")


def word_vectors(
    classifier: "SentimentClassifier",
    tokens: Tokens,
    unlabeled: Any,
    classes: np.ndarray,
    labels: np.ndarray,
    ratings: Any,
    hidden: np.ndarray,
    positive: int | None,
    seed: int,
) -> "WordVectors | None":
    return None
