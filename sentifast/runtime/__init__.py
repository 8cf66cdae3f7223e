"""Every call to the operating system: threads, memory, BLAS, instruction sets, files and Ctrl-C.

`import sentifast` runs this, so that OpenMP is loaded here before any kernel needs it. It must stay quick to import.
"""

from sentifast.runtime.blas import blas_threads
from sentifast.runtime.configuration import BACKENDS, check_backend, config, show_config
from sentifast.runtime.files import StrPath, atomic_write
from sentifast.runtime.instruction_sets import INSTRUCTION_SETS, isa, supported_instruction_sets
from sentifast.runtime.interrupts import even_slices, map_in_threads, row_slices
from sentifast.runtime.memory import require_memory
from sentifast.runtime.threads import MAX_THREADS, resolve_threads

__all__ = [
    "BACKENDS",
    "INSTRUCTION_SETS",
    "MAX_THREADS",
    "StrPath",
    "atomic_write",
    "blas_threads",
    "check_backend",
    "config",
    "even_slices",
    "isa",
    "map_in_threads",
    "require_memory",
    "resolve_threads",
    "row_slices",
    "show_config",
    "supported_instruction_sets",
]
