"""Which classes mean praise and which complaint."""

from typing import Any

import numpy as np

from sentifast.targets.cells import Key, label_key, plain
from sentifast.targets.columns import as_written
from sentifast.targets.strays import off_scale

POLARITY_OF_NAME: dict[Key | None, float] = {
    "very positive": 2.0,
    **dict.fromkeys(["positive", "pos", "good", "true"], 1.0),
    **dict.fromkeys(["neutral", "neu", "mixed", "none"], 0.0),
    **dict.fromkeys(["negative", "neg", "bad", "false"], -1.0),
    "very negative": -2.0,
}
NEUTRAL_MARGIN = 1e-9  # the middle of a scale such as 0.1 to 0.5 is inexact


def class_key(label: Any) -> Key | None:
    try:
        return label_key(label)
    except ValueError:  # "1,000" is no rating, but it can name a class
        return plain(label)


def find_class(classes: np.ndarray, label: Any) -> int | None:
    """The position of a label among the classes, as it is or else in another spelling."""
    names = classes.tolist()
    if label in names:
        return names.index(label)
    keys, key = [class_key(name) for name in names], class_key(label)
    return keys.index(key) if key is not None and key in keys else None


def class_position(classes: np.ndarray, label: Any, name: str) -> int:
    """Like `find_class`, with an error that calls the label `name`."""
    position = find_class(classes, label)
    if position is None:
        raise ValueError(f"{name} is {label!r}, but the classes are {classes.tolist()}")
    return position


def class_ratings(classes: np.ndarray) -> np.ndarray | None:
    """Each class as a number, if they are numbers or ratings in words such as "4 stars"."""
    if classes.dtype.kind in "biuf":
        return as_written(classes)
    keys = [class_key(name) for name in classes.tolist()]
    return np.array(keys) if all(isinstance(key, float) for key in keys) else None


def _own_polarities(classes: np.ndarray) -> np.ndarray | None:
    """What the labels say themselves. Names count only if all are understood: beside "superb", "good" is no end."""
    ratings = class_ratings(classes)
    if ratings is not None:
        scale = np.unique(ratings)
        if len(scale) < 2:
            return None
        inside = scale[~off_scale(scale, np.zeros(len(scale)), rare_share=1)]
        low, high = (inside if len(inside) > 1 else scale)[[0, -1]]
        polarities = np.clip(2 * (ratings - low) / (high - low) - 1, -1, 1)
        return np.where(np.abs(polarities) < NEUTRAL_MARGIN, 0, polarities)
    keys = [class_key(name) for name in classes.tolist()]
    if not all(key in POLARITY_OF_NAME for key in keys):
        return None
    polarities = np.array([POLARITY_OF_NAME[key] for key in keys])
    return polarities / np.abs(polarities).max(initial=1)


def class_polarities(
    classes: np.ndarray, positive: int | None = None, negative: int | None = None
) -> np.ndarray | None:
    """Each class from -1 for complaint to 1 for praise, or None if the labels have no sides. The sign is the side.

    `positive` and `negative` are positions, as from `orient`. They overrule what the labels say, and beside them
    a label that is not understood is neutral.
    """
    own = _own_polarities(classes)
    ends = {position: end for position, end in ((positive, 1.0), (negative, -1.0)) if position is not None}
    if not ends:
        return own if own is not None and own.any() else None
    if own is not None:
        for candidate in (own, 0 - own):  # on some scales, such as German school marks, 1 is the best
            if all(candidate[position] * end > 0 for position, end in ends.items()):
                return candidate
    keys = [class_key(name) for name in classes.tolist()]
    polarities = np.zeros(len(classes))
    for position, end in ends.items():
        polarities[[key == keys[position] for key in keys]] = end
    polarities[list(ends)] = list(ends.values())
    return polarities


def orient(
    classes: np.ndarray,
    pos_label: Any = None,
    neg_label: Any = None,
    names: tuple[str, str] = ("pos_label", "neg_label"),
) -> tuple[int | None, int | None]:
    """The positions of the most positive and the most negative class, or None for one that is not known.

    Numbers tell by their size, and names such as "pos" by their meaning. Errors call the two arguments `names`.
    """
    positive = None if pos_label is None else class_position(classes, pos_label, names[0])
    negative = None if neg_label is None else class_position(classes, neg_label, names[1])
    if positive is not None and positive == negative:
        raise ValueError(f"{names[0]} and {names[1]} are both {pos_label!r}")
    if len(classes) == 2 and (positive is None) != (negative is None):
        return (positive, 1 - positive) if positive is not None else (1 - (negative or 0), negative)
    polarities = class_polarities(classes, positive, negative)
    if polarities is not None and positive is None and polarities.max() > 0:
        positive = int(polarities.argmax())
    if polarities is not None and negative is None and polarities.min() < 0:
        negative = int(polarities.argmin())
    return positive, negative
