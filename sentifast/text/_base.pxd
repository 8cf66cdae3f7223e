# What every compiled text module shares: bits.h and a buffer that grows.

from libc.stdint cimport uint8_t, uint64_t
from libc.stdlib cimport realloc


cdef extern from "../text/bits.h" nogil:
    int lowest_bit "sf_lowest_bit"(uint64_t bits)
    void prefetch "sf_prefetch"(const void* address)
    void load_now "sf_load_now"(Py_ssize_t a, Py_ssize_t b, Py_ssize_t c, Py_ssize_t d)
    void publish "sf_publish"(void** place, void* value)
    void* observe "sf_observe"(void** place)
    uint64_t load64 "sf_load64"(const uint8_t* bytes)
    uint64_t mix "sf_mix"(uint64_t value)
    void* table_memory "sf_table_memory"(size_t size)
    void classify "sf_classify"(const uint8_t* text, bint punctuation, uint64_t* words, uint64_t* signs)


cdef enum:
    # Flags that code without the GIL returns; _normalize.must_retry acts on them.
    OUT_OF_MEMORY = 1
    NEW_CHARACTERS = 2
    INVALID_UTF8 = 4

cdef struct Buffer:  # all zeros is an empty one
    uint8_t* data
    Py_ssize_t capacity


cdef inline bint reserve(Buffer* buffer, Py_ssize_t size) noexcept nogil:
    """Make room for `size` bytes in all, keeping the contents. False if memory ran out."""
    if size <= buffer.capacity:
        return True
    size += size // 2
    cdef uint8_t* data = <uint8_t*>realloc(buffer.data, size)
    if data == NULL:
        return False
    buffer.data = data
    buffer.capacity = size
    return True
