"""The dense pass on a sample of the words, with each document's own words counted exactly.

With e_dw = exp(θ_d·r_w + b_w), and π_w the share of the samples that hold word w,

    Z_d ≈ Σ_{w in d} e_dw + Σ_{w in the sample, not in d} e_dw / π_w

A word with π_w = 1 is exact either way, and is left to the second sum, which is the cheaper.
A panel of documents shares a sample, so the second sum is a dense product with the sample's rows of R. One thread owns
a whole panel, and the panels' sums over documents are added in panel order, so the threads change no bit.
"""

import numpy as np

from cython.parallel cimport prange, threadid
from libc.math cimport INFINITY, exp, fabs, log
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy, memset

from sentifast.kernels.simd cimport aligned, ceil_div, multiply, round_up, sf_exponentiate, sf_gather, sf_lanes


cdef extern from "scattered.h" nogil:
    void sf_dots(int isa, const float *x, const int32_t *rows, int64_t n, const float *dense, int width,
                 const float *offsets, float *out)
    void sf_request(const void *start, Py_ssize_t n_bytes)


cdef enum:
    TASK = 48  # documents in the SIMD lanes at a time
    CHUNK = 64  # words whose logits stay in the first-level cache
    PAD = 16  # floats in the widest vector
    SAFE_SHIFT = 27  # the shift may miss the largest logit by this much before float32 runs out of range
    WORDS_AHEAD = 16  # whose vectors are requested from memory before they are read
    WAVE = 2  # panels for each thread between two additions to the totals


cdef struct Pass:
    int isa, K, S
    int width  # K + 1, padded to whole vectors
    Py_ssize_t longest  # entries in a document, with padding
    const float *R  # (V, K)
    const float *b  # (V,)
    const float *inclusion  # (V,) π
    const float *theta  # (D, K)
    const int32_t *own_words  # the documents' words, in compressed rows
    const int64_t *own_starts
    const float *zeros  # one for each word of the longest document
    const float *weights  # (D,), or NULL for no sums
    const double *ceiling  # (D,), or NULL
    double *log_z  # OUT (D,)
    float *mean  # OUT (D, K), or NULL


cdef struct Scratch:
    float *R  # (S, K) the sample's vectors
    float *b  # (S,) b − log π
    float top_bias
    float *exps  # (S, TASK), after a row of zeros that stands for the words outside the sample
    float *theta_t  # (K, TASK)
    float *mean_t  # (K, TASK)
    float *scaled  # (TASK, width) weight · [θ, 1] / Z
    int32_t *own_words  # (longest,) those of one document that have π < 1
    float *own_exps  # (longest,)
    int32_t *places  # (V,) one more than each word's place in the sample, or 0


cdef Py_ssize_t lay_out(const Pass *p, float *memory, Scratch *s) noexcept nogil:
    """Point the arrays of `s`, but for `places`, into `memory`. Returns the floats that they take."""
    cdef Py_ssize_t S = round_up(p.S, PAD)
    s.R = memory
    s.b = s.R + S * p.K
    s.exps = s.b + S + TASK
    s.theta_t = s.exps + S * TASK
    s.mean_t = s.theta_t + p.K * TASK
    s.scaled = s.mean_t + p.K * TASK
    s.own_exps = s.scaled + p.width * TASK
    s.own_words = <int32_t *> (s.own_exps + p.longest)
    return s.own_exps + 2 * p.longest - memory


cdef float exponentiate_row(int isa, float *logits, Py_ssize_t n, float shift, const float *zeros) noexcept nogil:
    """logits ← exp(logits − shift), with room for PAD more. Returns their sum."""
    cdef float[PAD] shifts, peaks, totals
    cdef float total = 0
    cdef int lane, lanes = sf_lanes(isa)
    for lane in range(PAD):
        logits[n + lane], shifts[lane], peaks[lane] = -INFINITY, shift, 0
    sf_exponentiate(isa, logits, lanes, ceil_div(n, lanes), lanes, zeros, shifts, peaks, totals)
    for lane in range(lanes):
        total += totals[lane]
    return total


