import numpy as np

from sentifast.text._reader import Reader
from sentifast.text._source import Source
from sentifast.text._texts import Texts

def read_all(reader: Reader, source: Source, n_tokens: int, details: bool, n_threads: int) -> dict[str, np.ndarray]: ...
def locate_all(texts: Texts, offsets: np.ndarray, punctuation: bool, n_threads: int) -> np.ndarray: ...
