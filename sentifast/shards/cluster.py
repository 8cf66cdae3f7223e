"""Shards on Dask workers.

Every item is the result of an ordinary task, so the scheduler recomputes whatever a lost worker held.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial, reduce
from operator import itemgetter
from typing import Any

import dask

from sentifast.shards.memory import Column, Store, add

FAN_IN = 16  # sums are added on the workers in a fixed tree, and only the root travels to the client


class _Opaque:
    """Keeps Dask from searching a value for tasks, and from rebuilding its tuples."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _open(box: _Opaque) -> Any:
    return box.value


def _call(function: Callable[..., Any], *items: Any) -> Any:
    return function(*items)


def _with_own_total(function: Callable[..., Any], zero: Callable[[], Any], *items: Any) -> tuple[Any, Any]:
    total = zero()
    return function(total, *items), total


def _add_all(*sums: Any) -> Any:
    return reduce(add, sums)


def task(function: Callable[..., Any], *arguments: Any) -> Any:
    return dask.delayed(function, pure=False)(*arguments)


def constant(value: Any) -> Any:
    """A value that is sent once for all the tasks that use it."""
    return task(_open, _Opaque(value))


def _total(sums: list[Any]) -> Any:
    while len(sums) > 1:
        sums = [task(_add_all, *sums[start : start + FAN_IN]) for start in range(0, len(sums), FAN_IN)]
    return sums[0]


def _each(function: Callable[..., Any], columns: tuple[Column, ...]) -> list[Any]:
    shared = constant(function)
    return [task(_call, shared, *items) for items in zip(*columns, strict=True)]


def persist(*tasks: Any) -> Column:
    return list(dask.persist(*tasks, optimize_graph=False))


class DaskStore(Store):
    def keep(self, items: Iterable[Any]) -> Column:
        return [persist(constant(item))[0] for item in items]

    def fetch(self, column: Column) -> Iterator[Any]:
        return (handle.compute() for handle in column)

    def sum(self, function: Callable[..., Any], *columns: Column) -> Any:
        return _total(_each(function, columns)).compute(optimize_graph=False)

    def map(self, function: Callable[..., tuple[Any, Any]], *columns: Column) -> tuple[Column, Any]:
        pairs = _each(function, columns)
        total, *column = persist(
            _total([task(itemgetter(1), pair) for pair in pairs]), *(task(itemgetter(0), pair) for pair in pairs)
        )
        return column, total.compute()

    def accumulate(self, function: Callable[..., Any], zero: Callable[[], Any], *columns: Column) -> tuple[Column, Any]:
        return self.map(partial(_with_own_total, function, zero), *columns)
