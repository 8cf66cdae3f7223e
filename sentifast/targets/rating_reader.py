"""Read a stream's label cells as what word vectors learn from."""

from typing import Any

import numpy as np

from sentifast.targets.cells import label_key
from sentifast.targets.columns import read_column
from sentifast.targets.labels import LabelReader
from sentifast.targets.ratings import numbers_of
from sentifast.targets.sides import POLARITY_OF_NAME

_NEITHER = 0.5


class RatingReader:
    """Numbers are ratings on any scale. Words are ratings from 0 to 1 if their sides are known, or else categories.

    A side is known from a label's name, such as "pos", or because it is given as `positive` or `negative`. A stream
    is judged by its first labels.
    """

    def __init__(self, positive: Any = None, negative: Any = None, max_classes: int = 100) -> None:
        self.labels = LabelReader(tidy=True, max_classes=max_classes)  # unused if the labels are ratings
        self.ratings: dict[Any, float] = {}  # what each class was taken for
        self._ends = {label_key(label): end for label, end in ((positive, 1.0), (negative, 0.0)) if label is not None}
        self._are_numbers: bool | None = None
        self._have_sides: bool | None = None
        self._scales: set[int] = set()

    def read(self, cells: Any) -> np.ndarray | list[Any]:
        """A rating or NaN for each cell, or else its category or None."""
        column = read_column(cells, "y")
        if self._are_numbers is None:
            first = next((key for key in map(label_key, column.values.tolist()) if key is not None), None)
            if first is None:
                return np.full(len(column.codes), np.nan)
            self._are_numbers = isinstance(first, float) and not self._ends
        if self._are_numbers:
            return column.spread(numbers_of(column, "the rating", self._scales), np.nan)
        codes, names = self.labels.read(cells).codes, self.labels.names()
        keys = [label_key(name) for name in names]
        unknown = [name for name, key in zip(names, keys, strict=True) if key not in POLARITY_OF_NAME]
        if self._have_sides is None:
            self._have_sides = bool(self._ends) or not unknown
        if not self._have_sides:
            return [None if code < 0 else keys[code] for code in codes.tolist()]
        if unknown and not self._ends:
            raise ValueError(
                f"the label {unknown[0]!r} has no known side; name the two ends: --positive and --negative"
            )
        self.ratings = dict(zip(names, map(self._rating, keys), strict=True))
        return np.array([*self.ratings.values(), np.nan])[codes]

    def _rating(self, key: Any) -> float:
        """Beside an end that is given, such as "superb", "good" is no end."""
        by_name = _NEITHER + float(np.sign(POLARITY_OF_NAME.get(key, 0))) / 2
        return self._ends.get(key, _NEITHER if by_name in self._ends.values() else by_name)
