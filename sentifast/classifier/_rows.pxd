from libc.stdint cimport int32_t, uint8_t

from sentifast.text._base cimport Buffer


cdef enum:
    WORD, NEGATION, CONTRAST, MARK

cdef struct Negations:
    const uint8_t* roles  # by word
    Py_ssize_t n_words
    int32_t first_id  # of the negated words, which follow the n-grams
    int scope

cdef struct Embedding:
    const int32_t* row_of_word  # -1 for a word without a vector
    Py_ssize_t n_words
    const float* vectors
    int size

cdef void negate(Negations negations, int32_t* terms, Py_ssize_t n_tokens, int width) noexcept nogil
cdef Py_ssize_t collapse(
    int32_t* terms, uint8_t* emphasis, Py_ssize_t n_tokens, int width, Py_ssize_t n_terms, Buffer* scratch
) noexcept nogil
cdef float embed(
    Embedding embedding, const int32_t* terms, const uint8_t* emphasis, Py_ssize_t size, float* out
) noexcept nogil
cdef Embedding embedding_of(const int32_t[::1] row_of_word, const float[:, ::1] vectors) noexcept
