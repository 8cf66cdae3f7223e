import numpy as np

from sentifast.text._table import WordTable

class Source:
    size: int
    cost: int
    @property
    def offsets(self) -> np.ndarray: ...

def of_tokens(
    ids: np.ndarray, offsets: np.ndarray, found: np.ndarray, folded: np.ndarray, spellings: WordTable
) -> Source: ...
