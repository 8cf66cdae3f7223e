"""Word vectors as a member, and the vectors that a classifier trains for itself."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

import numpy as np
from sklearn.base import clone

from sentifast.classifier.examples import NEVER_HELD_OUT, Examples, TrainingSet
from sentifast.classifier.inference import TermIndex, TermRows
from sentifast.classifier.members.regression import VectorRegression
from sentifast.text import Tokens
from sentifast.vectors import SentimentVectors, WordVectors

MIN_TEXTS = 1500  # vectors from fewer texts than this add nothing to the n-grams
MAX_SKETCHED_TEXTS, MAX_SKETCHED_TOKENS = 10_000, 2_000_000  # past these, the labels teach all that vectors could
WORDS_PER_TEXT = 0.2  # more texts can tell more words apart
MIN_WORDS, MAX_WORDS = 5000, 15_000
MAX_ROUNDS = 2
MAX_CLASSES = 20  # past these, labels are no sentiment, and each would cost a ψ


def word_member(
    rows: TermRows, index: TermIndex, vectors: WordVectors, is_own: bool, n_threads: int
) -> VectorRegression:
    """The index must hold every word that has a vector. `is_own` says that their trainer is at hand."""
    terms = index.ngrams.vocabulary.encode([vectors.index_to_key]).ids
    largest = np.abs(vectors.vectors).max() or 1  # their scale is arbitrary, and must not overflow a sum of squares
    member = VectorRegression(rows, terms, vectors.vectors / largest, n_threads)
    has_unrecorded_ratings = vectors.targets and not len(vectors.fingerprints.hashes)
    member.fingerprints = None if has_unrecorded_ratings else vectors.fingerprints
    member.is_traceable = is_own or len(vectors.fingerprints.hashes) > 0
    return member


def given_vectors(vectors: Any) -> WordVectors | None:
    """The vectors that the `vectors` parameter holds ready, if any."""
    is_auto = isinstance(vectors, str) and vectors == "auto"
    if not (vectors is None or is_auto or isinstance(vectors, SentimentVectors | WordVectors)):
        raise ValueError(f"vectors must be 'auto', None, a SentimentVectors or a WordVectors, not {vectors!r}")
    return vectors if isinstance(vectors, WordVectors) else getattr(vectors, "vectors_", None)


def prepare_vectors(
    vectors: Any, training: TrainingSet, positive: int | None, seed: int, n_threads: int
) -> WordVectors | None:
    """The vectors that the `vectors` parameter asks for. Those trained here never see a held-out row's label."""
    given = given_vectors(vectors)
    if vectors is None or (given is not None and not getattr(vectors, "warm_start", False)):
        return given
    if isinstance(vectors, SentimentVectors):
        trainer = (clone if given is None else deepcopy)(vectors)
        trainer.set_params(n_threads=vectors.n_threads or n_threads)
        if len(training.shards) > 1:
            return trainer.fit_stream(_batches(training, positive)).vectors_
        return _train(trainer, *_first_shard(training, positive))

    tokens, ratings = _first_shard(training, positive)
    if len(tokens) < MIN_TEXTS:
        return None
    # From the labels alone, rounds of training lower the vectors' own loss but not the classifier's.
    has_extras = training.unlabeled is not None or next(training.store.fetch(training.shards)).ratings is not None
    n_sketched = min(MAX_SKETCHED_TEXTS, max(MAX_SKETCHED_TOKENS * len(tokens) // (len(tokens.ids) + 1), MIN_TEXTS))
    if not has_extras and len(tokens) > n_sketched:
        rows = np.arange(n_sketched) * len(tokens) // n_sketched
        tokens, ratings = tokens.take(rows), ratings[rows]
    trainer = SentimentVectors(
        max_features=min(max(int(WORDS_PER_TEXT * len(tokens)), MIN_WORDS), MAX_WORDS),
        max_iter=MAX_ROUNDS if has_extras else 0,
        random_state=seed,
        n_threads=n_threads,
    )
    return _train(trainer, tokens, ratings)


def _train(trainer: SentimentVectors, tokens: Tokens, ratings: np.ndarray) -> WordVectors:
    varies = np.fmin.reduce(ratings, axis=0) < np.fmax.reduce(ratings, axis=0)
    y = ratings[:, varies] if varies.any() else None
    is_sketch = trainer.max_iter == 0 and not hasattr(trainer, "vectors_")
    return trainer.sketch(tokens, y) if is_sketch else trainer.fit(tokens, y).vectors_


def _first_shard(training: TrainingSet, positive: int | None) -> tuple[Tokens, np.ndarray]:
    """Its texts followed by the unlabelled ones, and their ratings."""
    examples = next(training.store.fetch(training.shards))
    ratings = _visible_ratings(examples, len(training.classes), positive)
    if training.unlabeled is None:
        return examples.tokens, ratings
    unrated = np.full((len(training.unlabeled), ratings.shape[1]), np.nan)
    return examples.tokens.extend(training.unlabeled), np.vstack([ratings, unrated])


def _batches(training: TrainingSet, positive: int | None) -> Iterator[tuple[Tokens, np.ndarray | None]]:
    for examples in training.store.fetch(training.shards):
        ratings = _visible_ratings(examples, len(training.classes), positive)
        yield examples.tokens, ratings if ratings.size else None
    if training.unlabeled is not None:
        yield training.unlabeled, None


def _visible_ratings(examples: Examples, n_classes: int, positive: int | None) -> np.ndarray:
    """What the vectors learn sentiment from: each text's ratings or else its class, and NaN if it is held out."""
    if examples.ratings is not None:
        ratings = examples.ratings
    elif n_classes == 2:
        ratings = examples.labels[:, None] == (1 if positive is None else positive)
    else:
        ratings = examples.labels[:, None] == np.arange(n_classes if n_classes <= MAX_CLASSES else 0)
    return np.where(examples.folds[:, None] == NEVER_HELD_OUT, ratings, np.nan)
