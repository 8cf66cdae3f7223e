"""A limit on BLAS threads that several Python threads can hold at once."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

lazy from threadpoolctl import ThreadpoolController


@cache
def _libraries(with_scipy: bool) -> tuple[Any, Any]:
    """Those with a setting for each thread, and those with one for the process.

    OpenBLAS built on OpenMP is in neither: its setting is OpenMP's own, so a limit would hold our kernels too.
    The search is slow, so only the arrival of SciPy, which brings a BLAS of its own, repeats it.
    """
    blas = ThreadpoolController().select(user_api="blas")
    return blas.select(internal_api="mkl"), blas.select(threading_layer="pthreads")


class _SharedLimit:
    """The first holder sets the process's limit, and the last one puts the host's back."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.lock, self.holders = threading.Lock(), 0

    @contextmanager
    def hold(self, n_threads: int) -> Iterator[None]:
        per_thread, shared = _libraries("scipy.linalg" in sys.modules)
        # threadpoolctl ignores all threads but the one that last made a setting, until that one leaves a `with`.
        # The empty selection's block hands that right back at once, so that any holder can be the last.
        with self.lock, shared.select(user_api=[]).limit():
            if not self.holders:
                self.limiter = shared.limit(limits=n_threads)
            self.holders += 1
        try:
            with per_thread.limit(limits=n_threads):
                yield
        finally:
            with self.lock, shared.select(user_api=[]).limit():
                self.holders -= 1
                if not self.holders:
                    self.limiter.restore_original_limits()


_limit = _SharedLimit()
os.register_at_fork(after_in_child=_limit.reset)
blas_threads = _limit.hold
