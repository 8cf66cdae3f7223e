"""The dense pass: logits, exp, the normaliser and both expectations, a tile at a time.

With e_dw = exp(θ_d·r_w + b_w − shift_d) and Z_d = Σ_w e_dw, it computes
    log_z[d] = shift_d + log Z_d,    mean[d] = Σ_w e_dw r_w / Z_d,    sums[w] += Σ_d e_dw · weight_d [θ_d, 1] / Z_d.

Documents lie in the SIMD lanes. Within a panel, threads first own tasks of documents, for log Z and the mean; then they
own chunks of words, for the sums over documents. Those sums run through fixed groups of tasks in index order, so the
number of threads, which sets the size of a panel, changes no bit.
"""

import numpy as np

from sentifast.runtime import even_slices, require_memory

from cython.parallel cimport parallel, prange, threadid
from libc.math cimport INFINITY, fabs, log
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from sentifast.kernels.simd cimport (
    SF_MAX_DOTS,
    aligned,
    ceil_div,
    multiply,
    round_up,
    sf_add_to_doubles,
    sf_exponentiate,
    sf_lanes,
    sf_spread_dots,
)


cdef enum:
    TASK = 48  # documents: a whole number of register tiles on every instruction set
    GROUP = 8  # tasks
    MANY_WORDS = 32768  # from here on a group is half as large, since a panel's fresh pages cost more than it saves
    CHUNK = 96  # words whose logits stay in the nearest caches: a whole number of register tiles too
    SUM_CHUNK = 48  # words whose sums, exps and factors fit the first-level cache together
    CACHED = 100000  # floats of R that a core's own caches are taken to hold; more are prefetched
    SLICE_WORK = 1000000000  # multiply-adds for each thread between looks for Ctrl-C
    EXP_WORK = 16  # an exp costs about as many multiply-adds
    SAFE_SHIFT = 27  # the shift may miss the largest logit by this much before float32 runs out of range
    LINE = 16  # floats in a cache line


cdef struct Pass:
    int isa, V, K
    Py_ssize_t D
    int width  # K + 1, padded to whole vectors
    int tiled  # how many of those K + 1 sums the register tiles take
    int dotted  # the few left over, which are dot products
    int group  # tasks summed in float32 before they are added to the float64 totals
    float top_bias
    const float *R  # IN (V, K)
    const float *b  # IN (V,)
    const float *theta  # IN (D, K)
    const float *weights  # IN (D,), with `sums`
    const double *ceiling  # IN (D,) or NULL
    const float *counts  # IN, a sparse (D, V) with the next two, or NULL
    const int32_t *count_words
    const int64_t *count_offsets
    double *log_z  # OUT (D,)
    float *mean  # OUT (D, K) or NULL
    double *sums  # IN and OUT (V, K + 1) or NULL
    # For `sums`, each task of a panel keeps e as (V, TASK), then its factors weight·[θ, 1]/Z as (TASK, width), and
    # then their dotted columns again as (dotted, TASK).
    float *panel
    Py_ssize_t kept_size
    float *scratch
    Py_ssize_t scratch_size  # for each thread


cdef void sweep_words(const Pass *p, int n, const float *theta_t, const float *shift, float *peak, double *total,
                      float *mean_t, float *exps, bint keep) noexcept nogil:
    """For `n` documents: their largest logits, Σ_w e_dw and Σ_w e_dw r_w. With `keep`, `exps` holds all of e."""
    cdef int K = p.K, d, w = 0, words
    cdef float[TASK] chunk_total
    cdef const float *R
    cdef const float *next_R = NULL
    cdef const float *rest_of_next_R = NULL
    for d in range(TASK):
        peak[d], total[d], chunk_total[d] = -INFINITY, 0, 0
    while w < p.V:
        words, R = min(CHUNK, p.V - w), p.R + <Py_ssize_t> w * K
        if <Py_ssize_t> p.V * K > CACHED:
            next_R, rest_of_next_R = R + CHUNK * K, R + (CHUNK + TASK) * K
        multiply(p.isa, words, n, K, R, K, 1, theta_t, TASK, exps, TASK, False,
                 NULL if p.mean else <float *> next_R, exps + CHUNK * TASK if keep else NULL)
        sf_exponentiate(p.isa, exps, TASK, words, n, p.b + w, shift, peak, chunk_total)
        for d in range(TASK):
            total[d] += chunk_total[d]
        if p.mean:  # this product is half the size of a chunk of R, so it prefetches one in two halves
            multiply(p.isa, K, n, words, R, 1, K, exps, TASK, mean_t, TASK, w > 0, next_R, rest_of_next_R)
        if keep:
            exps += CHUNK * TASK
        w += CHUNK


