from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from sentifast.text._table import WordTable

def encode(
    documents: Iterable[Any],
    words: WordTable,
    grow: bool,
    punctuation: bool,
    split: bool,
    as_tokens: Callable[[Any, int], Iterable[str]],
    n_threads: int,
) -> tuple[np.ndarray, np.ndarray, bool]: ...
