"""What this installation runs on."""

from sentifast.runtime.instruction_sets import INSTRUCTION_SETS, isa
from sentifast.runtime.openmp import platform
from sentifast.runtime.threads import resolve_threads
from sentifast.version import __version__

BACKENDS = ("native", "numpy")


def check_backend(backend: str) -> str:
    if backend not in BACKENDS:
        raise ValueError(f"backend must be 'native' or 'numpy', not {backend!r}")
    return backend


def config() -> dict[str, str | int]:
    openmp = platform.openmp_version()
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
