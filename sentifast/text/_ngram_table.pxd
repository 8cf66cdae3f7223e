from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t


cdef enum:
    BUCKET = 5

cdef struct Bucket:  # one cache line
    int32_t[BUCKET] prefixes
    int32_t[BUCKET] words
    int32_t[BUCKET] grams  # 0 in a free place, since the lowest ids go to words
    int32_t arrivals  # past BUCKET, the rest went on to the next bucket

cdef struct Links:
    Bucket* buckets
    uint64_t size
    uint32_t n_words

cdef void find_grams(Links links, const int32_t* ids, Py_ssize_t n_tokens, int width, int32_t* grams) noexcept nogil


cdef class NgramTable:
    cdef Links links
    cdef uint8_t* memory
