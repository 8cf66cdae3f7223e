"""What the processor and the OpenMP runtime offer."""

cdef extern from "platform.h" nogil:
    int sf_openmp_version()
    int sf_max_threads()
    int sf_release_threads()
    bint sf_has_avx2()
    bint sf_has_avx512()


def openmp_version():
    """The OpenMP specification's date as yyyymm, or 0 in a build without it."""
    return sf_openmp_version()


def max_threads():
    return sf_max_threads()


def release_threads():
    """End the calling thread's OpenMP workers; the next parallel region starts new ones."""
    sf_release_threads()


def best_isa():
    """Index of the widest instruction set that this processor runs."""
    return 2 if sf_has_avx512() else 1 if sf_has_avx2() else 0
