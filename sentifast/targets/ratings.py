"""Ratings, aspects and categories, turned into the paper's s in [0, 1] with one column for each ψ."""

from typing import Any, NamedTuple

import numpy as np

from sentifast.missing import is_gap
from sentifast.targets.cells import parse_rating
from sentifast.targets.columns import Coded, RowError, as_written, read_column, split_table
from sentifast.targets.sides import class_key, class_polarities
from sentifast.targets.strays import Ends

MAX_TARGETS = 256
MAX_QUOTED = 60  # characters of a cell in an error


class Extremes(NamedTuple):
    """All that `Scale.of` needs to see of a batch."""

    ends: list[Ends]  # for each column
    names: list[Any]
    categorical: bool


class Ratings(NamedTuple):
    """One batch's ratings. For categories, the single column of `values` holds positions in `names`."""

    values: np.ndarray  # (documents, columns), NaN where unrated
    names: list[Any]
    categorical: bool

    def between(self, start: int, stop: int) -> Ratings:
        return self._replace(values=self.values[start:stop])

    def extremes(self, first_row: int = 0) -> Extremes:
        return Extremes([Ends.of(column, first_row) for column in self.values.T], self.names, self.categorical)


def numbers_of(column: Coded, name: str, scales: set[int] | None = None) -> np.ndarray:
    """The number that each distinct value stands for, or NaN. `scales` gathers the 5 of "4/5", which may not change."""
    if column.values.dtype.kind in "biuf":
        numbers = as_written(column.values)
    else:
        numbers, scales = np.full(len(column.values), np.nan), set() if scales is None else scales
        for code, cell in enumerate(column.values.tolist()):
            try:
                numbers[code] = _number(cell, scales)
            except ValueError as error:
                raise RowError(column.first_row(code), name, str(error)) from None
    for code in np.flatnonzero(np.isinf(numbers))[:1].tolist():
        raise RowError(column.first_row(code), name, "is infinite")
    return numbers


def _number(cell: Any, scales: set[int]) -> float:
    if is_gap(cell):
        return np.nan
    try:
        rating = parse_rating(cell)
    except ValueError as error:
        raise ValueError(f"is unclear: {error}") from None
    if rating is None:
        raise ValueError(f"must be a number, but is {str(cell)[:MAX_QUOTED]!r}")
    if rating.out_of is not None:
        if scales - {rating.out_of}:
            raise ValueError(f"is {cell!r}, but others are out of {min(scales)}; put them on one scale")
        scales.add(rating.out_of)
    return rating.value


def read_numbers(values: Any, name: str = "the rating", n_rows: int | None = None) -> np.ndarray:
    """One column of ratings, as numbers or in words, with NaN where there is none."""
    column = read_column(values, name, n_rows)
    return column.spread(numbers_of(column, name), np.nan)


def _are_categories(column: Coded) -> bool:
    """Whether all are strings, and not all of those ratings."""
    if column.values.dtype.kind not in "OU" or not all(isinstance(cell, str) for cell in column.values):
        return False
    return any(isinstance(class_key(cell), str) for cell in column.values)


def read_ratings(y: Any, n_documents: int | None = None, *, sides: bool = False) -> Ratings | None:
    """Numbers are ratings, and several columns are aspects. Other strings and pandas categoricals are categories.

    With `sides`, categories that all say their side, such as "pos" and "neg", become ratings from 0 to 1.
    """
    if y is None:
        return None
    table = split_table(y, "y")
    lengths = {len(column) for column in table.values()}
    if not table:
        raise ValueError("y must be one column of ratings, or a table with a column for each aspect, but has no column")
    if len(lengths) > 1:
        raise ValueError(f"y must map each aspect to {n_documents or max(lengths):,} ratings, one for each document")
    if n_documents is not None and lengths != {n_documents}:
        raise ValueError(
            f"X has {n_documents:,} documents but y has {max(lengths):,} ratings; their lengths must match"
        )
    columns = [read_column(column, "y") for column in table.values()]
    first, is_categorical = columns[0], str(getattr(next(iter(table.values())), "dtype", "")) == "category"
    if len(columns) == 1 and ((is_categorical and not sides) or _are_categories(first)):
        polarities = class_polarities(first.values) if sides else None
        if polarities is None:
            ratings = Ratings(np.where(first.codes < 0, np.nan, first.codes)[:, None], first.values.tolist(), True)
        else:
            ratings = Ratings(first.spread((polarities + 1) / 2, np.nan)[:, None], list(table), False)
    else:
        numbers = [column.spread(numbers_of(column, "the rating"), np.nan) for column in columns]
        ratings = Ratings(np.column_stack(numbers), list(table), False)
    return None if np.isnan(ratings.values).all() else ratings


