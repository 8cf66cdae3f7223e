from libc.stdint cimport int32_t, uint8_t


cdef enum:
    EMPHASIS_STEPS = 40  # emphasis is kept in one byte, in which this stands for 1
    BLOCK = 64  # n-grams that are sifted together, with a bit for each

cdef struct Numbering:  # what turns a text's n-grams into terms with an emphasis
    int width  # the longest n-gram
    int32_t first_negated  # the id of the first negated word
    Py_ssize_t n_terms
    const float* curve  # in steps, for a text's last tokens in their order; its first BLOCK values are level
    Py_ssize_t curve_size
    int tokens_per_block
    uint8_t[BLOCK] token_of_gram  # within a block

cdef struct WordVectors:
    const int32_t* row_of_word  # -1 for a word without a vector
    Py_ssize_t n_words
    const float* vectors
    int size


cdef class TermMaker:
    cdef Numbering numbering
    cdef const float[::1] curve


cdef uint8_t* new_seen(const Numbering* numbering) noexcept nogil
cdef void negate(const Numbering* numbering, int32_t* grams, const uint8_t* flags, Py_ssize_t n_tokens) noexcept nogil
cdef Py_ssize_t keep_last_uses(
    const Numbering* numbering, int32_t* terms, uint8_t* emphasis, const float* token_weights, Py_ssize_t n_tokens,
    uint8_t* seen,
) noexcept nogil
cdef WordVectors word_vectors_of(const int32_t[::1] row_of_word, const float[:, ::1] vectors) noexcept
cdef float embed(
    WordVectors words, const int32_t* terms, const uint8_t* emphasis, Py_ssize_t size, float* out
) noexcept nogil
