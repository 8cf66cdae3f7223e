from numpy import ndarray

def pack_halves(bits: ndarray, pairs: ndarray, n_threads: int) -> None: ...
def matmul(
    data: ndarray,
    indices: ndarray,
    indptr: ndarray,
    weighting: int,
    B: ndarray,
    out: ndarray,
    add: bool,
    isa: int,
    n_threads: int,
) -> None: ...
def row_sums(data: ndarray, indptr: ndarray, weighting: int, out: ndarray, n_threads: int) -> None: ...
def scale_rows(data: ndarray, indptr: ndarray, scales: ndarray, out: ndarray, n_threads: int) -> None: ...
def transpose(
    data: ndarray, indices: ndarray, indptr: ndarray, n_columns: int, n_threads: int
) -> tuple[ndarray, ndarray, ndarray]: ...