def check_strays(ends: Ends, option: str = "rating_range") -> None:
    """Refuse a rating that is off the scale of the others, since it would move the middle of the scale."""
    strays = ends.strays()
    if strays.any() and not strays.all():
        first, others = np.flatnonzero(strays)[ends.rows[strays].argmin()], ends.values[~strays]
        problem = f"is far from the others, which go from {others[0]:g} to {others[-1]:g}"
        advice = f"correct it or leave it empty, or give {option} if the scale is that wide"
        raise RowError(ends.rows[first], f"the rating {ends.values[first]:g}", f"{problem}; {advice}")


def _stated_range(rating_range: Any, n_aspects: int) -> np.ndarray:
    try:
        bounds = np.broadcast_to(np.asarray(rating_range, float), (n_aspects, 2)).T
        if np.isfinite(bounds).all() and (bounds[0] < bounds[1]).all():
            return bounds
    except TypeError, ValueError:
        pass
    raise ValueError(f"rating_range must be (low, high) with low < high, or one such for each aspect: {rating_range!r}")


class Scale(NamedTuple):
    """The targets, one for each ψ, and how ratings map to them."""

    targets: list[Any]
    categorical: bool
    bounds: np.ndarray  # (2, targets): the ratings that map to 0 and to 1

    @classmethod
    def of(cls, batches: list[Extremes], rating_range: Any) -> Scale:
        """From each rated batch's `extremes`."""
        if not batches:
            return cls([], False, np.empty((2, 0)))
        first = batches[0]
        if any(b.categorical != first.categorical or not (b.categorical or b.names == first.names) for b in batches):
            raise ValueError("y changes from one batch to another: give numbers throughout, or category names")
        targets = sorted({name for b in batches for name in b.names}, key=str) if first.categorical else first.names
        if len(targets) > MAX_TARGETS:
            raise ValueError(f"y has {len(targets):,} categories or aspects; the limit is {MAX_TARGETS}")
        if first.categorical:
            if rating_range is not None:
                raise ValueError("rating_range is for numeric ratings, but y holds categories")
            if len(targets) == 1:
                raise ValueError(f"y is constant: it has one class, {targets[0]!r}")
            return cls(targets, True, np.repeat([[0.0], [1.0]], len(targets), axis=1))
        bounds = np.empty((2, len(targets)))
        for column, name in enumerate(targets):
            ends = Ends.join([batch.ends[column] for batch in batches])
            if len(ends.values) < 2:
                cause = (
                    f"is constant: every rating is {ends.values[0]:g}, so one class" if ends.total else "has no rating"
                )
                raise ValueError(f"{f'column {name!r} of y' if len(targets) > 1 else 'y'} {cause}")
            if rating_range is None:
                check_strays(ends)
            bounds[:, column] = ends.values[[0, -1]]
        return cls(targets, False, bounds if rating_range is None else _stated_range(rating_range, len(targets)))

    def apply(self, ratings: Ratings) -> np.ndarray:
        """s for each document and target, NaN where unrated."""
        values, known = ratings.values, set(ratings.names) <= set(self.targets)
        if self.categorical != ratings.categorical or not (known if self.categorical else self._fits(ratings)):
            raise ValueError(f"y has {ratings.names}, but the model was started on {self.targets or 'no ratings'}")
        if self.categorical:
            codes = [ratings.names.index(name) if name in ratings.names else -1 for name in self.targets]
            return np.where(np.isnan(values), np.nan, values == codes)
        low, high = self.bounds
        for row, column in np.argwhere((values < low) | (values > high))[:1]:
            stated = f"({low[column]:g}, {high[column]:g})"
            raise RowError(row, f"the rating {values[row, column]:g}", f"is outside the rating_range {stated}")
        return (values / 2 - low / 2) / (high / 2 - low / 2)  # halves, since high − low can overflow

    def _fits(self, ratings: Ratings) -> bool:
        return ratings.names == self.targets or len(ratings.names) == len(self.targets) == 1
