"""How many threads a call uses."""

from functools import cache
from numbers import Integral

from sentifast.runtime.cgroups import cpu_quota
from sentifast.runtime.openmp import limit_spinning, platform

MAX_THREADS = 1024

_cpu_quota = cache(cpu_quota)  # it is slow to read


def resolve_threads(n_threads: int | None) -> int:
    """The threads for one call. None follows OpenMP's setting, and -1 means every usable core."""
    if n_threads is not None and (
        not isinstance(n_threads, Integral) or not (n_threads == -1 or 1 <= n_threads <= MAX_THREADS)
    ):
        raise ValueError(f"n_threads must be None, -1 or an integer from 1 to {MAX_THREADS}, not {n_threads!r}")
    if not platform.openmp_version():
        return 1
    if n_threads is None:
        n_threads = int(min(platform.usable_cores(), _cpu_quota(), platform.max_threads()))
    elif n_threads == -1:
        n_threads = int(min(platform.usable_cores(), _cpu_quota()))
    if n_threads > 1:
        limit_spinning()
    return int(n_threads)
