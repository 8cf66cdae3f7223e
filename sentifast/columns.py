"""Results with one row for each text or mention."""

from collections.abc import Sequence
from typing import Any

import numpy as np
lazy import pyarrow as pa


class Columns(dict[str, np.ndarray]):
    """Named columns of equal length, as keys and as attributes.

    It is a `dict` because pandas, polars and pyarrow all build a table from one.
    """

    def __getattr__(self, name: str) -> np.ndarray:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"{type(self).__name__} has no column {name!r}; it has {list(self)}") from None

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]


@Sequence.register
class _Objects(np.ndarray):
    """polars finds the type of a Sequence's values, but takes those of an array for opaque objects."""

    def __array_wrap__(self, array: np.ndarray, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else array  # comparisons and sums give plain arrays and numbers

    def __repr__(self) -> str:
        return repr(np.asarray(self))


class _Strings(_Objects):
    """Arrow would give no type to a batch whose values are all missing, and then refuse to join it to others."""

    def __arrow_array__(self, type: Any = None) -> Any:
        return pa.array(np.asarray(self), type or pa.string())


def nullable(values: np.ndarray, are_strings: bool = False) -> np.ndarray:
    """A column of labels or texts, with None for a missing one, that every table library gives its true type."""
    return values.astype(object, copy=False).view(_Strings if are_strings else _Objects)
