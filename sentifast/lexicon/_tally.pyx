"""Add up a lexicon's polarities in each document, in the same pass that reads it."""

import numpy as np

cimport cython
from cpython.buffer cimport PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from cython.parallel cimport parallel, prange
from libc.math cimport fabs
from libc.stdlib cimport calloc, free
from libc.string cimport memset

from sentifast.text._base cimport OUT_OF_MEMORY
from sentifast.text._reader cimport FUNCTION, NEGATED, Document, Reader, close_document
from sentifast.text._source cimport Source

from sentifast.runtime import resolve_threads, row_slices


cdef enum:
    THREAD_COST = 1 << 14  # characters that make a second thread worth waking

cdef struct Sums:
    double score
    double strength
    long long positive
    long long negative
    long long total

SUMS = np.dtype([("score", "f8"), ("strength", "f8"), ("positive", "i8"), ("negative", "i8"), ("total", "i8")])
cdef object empty = np.empty


@cython.final
cdef class Adder:
    cdef Reader reader
    cdef const double[::1] polarities  # by word, from the unknown one, -1, on
    cdef double[4] factors  # by a token's kind: plain, negated, and the same for function words

    def __cinit__(self, Reader reader not None, polarities, double negation_factor):
        self.reader, self.polarities = reader, np.append(0.0, polarities)
        self.factors = [1, negation_factor, 0, 0]

    cdef int add_row(self, Source source, Py_ssize_t row, Document* document, Sums* out) noexcept nogil:
        if document == NULL:
            return OUT_OF_MEMORY
        document.counts_words = True
        cdef int status = self.reader.read_row(source, row, document), kind
        cdef const double* polarities = &self.polarities[0] + 1
        cdef Sums sums = Sums(0, 0, 0, 0, document.n_words)
        cdef double value, balance = 0
        cdef Py_ssize_t i
        for i in range(document.size):
            kind = (document.flags[i] & NEGATED != 0) + 2 * (document.flags[i] & FUNCTION != 0)
            value = polarities[document.ids[i]] * self.factors[kind] * document.weights[i]
            balance += value
            sums.strength += fabs(value)
            sums.positive += value > 0
            sums.negative += value < 0
        sums.score = balance / (sums.strength + 1)
        out[row] = sums
        return status

    cdef int add_few(self, Source source, Sums* out) noexcept nogil:
        cdef Document document
        cdef Py_ssize_t row
        cdef int status = 0
        memset(&document, 0, sizeof(Document))
        for row in range(source.size):
            status |= self.add_row(source, row, &document, out)
        close_document(&document)
        return status

    cdef int add_slice(self, Source source, Py_ssize_t first, Py_ssize_t last, int n_threads, Sums* out) noexcept:
        cdef Document* document = NULL
        cdef Py_ssize_t row
        cdef int status = 0
        with nogil, parallel(num_threads=n_threads):
            document = <Document*>calloc(1, sizeof(Document))
            for row in prange(first, last, schedule="guided"):
                status |= self.add_row(source, row, document, out)
            if document:
                close_document(document)
            free(document)
        return status

    def add_up(self, Source source not None, n_threads):
        """A record of `SUMS` for each document."""
        cdef Py_buffer view
        result = empty(source.size, SUMS)
        PyObject_GetBuffer(result, &view, PyBUF_WRITABLE)  # quicker than a memoryview, which matters for one text
        cdef Sums* out = <Sums*>view.buf
        PyBuffer_Release(&view)
        if source.cost < 2 * THREAD_COST and n_threads is None:
            while source.must_retry(self.add_few(source, out)):
                pass
            return result
        n_threads = max(1, min(resolve_threads(n_threads), source.cost // THREAD_COST))
        for first, last in row_slices(source.offsets):
            while source.must_retry(self.add_slice(source, first, last, n_threads, out)):
                pass
        return result
