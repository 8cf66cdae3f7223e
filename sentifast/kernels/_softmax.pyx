"""The dense pass: logits, exp, the normaliser and both expectations, a tile at a time.

Documents lie in the SIMD lanes. Within a panel, threads first own tasks of documents, for log Z and E[r]; then they
own chunks of words, for the sums over documents. Those sums run through fixed groups of tasks in index order, so the
number of threads, which sets the size of a panel, changes no bit.
"""

import numpy as np

from sentifast.runtime import require_memory

from cpython.exc cimport PyErr_CheckSignals
from cython.parallel cimport prange, threadid
from libc.math cimport INFINITY, fabs, log
from libc.string cimport memset

from sentifast.kernels.simd cimport aligned, ceil_div, multiply, round_up, sf_exponentiate, sf_lanes, sf_spread_dots


cdef enum:
    TASK = 48  # documents: a whole number of register tiles on every instruction set
    GROUP = 8  # tasks summed in float32 before they are added to the float64 totals
    CHUNK = 64  # words whose logits stay in the first-level cache
    CACHED = 1000000  # floats of R that the last-level cache is taken to hold; more are prefetched
    SLICE_WORK = 1000000000  # multiply-adds for each thread between looks for Ctrl-C
    SAFE_SHIFT = 27  # the shift may miss the largest logit by this much before float32 runs out of range


cdef struct Pass:
    int isa, V, K
    int width  # K + 1, padded to whole vectors
    int tiled  # how many of those K + 1 sums the register tiles take; the few left over are dot products
    Py_ssize_t D
    float top_bias
    const float *R
    const float *b
    const float *theta
    const float *weights
    const double *ceiling
    double *log_z
    float *mean
    double *sums


cdef void normalise(const Pass *p, Py_ssize_t first, float *scratch, float *kept) noexcept nogil:
    """log Z and E[r] for one task. `kept`, if given, receives exp(logits) as (V, TASK), then weight·[θ, 1]/Z
    as (TASK, width), and then the columns of that past `tiled` as rows."""
    cdef int n = min(TASK, p.D - first), K = p.K, d, k, w, chunk, words, _attempt
    cdef float *theta_t = scratch
    cdef float *mean_t = scratch + K * TASK
    cdef float *exps = scratch + 2 * K * TASK
    cdef float *row
    cdef const float *R
    cdef float[TASK] shift, peak, chunk_total
    cdef double[TASK] total
    cdef float scale
    cdef bint missed

    if n < TASK:
        memset(theta_t, 0, K * TASK * sizeof(float))
    for d in range(n):
        for k in range(K):
            theta_t[k * TASK + d] = p.theta[(first + d) * K + k]
    # The largest bias is nearly always shift enough. Where it is not, the first attempt has found the exact one.
    for d in range(TASK):
        shift[d] = p.top_bias
    for _attempt in range(2):
        for d in range(TASK):
            peak[d], total[d], chunk_total[d] = -INFINITY, 0, 0
        for chunk in range(ceil_div(p.V, CHUNK)):
            w = chunk * CHUNK
            words = min(CHUNK, p.V - w)
            R = p.R + <Py_ssize_t> w * K
            if kept:
                exps = kept + <Py_ssize_t> w * TASK
            multiply(p.isa, words, n, K, R, K, 1, theta_t, TASK, exps, TASK, False,
                     R + CHUNK * K if <Py_ssize_t> p.V * K > CACHED else NULL, exps + CHUNK * TASK if kept else NULL)
            sf_exponentiate(p.isa, exps, TASK, words, n, p.b + w, shift, peak, chunk_total)
            for d in range(TASK):
                total[d] += chunk_total[d]
            if p.mean:
                multiply(p.isa, K, n, words, R, 1, K, exps, TASK, mean_t, TASK, w > 0, NULL, NULL)
        missed = False
        for d in range(n):
            if fabs(peak[d] - shift[d]) > SAFE_SHIFT:
                shift[d], missed = peak[d], True
        if not missed:
            break

    for d in range(n):
        p.log_z[first + d] = shift[d] + log(total[d])
        scale = 1 / total[d]
        if p.mean:
            for k in range(K):
                p.mean[(first + d) * K + k] = mean_t[k * TASK + d] * scale
        if kept:
            row = kept + <Py_ssize_t> p.V * TASK + d * p.width
            memset(row, 0, p.width * sizeof(float))
            if not p.ceiling or p.log_z[first + d] <= p.ceiling[first + d]:
                scale = scale * p.weights[first + d]
                for k in range(K):
                    row[k] = theta_t[k * TASK + d] * scale
                row[K] = scale
    if kept:
        row = kept + <Py_ssize_t> p.V * TASK
        for k in range(p.tiled, K + 1):
            for d in range(TASK):
                row[(p.width + k - p.tiled) * TASK + d] = row[d * p.width + k] if d < n else 0