cdef void sum_sample(const Pass *p, const Scratch *s, int n, float *shift, double *total) noexcept nogil:
    """exps ← e_dw / π_w / exp(shift_d) for `n` documents. OUT `shift` (TASK,), and the sums `total` (TASK,)."""
    cdef float[TASK] peak, chunk_total
    cdef int d, w, words, chunk, _attempt
    cdef bint missed
    # The largest bias is nearly always shift enough. Where it is not, the first attempt has found the exact one.
    for d in range(TASK):
        shift[d] = s.top_bias
    for _attempt in range(2):
        for d in range(TASK):
            peak[d], total[d], chunk_total[d] = -INFINITY, 0, 0
        for chunk in range(ceil_div(p.S, CHUNK)):
            w = chunk * CHUNK
            words = min(CHUNK, p.S - w)
            multiply(p.isa, words, n, p.K, s.R + <Py_ssize_t> w * p.K, p.K, 1, s.theta_t, TASK, s.exps + w * TASK, TASK,
                     False, NULL, NULL)
            sf_exponentiate(p.isa, s.exps + w * TASK, TASK, words, n, s.b + w, shift, peak, chunk_total)
            for d in range(TASK):
                total[d] += chunk_total[d]
        missed = False
        for d in range(n):
            if fabs(peak[d] - shift[d]) > SAFE_SHIFT:
                shift[d], missed = peak[d], True
        if not missed:
            break


cdef void request_own_vectors(const Pass *p, Py_ssize_t document) noexcept nogil:
    cdef Py_ssize_t i, word
    for i in range(p.own_starts[document], min(p.own_starts[document + 1], p.own_starts[document] + WORDS_AHEAD)):
        word = p.own_words[i]
        sf_request(p.R + word * p.K, p.K * sizeof(float))


cdef void request_document(const Pass *p, Py_ssize_t document) noexcept nogil:
    """A panel's documents lie all over the shard, so each would otherwise wait for memory several times."""
    cdef Py_ssize_t first = p.own_starts[document]
    sf_request(p.theta + document * p.K, p.K * sizeof(float))
    sf_request(p.own_words + first, (p.own_starts[document + 1] - first) * sizeof(int32_t))
    if p.mean:
        sf_request(p.mean + document * p.K, p.K * sizeof(float))


cdef float count_own_words(const Pass *p, const Scratch *s, Py_ssize_t document, float *exps, float shift,
                           double sample_total) noexcept nogil:
    """Move a document's own words out of its column of `exps`, and sum them exactly.

    Sets its log Z, and starts its mean with those words' part. Returns what turns `exps` into probabilities.
    """
    cdef Py_ssize_t i, n = 0
    cdef float own_shift = -INFINITY
    cdef float *cell
    for i in range(p.own_starts[document], p.own_starts[document + 1]):
        s.own_words[n] = p.own_words[i]
        n += p.inclusion[p.own_words[i]] < 1
    sf_dots(p.isa, p.theta + document * p.K, s.own_words, n, p.R, p.K, p.b, s.own_exps)
    for i in range(n):
        cell = exps + (s.places[s.own_words[i]] - 1) * TASK
        sample_total -= cell[0]
        cell[0] = 0
        own_shift = max(own_shift, s.own_exps[i])
    cdef float own_total = exponentiate_row(p.isa, s.own_exps, n, own_shift, p.zeros)

    cdef float top = max(shift, own_shift)
    cdef double own_scale = exp(own_shift - top), sample_scale = exp(shift - top)
    cdef double total = own_scale * own_total + sample_scale * max(sample_total, 0)
    p.log_z[document] = top + log(total)
    if p.mean:
        for i in range(n):
            s.own_exps[i] *= <float> (own_scale / total)
        sf_gather(p.isa, s.own_exps, s.own_words, n, p.R, p.K, p.mean + document * p.K)
    return sample_scale / total


