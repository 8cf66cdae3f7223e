import numpy as np

def start_grams(ids: np.ndarray, n_words: int, width: int, n_threads: int) -> np.ndarray: ...
def number_level(
    grams: np.ndarray,
    offsets: np.ndarray,
    column: int,
    n_words: int,
    first_prefix: int,
    first_id: int,
    min_count: int,
    n_threads: int,
) -> tuple[np.ndarray, np.ndarray]: ...
