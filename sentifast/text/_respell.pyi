import numpy as np

from sentifast.text._inflect import Inflections
from sentifast.text._table import WordTable

class Speller:
    words: WordTable
    n_known: int
    def __init__(
        self,
        words: WordTable,
        n_known: int,
        entries: np.ndarray,
        entry_of_word: np.ndarray,
        pieces: np.ndarray,
        inflections: Inflections | None,
        respells: bool,
    ) -> None: ...
    def base_forms(self) -> np.ndarray: ...
