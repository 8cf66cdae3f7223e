"""Where kernels run: the instruction set, the number of threads and the memory at hand."""

import os
from functools import cache
from numbers import Integral
from pathlib import Path

from sentifast import __version__

try:
    from sentifast.runtime import _platform
except ImportError as error:
    raise ImportError(
        "sentifast's compiled kernels are missing. Build them with `pip install .` in the source folder, "
        "or with `pip install --editable .` to import from that folder."
    ) from error

INSTRUCTION_SETS = ("baseline", "avx2", "avx512")
BACKENDS = ("native", "numpy")
MAX_THREADS = 1024
MEMORY_QUOTAS = Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes")


def supported_instruction_sets() -> tuple[str, ...]:
    return INSTRUCTION_SETS[: _platform.best_isa() + 1]


def _choose_isa() -> int:
    supported = supported_instruction_sets()
    name = os.environ.get("SENTIFAST_ISA", "").strip().lower() or supported[-1]
    if name not in supported:
        raise ImportError(f"SENTIFAST_ISA is {name!r}, but this processor runs only: {', '.join(supported)}")
    return supported.index(name)


isa = _choose_isa()

# libgomp hangs in a forked child that inherits a pool of workers, so the parent gives its pool up first.
os.register_at_fork(before=_platform.release_threads)


@cache
def _usable_cores(affinity: int) -> int:
    """Cores within the container's quota. That is slow to read, so only a new `affinity` reads it again."""
    import joblib

    return int(joblib.cpu_count())


def resolve_threads(n_threads: int | None) -> int:
    """The threads for one call. None follows OpenMP's setting, and -1 means every usable core."""
    if n_threads is not None and (
        not isinstance(n_threads, Integral) or not (n_threads == -1 or 1 <= n_threads <= MAX_THREADS)
    ):
        raise ValueError(f"n_threads must be None, -1 or an integer from 1 to {MAX_THREADS}, not {n_threads!r}")
    if not _platform.openmp_version():
        return 1
    if n_threads is not None and n_threads > 0:
        return int(n_threads)
    cores = _usable_cores(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 0)
    return cores if n_threads == -1 else min(cores, _platform.max_threads())


def check_backend(backend: str) -> str:
    if backend not in BACKENDS:
        raise ValueError(f"backend must be 'native' or 'numpy', not {backend!r}")
    return backend


@cache
def _memory_limit() -> int:
    """The bytes of the machine, or of the container if that has fewer."""
    quotas = (path.read_text().strip() for path in MEMORY_QUOTAS if os.access(path, os.R_OK))
    return min([os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"), *map(int, filter(str.isdigit, quotas))])


def require_memory(n_bytes: float, what: str) -> None:
    """Refuse a job that cannot fit, before the operating system ends the process for trying."""
    if n_bytes > (limit := _memory_limit()):
        raise MemoryError(f"{what} needs {n_bytes / 1e9:,.1f} GB; the limit is this machine's {limit / 1e9:,.1f} GB")


def config() -> dict[str, str | int]:
    openmp = _platform.openmp_version()
    return {
        "version": __version__,
        "instruction set": INSTRUCTION_SETS[isa],
        "OpenMP": str(openmp) if openmp else "none: built without it, so kernels run on one thread",
        "threads": resolve_threads(None),
    }


def show_config() -> None:
    """Print the version, the instruction set in use, the OpenMP version and the default number of threads."""
    for name, value in config().items():
        print(f"{name}: {value}")
