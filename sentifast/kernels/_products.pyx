"""Dense float32 products in which each output has one owner, so that the number of threads changes no bit."""

import numpy as np

from cython.parallel cimport prange, threadid
from libc.stdint cimport int32_t
from libc.string cimport memcpy

from sentifast.kernels.simd cimport aligned, ceil_div, multiply, round_up, sf_gather


cdef enum:
    ROWS = 64  # rows of the result that a thread takes at a time
    DEPTH = 128  # terms added in one visit of a register tile
    PAD = 16  # floats in the widest vector
    MAX_BLOCKS = 32  # partial results of a sum over rows


cdef void copy_rows(float *to, Py_ssize_t to_row, const float *source, Py_ssize_t source_row, Py_ssize_t rows,
                    int columns) noexcept nogil:
    cdef Py_ssize_t row
    for row in range(rows):
        memcpy(to + row * to_row, source + row * source_row, columns * sizeof(float))


def matmul(const float[:, ::1] A, const float[:, ::1] B, float[:, ::1] out, int isa, int n_threads):
    """out = A B, for A of (N, K) and B of (K, M)."""
    cdef Py_ssize_t N = A.shape[0], width = round_up(B.shape[1], PAD), block, rows
    cdef int K = B.shape[0], M = B.shape[1]
    cdef float[::1] memory = np.zeros((K + n_threads * ROWS) * width + PAD, np.float32)
    cdef float *padded = aligned(&memory[0])
    cdef float *result
    with nogil:
        copy_rows(padded, width, &B[0, 0], M, K, M)
        for block in prange(ceil_div(N, ROWS), num_threads=n_threads, schedule="guided"):
            rows = min(ROWS, N - block * ROWS)
            result = padded + (K + threadid() * ROWS) * width
            multiply(isa, rows, M, K, &A[block * ROWS, 0], K, 1, padded, width, result, width, False, NULL, NULL)
            copy_rows(&out[block * ROWS, 0], M, result, width, rows, M)


def gram(const float[:, ::1] A, const float[:, ::1] B, const float[::1] weights, int isa, int n_threads):
    """Aᵀ diag(weights) B as float64, for A of (N, K) and B of (N, M). `weights` may be None."""
    cdef Py_ssize_t N = A.shape[0], width = round_up(B.shape[1], PAD), block, step, first, row, rows
    cdef int K = A.shape[1], M = B.shape[1], k, m, strip
    cdef bint symmetric = N and K == M and &A[0, 0] == &B[0, 0]  # then the upper triangle is enough
    cdef Py_ssize_t steps = ceil_div(N, DEPTH), block_steps = max(4, ceil_div(steps, MAX_BLOCKS))
    partial = np.zeros((ceil_div(steps, block_steps), K, M))
    cdef double[:, :, ::1] totals = partial
    cdef float[::1] memory = np.zeros(n_threads * (DEPTH + K) * width + PAD, np.float32)
    cdef float *scaled
    cdef float *result
    cdef float weight
    cdef bint weighted = weights is not None
    for block in prange(totals.shape[0], nogil=True, num_threads=n_threads, schedule="dynamic"):
        scaled = aligned(&memory[0]) + threadid() * (DEPTH + K) * width
        result = scaled + DEPTH * width
        for step in range(block * block_steps, min(steps, (block + 1) * block_steps)):
            first = step * DEPTH
            rows = min(DEPTH, N - first)
            for row in range(rows):
                weight = weights[first + row] if weighted else 1
                for m in range(M):
                    scaled[row * width + m] = weight * B[first + row, m]
            for strip in range(ceil_div(M, PAD)):
                m = strip * PAD
                multiply(isa, min(K, m + PAD) if symmetric else K, min(PAD, M - m), rows, &A[first, 0], 1, K,
                         scaled + m, width, result + m, width, False, NULL, NULL)
            for k in range(K):
                for m in range(k if symmetric else 0, M):
                    totals[block, k, m] += result[k * width + m]
    total = partial.sum(axis=0)
    return total + np.triu(total, 1).T if symmetric else total


def weighted_sum(const float[::1] weights, const float[:, ::1] A, int isa, int n_threads):
    """weights · A as float64, for A of (N, K)."""
    cdef Py_ssize_t N = A.shape[0], block
    cdef const int32_t[::1] rows = np.arange(DEPTH, dtype=np.int32)
    partial = np.empty((ceil_div(N, DEPTH), A.shape[1]), np.float32)
    cdef float[:, ::1] totals = partial
    for block in prange(totals.shape[0], nogil=True, num_threads=n_threads, schedule="static"):
        sf_gather(isa, &weights[block * DEPTH], &rows[0], min(DEPTH, N - block * DEPTH), &A[block * DEPTH, 0],
                  A.shape[1], &totals[block, 0])
    return partial.sum(axis=0, dtype=float)
