"""The ratings that came with the texts, and which side each is on."""

from typing import Any, NamedTuple, Self

import numpy as np

from sentifast.missing import is_gap
from sentifast.targets import Ends, RowError, check_strays, class_polarities, numbers_of, read_column

# The first that holds every rating is the scale. Its own lowest rating would make 4 a complaint in a file of 4s and 5s.
USUAL_SCALES = ((0, 1), (-1, 1), (1, 5), (0, 5), (1, 10), (0, 10), (0, 100))
NEUTRAL_BAND = 0.25  # of the way from the middle to an end: 3 out of 5 is within it, and so are 5 and 6 out of 10
MAX_LEVELS = 11  # more distinct ratings are shown in this many steps


class GivenRatings(NamedTuple):
    polarities: np.ndarray  # each row's, from -1 to 1, or NaN
    levels: np.ndarray  # each row's position in `names`, or -1
    names: np.ndarray  # from worst to best
    scale: tuple[float, float] | None  # None for ratings in words

    @classmethod
    def of(cls, ratings: Any, n_rows: int, rating_range: tuple[float, float] | None) -> Self:
        column = read_column(ratings, "ratings", n_rows)
        stated_maxima: set[int] = set()
        try:
            numbers = column.spread(numbers_of(column, "the rating", stated_maxima), np.nan)
        except RowError:
            is_word = np.array([not is_gap(cell) for cell in column.values.tolist()])
            if (sides := class_polarities(column.values[is_word])) is None:
                raise
            of_values = np.full(len(is_word), np.nan)
            of_values[is_word] = sides
            polarities = column.spread(of_values, np.nan)
            distinct, levels = _levels(polarities)
            names = [min(str(cell).strip().lower() for cell in column.values[of_values == side]) for side in distinct]
            return cls(polarities, levels, np.array(names, object), None)
        worst, best = _find_scale(numbers, stated_maxima) if rating_range is None else _checked(rating_range, numbers)
        polarities = 2 * (numbers - worst) / (best - worst) - 1
        distinct, levels = _levels(numbers)
        prefix = ""
        if len(distinct) > MAX_LEVELS:
            step = 1 if 2 < best - worst < MAX_LEVELS else (best - worst) / (MAX_LEVELS - 1)
            prefix, (distinct, levels) = "about ", _levels(worst + np.round((numbers - worst) / step) * step)
        return cls(polarities, levels, np.array([f"{prefix}{value:g}" for value in distinct], object), (worst, best))

    @property
    def sides(self) -> np.ndarray:
        """-1 or 1 for each row whose rating takes a side, and otherwise 0."""
        return (self.polarities > NEUTRAL_BAND).astype(np.int8) - (self.polarities < -NEUTRAL_BAND)

    def describe(self) -> dict[str, str]:
        return {"rating_scale": "{:g} to {:g}".format(*self.scale)} if self.scale and len(self.names) else {}


def _levels(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values, and each row's position among them or -1."""
    distinct = np.unique(values[~np.isnan(values)])
    return distinct, np.where(np.isnan(values), -1, distinct.searchsorted(values))


def _find_scale(numbers: np.ndarray, stated_maxima: set[int]) -> tuple[float, float]:
    """`stated_maxima` holds the 10 of ratings written as "4/10"."""
    ends = Ends.of(numbers)
    check_strays(ends, "rating_range (--rating-range on the command line)")
    seen = [*ends.values.tolist(), *stated_maxima] or [0]
    lowest, highest = min(seen), max(seen)
    for worst, best in USUAL_SCALES:
        if worst <= lowest and highest <= best and stated_maxima <= {best}:
            return worst, best
    if lowest == highest:
        raise ValueError(f"every rating is {lowest:g}; give rating_range (--rating-range on the command line)")
    return min(lowest, 1) if lowest >= 0 else min(lowest, -highest), max(highest, -lowest)


def _checked(rating_range: Any, numbers: np.ndarray) -> tuple[float, float]:
    bounds = np.asarray(rating_range, float)
    if bounds.shape != (2,) or not np.isfinite(bounds).all() or bounds[0] >= bounds[1]:
        raise ValueError(f"rating_range must be (low, high) with low < high, not {rating_range!r}")
    worst, best = bounds.tolist()
    for row in np.flatnonzero((numbers < worst) | (numbers > best))[:1]:
        raise RowError(row, f"the rating {numbers[row]:g}", f"is outside the rating_range ({worst:g}, {best:g})")
    return worst, best
