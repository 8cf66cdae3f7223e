"""Ratings, aspects and categories, turned into the paper's s in [0, 1] with one column for each ψ."""

from collections.abc import Iterable, Mapping, Set, Sized
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

MAX_TARGETS = 256


class Ratings(NamedTuple):
    """One batch's ratings. For categories, the single column of `values` holds positions in `names`."""

    values: np.ndarray  # (documents, columns), NaN where unrated
    names: list[Any]
    categorical: bool

    def between(self, start: int, stop: int) -> "Ratings":
        return self._replace(values=self.values[start:stop])

    def extremes(self) -> "Ratings":
        """The lowest and highest value of each column: all that `Scale.of` needs to see."""
        return self._replace(values=np.stack([np.fmin.reduce(self.values), np.fmax.reduce(self.values)]))


def _is_missing(value: Any) -> bool:
    if isinstance(value, str):
        return not value.strip()
    return value is None or str(value) in ("nan", "NaN", "<NA>", "NaT")


def _categories(cells: list[Any]) -> Ratings:
    codes: dict[Any, int] = {}
    values = [np.nan if _is_missing(cell) else codes.setdefault(cell, len(codes)) for cell in cells]
    return Ratings(np.array(values, float)[:, None], list(codes), True)


def _numbers(table: np.ndarray) -> np.ndarray:
    if table.dtype.kind in "fiub":
        return table.astype(float)
    values = np.full(table.shape, np.nan)
    for (row, column), cell in np.ndenumerate(table):
        if isinstance(cell, Real | Decimal | np.bool_):
            values[row, column] = cell
        elif not _is_missing(cell):
            raise ValueError(f"y must hold numbers, or one column of category names, but row {row} has {cell!r}")
    return values


def read_ratings(y: Any, n_documents: int) -> Ratings | None:
    """Numbers are ratings, and several columns are aspects. Strings and pandas categoricals are categories."""
    if y is None:
        return None
    if isinstance(y, Mapping):
        if not all(isinstance(column, Sized) and len(column) == n_documents for column in y.values()):
            raise ValueError(f"a dict y must map each aspect to {n_documents:,} ratings, one for each document")
        names, table = list(y), np.array([list(column) for column in y.values()], dtype=object).T
    elif hasattr(y, "__array__"):
        names, table = list(getattr(y, "columns", ())), np.asarray(y)
        if isinstance(y, np.ma.MaskedArray):
            table = np.array(y.tolist(), dtype=object)
    elif isinstance(y, Iterable) and not isinstance(y, str | bytes | Set):
        cells = list(y)
        names, table = [], np.array(cells, dtype=float if set(map(type, cells)) <= {int, float, bool} else object)
    else:
        raise TypeError(f"y must hold a rating for each document, not be a {type(y).__name__}")
    if table.ndim not in (1, 2) or 0 in table.shape[1:]:
        raise ValueError(f"y must be one column of ratings, or a table with a column for each aspect: {table.shape}")
    if len(table) != n_documents:
        raise ValueError(f"X has {n_documents:,} documents but y has {len(table):,} ratings; their lengths must match")
    table = table[:, None] if table.ndim == 1 else table

    if table.shape[1] == 1 and str(getattr(y, "dtype", "")) == "category":
        ratings = _categories(list(y))
    elif (
        table.shape[1] == 1
        and table.dtype.kind in "OUT"
        and all(isinstance(cell, str) or _is_missing(cell) for cell in table[:, 0])
    ):
        ratings = _categories(table[:, 0].tolist())
    else:
        ratings = Ratings(_numbers(table), names or list(range(table.shape[1])), False)
    if np.isinf(ratings.values).any():
        raise ValueError(f"the rating at row {np.argwhere(np.isinf(ratings.values))[0, 0]} is infinite")
    return None if np.isnan(ratings.values).all() else ratings


def _stated_range(rating_range: Any, n_aspects: int) -> np.ndarray:
    try:
        bounds = np.broadcast_to(np.asarray(rating_range, float), (n_aspects, 2)).T
        if np.isfinite(bounds).all() and (bounds[0] < bounds[1]).all():
            return bounds
    except (TypeError, ValueError):
        pass
    raise ValueError(f"rating_range must be (low, high) with low < high, or one such for each aspect: {rating_range!r}")


class Scale(NamedTuple):
    """The targets, one for each ψ, and how ratings map to them."""

    targets: list[Any]
    categorical: bool
    bounds: np.ndarray  # (2, targets): the ratings that map to 0 and to 1

    @classmethod
    def of(cls, batches: list[Ratings], rating_range: Any) -> "Scale":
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
        bounds = first._replace(values=np.concatenate([b.values for b in batches])).extremes().values
        for name, low, high in zip(targets, *bounds, strict=True):
            if not low < high:
                cause = "has no rating" if np.isnan(low) else f"is constant: every rating is {low:g}, so one class"
                raise ValueError(f"{f'column {name!r} of y' if len(targets) > 1 else 'y'} {cause}")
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
            raise ValueError(f"the rating {values[row, column]:g} at row {row} is outside the rating_range {stated}")
        return (values / 2 - low / 2) / (high / 2 - low / 2)  # halves, since high − low can overflow

    def _fits(self, ratings: Ratings) -> bool:
        return ratings.names == self.targets or len(ratings.names) == len(self.targets) == 1
