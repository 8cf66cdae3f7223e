from libc.stdint cimport int32_t, uint64_t


cdef enum:
    BUCKET = 5

cdef struct Bucket:  # one cache line
    uint64_t[BUCKET] pairs
    int32_t[BUCKET] grams  # 0 in a free place, since the lowest ids go to words
    int32_t arrivals  # past BUCKET, the rest went on to the next bucket

cdef struct Links:
    Bucket* buckets
    uint64_t size

cdef void find_grams(Links links, int32_t* grams, Py_ssize_t n_tokens, int width) noexcept nogil


cdef class NgramTable:
    cdef Links links
    cdef object memory
