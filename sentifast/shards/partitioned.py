"""Apply a fitted model to a Dask collection, a partition at a time. Dask is imported only when one turns up."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
lazy import pandas as pd


def is_dask(X: Any) -> bool:
    return hasattr(X, "__dask_graph__")


def _apply(function: Callable[[Any], np.ndarray], partition: Any) -> np.ndarray:
    return function(partition)


def _to_pandas(result: Any, index: Any = None) -> Any:
    if isinstance(result, Mapping):
        frame = pd.DataFrame({name: _to_pandas(column) for name, column in result.items()})
        return frame if index is None else frame.set_axis(index)
    # Left to guess, pandas would give partitions of one column different types.
    return pd.Series(result, index, dtype=object if result.dtype.kind in "OSU" else result.dtype)


def _apply_with_index(partition: Any, function: Callable[[Any], Any]) -> Any:
    return _to_pandas(function(partition), partition.index)


def map_texts(function: Callable[[Any], Any], texts: Any) -> Any:
    """Lazily, `function(partition)` for each partition of a Dask Series, Bag or array of texts.

    `function` gives an array, or named columns, with a row for each text. Columns become a Dask DataFrame, and the
    values for a Series become a Series. Both keep a Series' index. Anything else becomes a Dask array.
    """
    import dask
    import dask.array

    if getattr(texts, "ndim", 1) != 1:
        raise ValueError("expected one Dask column of texts, not a table; select the column, as in frame['text']")
    example = function([""])  # it shows the result's types, and a bad argument fails now rather than on a worker
    shared = dask.delayed([function], traverse=False, pure=False)[0]  # one copy of the model serves every task
    has_columns, is_series = isinstance(example, Mapping), hasattr(texts, "divisions")
    if is_series and (has_columns or example.ndim == 1):
        # This stays within the frame's own plan, so it lines up with the frame however Dask merges its partitions.
        meta = _to_pandas(example).iloc[:0].set_axis(texts._meta.index)
        return texts.map_partitions(_apply_with_index, shared, meta=meta)
    parts = [dask.delayed(_apply, pure=False)(shared, part) for part in texts.to_delayed(optimize_graph=not is_series)]
    if has_columns:
        import dask.dataframe

        frames = [dask.delayed(_to_pandas, pure=False)(part) for part in parts]
        with dask.config.set({"dataframe.convert-string": False}):  # or labels of any type would become text
            return dask.dataframe.from_delayed(frames, _to_pandas(example).iloc[:0])
    shape = (np.nan, *example.shape[1:])
    return dask.array.concatenate([dask.array.from_delayed(part, shape, example.dtype) for part in parts])
