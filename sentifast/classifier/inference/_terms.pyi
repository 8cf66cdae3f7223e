import numpy as np

EMPHASIS_UNIT: int

class TermMaker:
    def __init__(self, width: int, first_negated: int, n_terms: int, curve: np.ndarray) -> None: ...
    def negate(self, columns: np.ndarray, flags: np.ndarray) -> None: ...
    def rows(
        self, grams: np.ndarray, token_offsets: np.ndarray, flags: np.ndarray, token_weights: np.ndarray, n_threads: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]: ...