cdef void accumulate(const Pass *p, int w, Py_ssize_t first, int tasks, const float *panel, Py_ssize_t kept_size,
                     float *scratch) noexcept nogil:
    """sums[w] += Σ_d exp(logit_dw) · weight_d [θ_d, 1] / Z_d, for one chunk of words and one panel."""
    cdef int words = min(CHUNK, p.V - w), lanes = sf_lanes(p.isa), left = p.K + 1 - p.tiled, task, word, k, n, lane
    cdef float *spread = scratch + CHUNK * p.width
    cdef const float *exps
    cdef const float *scaled
    cdef double *total
    cdef float dot
    for task in range(tasks):
        n = min(TASK, p.D - first - task * TASK)
        exps = panel + task * kept_size + <Py_ssize_t> w * TASK
        scaled = panel + task * kept_size + <Py_ssize_t> p.V * TASK
        multiply(p.isa, words, p.tiled, n, exps, TASK, 1, scaled, p.width, scratch, p.width, task % GROUP > 0,
                 exps + kept_size, NULL)
        for k in range(left):
            sf_spread_dots(p.isa, exps, TASK, words, scaled + (p.width + k) * TASK, n, spread + k * lanes,
                           left * lanes, task % GROUP > 0)
        if task % GROUP == GROUP - 1 or task == tasks - 1:
            for word in range(words):
                total = p.sums + <Py_ssize_t> (w + word) * (p.K + 1)
                for k in range(p.tiled):
                    total[k] += scratch[word * p.width + k]
                for k in range(left):
                    dot = 0
                    for lane in range(lanes):
                        dot += spread[(word * left + k) * lanes + lane]
                    total[p.tiled + k] += dot


cdef void run_tasks(const Pass *p, Py_ssize_t start, int tasks, float *scratch, Py_ssize_t scratch_size,
                    Py_ssize_t kept_size, int n_threads) noexcept nogil:
    cdef float *panel = scratch + n_threads * scratch_size
    cdef int task, chunk
    for task in prange(tasks, num_threads=n_threads, schedule="dynamic"):
        normalise(p, (start + task) * TASK, scratch + threadid() * scratch_size,
                  panel + task * kept_size if p.sums else NULL)
    if p.sums:
        for chunk in prange(ceil_div(p.V, CHUNK), num_threads=n_threads, schedule="guided"):
            accumulate(p, chunk * CHUNK, start * TASK, tasks, panel, kept_size, scratch + threadid() * scratch_size)


def softmax_pass(const float[:, ::1] R, const float[::1] b, const float[:, ::1] theta, const float[::1] weights,
                 const double[::1] ceiling, double[::1] log_z, float[:, ::1] mean, double[:, ::1] sums, int isa,
                 int n_threads):
    """Fill `log_z` (D,) and `mean` (D, K), and add to `sums` (V, K + 1). See `Engine.softmax_pass`."""
    cdef int lanes = sf_lanes(isa), columns = R.shape[1] + 1
    cdef int left = columns % lanes if 3 * (columns % lanes) < lanes else 0
    cdef Pass p = Pass(isa, R.shape[0], R.shape[1], round_up(columns, lanes), columns - left, theta.shape[0],
                       np.max(b), &R[0, 0], &b[0], &theta[0, 0], NULL, NULL, &log_z[0], NULL, NULL)
    cdef Py_ssize_t all_tasks = ceil_div(p.D, TASK), start = 0, stop, kept_size = 0
    cdef Py_ssize_t scratch_size = max((2 * <Py_ssize_t> p.K + CHUNK) * TASK, CHUNK * (p.width + left * lanes))
    cdef Py_ssize_t slice_tasks = n_threads * ceil_div(SLICE_WORK, <Py_ssize_t> TASK * p.V * (p.K + 16))
    cdef Py_ssize_t panel_tasks = slice_tasks
    if mean is not None:
        p.mean = &mean[0, 0]
    if ceiling is not None:
        p.ceiling = &ceiling[0]
    if sums is not None:
        p.weights, p.sums = &weights[0], &sums[0, 0]
        panel_tasks, kept_size = round_up(2 * n_threads, GROUP), (<Py_ssize_t> p.V + p.width + left) * TASK
    size = n_threads * scratch_size + min(panel_tasks, all_tasks) * kept_size + 16
    require_memory(4 * size, "One panel of the dense pass")
    cdef float[::1] memory = np.empty(size, np.float32)

    while start < all_tasks:
        stop = min(start + slice_tasks, all_tasks)
        with nogil:
            while start < stop:
                run_tasks(&p, start, min(panel_tasks, all_tasks - start), aligned(&memory[0]), scratch_size,
                          kept_size, n_threads)
                start += panel_tasks
        PyErr_CheckSignals()
