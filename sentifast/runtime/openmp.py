"""Load OpenMP so that it shares the machine with other processes, and the process with other libraries.

By default a thread that waits for another spins for milliseconds. When two processes want the same cores, it spins on
the very core that the awaited thread needs, and every short parallel loop takes tens of times as long as it should.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager

# GCC's runtime counts spins, of some 20 ns each, and LLVM's counts milliseconds.
# In bench/sharing.py, 1,000 spins made small batches slower when shared, and 100 made them slower alone.
BRIEF_SPINNING = {"GOMP_SPINCOUNT": "300", "KMP_BLOCKTIME": "0"}
WAITING_VARIABLES = ("OMP_WAIT_POLICY", *BRIEF_SPINNING)
BINDING_VARIABLES = ("OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY")


def _loaded_runtimes() -> set[str]:
    """The files of the OpenMP runtimes in this process. Only Linux tells."""
    try:
        with open("/proc/self/maps", errors="surrogateescape") as maps:
            paths = {line[line.index("/") :].rstrip() for line in maps if "omp" in line and "/" in line}
    except OSError:
        return set()
    return {path for path in paths if os.path.basename(path).startswith(("libgomp", "libomp", "libiomp"))}


def _cores_of_places() -> set[int]:
    """The cores over which the loaded runtimes were told to bind their threads."""
    import ctypes

    cores: set[int] = set()
    for runtime in map(ctypes.CDLL, filter(os.path.exists, _loaded_runtimes())):
        for place in range(runtime.omp_get_num_places()):
            ids = (ctypes.c_int * runtime.omp_get_place_num_procs(place))()
            runtime.omp_get_place_proc_ids(place, ids)
            cores.update(ids)
    return cores


@contextmanager
def unpinned() -> Iterator[None]:
    """Let this thread use every core of the process, and then put its own cores back.

    Under OMP_PROC_BIND, a runtime pins the thread that loads it to one core. Threads that start from that one inherit
    the pin, and the next runtime to load, such as ours after scikit-learn's, would believe that there is only one core.
    """
    if not hasattr(os, "sched_setaffinity") or not any(name in os.environ for name in BINDING_VARIABLES):
        yield
        return
    own_cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, own_cores | _cores_of_places())
    try:
        yield
    finally:
        os.sched_setaffinity(0, own_cores)


@contextmanager
def _environment(settings: dict[str, str]) -> Iterator[None]:
    os.environ.update(settings)
    try:
        yield
    finally:
        for name in settings:
            del os.environ[name]


_user_chose_waiting = any(name in os.environ for name in WAITING_VARIABLES)
_earlier_runtimes = _loaded_runtimes()

try:
    with unpinned(), _environment({} if _user_chose_waiting else BRIEF_SPINNING):
        import sentifast.runtime._platform as platform

        platform.max_threads()  # LLVM's runtime reads its settings at the first call
except ImportError as error:
    raise ImportError(
        "sentifast's compiled kernels are missing. Build them with `pip install .` in the source folder, "
        "or with `pip install --editable .` to import from that folder."
    ) from error

# A runtime reads the environment once, so one that another library loaded, as PyTorch does, has missed our settings.
_spins_long = not _user_chose_waiting and os.path.realpath(platform.openmp_library()) in _earlier_runtimes


def limit_spinning() -> None:
    """Call this before running on several threads. platform.h says what it does to a runtime that spins long."""
    if _spins_long:
        platform.limit_spinning()


# GCC's runtime hangs in a forked child that inherits a pool of workers, so the parent gives its pool up first.
os.register_at_fork(before=platform.release_threads)
