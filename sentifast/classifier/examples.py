"""What a classifier learns from, whether it was given at once or read from a stream."""

import warnings
from dataclasses import dataclass, field

import numpy as np

from sentifast.shards.memory import Column, Store
from sentifast.targets import Copies, Fingerprints, choose_folds, find_copies, stratified_sample
from sentifast.text import Tokens

NEVER_HELD_OUT = -1


@dataclass(frozen=True)
class Examples:
    """One shard of labelled texts, with no exact repeats."""

    tokens: Tokens
    labels: np.ndarray  # int64 positions among the classes
    weights: np.ndarray  # above 0, on any scale
    folds: np.ndarray  # int8: the fold that holds each row out, from 0, or NEVER_HELD_OUT
    ratings: np.ndarray | None = None  # (rows, aspects): finer than the labels, and NaN where there is none


@dataclass(frozen=True)
class TrainingSet:
    """Every shard is a fair sample of the whole, since the terms and the vectors are learnt from the first ones."""

    classes: np.ndarray
    store: Store
    shards: Column  # of Examples
    n_copies: int = 0
    unlabeled: Tokens | None = None
    threshold: float | None = None  # that turned ratings into the two classes
    fingerprints: Fingerprints = field(default_factory=Fingerprints)


def number_folds(folds: list[np.ndarray], n_rows: int) -> np.ndarray:
    """`Examples.folds`, from the rows of each fold."""
    numbers = np.full(n_rows, NEVER_HELD_OUT, np.int8)
    for number, rows in enumerate(folds):
        numbers[rows] = number
    return numbers


def weigh_and_fold(
    labels: np.ndarray, weights: np.ndarray, copies: Copies, max_samples: int | None, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's weight, which is 0 for a repeat or a row outside the sample, and its fold."""
    weights = copies.weights(labels, weights)
    rows = np.flatnonzero(weights)
    if max_samples is not None and len(rows) > max_samples:
        rows, class_sizes = rows[stratified_sample(labels[rows], max_samples, rng)], np.bincount(labels, weights)
        weights[np.delete(np.arange(len(labels)), rows)] = 0
        weights *= (class_sizes / np.bincount(labels, weights))[labels]  # a rare class is sampled above its share
        message = f"the linear model is fitted on a stratified sample of {len(rows):,} of the {len(labels):,} "
        warnings.warn(message + "labelled texts; raise max_samples to use more", stacklevel=4)
    folds = choose_folds(labels[rows], rng, copies.groups[rows])
    return weights, number_folds([rows[fold] for fold in folds], len(labels))


def gather(
    classes: np.ndarray,
    tokens: Tokens,
    labels: np.ndarray,
    weights: np.ndarray,
    ratings: np.ndarray | None,
    max_samples: int | None,
    rng: np.random.Generator,
    n_threads: int,
) -> TrainingSet:
    """Texts that are in memory, as one shard."""
    copies = find_copies(tokens, n_threads)
    weights, folds = weigh_and_fold(labels, weights, copies, max_samples, rng)
    rows = np.flatnonzero(weights)
    shard = Examples(
        tokens.take(rows), labels[rows], weights[rows], folds[rows], None if ratings is None else ratings[rows]
    )
    fingerprints = Fingerprints.of_hashes(copies.hashes[rows])
    return TrainingSet(classes, Store(), [shard], n_copies=copies.count, fingerprints=fingerprints)
