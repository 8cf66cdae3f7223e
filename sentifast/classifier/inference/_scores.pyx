"""What a model makes of some texts. It is compiled because NumPy's overhead would outweigh scoring one sentence."""

import numpy as np

cimport cython
from cpython.buffer cimport PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from cython.parallel cimport prange
from libc.math cimport exp
from libc.stdlib cimport calloc, free


cdef object empty = np.empty
cdef object INDEX = np.dtype(np.int64), BOOL = np.dtype(bool)


cdef void* address(object array) except? NULL:
    """Quicker than a memoryview."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_WRITABLE)
    cdef void* data = view.buf
    PyBuffer_Release(&view)
    return data


cdef Scores new_scores(Py_ssize_t n_texts, Py_ssize_t n_scores, int n_threads):
    cdef Scores scores = Scores.__new__(Scores)
    scores.logits = empty((n_texts, n_scores))
    scores.values = <double*>address(scores.logits)
    scores.coverage = <Coverage*>calloc(n_texts + 1, sizeof(Coverage))
    if scores.coverage == NULL:
        raise MemoryError
    scores.n_texts, scores.n_scores, scores.n_threads = n_texts, n_scores, n_threads
    return scores


cdef inline int64_t best_class(const double* logits, Py_ssize_t n_scores) noexcept nogil:
    cdef int64_t best = n_scores == 1 and logits[0] > 0, column
    cdef double largest = logits[0]
    for column in range(1, n_scores):
        best = column if logits[column] > largest else best
        largest = max(largest, logits[column])
    return best


cdef inline void softmax(const double* logits, Py_ssize_t n_scores, double* out) noexcept nogil:
    cdef double largest = logits[0], total = 0
    cdef Py_ssize_t column
    if n_scores == 1:
        out[0], out[1] = 1 / (1 + exp(logits[0])), 1 / (1 + exp(-logits[0]))
        return
    for column in range(n_scores):
        largest = max(largest, logits[column])
    for column in range(n_scores):
        out[column] = exp(logits[column] - largest)
        total += out[column]
    for column in range(n_scores):
        out[column] /= total


@cython.auto_pickle(False)
cdef class Scores:
    """`logits` has a row for each text and a column for each class, or of two classes one: the second's log-odds."""

    def __dealloc__(self):
        free(self.coverage)

    @property
    def known_share(self):
        """The share of each text's tokens that are in the vocabulary, lone punctuation marks aside."""
        result = empty(self.n_texts)
        cdef double* out = <double*>address(result)
        cdef Py_ssize_t row
        for row in range(self.n_texts):
            out[row] = self.coverage[row].known_share
        return result

    @property
    def is_known(self):
        """Whether enough of each text is known to give it a label."""
        result = empty(self.n_texts, BOOL)
        cdef char* out = <char*>address(result)
        cdef Py_ssize_t row
        for row in range(self.n_texts):
            out[row] = self.coverage[row].is_known
        return result

    @property
    def n_tokens(self):
        result = empty(self.n_texts, INDEX)
        cdef int64_t* out = <int64_t*>address(result)
        cdef Py_ssize_t row
        for row in range(self.n_texts):
            out[row] = self.coverage[row].n_tokens
        return result

    def best_classes(self):
        """The position of each text's likeliest class."""
        result = empty(self.n_texts, INDEX)
        cdef int64_t* out = <int64_t*>address(result)
        cdef Py_ssize_t row, n_scores = self.n_scores
        if self.n_threads == 1:  # a parallel region costs as much as scoring a few words
            for row in range(self.n_texts):
                out[row] = best_class(self.values + row * n_scores, n_scores)
            return result
        for row in prange(self.n_texts, nogil=True, num_threads=self.n_threads):
            out[row] = best_class(self.values + row * n_scores, n_scores)
        return result

    def probabilities(self):
        """A row for each text and a column for each class."""
        cdef Py_ssize_t row, n_scores = self.n_scores, n_classes = max(n_scores, 2)
        result = empty((self.n_texts, n_classes))
        cdef double* out = <double*>address(result)
        if self.n_threads == 1:
            for row in range(self.n_texts):
                softmax(self.values + row * n_scores, n_scores, out + row * n_classes)
            return result
        for row in prange(self.n_texts, nogil=True, num_threads=self.n_threads):
            softmax(self.values + row * n_scores, n_scores, out + row * n_classes)
        return result
