from numpy import ndarray

from sentifast.kernels.checks import SparseRows
from sentifast.kernels.sampling import Panels

def sampled_pass(
    R: ndarray,
    b: ndarray,
    theta: ndarray,
    X: SparseRows,
    panels: Panels,
    weights: ndarray | None,
    ceiling: ndarray | None,
    log_z: ndarray,
    mean: ndarray | None,
    sums: ndarray | None,
    isa: int,
    n_threads: int,
) -> None: ...
def add_own_sums(
    R: ndarray,
    b: ndarray,
    theta: ndarray,
    by_word: SparseRows,
    inclusion: ndarray,
    log_scales: ndarray,
    sums: ndarray,
    isa: int,
    n_threads: int,
) -> None: ...
