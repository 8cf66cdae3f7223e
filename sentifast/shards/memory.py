"""Shards in memory, and the interface of every store."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial, reduce
from typing import Any

import numpy as np

Column = list[Any]


def add(total: Any, more: Any) -> Any:
    """Add two sums: named tuples field by field, float32 in float64, anything else with `+`. None is nothing."""
    if total is None or more is None:
        return more if total is None else total
    if isinstance(total, tuple):
        return type(total)(*map(add, total, more, strict=True))
    if isinstance(total, np.ndarray) and total.dtype == np.float32:
        return np.add(total, more, dtype=float)
    return total + more


class Store:
    def keep(self, items: Iterable[Any]) -> Column:
        return list(items)

    def fetch(self, column: Column) -> Iterator[Any]:
        return iter(column)

    def sum(self, function: Callable[..., Any], *columns: Column) -> Any:
        """The sum of `function(*items)` over the shards."""
        return reduce(add, map(function, *map(self.fetch, columns), strict=True), None)

    def map(self, function: Callable[..., tuple[Any, Any]], *columns: Column) -> tuple[Column, Any]:
        """A new column and a total, from a function that gives each shard's item and sums."""
        total = None

        def items() -> Iterator[Any]:
            nonlocal total
            for item, sums in map(function, *map(self.fetch, columns), strict=True):
                total = add(total, sums)
                yield item

        return self.keep(items()), total

    def accumulate(self, function: Callable[..., Any], zero: Callable[[], Any], *columns: Column) -> tuple[Column, Any]:
        """`map` for sums too large to make anew for each shard.

        `function(total, *items)` adds a shard's sums to `total` in place, and gives its item. `zero()` is a new total.
        """
        total = zero()
        return self.keep(map(partial(function, total), *map(self.fetch, columns), strict=True)), total
