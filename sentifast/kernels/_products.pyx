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
    FLOAT_STEPS = 4  # such visits that are summed in float32 before they join a float64 total
    STRIP = 48  # columns of a Gram matrix in one job: a whole number of register tiles
    JOBS = 32  # about so many share a Gram matrix, each with a block of rows and a strip of columns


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


cdef struct Gram:
    int isa, K, M
    bint symmetric  # then the upper triangle is enough
    const float *A  # IN (N, K)
    const float *B  # IN (N, M)
    const float *weights  # IN (N,), or NULL


cdef void add_strip(const Gram *g, Py_ssize_t first, Py_ssize_t last, int column, int columns, float *scratch,
                    double *totals) noexcept nogil:
    """Add what the rows from `first` to `last` give to some columns of `totals` (K, M)."""
    cdef int height = min(g.K, column + columns) if g.symmetric else g.K, width = round_up(columns, PAD), k, m
    cdef Py_ssize_t steps = ceil_div(last - first, DEPTH), step, start, row, rows
    cdef float *scaled = scratch
    cdef float *result = scratch + DEPTH * width
    cdef float weight
    for step in range(steps):
        start = first + step * DEPTH
        rows = min(DEPTH, last - start)
        for row in range(rows):
            weight = g.weights[start + row] if g.weights else 1
            for m in range(columns):
                scaled[row * width + m] = weight * g.B[(start + row) * g.M + column + m]
        multiply(g.isa, height, columns, rows, g.A + start * g.K, 1, g.K, scaled, width, result, width,
                 step % FLOAT_STEPS > 0, NULL, NULL)
        if step % FLOAT_STEPS == FLOAT_STEPS - 1 or step == steps - 1:
            for k in range(height):
                for m in range(columns):
                    totals[<Py_ssize_t> k * g.M + column + m] += result[k * width + m]


def gram(const float[:, ::1] A, const float[:, ::1] B, const float[::1] weights, int isa, int n_threads):
    """Aᵀ diag(weights) B as float64, for A of (N, K) and B of (N, M). `weights` may be None."""
    cdef Py_ssize_t N = A.shape[0], job, block
    cdef int K = A.shape[1], M = B.shape[1], column
    if not (N and K and M):
        return np.zeros((K, M))
    cdef Gram g = Gram(isa, K, M, K == M and &A[0, 0] == &B[0, 0], &A[0, 0], &B[0, 0], NULL)
    if weights is not None:
        g.weights = &weights[0]
    cdef int strip = M if M <= STRIP + PAD else STRIP, n_strips = ceil_div(M, strip)
    cdef Py_ssize_t block_rows = round_up(ceil_div(N, ceil_div(JOBS, n_strips)), FLOAT_STEPS * DEPTH)
    cdef Py_ssize_t scratch_size = (DEPTH + K) * round_up(strip, PAD)
    partial = np.zeros((ceil_div(N, block_rows), K, M))
    cdef double[:, :, ::1] totals = partial
    cdef float[::1] memory = np.zeros(n_threads * scratch_size + PAD, np.float32)
    for job in prange(totals.shape[0] * n_strips, nogil=True, num_threads=n_threads, schedule="dynamic"):
        block = job // n_strips
        column = (n_strips - 1 - job % n_strips) * strip  # the tallest first
        add_strip(&g, block * block_rows, min(N, (block + 1) * block_rows), column, min(strip, M - column),
                  aligned(&memory[0]) + threadid() * scratch_size, &totals[block, 0, 0])
    total = partial.sum(axis=0)
    return np.where(np.tri(K, dtype=bool), total.T, total) if g.symmetric else total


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
