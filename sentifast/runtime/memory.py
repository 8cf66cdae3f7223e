"""How much memory a job may ask for."""

import os
from functools import cache

from sentifast.runtime.cgroups import memory_quota


@cache
def memory_limit() -> float:
    """The bytes of the machine, or of the container if that has fewer."""
    return min(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"), memory_quota())


def require_memory(n_bytes: float, what: str) -> None:
    """Refuse a job that cannot fit, before the operating system ends the process for trying."""
    if n_bytes > (limit := memory_limit()):
        raise MemoryError(f"{what} needs {n_bytes / 1e9:,.1f} GB; the limit is this machine's {limit / 1e9:,.1f} GB")
