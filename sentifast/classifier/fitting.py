"""From labelled tokens and word vectors to one calibrated linear model."""

import string
from dataclasses import dataclass

import numpy as np

from sentifast.classifier.calibration import Calibration, calibrate, with_first_class
from sentifast.classifier.model import LinearModel
from sentifast.classifier.term_index import TermIndex
from sentifast.classifier.training import Fit, Trainer
from sentifast.runtime import require_memory
from sentifast.text import Tokens, Vocabulary, encode
from sentifast.vectors import WordVectors

# In a large corpus rare phrases add nothing, and would push the model out of the processor's cache.
TOKENS_PER_COUNT = 2_000_000
MAX_MIN_COUNT = 5


@dataclass
class Examples:
    tokens: Tokens
    labels: np.ndarray  # positions among the classes
    weights: np.ndarray  # with mean 1
    folds: list[np.ndarray]  # rows to hold out in turn, whose labels the vectors have not seen


def _drop_unused_words(tokens: Tokens, vector_words: list[str], n_threads: int) -> tuple[Tokens, np.ndarray]:
    """The same documents over just their own words and those with vectors; and each word's row among the vectors."""
    used = tokens.frequencies(n_threads) > 0
    if not used.all() or not all(word in tokens.words for word in vector_words):
        words = [tokens.words[word] for word in np.flatnonzero(used).tolist()]
        tokens = Vocabulary(encode([words, vector_words]).words).encode(tokens)
    return tokens, Vocabulary(vector_words).columns(tokens)


def _logits(shares: np.ndarray) -> np.ndarray:
    logs = np.log(shares)
    return logs[1:] - logs[0] if len(logs) == 2 else logs - logs.mean()


def _merge_terms(fit: Fit, calibration: Calibration) -> np.ndarray:
    """Calibration is linear, so it folds into the weights."""
    terms = np.empty((len(fit.mean_scale), len(fit.svm) + 1), np.float32)
    for column, (bayes, shares) in enumerate(zip(fit.bayes, calibration.mixing.T.tolist(), strict=True)):
        borrowed = (share * svm for share, svm in zip(shares, fit.svm, strict=True) if share)
        terms[:, column] = sum(borrowed, calibration.bayes_slope * bayes)
    terms[:, -1] = fit.mean_scale
    return terms


def fit_model(
    examples: Examples,
    vectors: WordVectors | None,
    shares: np.ndarray,
    *,
    max_ngram: int,
    negation_scope: int,
    weighting: str,
    C: float | None,
    seed: int,
    n_threads: int,
) -> tuple[LinearModel, np.ndarray]:
    """The model for classes with these `shares`, and its predictions for the rows of each fold while blind to it."""
    labels, weights, n_classes = examples.labels, examples.weights, len(shares)
    matrix = np.array(vectors.vectors if vectors is not None else np.empty((0, 0)), np.float32, order="C")
    vector_words = list(vectors.index_to_key) if vectors is not None else []
    tokens, row_of_word = _drop_unused_words(examples.tokens, vector_words, n_threads)
    least = min(1 + len(tokens.ids) // TOKENS_PER_COUNT, MAX_MIN_COUNT)
    min_counts = [least, *[max(least, 2)] * max_ngram][: max_ngram - 1]
    index, rows = TermIndex.learn(tokens, min_counts, negation_scope, n_threads)
    n_models = n_classes * (len(examples.folds) + 1)
    require_memory(16 * len(index) * n_models, f"fitting {len(index):,} terms for {n_classes} classes")
    features = rows.embed(row_of_word, matrix, n_threads)[0]
    terms_per_text = rows.size / len(labels)
    C = C or min(max(terms_per_text / 600, 0.3), 2.0)  # a short text is weak evidence, and its label is often arguable

    min_rows = {index.ngrams.first_id(length): count for length, count in enumerate(min_counts, 2)}
    min_rows[len(index.ngrams)] = 1
    trainer = Trainer(rows, features, labels, weights, n_classes, min_rows, weighting, C, seed, n_threads)
    everything = np.arange(len(labels))
    final, *partial = trainer.fit([everything, *(np.delete(everything, fold) for fold in examples.folds)])

    held_out = np.concatenate([everything[:0], *examples.folds])
    scores = np.hstack([np.empty((3, 0, len(final.svm))), *map(trainer.scores, partial, examples.folds)])
    seen, prior = _logits(np.bincount(labels, weights)), _logits(shares)
    calibration = calibrate(scores, labels[held_out], weights[held_out], seen, terms_per_text)
    calibration.bias = calibration.bias + prior - seen

    terms = _merge_terms(final, calibration)
    vector_weights = np.array(calibration.vector_slope * final.ridge, np.float32, order="C")
    [bias] = calibration.logits(np.array([[final.svm_bias], [0 * final.ridge_bias], [final.ridge_bias]]))
    # Lists of tokens may have had no marks, and then those of a raw text would only break its phrases.
    punctuation = tokens.punctuation and any(mark in tokens.words for mark in string.punctuation if mark not in "!?")
    model = LinearModel(index, punctuation, terms, row_of_word, matrix, vector_weights, bias, prior)
    return model, with_first_class(calibration.logits(scores)).argmax(axis=1)
