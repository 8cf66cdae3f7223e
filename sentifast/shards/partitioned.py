"""Apply a fitted model to a Dask collection, a partition at a time. Dask is imported only when one turns up."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike


def is_dask(X: Any) -> bool:
    return hasattr(X, "__dask_graph__")


def _apply(function: Callable[[Any], np.ndarray], partition: Any) -> np.ndarray:
    return function(partition)


def map_partitions(function: Callable[[Any], np.ndarray], X: Any, dtype: DTypeLike, *row_shape: int) -> Any:
    """A lazy Dask array of `function(partition)`, with a row of `row_shape` for each text of a Series or Bag."""
    import dask
    import dask.array

    shared = dask.delayed([function], traverse=False, pure=False)[0]  # one copy of the model serves every task
    parts = (dask.delayed(_apply, pure=False)(shared, partition) for partition in X.to_delayed())
    return dask.array.concatenate([dask.array.from_delayed(part, (np.nan, *row_shape), dtype) for part in parts])
