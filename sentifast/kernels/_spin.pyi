from typing import Any

from numpy import ndarray

MAX_REGISTERS: int
GAP_SUMS: int

def colour(indptr: ndarray, indices: ndarray, colours: ndarray, taken: ndarray, first: int, last: int) -> bool: ...
def join(indptr: ndarray, indices: ndarray, parents: ndarray, first: int, last: int) -> None: ...
def reorder(
    *,
    source: Any,
    target: Any,
    order: ndarray,
    position: ndarray,
    blocks: ndarray,
    checks: ndarray,
    isa: int,
    n_threads: int,
) -> None: ...
def product(*, links: Any, blocks: ndarray, x: ndarray, out: ndarray, isa: int, n_threads: int) -> None: ...
def sweep(
    *,
    links: Any,
    blocks: ndarray,
    stages: ndarray,
    modes: Any,
    problems: Any,
    steps: ndarray,
    block_sums: ndarray,
    largest_gap: ndarray,
    squared_gaps: ndarray,
    isa: int,
    n_threads: int,
) -> None: ...
