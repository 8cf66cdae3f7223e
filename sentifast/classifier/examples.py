"""What a classifier learns from, whether it was given at once or read from a stream."""

from dataclasses import dataclass, field

import numpy as np

from sentifast.shards.memory import Column, Store
from sentifast.targets import Fingerprints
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
