from libc.stdint cimport int64_t


cdef struct Coverage:  # how much of one text a model knows
    double known_share
    int64_t n_tokens
    bint is_known
    bint is_scored  # a prior skips the texts that it has no say in


cdef class Scores:
    cdef readonly object logits
    cdef double* values  # of `logits`
    cdef Coverage* coverage
    cdef Py_ssize_t n_texts, n_scores
    cdef int n_threads


cdef Scores new_scores(Py_ssize_t n_texts, Py_ssize_t n_scores, int n_threads)
