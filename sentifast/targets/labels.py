"""Read labels into classes, all at once or batch by batch."""

import warnings
from collections import Counter, defaultdict
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from sentifast.targets.cells import label_key, plain
from sentifast.targets.columns import Coded, RowError, natural_array, read_column
from sentifast.targets.ratings import MAX_QUOTED, numbers_of
from sentifast.targets.strays import RARE_SHARE, USUAL_SCALES, Ends

MAX_CLASSES = 1000
MAX_FRACTIONAL_CLASSES = 21  # half points from 0 to 10
MIN_SCALE_STEPS = 5  # fewer numbers may well be names of classes
THRESHOLD_CLASSES = ("negative", "positive")
CONTINUOUS_ADVICE = (
    "these are ratings, not classes. Round them to a few steps, and predict_rating gives a number between those; "
    "or split them in two, as --threshold does; or pass them to SentimentVectors as ratings"
)


class LabelBatch(NamedTuple):
    """Labels that a `LabelReader` has read. Their classes are known when it has read the last batch."""

    codes: np.ndarray  # in the order of first appearance in the stream; -1 for no label
    ratings: np.ndarray | None  # the numbers behind the classes of a threshold
    reader: LabelReader


class LabelReader:
    """Gives each label a code that holds across batches.

    Args:
        tidy: Read the cells of a file: " Pos" and "pos" are one class under its commonest spelling, "4,0" and
            "4 stars" are the number 4, and "NA" is no label. Otherwise labels are taken as they are.
        threshold: Ratings from this value up are the class "positive", and the others "negative".
        max_classes: More different labels than this are an error.
    """

    def __init__(self, *, tidy: bool = False, threshold: float | None = None, max_classes: int = MAX_CLASSES) -> None:
        self.tidy, self.threshold, self.max_classes = tidy, threshold, max_classes
        self.n_unlabeled = 0
        self._codes: dict[Any, int] = {}  # by key, which all spellings of a class share
        self._spellings: defaultdict[int, Counter[Any]] = defaultdict(Counter)  # by code
        self._scales: set[int] = set()
        self._first_rows: dict[int, int] = {}  # by code
        self._n_rows = 0

    def read(self, labels: Any, n_rows: int | None = None) -> LabelBatch:
        """One column of labels. A fault in it is a `RowError`, whose row counts from the start of this batch."""
        column, ratings = read_column(labels, "y", n_rows), None
        if self.threshold is not None:
            ratings = column.spread(numbers_of(column, "the rating for the threshold", self._scales), np.nan)
            column = Coded(np.where(np.isnan(ratings), -1, ratings >= self.threshold), np.array(THRESHOLD_CLASSES))
        elif column.values.dtype.kind == "f":
            numbers_of(column, "the label")  # refuses infinity
        counts = np.bincount(column.codes + 1, minlength=len(column.values) + 1)[1:]
        codes = np.full(len(column.values), -1)
        for position in np.flatnonzero(counts).tolist():
            key = self._tidy_key(column, position) if self.tidy else column.values[position]
            if key is not None:
                codes[position] = self._code(key)
                if codes[position] not in self._first_rows:
                    self._first_rows[codes[position]] = self._n_rows + column.first_row(position)
                self._spellings[codes[position]][column.values[position]] += int(counts[position])
        batch = LabelBatch(column.spread(codes, -1), ratings, self)
        self.n_unlabeled += int((batch.codes < 0).sum())
        self._n_rows += len(batch.codes)
        return batch

    def _tidy_key(self, column: Coded, position: int) -> Any:
        cell = column.values[position]
        try:
            key = label_key(cell)
        except ValueError as error:
            raise RowError(column.first_row(position), "the label", f"is unclear: {error}") from None
        if isinstance(key, float):
            alone = Coded(np.where(column.codes == position, 0, -1), column.values[position : position + 1])
            key = float(numbers_of(alone, "the label", self._scales)[0])
        first = next(iter(self._codes), key)
        if key is not None and type(key) is not type(first):
            problem = f"is {str(cell)[:MAX_QUOTED]!r}, after {_number_name(first)!r}"
            raise RowError(column.first_row(position), "the label", f"{problem}: the labels mix numbers and words")
        return key

    def _code(self, key: Any) -> int:
        if key not in self._codes:
            self._codes[key] = len(self._codes)
            n_classes, is_number = len(self._codes), isinstance(key, Real)
            if n_classes > self.max_classes:
                advice = CONTINUOUS_ADVICE if is_number else "is this the right column?"
                raise ValueError(f"there are more than {self.max_classes:,} different labels; {advice}")
            unchecked = self._codes if n_classes == MAX_FRACTIONAL_CLASSES + 1 else [key]
            if n_classes > MAX_FRACTIONAL_CLASSES and any(isinstance(one, Real) and one % 1 for one in unchecked):
                raise ValueError(
                    f"the labels are continuous, with over {MAX_FRACTIONAL_CLASSES} values; {CONTINUOUS_ADVICE}"
                )
        return self._codes[key]

    def names(self) -> list[Any]:
        """The class of each code so far."""
        if not self.tidy:
            return list(self._codes)
        return [
            _number_name(key) if isinstance(key, float) else _commonest(self._spellings[code])
            for key, code in self._codes.items()
        ]

    def classes(self) -> Coded:
        """The sorted classes so far as `values`, and as `codes` the position among them of each of this reader's."""
        names = self.names()
        try:
            order = sorted(range(len(names)), key=names.__getitem__)
        except TypeError:
            kinds = sorted({type(name.item() if isinstance(name, np.generic) else name).__name__ for name in names})
            if len(kinds) > 1:
                raise TypeError(f"labels must be of one type, but y mixes {' and '.join(kinds)}") from None
            order = list(range(len(names)))  # such as the members of an Enum
        classes = natural_array(np.fromiter((names[code] for code in order), object))
        return Coded(np.argsort(np.array(order, np.int64)), classes)

    def classes_to_fit(self) -> Coded:
        """Like `classes`, with the checks that need every label to have been read."""
        positions, classes = self.classes()
        _check_names(classes)
        if classes.dtype.kind in "iuf" and not self.tidy:  # the commands check against their own --rating-range
            counts = np.array(list(self.counts().values()))
            rows = np.array([self._first_rows[code] for code in np.argsort(positions)])
            _check_stars(Ends(classes.astype(float), counts, rows, int(counts.sum())))
        return Coded(positions, classes)

    def counts(self) -> dict[Any, int]:
        """The rows of each class so far, in the order of the classes."""
        positions, classes = self.classes()
        totals = (self._spellings[code].total() for code in np.argsort(positions))
        return dict(zip(classes.tolist(), totals, strict=True))