cdef void run_task(const Pass *p, const Scratch *s, const int64_t *documents, Py_ssize_t n_left, float *sums,
                   bint add) noexcept nogil:
    """log Z and E[r] for the first TASK documents of those left, and their part of the panel's `sums` (S, width)."""
    cdef float[TASK] shift, scales
    cdef double[TASK] total
    cdef int n = min(TASK, n_left), K = p.K, d, k, w, chunk
    cdef float scale
    cdef float *row

    if n < TASK:
        memset(s.theta_t, 0, K * TASK * sizeof(float))
    for d in range(n):
        for k in range(K):
            s.theta_t[k * TASK + d] = p.theta[documents[d] * K + k]
    sum_sample(p, s, n, shift, total)
    for d in range(n):
        if d + TASK < n_left:
            request_document(p, documents[d + TASK])
        if d + 1 < n:
            request_own_vectors(p, documents[d + 1])
        scales[d] = count_own_words(p, s, documents[d], s.exps + d, shift[d], total[d])

    if p.mean:
        for chunk in range(ceil_div(p.S, CHUNK)):
            w = chunk * CHUNK
            multiply(p.isa, K, n, min(CHUNK, p.S - w), s.R + <Py_ssize_t> w * K, 1, K, s.exps + w * TASK, TASK,
                     s.mean_t, TASK, w > 0, NULL, NULL)
        for d in range(n):
            row = p.mean + documents[d] * K
            for k in range(K):
                row[k] += scales[d] * s.mean_t[k * TASK + d]
    if sums:
        for d in range(n):
            row, scale = s.scaled + d * p.width, scales[d] * p.weights[documents[d]]
            memset(row, 0, p.width * sizeof(float))
            if not p.ceiling or p.log_z[documents[d]] <= p.ceiling[documents[d]]:
                for k in range(K):
                    row[k] = scale * p.theta[documents[d] * K + k]
                row[K] = scale
        for chunk in range(ceil_div(p.S, CHUNK)):
            w = chunk * CHUNK
            multiply(p.isa, min(CHUNK, p.S - w), p.width, n, s.exps + w * TASK, TASK, 1, s.scaled, p.width,
                     sums + <Py_ssize_t> w * p.width, p.width, add, NULL, NULL)


cdef void run_panel(const Pass *p, const int32_t *sample, const int64_t *documents, Py_ssize_t n, float *memory,
                    int32_t *places, float *sums) noexcept nogil:
    cdef Scratch s
    cdef Py_ssize_t place, task, word
    lay_out(p, memory, &s)
    s.places, s.top_bias = places, -INFINITY
    memset(s.exps - TASK, 0, TASK * sizeof(float))
    for place in range(min(TASK, n)):
        request_document(p, documents[place])
    for place in range(p.S):
        word = sample[place]
        if place + WORDS_AHEAD < p.S:
            sf_request(p.R + <Py_ssize_t> sample[place + WORDS_AHEAD] * p.K, p.K * sizeof(float))
        memcpy(s.R + place * p.K, p.R + word * p.K, p.K * sizeof(float))
        s.b[place] = p.b[word] - log(p.inclusion[word])
        s.top_bias = max(s.top_bias, s.b[place])
        places[word] = place + 1
    for task in range(ceil_div(n, TASK)):
        run_task(p, &s, documents + task * TASK, n - task * TASK, sums, task > 0)
    for place in range(p.S):
        places[sample[place]] = 0


cdef void add_panel(const Pass *p, const int32_t *sample, const float *panel_sums, float *sums, int owner,
                    int n_owners) noexcept nogil:
    """Add one panel's sums to those of the words that belong to `owner`."""
    cdef Py_ssize_t place, k, columns = p.K + 1
    cdef float *total
    for place in range(p.S):
        if sample[place] // PAD % n_owners == owner:
            total = sums + sample[place] * columns
            for k in range(columns):
                total[k] += panel_sums[place * p.width + k]


