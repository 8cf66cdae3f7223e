"""What the processor and the OpenMP runtime offer."""

import os


cdef extern from "platform.h" nogil:
    int sf_openmp_version()
    int sf_max_threads()
    int sf_usable_cores()
    const char* sf_openmp_library()
    void sf_limit_spinning()
    void sf_release_threads()
    bint sf_has_avx2()
    bint sf_has_avx512()


def openmp_version():
    """The OpenMP specification's date as yyyymm, or 0 in a build without it."""
    return sf_openmp_version()


def max_threads():
    return sf_max_threads()


def usable_cores():
    """The cores of this thread's affinity, or all those of OpenMP's places if it binds threads."""
    return sf_usable_cores()


def openmp_library():
    """The path of the runtime that serves the kernels."""
    return os.fsdecode(sf_openmp_library())


def limit_spinning():
    sf_limit_spinning()


def release_threads():
    """End the calling thread's OpenMP workers; the next parallel region starts new ones."""
    sf_release_threads()


def best_isa():
    """Index of the widest instruction set that this processor runs."""
    return 2 if sf_has_avx512() else 1 if sf_has_avx2() else 0
