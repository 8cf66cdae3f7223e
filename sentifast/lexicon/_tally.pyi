import numpy as np

from sentifast.text._reader import Reader
from sentifast.text._source import Source

class Adder:
    def __init__(self, reader: Reader, polarities: np.ndarray, negation_factor: float) -> None: ...
    def add_up(self, source: Source, n_threads: int | None) -> np.ndarray: ...
