"""A limit on BLAS threads that several Python threads can hold at once."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


class _SharedLimit:
    """The setting is the whole process's, so the first holder sets it and the last one puts the host's back."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.lock, self.holders, self.undo = threading.Lock(), 0, ExitStack()

    @contextmanager
    def hold(self, n_threads: int) -> Iterator[None]:
        with self.lock:
            if not self.holders:
                self.undo.enter_context(_libraries().limit(limits=n_threads))
            self.holders += 1
        try:
            yield
        finally:
            with self.lock:
                self.holders -= 1
                if not self.holders:
                    self.undo.close()


_limit = _SharedLimit()
os.register_at_fork(after_in_child=_limit.reset)
blas_threads = _limit.hold
