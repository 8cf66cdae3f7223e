"""Sums over rows of terms. Row i holds terms[offsets[i]:offsets[i + 1]], and every term must be within the arrays."""

import numpy as np

from cython.parallel cimport prange, threadid
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from sentifast.kernels.simd cimport sf_gather
from sentifast.text._base cimport lowest_bit


def count_terms(
    const int64_t[::1] rows,  # IN
    const int64_t[::1] offsets,  # IN
    const int32_t[::1] terms,  # IN
    const float[::1] weights,  # IN, by row number
    float[::1] counts,  # IN OUT (terms)
):
    """Add the weight of each of `rows` to the count of each of its terms."""
    cdef Py_ssize_t i, k
    cdef float weight
    with nogil:
        for i in range(rows.shape[0]):
            weight = weights[rows[i]]
            for k in range(offsets[rows[i]], offsets[rows[i] + 1]):
                counts[terms[k]] += weight


cdef inline float row_sum(
    const int32_t* terms, const uint8_t* emphasis, Py_ssize_t size, const float* values, Py_ssize_t stride, bint squared
) noexcept nogil:
    cdef float even = 0, odd = 0, first, second  # two sums, so that an addition need not wait for the one before
    cdef Py_ssize_t k
    for k in range(0, size - 1, 2):
        first, second = emphasis[k], emphasis[k + 1]
        even += values[terms[k] * stride] * (first * first if squared else first)
        odd += values[terms[k + 1] * stride] * (second * second if squared else second)
    if size % 2:
        first = emphasis[size - 1]
        even += values[terms[size - 1] * stride] * (first * first if squared else first)
    return even + odd


def sum_terms(
    const int64_t[::1] rows,  # IN
    const int64_t[::1] offsets,  # IN
    const int32_t[::1] terms,  # IN
    const uint8_t[::1] emphasis,  # IN
    const float[:, :] values,  # IN (columns, terms), in any layout
    bint squared,
    float[:, ::1] sums,  # OUT (rows, columns)
    int n_threads,
):
    """sums[i, c] = Σ values[c, t] · emphasis, or its square, over the terms t of rows[i]."""
    cdef Py_ssize_t i, column, start, size, stride = values.strides[1] // <Py_ssize_t>sizeof(float)
    for i in prange(rows.shape[0], nogil=True, schedule="guided", num_threads=n_threads):
        start = offsets[rows[i]]
        size = offsets[rows[i] + 1] - start
        for column in range(values.shape[0]):
            sums[i, column] = 0 if size == 0 else row_sum(
                &terms[start], &emphasis[start], size, &values[column, 0], stride, squared
            )


cdef inline Py_ssize_t find_vectors(
    const int32_t* terms, const uint8_t* emphasis, Py_ssize_t size, const int32_t* vector_of_term, int32_t last_term,
    int32_t* found, float* values,
) noexcept nogil:
    """List the vectors of a row's terms and their emphasis, and return their number.

    A mask of 64 terms at a time takes the place of a branch, which would often be mispredicted.
    """
    cdef Py_ssize_t block, start, k, n_found = 0
    cdef uint64_t has_vector
    for block in range((size + 63) // 64):
        start, has_vector = 64 * block, 0
        for k in range(min(size - start, 64)):
            has_vector |= <uint64_t>(vector_of_term[min(terms[start + k], last_term)] >= 0) << k
        while has_vector:
            k = start + lowest_bit(has_vector)
            found[n_found], values[n_found] = vector_of_term[terms[k]], emphasis[k]
            n_found += 1
            has_vector &= has_vector - 1
    return n_found


def sum_vectors(
    const int64_t[::1] rows,  # IN
    const int64_t[::1] offsets,  # IN
    const int32_t[::1] terms,  # IN
    const uint8_t[::1] emphasis,  # IN
    const int32_t[::1] vector_of_term,  # IN, a row of `vectors` or -1. It ends in -1, which holds for all later terms
    const float[:, ::1] vectors,  # IN
    float[:, ::1] sums,  # OUT (rows, the vectors' size)
    int isa,
    int n_threads,
):
    """sums[i] = Σ emphasis · the term's vector, over the terms of rows[i]."""
    cdef Py_ssize_t i, start, size, n_found, longest = 0
    cdef int thread
    for i in range(rows.shape[0]):
        longest = max(longest, offsets[rows[i] + 1] - offsets[rows[i]])
    room = n_threads, longest + 16  # with a cache line between threads
    cdef int32_t[:, ::1] found = np.empty(room, np.int32)
    cdef float[:, ::1] values = np.empty(room, np.float32)
    for i in prange(rows.shape[0], nogil=True, schedule="guided", num_threads=n_threads):
        thread, start = threadid(), offsets[rows[i]]
        size = offsets[rows[i] + 1] - start
        n_found = 0 if size == 0 else find_vectors(
            &terms[start], &emphasis[start], size, &vector_of_term[0], vector_of_term.shape[0] - 1,
            &found[thread, 0], &values[thread, 0],
        )
        sf_gather(isa, &values[thread, 0], &found[thread, 0], n_found, &vectors[0, 0], vectors.shape[1], &sums[i, 0])
