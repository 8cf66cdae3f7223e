from libc.stdint cimport int32_t, uint8_t

from sentifast.text._ngram_table cimport GramColumns


cdef enum:
    EMPHASIS_STEPS = 40  # emphasis is kept in one byte, in which this stands for 1

cdef struct Numbering:  # what turns a text's n-grams into terms with an emphasis
    int width  # the longest n-gram
    int32_t first_negated  # the id of the first negated word
    Py_ssize_t n_terms
    const float* curve  # in steps, for a text's last tokens in their order, after a level block for all earlier ones
    Py_ssize_t curve_size


cdef class TermMaker:
    cdef Numbering numbering
    cdef const float[::1] curve


cdef void negate(const Numbering* numbering, GramColumns columns, const uint8_t* flags) noexcept nogil
cdef Py_ssize_t keep_last_uses(
    const Numbering* numbering, GramColumns columns, const float* token_weights, uint8_t* seen, int32_t* terms,
    uint8_t* emphasis, const uint8_t* table, Py_ssize_t row_bytes,
) noexcept nogil