cdef void keep_factors(const Pass *p, Py_ssize_t first, int n, const double *total, float *factors) noexcept nogil:
    """Each document's weight · [θ, 1] / Z, or zeros if its log Z is above its ceiling."""
    cdef int d, k
    cdef float scale
    cdef float *columns = factors + TASK * p.width
    memset(factors, 0, TASK * p.width * sizeof(float))
    for d in range(n):
        if not p.ceiling or p.log_z[first + d] <= p.ceiling[first + d]:
            scale = p.weights[first + d] / total[d]
            for k in range(p.K):
                factors[d * p.width + k] = p.theta[(first + d) * p.K + k] * scale
            factors[d * p.width + p.K] = scale
    for k in range(p.dotted):
        for d in range(TASK):
            columns[k * TASK + d] = factors[d * p.width + p.tiled + k]


cdef void subtract_counts(const Pass *p, Py_ssize_t first, int n, const double *total, float *exps) noexcept nogil:
    """e_dw −= X_dw Z_d / weight_d, so that the product which adds the expected counts also takes the observed away."""
    cdef int d
    cdef int64_t entry
    cdef double scale
    for d in range(n):
        if p.weights[first + d] > 0:
            scale = total[d] / p.weights[first + d]
            for entry in range(p.count_offsets[first + d], p.count_offsets[first + d + 1]):
                exps[<Py_ssize_t> p.count_words[entry] * TASK + d] -= p.counts[entry] * scale


cdef void normalise(const Pass *p, Py_ssize_t first, float *scratch, float *kept) noexcept nogil:
    """log Z and the mean for the task that starts at document `first`. `kept` is its place in the panel, or NULL."""
    cdef int n = min(TASK, p.D - first), K = p.K, d, k
    cdef float *theta_t = scratch
    cdef float *mean_t = scratch + K * TASK
    cdef float *exps = kept if kept else scratch + 2 * K * TASK
    cdef float[TASK] shift, peak
    cdef double[TASK] total
    cdef float scale
    cdef bint missed = False

    if n < TASK:
        memset(theta_t, 0, K * TASK * sizeof(float))
    for d in range(n):
        for k in range(K):
            theta_t[k * TASK + d] = p.theta[(first + d) * K + k]

    # The largest bias is nearly always shift enough. Where it is not, the first sweep has found the exact one.
    for d in range(TASK):
        shift[d] = p.top_bias
    sweep_words(p, n, theta_t, shift, peak, total, mean_t, exps, kept != NULL)
    for d in range(n):
        if fabs(peak[d] - shift[d]) > SAFE_SHIFT:
            shift[d], missed = peak[d], True
    if missed:
        sweep_words(p, n, theta_t, shift, peak, total, mean_t, exps, kept != NULL)

    for d in range(n):
        p.log_z[first + d] = shift[d] + log(total[d])
        if p.mean:
            scale = 1 / total[d]
            for k in range(K):
                p.mean[(first + d) * K + k] = mean_t[k * TASK + d] * scale
    if kept:
        if p.counts:
            subtract_counts(p, first, n, total, exps)
        keep_factors(p, first, n, total, kept + <Py_ssize_t> p.V * TASK)


cdef void accumulate(const Pass *p, int w, Py_ssize_t first, int tasks, float *scratch) noexcept nogil:
    """sums[w] += Σ_d e_dw · factors_d, for the chunk of words at `w` and the panel that starts at document `first`."""
    cdef int words = min(SUM_CHUNK, p.V - w), task, n
    cdef float *dots = scratch + SUM_CHUNK * p.width
    cdef double *sums = p.sums + <Py_ssize_t> w * (p.K + 1)
    cdef const float *exps
    cdef const float *factors
    cdef const float *next_exps
    cdef const float *next_sums
    for task in range(tasks):
        n = min(TASK, p.D - first - task * TASK)
        exps = p.panel + task * p.kept_size + <Py_ssize_t> w * TASK
        factors = p.panel + task * p.kept_size + <Py_ssize_t> p.V * TASK
        next_exps = exps + p.kept_size if task + 1 < tasks else p.panel + <Py_ssize_t> (w + SUM_CHUNK) * TASK
        # The chunk's float64 sums are twice the size of this product, so two tasks prefetch them.
        next_sums = <float *> sums + task * SUM_CHUNK * (p.K + 1) if task < 2 else NULL
        multiply(p.isa, words, p.tiled, n, exps, TASK, 1, factors, p.width, scratch, p.width, task % p.group > 0,
                 next_exps, next_sums)
        sf_spread_dots(p.isa, exps, words, factors + TASK * p.width, p.dotted, TASK, n, dots, task % p.group > 0)
        if task % p.group == p.group - 1 or task == tasks - 1:
            sf_add_to_doubles(p.isa, words, scratch, p.tiled, p.width, dots, p.dotted, sums)


