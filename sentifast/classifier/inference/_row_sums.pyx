"""Sums over rows of terms, for explanations and for word vectors."""

import numpy as np

from cython.parallel cimport prange
from libc.math cimport sqrtf
from libc.stdint cimport int64_t
from libc.string cimport memset

from sentifast.classifier.inference._terms cimport EMPHASIS_STEPS

from sentifast.runtime import row_slices
from sentifast.text._count import useful_threads


cdef enum:
    SLICE = 1 << 22  # terms for each thread between two looks for Ctrl-C
    SORTING_COST = 16  # for each term of the rows, against a pass over all terms
    GATHERED = 256  # word vectors at a time


def renumber_terms(rows):
    """Number from 0, in place and in order, the terms that the rows hold. Returns their old ids and numbers of rows."""
    cdef int32_t[::1] terms = rows.terms
    cdef Py_ssize_t i
    if SORTING_COST * terms.shape[0] < rows.n_terms:
        old_ids, rows.terms[:], n_rows = np.unique(rows.terms, return_inverse=True, return_counts=True)
        return old_ids, n_rows
    by_term = np.zeros(rows.n_terms, np.int32)
    cdef int32_t[::1] table = by_term
    with nogil:
        for i in range(terms.shape[0]):
            table[terms[i]] += 1
    old_ids = np.flatnonzero(by_term)
    n_rows = by_term[old_ids]
    by_term[old_ids] = np.arange(len(old_ids))
    with nogil:
        for i in range(terms.shape[0]):
            terms[i] = table[terms[i]]
    return old_ids, n_rows


def squared_lengths(rows, const float[::1] scales):
    """Σ emphasis² · scale over the terms of each row."""
    cdef const int64_t[::1] offsets = rows.offsets
    cdef const int32_t[::1] terms = rows.terms
    cdef const uint8_t[::1] emphasis = rows.emphasis
    cdef Py_ssize_t first, last, row, i
    cdef double total
    result = np.empty(len(rows))
    cdef double[::1] lengths = result
    for first, last in row_slices(rows.offsets, SLICE):
        with nogil:
            for row in range(first, last):
                total = 0
                for i in range(offsets[row], offsets[row + 1]):
                    total += scales[terms[i]] * (emphasis[i] * emphasis[i])
                lengths[row] = total / (EMPHASIS_STEPS * EMPHASIS_STEPS)
    return result


def term_totals(rows, const double[::1] factors):
    """For each term, Σ emphasis · factors[row] over the rows that hold it."""
    cdef const int64_t[::1] offsets = rows.offsets
    cdef const int32_t[::1] terms = rows.terms
    cdef const uint8_t[::1] emphasis = rows.emphasis
    cdef Py_ssize_t first, last, row, i
    cdef double factor
    result = np.zeros(rows.n_terms)
    cdef double[::1] totals = result
    for first, last in row_slices(rows.offsets, SLICE):
        with nogil:
            for row in range(first, last):
                factor = factors[row] / EMPHASIS_STEPS
                for i in range(offsets[row], offsets[row + 1]):
                    totals[terms[i]] += factor * emphasis[i]
    return result


cdef WordVectors word_vectors_of(const int32_t[::1] row_of_word, const float[:, ::1] vectors) noexcept:
    if vectors.shape[0] == 0 or vectors.shape[1] == 0 or row_of_word.shape[0] == 0:
        return WordVectors(NULL, 0, NULL, 0)
    return WordVectors(&row_of_word[0], row_of_word.shape[0], &vectors[0, 0], vectors.shape[1])


cdef float embed(
    WordVectors words, const int32_t* terms, const uint8_t* emphasis, Py_ssize_t size, float* out
) noexcept nogil:
    """Write Σ emphasis · vector over a row's plain words, at unit length. Returns the factor that scaled it."""
    cdef const float* vectors[GATHERED + 4]
    cdef float[GATHERED + 4] values
    cdef Py_ssize_t i = 0
    cdef int32_t row
    cdef int n, j, k
    cdef float length = 0
    memset(out, 0, words.size * sizeof(float))
    while i < size:
        n = 0
        while i < size and n < GATHERED:  # gather the terms that have vectors, with no branch
            row = words.row_of_word[min(<Py_ssize_t>terms[i], words.n_words - 1)]
            vectors[n], values[n] = words.vectors + <Py_ssize_t>max(row, 0) * words.size, emphasis[i]
            n += (row >= 0) & (terms[i] < words.n_words)
            i += 1
        for j in range(n, n + 4):
            vectors[j], values[j] = words.vectors, 0
        for j in range(0, n, 4):
            for k in range(words.size):
                out[k] += (values[j] * vectors[j][k] + values[j + 1] * vectors[j + 1][k]) + (
                    values[j + 2] * vectors[j + 2][k] + values[j + 3] * vectors[j + 3][k]
                )
    for k in range(words.size):
        length += out[k] * out[k]
    cdef float factor = 1 / sqrtf(length) if length > 0 else 0
    for k in range(words.size):
        out[k] *= factor
    return factor * EMPHASIS_STEPS


def embed_rows(rows, row_of_word, vectors, int n_threads):
    """Each row's unit-length sum of word vectors, and the factor that scaled it."""
    cdef const int64_t[::1] offsets = rows.offsets
    cdef const int32_t[::1] terms = rows.terms
    cdef const uint8_t[::1] emphasis = rows.emphasis
    cdef WordVectors words = word_vectors_of(row_of_word, vectors)
    cdef Py_ssize_t first, last, row, start
    result = np.zeros((len(rows), vectors.shape[1]), np.float32), np.zeros(len(rows), np.float32)
    cdef float[:, ::1] sums = result[0]
    cdef float[::1] factors = result[1]
    n_threads = useful_threads(n_threads, terms.shape[0], 0)
    for first, last in row_slices(rows.offsets, SLICE * <int64_t>n_threads) if words.size else ():
        for row in prange(first, last, nogil=True, schedule="guided", num_threads=n_threads):
            start = offsets[row]
            if offsets[row + 1] > start:
                factors[row] = embed(words, &terms[start], &emphasis[start], offsets[row + 1] - start, &sums[row, 0])
    return result
