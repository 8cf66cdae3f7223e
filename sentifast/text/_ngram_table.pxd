from libc.stdint cimport int32_t, uint8_t


cdef enum:
    COLUMN_STEP = 8

cdef struct GramColumns:
    # One document's `grams` turned on its side: the n-gram that ends at token t is grams[(n - 1) * stride + t].
    # -1 fills each column from its last token up to `stride`, and stands before the first column.
    int32_t* grams
    Py_ssize_t stride
    Py_ssize_t n_tokens
    int width


cdef inline Py_ssize_t padded(Py_ssize_t n_tokens) noexcept nogil:
    """The stride of a document's columns: a whole number of steps, with at least one place to spare."""
    return (n_tokens // COLUMN_STEP + 1) * COLUMN_STEP


cdef inline Py_ssize_t columns_bytes(Py_ssize_t n_tokens, int width) noexcept nogil:
    return (COLUMN_STEP + width * padded(n_tokens)) * sizeof(int32_t)


cdef inline GramColumns columns_in(uint8_t* memory, Py_ssize_t n_tokens, int width) noexcept nogil:
    """Columns, as yet unfilled, in memory of `columns_bytes`."""
    cdef int32_t* grams = <int32_t*>memory + COLUMN_STEP
    (grams - 1)[0] = -1
    return GramColumns(grams, padded(n_tokens), n_tokens, width)


cdef class NgramTable:
    cdef uint8_t* memory
    cdef void* buckets
    cdef Py_ssize_t n_buckets
    cdef int32_t n_words
    cdef int isa

    cdef void fill(self, GramColumns columns, const int32_t* ids) noexcept nogil
