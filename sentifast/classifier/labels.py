"""Check labels and sample weights, and say which class is which."""

from collections.abc import Iterator
from numbers import Real
from typing import Any

import numpy as np

MAX_CLASSES = 1000


def as_column(values: Any, name: str, n_rows: int) -> np.ndarray:
    if values is None:
        raise ValueError(f"{name} is None, but the classifier needs a label for each text")
    values = list(values) if isinstance(values, Iterator) else values
    column = np.asarray(values)
    if column.dtype.kind == "U" and not isinstance(values, np.ndarray):
        as_given = np.asarray(values, dtype=object)  # NumPy turns NaN and numbers among strings into text
        column = column if all(isinstance(value, str) for value in as_given.flat) else as_given
    if column.shape not in ((n_rows,), (n_rows, 1)):
        raise ValueError(f"{name} must have one value for each of the {n_rows} texts, but has shape {column.shape}")
    return column.ravel()


def _is_missing(label: Any) -> bool:
    return not label.strip() if isinstance(label, str) else str(label) in ("None", "nan", "<NA>", "NaT")


def number_labels(y: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each row's position among them."""
    column = as_column(y, "y", n_rows)
    values = column.tolist()
    distinct = list(dict.fromkeys(values))
    if any(map(_is_missing, distinct)):
        row = next(row for row, label in enumerate(values) if _is_missing(label))
        raise ValueError(f"the label at row {row} is missing; pass texts without labels as unlabeled=")
    if column.dtype.kind == "f" and np.isinf(column).any():
        raise ValueError(f"the label at row {np.isinf(column).argmax()} is infinite")
    if len(distinct) < 2:
        raise ValueError(f"a classifier needs at least two classes, but y has {len(distinct)} class: {distinct}")
    if len(distinct) > MAX_CLASSES:
        raise ValueError(
            f"y has {len(distinct):,} distinct labels, and the limit is {MAX_CLASSES:,}; is it continuous?"
        )
    try:
        distinct.sort()
    except TypeError:
        kinds = sorted({type(label).__name__ for label in distinct})
        if len(kinds) > 1:
            raise TypeError(f"labels must be of one type, but y mixes {' and '.join(kinds)}") from None
    positions = {label: position for position, label in enumerate(distinct)}
    labels = np.fromiter(map(positions.__getitem__, values), np.int64, n_rows)
    if column.dtype == object and all(isinstance(label, Real | np.bool_) for label in distinct):
        return np.array(distinct), labels  # scikit-learn's metrics refuse numbers held as objects
    return np.array(distinct, dtype=column.dtype), labels


def check_weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    if sample_weight is None:
        return np.ones(n_rows)
    weights = as_column(sample_weight, "sample_weight", n_rows).astype(np.float64)
    bad = np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))
    if bad.size:
        raise ValueError(f"sample_weight must be finite and not negative, but is {weights[bad[0]]} at row {bad[0]}")
    return weights


def class_position(classes: np.ndarray, label: Any, name: str) -> int:
    if label not in classes.tolist():
        raise ValueError(f"{name} is {label!r}, but the classes are {classes.tolist()}")
    return classes.tolist().index(label)


def orient(classes: np.ndarray, pos_label: Any, neg_label: Any) -> tuple[int | None, int | None]:
    """The positions of the most positive and the most negative class. Numbers tell by size; other labels never do."""
    positive = None if pos_label is None else class_position(classes, pos_label, "pos_label")
    negative = None if neg_label is None else class_position(classes, neg_label, "neg_label")
    if positive is not None and positive == negative:
        raise ValueError(f"pos_label and neg_label are both {pos_label!r}")
    is_numeric, last = classes.dtype.kind in "biuf", len(classes) - 1
    if is_numeric and positive is None and negative is None:
        return last, 0
    if is_numeric or last == 1:
        opposite: dict[int | None, int] = {0: last, last: 0}
        return opposite.get(negative) if positive is None else positive, (
            opposite.get(positive) if negative is None else negative
        )
    return positive, negative


def rows_by_class(labels: np.ndarray) -> list[np.ndarray]:
    return np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])


def stratified_sample(labels: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """About `size` rows, in order, with each class's share kept and no class lost."""
    samples = (rng.permutation(rows)[: max(2, len(rows) * size // len(labels))] for rows in rows_by_class(labels))
    return np.sort(np.concatenate(list(samples)))
