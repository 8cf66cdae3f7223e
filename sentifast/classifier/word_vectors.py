"""The word vectors that a classifier uses: none, given, or trained on its own texts."""

from typing import Any

import numpy as np
from sklearn.base import clone

from sentifast.text import Tokens
from sentifast.vectors import SentimentVectors, WordVectors
from sentifast.vectors.ratings import read_ratings

MIN_TEXTS = 1500  # vectors from fewer texts than this add nothing to the n-grams
WORDS_PER_TEXT = 0.2  # more texts can tell more words apart
MIN_WORDS, MAX_WORDS = 5000, 15_000
MAX_ROUNDS = 2
MAX_CLASSES = 20  # past these, labels are no sentiment, and each would cost a ψ


def given_vectors(vectors: Any) -> WordVectors | None:
    """The vectors that the `vectors` parameter holds ready, if any."""
    is_auto = isinstance(vectors, str) and vectors == "auto"
    if not (vectors is None or is_auto or isinstance(vectors, SentimentVectors | WordVectors)):
        raise ValueError(f"vectors must be 'auto', None, a SentimentVectors or a WordVectors, not {vectors!r}")
    return vectors if isinstance(vectors, WordVectors) else getattr(vectors, "vectors_", None)


def supervision(classes: np.ndarray, labels: np.ndarray, positive: int | None, ratings: Any) -> np.ndarray:
    """What the vectors learn sentiment from, for each text: its ratings, or else its class."""
    given = read_ratings(ratings, len(labels))
    if given is not None:
        if given.categorical:
            raise ValueError("ratings must be numbers, with NaN or None for a text that has none")
        return given.values
    if len(classes) == 2:
        return (labels == (1 if positive is None else positive)).astype(float)[:, None]
    return np.eye(len(classes))[labels] if len(classes) <= MAX_CLASSES else np.empty((len(labels), 0))


def vector_trainer(vectors: Any, n_texts: int, has_extras: bool, seed: int, n_threads: int) -> SentimentVectors | None:
    """A fresh trainer for the `vectors` parameter. `has_extras` says that there are ratings or unlabelled texts."""
    if isinstance(vectors, SentimentVectors):
        return clone(vectors).set_params(n_threads=vectors.n_threads or n_threads)
    if n_texts < MIN_TEXTS:
        return None
    # From the labelled texts alone, rounds of training lower the vectors' own loss but not the classifier's.
    return SentimentVectors(
        max_features=min(max(int(WORDS_PER_TEXT * n_texts), MIN_WORDS), MAX_WORDS),
        max_iter=MAX_ROUNDS if has_extras else 0,
        random_state=seed,
        n_threads=n_threads,
    )


def train_vectors(trainer: SentimentVectors, tokens: Tokens, ratings: np.ndarray, hidden: np.ndarray) -> WordVectors:
    """Vectors from all `tokens`, the first of which have `ratings`. Those of `hidden` rows are never read."""
    visible = np.full((len(tokens), ratings.shape[1]), np.nan)
    visible[: len(ratings)][~hidden] = ratings[~hidden]
    varies = np.fmin.reduce(visible, axis=0) < np.fmax.reduce(visible, axis=0)
    y = visible[:, varies] if varies.any() else None
    return trainer.sketch(tokens, y) if trainer.max_iter == 0 else trainer.fit(tokens, y).vectors_
