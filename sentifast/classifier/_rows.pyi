import numpy as np

class Rows:
    n_terms: int
    sizes: np.ndarray
    def __init__(self, grams: np.ndarray, offsets: np.ndarray, n_terms: int, n_threads: int) -> None: ...
    def row(self, row: int) -> tuple[np.ndarray, np.ndarray]: ...
    def embed(self, row_of_word: np.ndarray, vectors: np.ndarray, n_threads: int) -> tuple[np.ndarray, np.ndarray]: ...
    def tally(
        self, rows: np.ndarray, columns: np.ndarray, weights: np.ndarray, emphasised: bool, totals: np.ndarray
    ) -> None: ...
    def dot(self, rows: np.ndarray, weights: np.ndarray, squared: bool, out: np.ndarray) -> None: ...
    def descend(
        self,
        order: np.ndarray,
        rows: np.ndarray,
        problem: np.ndarray,
        dense: np.ndarray,
        dense_weights: np.ndarray,
        sparse: np.ndarray,
    ) -> float: ...
