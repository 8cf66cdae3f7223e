from typing import Any

from numpy import ndarray

def softmax_pass(
    R: ndarray,
    b: ndarray,
    theta: ndarray,
    weights: ndarray | None,
    ceiling: ndarray | None,
    log_z: ndarray,
    mean: ndarray | None,
    sums: ndarray | None,
    observed: Any,
    isa: int,
    n_threads: int,
) -> None: ...
