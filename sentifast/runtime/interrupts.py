"""Keep long work open to Ctrl-C.

Python acts on a signal only between its own instructions, never during a compiled call. So long work is cut into
slices of well under a second, and the loop over them comes back to one of these generators after each.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any
lazy from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait

from sentifast.runtime.openmp import unpinned

SLICE_WORK = 1 << 25  # tokens, links or other steps of a few nanoseconds each
POLL_SECONDS = 0.1


class _Worker(threading.local):
    """Signals reach only the main thread, so a worker of `map_in_threads` learns of them through this."""

    cancelled: threading.Event | None = None


_worker = _Worker()


def _stop_if_cancelled() -> None:
    if _worker.cancelled is not None and _worker.cancelled.is_set():
        raise InterruptedError


def row_slices(offsets: Any, size: int = SLICE_WORK) -> Iterator[tuple[int, int]]:
    """Ranges (first, last) of rows that hold at most `size` work each, or a single row that holds more.

    `offsets` is a NumPy array of the work before each row and, at its end, the total: a sparse matrix's `indptr`, say.
    """
    first, n_rows = 0, len(offsets) - 1
    while first < n_rows:
        _stop_if_cancelled()
        end = int(offsets[first]) + size
        last = n_rows if int(offsets[n_rows]) <= end else max(first + 1, int(offsets.searchsorted(end, "right")) - 1)
        yield first, last
        first = last


def even_slices(n_rows: int, row_work: float = 1, size: int = SLICE_WORK) -> Iterator[tuple[int, int]]:
    """`row_slices` for rows that each hold about `row_work`."""
    step = max(1, int(size / max(row_work, 1)))
    for first in range(0, n_rows, step):
        _stop_if_cancelled()
        yield first, min(first + step, n_rows)


def map_in_threads(function: Callable[..., Any], jobs: Sequence[tuple[Any, ...]], n_threads: int) -> list[Any]:
    """`function(*job)` for each job, on Python threads. After Ctrl-C or an error, all stop at their next slice."""
    if n_threads == 1 or len(jobs) <= 1:
        return [function(*job) for job in jobs]
    cancelled = threading.Event()

    def run(job: tuple[Any, ...]) -> Any:
        _worker.cancelled = cancelled
        _stop_if_cancelled()
        with unpinned():
            return function(*job)

    with ThreadPoolExecutor(n_threads) as pool:
        try:
            futures = [pool.submit(run, job) for job in jobs]
            pending = set(futures)
            while pending:  # a signal that the system hands to another thread would not end a plain wait
                done, pending = wait(pending, POLL_SECONDS, FIRST_EXCEPTION)
                for future in done:
                    future.result()
            return [future.result() for future in futures]
        finally:
            cancelled.set()
