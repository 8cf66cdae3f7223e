"""Other libraries, with the settings that every benchmark gives them."""

import ctypes
from pathlib import Path
from typing import Any

from bench.common import THREADS

FASTTEXT = {"wordNgrams": 2, "dim": 10, "lr": 0.5, "epoch": 5, "thread": THREADS, "verbose": 0}


def train_fasttext(examples: str | Path, **changes: Any) -> Any:
    import fasttext

    # On under ten threads fastText leaves most of its table uninitialised, and fails on what earlier calls left there.
    # Memory that has gone back to the system returns as zeros.
    ctypes.CDLL(None).malloc_trim(0)
    return fasttext.train_supervised(str(examples), **FASTTEXT | changes)
