from numpy import ndarray

from sentifast.kernels.search import Search

def row_dots(A: ndarray, B: ndarray, weights: ndarray | None, out: ndarray, n_threads: int) -> None: ...
def add_rows(A: ndarray, scales: ndarray, B: ndarray, out: ndarray, n_threads: int) -> None: ...
def newton_rows(
    gradient: ndarray,
    counts: ndarray,
    variances: ndarray,
    ridge: ndarray,
    stiff: ndarray | None,
    stiffness: float,
    softness: float,
    step: ndarray,
    n_threads: int,
) -> None: ...
def advance_search(
    search: Search, rows: ndarray, log_z: ndarray, mean: ndarray, done: ndarray, n_threads: int
) -> None: ...
def logistic_rows(
    positive: ndarray,
    negative: ndarray,
    R: ndarray,
    psi: ndarray,
    psi_bias: float,
    value: ndarray,
    slope: ndarray,
    curvature: ndarray,
    n_threads: int,
) -> None: ...
