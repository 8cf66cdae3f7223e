import numpy as np

from sentifast.text._table import WordTable

SKETCH_SIZE: int
N_KEYS: int
N_EXACT_KEYS: int
COMMON_PAIR: int
COMMON_WORD: int

def hash_words(words: WordTable) -> np.ndarray: ...
def hash_texts(ids: np.ndarray, offsets: np.ndarray, hashes: np.ndarray, n_threads: int) -> np.ndarray: ...
def count_words_and_pairs(
    ids: np.ndarray,
    offsets: np.ndarray,
    hashes: np.ndarray,
    rows: np.ndarray,
    word_counts: np.ndarray,
    pair_counts: np.ndarray,
) -> None: ...
def describe_texts(
    ids: np.ndarray,
    offsets: np.ndarray,
    hashes: np.ndarray,
    commonness: np.ndarray,
    keys: np.ndarray,
    sketches: np.ndarray,
    n_threads: int,
) -> None: ...
def match(
    keys: np.ndarray,
    first_row: int,
    sketches: np.ndarray,
    exact: np.ndarray,
    slots: np.ndarray,
    row_mask: int,
    originals: np.ndarray,
    groups: np.ndarray,
) -> None: ...
