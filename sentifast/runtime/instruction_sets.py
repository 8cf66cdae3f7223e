"""Which of the compiled variants of a kernel runs."""

import os

from sentifast.runtime.openmp import platform

INSTRUCTION_SETS = ("baseline", "avx2", "avx512")


def supported_instruction_sets() -> tuple[str, ...]:
    return INSTRUCTION_SETS[: platform.best_isa() + 1]


def _choose_isa() -> int:
    supported = supported_instruction_sets()
    name = os.environ.get("SENTIFAST_ISA", "").strip().lower() or supported[-1]
    if name not in supported:
        raise ImportError(f"SENTIFAST_ISA is {name!r}, but this processor runs only: {', '.join(supported)}")
    return supported.index(name)


isa = _choose_isa()  # an index into INSTRUCTION_SETS
