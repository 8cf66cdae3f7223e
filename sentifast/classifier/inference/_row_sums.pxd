from libc.stdint cimport int32_t, uint8_t


cdef struct WordVectors:
    const int32_t* row_of_word  # -1 for a word without a vector
    Py_ssize_t n_words
    const float* vectors
    int size

cdef WordVectors word_vectors_of(const int32_t[::1] row_of_word, const float[:, ::1] vectors) noexcept
cdef float embed(
    WordVectors words, const int32_t* terms, const uint8_t* emphasis, Py_ssize_t size, float* out
) noexcept nogil