def _number_name(key: Any) -> Any:
    return int(key) if isinstance(key, float) and key.is_integer() else key


def _commonest(spellings: Counter[Any]) -> str:
    return str(max(spellings, key=lambda spelling: (spellings[spelling], str(spelling)))).strip()


def _check_stars(ends: Ends) -> None:
    """Refuse a rare number far off a usual scale of stars. As a class it would distort every predicted rating."""
    strays = ends.strays() & (ends.counts <= max(1, RARE_SHARE * ends.total))
    scale = ends.values[~strays]
    if strays.any() and len(scale) >= MIN_SCALE_STEPS and (scale[0], scale[-1]) in USUAL_SCALES:
        problem = f"is far from the others, which go from {scale[0]:g} to {scale[-1]:g}"
        advice = "correct it or drop the row, or give the labels as names if they are not ratings"
        raise RowError(ends.rows[strays][0], f"the label {ends.values[strays][0]:g}", f"{problem}; {advice}")


def _check_names(classes: np.ndarray) -> None:
    """Require two classes, and warn of those that look like one."""
    if len(classes) < 2:
        raise ValueError(f"a classifier needs at least two classes, but y has {len(classes)} class: {classes.tolist()}")
    spellings = defaultdict(list)
    for name in classes.tolist() if classes.dtype.kind == "U" else ():
        spellings[plain(name)].append(name)
    if alike := [" and ".join(map(repr, names)) for names in spellings.values() if len(names) > 1]:
        message = f"the labels {'; '.join(alike)} differ only in case or spaces, but each is a class of its own"
        warnings.warn(f"{message}; give them one spelling if they mean the same", stacklevel=5)


def read_labels(y: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each row's position among them. Every row needs a label."""
    if y is None:
        raise ValueError("y is None, but the classifier needs a label for each text")
    batch = y if isinstance(y, LabelBatch) else LabelReader().read(y, n_rows)
    for row in np.flatnonzero(batch.codes < 0)[:1]:
        raise RowError(row, "the label", "is missing; pass texts without labels as unlabeled=")
    positions, classes = batch.reader.classes_to_fit()
    return classes, positions[batch.codes]
