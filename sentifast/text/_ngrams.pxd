from libc.stdint cimport int32_t, uint64_t


cdef struct Link:
    int32_t prefix
    int32_t word
    int32_t gram  # 0 marks a free slot, since the lowest ids go to words

cdef struct Links:
    const Link* slots
    uint64_t size

cdef void find_grams(Links links, int32_t* grams, Py_ssize_t n_tokens, int width) noexcept nogil


cdef class NgramTable:
    cdef Links links
    cdef object memory
