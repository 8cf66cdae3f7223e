from numpy import ndarray

MAX_REGISTERS: int

def colour(indptr: ndarray, indices: ndarray, colours: ndarray, taken: ndarray, first: int, last: int) -> bool: ...
def join(indptr: ndarray, indices: ndarray, parents: ndarray, first: int, last: int) -> None: ...
def reorder(
    indptr: ndarray,
    indices: ndarray,
    weights: ndarray,
    order: ndarray,
    position: ndarray,
    new_indptr: ndarray,
    new_indices: ndarray,
    new_weights: ndarray,
    blocks: ndarray,
    checks: ndarray,
    isa: int,
    n_threads: int,
) -> None: ...
def product(
    indptr: ndarray,
    indices: ndarray,
    weights: ndarray,
    blocks: ndarray,
    x: ndarray,
    out: ndarray,
    isa: int,
    n_threads: int,
) -> None: ...
def sweep(
    indptr: ndarray,
    indices: ndarray,
    weights: ndarray,
    blocks: ndarray,
    stages: ndarray,
    steps: ndarray,
    modes: ndarray,
    eigenvalues: ndarray,
    field: ndarray,
    beta: ndarray,
    spins: ndarray,
    totals: ndarray,
    reaction: ndarray,
    sums: ndarray,
    isa: int,
    n_threads: int,
) -> None: ...