cdef void run_panel(const Pass *p, Py_ssize_t first, int tasks, int n_threads) noexcept nogil:
    cdef int task, chunk
    cdef float *scratch = NULL
    with parallel(num_threads=n_threads):
        scratch = p.scratch + threadid() * p.scratch_size
        for task in prange(tasks, schedule="dynamic"):
            normalise(p, first + task * TASK, scratch, p.panel + task * p.kept_size if p.sums else NULL)
        for chunk in prange(ceil_div(p.V, SUM_CHUNK) if p.sums else 0, schedule="guided"):
            accumulate(p, chunk * SUM_CHUNK, first, tasks, scratch)


def softmax_pass(const float[:, ::1] R, const float[::1] b, const float[:, ::1] theta, const float[::1] weights,
                 const double[::1] ceiling, double[::1] log_z, float[:, ::1] mean, double[:, ::1] sums, observed,
                 int isa, int n_threads):
    """Fill `log_z` (D,) and `mean` (D, K), and add to `sums` (V, K + 1). See `Engine.softmax_pass`."""
    cdef int lanes = sf_lanes(isa), spare = (R.shape[1] + 1) % lanes
    cdef Pass p
    p.isa, p.V, p.K, p.D = isa, R.shape[0], R.shape[1], theta.shape[0]
    p.width = round_up(p.K + 1, lanes)
    p.dotted = spare if spare <= min(SF_MAX_DOTS, lanes // 2) else 0
    p.tiled = p.K + 1 - p.dotted
    p.group = GROUP if p.V < MANY_WORDS else GROUP // 2
    p.top_bias = np.max(b)
    p.R, p.b, p.theta, p.log_z = &R[0, 0], &b[0], &theta[0, 0], &log_z[0]
    p.mean = NULL if mean is None else &mean[0, 0]
    p.ceiling = NULL if ceiling is None else <double *> &ceiling[0]
    p.weights = NULL if sums is None else <float *> &weights[0]
    p.sums = NULL if sums is None else &sums[0, 0]
    cdef const float[::1] counts
    cdef const int32_t[::1] count_words
    cdef const int64_t[::1] count_offsets
    p.counts = NULL
    if observed is not None and len(observed.data):
        counts, count_words, count_offsets = observed.data, observed.indices, observed.indptr
        p.counts, p.count_words, p.count_offsets = &counts[0], &count_words[0], &count_offsets[0]

    cdef Py_ssize_t all_tasks = ceil_div(p.D, TASK), task_work = <Py_ssize_t> TASK * p.V * (p.K + EXP_WORK)
    cdef Py_ssize_t panel_tasks = n_threads * ceil_div(SLICE_WORK, task_work)
    p.kept_size = 0
    if p.sums:
        panel_tasks = round_up(2 * n_threads, p.group)
        p.kept_size = (<Py_ssize_t> p.V + p.width + p.dotted) * TASK
    p.scratch_size = round_up(max((2 * <Py_ssize_t> p.K + CHUNK) * TASK, CHUNK * (p.width + p.dotted * lanes)), LINE)
    size = n_threads * p.scratch_size + min(panel_tasks, all_tasks) * p.kept_size + LINE
    require_memory(4 * size, "One panel of the dense pass")
    cdef float[::1] memory = np.empty(size, np.float32)
    p.scratch = aligned(&memory[0])
    p.panel = p.scratch + n_threads * p.scratch_size

    cdef Py_ssize_t first_panel, last_panel, panel, start
    panels = even_slices(ceil_div(all_tasks, panel_tasks), panel_tasks * task_work / n_threads, SLICE_WORK)
    for first_panel, last_panel in panels:
        with nogil:
            for panel in range(first_panel, last_panel):
                start = panel * panel_tasks
                run_panel(&p, start * TASK, min(panel_tasks, all_tasks - start), n_threads)
