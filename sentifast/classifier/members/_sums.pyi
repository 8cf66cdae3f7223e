import numpy as np

def count_terms(
    rows: np.ndarray, offsets: np.ndarray, terms: np.ndarray, weights: np.ndarray, counts: np.ndarray
) -> None: ...
def sum_terms(
    rows: np.ndarray,
    offsets: np.ndarray,
    terms: np.ndarray,
    emphasis: np.ndarray,
    values: np.ndarray,
    squared: bool,
    sums: np.ndarray,
    n_threads: int,
) -> None: ...
def sum_vectors(
    rows: np.ndarray,
    offsets: np.ndarray,
    terms: np.ndarray,
    emphasis: np.ndarray,
    vector_of_term: np.ndarray,
    vectors: np.ndarray,
    sums: np.ndarray,
    isa: int,
    n_threads: int,
) -> None: ...