def sampled_pass(const float[:, ::1] R, const float[::1] b, const float[:, ::1] theta, X, panels,
                 const float[::1] weights, const double[::1] ceiling, double[::1] log_z, float[:, ::1] mean,
                 float[:, ::1] sums, int isa, int n_threads):
    """Fill `log_z` (D,) and `mean` (D, K), and add to `sums` (V, K + 1). See `Engine.sampled_pass`."""
    cdef const int32_t[::1] own_words = X.indices
    cdef const int64_t[::1] own_starts = X.indptr, documents = panels.documents, starts = panels.starts
    cdef const int32_t[:, ::1] samples = panels.samples
    cdef const float[::1] inclusion = panels.inclusion
    cdef Py_ssize_t longest = round_up(np.diff(X.indptr).max(), PAD) + PAD
    cdef const float[::1] zeros = np.zeros(longest, np.float32)
    cdef Pass p = Pass(isa, R.shape[1], samples.shape[1], round_up(R.shape[1] + 1, sf_lanes(isa)), longest,
                       &R[0, 0], &b[0], &inclusion[0], &theta[0, 0], &own_words[0], &own_starts[0], &zeros[0], NULL,
                       NULL, &log_z[0], NULL)
    cdef Py_ssize_t n_panels = samples.shape[0], wave = n_panels, sums_size = 0, first = 0, last, panel
    if mean is not None:
        p.mean = &mean[0, 0]
    if ceiling is not None:
        p.ceiling = &ceiling[0]
    if sums is not None:
        p.weights, wave, sums_size = &weights[0], WAVE * n_threads, round_up(<Py_ssize_t> p.S * p.width, PAD)

    cdef Scratch measured
    cdef Py_ssize_t scratch_size = lay_out(&p, <float *> p.R, &measured)
    cdef float[::1] memory = np.empty(n_threads * scratch_size + wave * sums_size + PAD, np.float32)
    cdef int32_t[:, ::1] places = np.zeros((n_threads, R.shape[0]), np.int32)
    cdef float *scratch = aligned(&memory[0])
    cdef float *wave_sums = scratch + n_threads * scratch_size
    cdef int owner
    with nogil:
        while first < n_panels:
            last = min(first + wave, n_panels)
            for panel in prange(first, last, num_threads=n_threads, schedule="dynamic"):
                run_panel(&p, &samples[panel, 0], &documents[starts[panel]], starts[panel + 1] - starts[panel],
                          scratch + threadid() * scratch_size, &places[threadid(), 0],
                          wave_sums + (panel - first) * sums_size if sums_size else NULL)
            if sums_size:
                for owner in prange(n_threads, num_threads=n_threads, schedule="static"):
                    for panel in range(first, last):
                        add_panel(&p, &samples[panel, 0], wave_sums + (panel - first) * sums_size, &sums[0, 0], owner,
                                  n_threads)
            first = last


def add_own_sums(const float[:, ::1] R, const float[::1] b, const float[:, ::1] theta, by_word,
                 const float[::1] inclusion, const float[::1] log_scales, float[:, ::1] sums, int isa, int n_threads):
    """Add the documents' own words to `sums` (V, K + 1). See `Engine.add_own_sums`."""
    cdef const int32_t[::1] indices = by_word.indices
    cdef const int64_t[::1] starts = by_word.indptr
    cdef Py_ssize_t longest = round_up(np.diff(by_word.indptr).max(), PAD) + PAD, w, n, k, K = R.shape[1]
    cdef const float[::1] zeros = np.zeros(longest, np.float32)
    cdef float[:, ::1] scratch = np.empty((n_threads, longest + K + PAD), np.float32)
    cdef float *exps
    cdef float *weighted
    for w in prange(R.shape[0], nogil=True, num_threads=n_threads, schedule="dynamic", chunksize=16):
        n = starts[w + 1] - starts[w]
        if n and inclusion[w] < 1:
            exps = &scratch[threadid(), 0]
            weighted = exps + longest
            sf_dots(isa, &R[w, 0], &indices[starts[w]], n, &theta[0, 0], K, &log_scales[0], exps)
            sums[w, K] += exponentiate_row(isa, exps, n, -b[w], &zeros[0])
            sf_gather(isa, exps, &indices[starts[w]], n, &theta[0, 0], K, weighted)
            for k in range(K):
                sums[w, k] += weighted[k]
