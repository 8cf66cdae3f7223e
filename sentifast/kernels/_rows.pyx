"""Small problems with one row each: Newton steps and logistic terms. `twins.py` has the same in NumPy."""

import numpy as np

from cython.parallel cimport prange, threadid
from libc.math cimport exp, fabs, log1p, log1pf, sqrtf
from libc.stdint cimport int64_t
from libc.string cimport memcpy


cdef enum:
    MAX_HISTORY = 16


cdef inline float dot(const float *x, const float *y, int n) noexcept nogil:
    """Eight running sums, which the compiler may keep in vectors without reordering anything."""
    cdef float[8] part = [0, 0, 0, 0, 0, 0, 0, 0]
    cdef int block, k
    for block in range(n // 8):
        for k in range(8):
            part[k] += x[8 * block + k] * y[8 * block + k]
    for k in range(n // 8 * 8, n):
        part[0] += x[k] * y[k]
    return ((part[0] + part[4]) + (part[1] + part[5])) + ((part[2] + part[6]) + (part[3] + part[7]))


cdef inline void add_scaled(float *y, float scale, const float *x, int n) noexcept nogil:
    cdef int k
    for k in range(n):
        y[k] += scale * x[k]


cdef inline float weighted_dot(const float *x, const float *y, const float *weights, float *scratch,
                               int n) noexcept nogil:
    cdef int k
    for k in range(n):
        scratch[k] = y[k] * weights[k]
    return dot(x, scratch, n)


def row_dots(const float[:, ::1] A, const float[:, ::1] B, const float[::1] weights, double[::1] out, int n_threads):
    cdef Py_ssize_t row
    cdef int K = A.shape[1]
    cdef bint weighted = weights is not None
    cdef float[:, ::1] scratch = np.empty((n_threads, K + 32), np.float32)
    for row in prange(out.shape[0], nogil=True, num_threads=n_threads, schedule="static"):
        if weighted:
            out[row] = weighted_dot(&A[row, 0], &B[row, 0], &weights[0], &scratch[threadid(), 0], K)
        else:
            out[row] = dot(&A[row, 0], &B[row, 0], K)


def add_rows(const float[:, ::1] A, const float[:] scales, const float[:, ::1] B, float[:, ::1] out, int n_threads):
    """out = A + scales[:, None] B, where B may have one row for all."""
    cdef Py_ssize_t row, stride = B.shape[0] > 1
    cdef bint in_place = &out[0, 0] == &A[0, 0]
    for row in prange(out.shape[0], nogil=True, num_threads=n_threads, schedule="static"):
        if not in_place:
            memcpy(&out[row, 0], &A[row, 0], A.shape[1] * sizeof(float))
        add_scaled(&out[row, 0], scales[row], &B[row * stride, 0], A.shape[1])


cdef inline void soften(float *step, const float *variances, float softness, float *scratch, int K) noexcept nogil:
    """Shorten a step of length z, in logits, to log(1 + softness·z) / softness."""
    cdef int k
    cdef float length = softness * sqrtf(weighted_dot(step, step, variances, scratch, K))
    cdef float scale = log1pf(length) / length if length > 0 else 1
    for k in range(K):
        step[k] *= scale


cdef void newton_row(const float *gradient, float count, const float *variances, float ridge, const float *stiff,
                     float stiffness, float softness, float *step, float *scratch, int K) noexcept nogil:
    cdef int k
    for k in range(K):
        step[k] = gradient[k] / (count * variances[k] + ridge)
    if stiff:  # Sherman-Morrison
        for k in range(K):
            scratch[k] = stiffness * count * stiff[k] / (count * variances[k] + ridge)
        add_scaled(step, -dot(stiff, step, K) / (1 + dot(stiff, scratch, K)), scratch, K)
    if softness:
        soften(step, variances, softness, scratch, K)


def newton_rows(const float[:, ::1] gradient, const float[::1] counts, const float[::1] variances,
                const float[:] ridge, const float[:, ::1] stiff, float stiffness, float softness,
                float[:, ::1] step, int n_threads):
    """Fill `step` (N, K). See `Engine.newton_rows`."""
    cdef Py_ssize_t row
    cdef int K = gradient.shape[1]
    cdef bint has_stiff = stiff is not None
    cdef float[:, ::1] scratch = np.empty((n_threads, K + 32), np.float32)
    for row in prange(step.shape[0], nogil=True, num_threads=n_threads, schedule="static"):
        newton_row(&gradient[row, 0], counts[row], &variances[0], ridge[row], &stiff[row, 0] if has_stiff else NULL,
                   stiffness, softness, &step[row, 0], &scratch[threadid(), 0], K)


cdef struct Search:
    int K, history
    float ridge, tol
    const float *variances


cdef bint advance(const Search *s, float count, const float *observed, double log_z, float *mean, float *trial,
                  float *theta, float *gradient, double *value, float *pairs, int64_t *accepted) noexcept nogil:
    """Judge one document's trial point and propose the next. Returns whether the document has converged."""
    cdef int K = s.K, k, i, used
    cdef float[MAX_HISTORY] alpha, curvature
    cdef float *fresh = mean
    cdef float *pair
    cdef float before = 0, after = 0
    for k in range(K):
        fresh[k] = observed[k] - count * mean[k] - s.ridge * trial[k]
        before += gradient[k] * (trial[k] - theta[k])
        after += fresh[k] * (trial[k] - theta[k])
    cdef double fit = dot(observed, trial, K)
    cdef double reached = fit - count * log_z - 0.5 * s.ridge * dot(trial, trial, K)
    cdef double gain = reached - value[0]
    if fabs(gain) < 1e-5 * (fabs(fit) + count * (1 + fabs(log_z))):  # too near to rounding: trust the slopes
        gain = 0.5 * (before + after)
    if accepted[0] and not (gain > 0 or after >= 0):
        for k in range(K):
            trial[k] = theta[k] + <float> 0.3 * (trial[k] - theta[k])
        return False

    if accepted[0]:
        pair = pairs + (accepted[0] - 1) % s.history * 2 * K
        for k in range(K):
            pair[k], pair[K + k] = trial[k] - theta[k], gradient[k] - fresh[k]
    used = min(accepted[0], s.history)
    value[0] = reached
    for k in range(K):
        theta[k], gradient[k], trial[k] = trial[k], fresh[k], fresh[k]
    accepted[0] += 1
    if sqrtf(dot(gradient, gradient, K)) <= s.tol * max(count, 1):
        return True

    for i in range(used):
        pair = pairs + (accepted[0] - 2 - i) % s.history * 2 * K
        curvature[i] = dot(pair, pair + K, K)
        curvature[i] = 1 / curvature[i] if curvature[i] > 1e-30 else 0
        alpha[i] = curvature[i] * dot(pair, trial, K)
        add_scaled(trial, -alpha[i], pair + K, K)
    for k in range(K):
        trial[k] /= count * s.variances[k] + s.ridge
    for i in range(used - 1, -1, -1):
        pair = pairs + (accepted[0] - 2 - i) % s.history * 2 * K
        add_scaled(trial, alpha[i] - curvature[i] * dot(pair + K, trial, K), pair, K)
    soften(trial, s.variances, 1, fresh, K)
    add_scaled(trial, 1, theta, K)
    return False


def advance_search(search, const int64_t[::1] rows, const double[::1] log_z, float[:, ::1] mean,
                   unsigned char[::1] done, int n_threads):
    """Advance `rows` of a `Search`, given log Z and E[r] at their trial points. `mean` is overwritten."""
    cdef const float[::1] variances = search.variances, counts = search.counts
    cdef const float[:, ::1] observed = search.observed
    cdef float[:, ::1] trial = search.trial, theta = search.theta, gradient = search.gradient
    cdef float[:, :, :, ::1] pairs = search.pairs
    cdef double[::1] value = search.value
    cdef int64_t[::1] accepted = search.accepted
    cdef Search s = Search(theta.shape[1], min(pairs.shape[1], MAX_HISTORY), search.ridge, search.tol, &variances[0])
    cdef Py_ssize_t i, row
    for i in prange(rows.shape[0], nogil=True, num_threads=n_threads, schedule="static"):
        row = rows[i]
        done[i] = advance(&s, counts[row], &observed[row, 0], log_z[i], &mean[i, 0], &trial[row, 0], &theta[row, 0],
                          &gradient[row, 0], &value[row], &pairs[row, 0, 0, 0], &accepted[row])


def logistic_rows(const double[::1] positive, const double[::1] negative, const float[:, ::1] R,
                  const float[::1] psi, double psi_bias, double[::1] value, float[::1] slope, float[::1] curvature,
                  int n_threads):
    """Fill each word's log-likelihood and its two derivatives in the logit. See `Engine.logistic_rows`."""
    cdef Py_ssize_t w
    cdef double logit, tail, likely, unlikely
    for w in prange(R.shape[0], nogil=True, num_threads=n_threads, schedule="static"):
        logit = dot(&R[w, 0], &psi[0], R.shape[1]) + psi_bias
        tail = exp(-fabs(logit))
        likely = 1 / (1 + tail)
        unlikely = tail * likely
        value[w] = -(positive[w] + negative[w]) * log1p(tail) + logit * (-negative[w] if logit > 0 else positive[w])
        if logit > 0:
            slope[w] = positive[w] * unlikely - negative[w] * likely
        else:
            slope[w] = positive[w] * likely - negative[w] * unlikely
        curvature[w] = (positive[w] + negative[w]) * likely * unlikely
