"""Products with a matrix in compressed rows. Each output row has one owner, so the threads change no bit."""

import numpy as np

from cython.parallel cimport prange, threadid
from libc.math cimport sqrtf
from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.string cimport memcpy

from sentifast.kernels.simd cimport sf_gather


cdef extern from "scattered.h" nogil:
    void sf_gather_halves(int isa, const float *weights, const int32_t *rows, int64_t n, const uint32_t *pairs,
                          int width, float *out)


cdef enum:
    RAW, ROOT, PRESENCE


ctypedef fused cell:
    float
    uint32_t  # a pair of bfloat16


cdef const float *weigh(const float *values, int64_t n, int weighting, float *scratch) noexcept nogil:
    cdef int64_t i
    if weighting == RAW:
        return values
    if weighting == ROOT:
        for i in range(n):
            scratch[i] = sqrtf(values[i])
    else:
        for i in range(n):
            scratch[i] = values[i] > 0
    return scratch


cdef float[:, ::1] row_scratch(const int64_t[::1] indptr, int weighting, int n_threads):
    """Room on each thread for the longest row, a cache line apart."""
    cdef int64_t row, longest = 0
    if weighting != RAW:
        for row in range(indptr.shape[0] - 1):
            longest = max(longest, indptr[row + 1] - indptr[row])
    return np.empty((n_threads, longest + 16), np.float32)


def pack_halves(const uint32_t[:, ::1] bits, uint32_t[:, ::1] pairs, int n_threads):
    """Round float32 `bits` to bfloat16, and lay them out in `pairs` as `sf_gather_halves` reads them."""
    cdef Py_ssize_t row, k, width = pairs.shape[1], K = bits.shape[1]
    cdef uint32_t half = 0x8000
    cdef const uint32_t *source
    cdef uint32_t *target
    for row in prange(bits.shape[0], nogil=True, num_threads=n_threads, schedule="static"):
        source, target = &bits[row, 0], &pairs[row, 0]
        for k in range(min(K, width)):
            target[k] = (source[k] + half) >> 16 << 16
        for k in range(K, width):
            target[k] = 0
        for k in range(K - width):
            target[k] |= (source[width + k] + half) >> 16


def matmul(const float[::1] data, const int32_t[::1] indices, const int64_t[::1] indptr, int weighting,
           const cell[:, ::1] B, float[:, ::1] out, bint add, int isa, int n_threads):
    """out = weighting(X) B, or with `add`, out += weighting(X) B. B may come from `pack_halves`."""
    cdef Py_ssize_t row, n, k, K = out.shape[1]
    cdef const float *values = &data[0]
    cdef const int32_t *columns = &indices[0]
    cdef float[:, ::1] scratch = row_scratch(indptr, weighting, n_threads)
    cdef float[:, ::1] products = np.empty((n_threads, K + 64), np.float32)
    cdef const float *weights
    cdef float *product
    cdef float *total
    for row in prange(out.shape[0], nogil=True, num_threads=n_threads, schedule="dynamic", chunksize=64):
        n = indptr[row + 1] - indptr[row]
        if add and not n:
            continue
        weights = weigh(values + indptr[row], n, weighting, &scratch[threadid(), 0])
        product, total = &products[threadid(), 0], &out[row, 0]
        if cell is float:
            sf_gather(isa, weights, columns + indptr[row], n, &B[0, 0], K, product)
        else:
            sf_gather_halves(isa, weights, columns + indptr[row], n, &B[0, 0], B.shape[1], product)
        if add:
            for k in range(K):
                total[k] += product[k]
        else:
            memcpy(total, product, K * sizeof(float))


cdef double add_up(const float *values, int64_t n) noexcept nogil:
    cdef double result = 0
    cdef int64_t i
    for i in range(n):
        result += values[i]
    return result


def row_sums(const float[::1] data, const int64_t[::1] indptr, int weighting, double[::1] out, int n_threads):
    cdef Py_ssize_t row, n
    cdef const float *values = &data[0]
    cdef float[:, ::1] scratch = row_scratch(indptr, weighting, n_threads)
    for row in prange(out.shape[0], nogil=True, num_threads=n_threads, schedule="dynamic", chunksize=64):
        n = indptr[row + 1] - indptr[row]
        out[row] = add_up(weigh(values + indptr[row], n, weighting, &scratch[threadid(), 0]), n)


def scale_rows(const float[::1] data, const int64_t[::1] indptr, const float[::1] scales, float[::1] out,
               int n_threads):
    cdef Py_ssize_t row
    cdef int64_t entry
    for row in prange(scales.shape[0], nogil=True, num_threads=n_threads, schedule="static"):
        for entry in range(indptr[row], indptr[row + 1]):
            out[entry] = data[entry] * scales[row]


def transpose(const float[::1] data, const int32_t[::1] indices, const int64_t[::1] indptr, Py_ssize_t n_columns,
              int n_threads):
    """(data, indices, indptr) of Xᵀ: a counting sort by column, with a range of rows for each thread."""
    cdef Py_ssize_t n_rows = indptr.shape[0] - 1, block, row, column
    cdef int64_t entry, position = 0
    cdef int blocks = max(1, min(n_threads, data.shape[0] // n_columns))
    cdef int64_t[:, ::1] cursor = np.zeros((blocks, n_columns), np.int64)
    result = np.empty_like(data), np.empty_like(indices), np.empty(n_columns + 1, np.int64)
    cdef float[::1] new_data = result[0]
    cdef int32_t[::1] new_indices = result[1]
    cdef int64_t[::1] new_indptr = result[2]
    with nogil:
        for block in prange(blocks, num_threads=n_threads):
            for entry in range(indptr[n_rows * block // blocks], indptr[n_rows * (block + 1) // blocks]):
                cursor[block, indices[entry]] += 1
        for column in range(n_columns):
            new_indptr[column] = position
            for block in range(blocks):
                cursor[block, column], position = position, position + cursor[block, column]
        new_indptr[n_columns] = position
        for block in prange(blocks, num_threads=n_threads):
            for row in range(n_rows * block // blocks, n_rows * (block + 1) // blocks):
                for entry in range(indptr[row], indptr[row + 1]):
                    position = cursor[block, indices[entry]]
                    cursor[block, indices[entry]] = position + 1
                    new_data[position] = data[entry]
                    new_indices[position] = row
    return result
