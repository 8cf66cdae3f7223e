"""Documents as rows of distinct terms, and the passes that training makes over them.

A term's value is its emphasis, which grows towards the end of the text, where reviewers give their verdict.
"""

import numpy as np

cimport cython
from cython.parallel cimport parallel, prange
from libc.math cimport exp, sqrtf
from libc.stdint cimport int64_t, uint32_t
from libc.stdlib cimport calloc, free
from libc.string cimport memmove, memset

from sentifast.text._base cimport prefetch, reserve

from sentifast.text._count import row_slices, useful_threads


cdef enum:
    REACH = 512  # tokens from the end beyond which emphasis is level
    AHEAD = 24  # weights requested from memory before the first is read
    SLICE = 1 << 23

# The last token counts 2.5 times as much as an early one, and the excess falls by e every 80 tokens.
# Saved models depend on this curve.
cdef uint8_t[REACH] EMPHASIS
for distance in range(REACH):
    EMPHASIS[distance] = round(100 + 150 * exp(-distance / 80.0))


cdef void negate(Negations negations, int32_t* terms, Py_ssize_t n_tokens, int width) noexcept nogil:
    """Renumber, in one document's grams, each word within a negation's scope, and drop the phrases that it starts."""
    cdef Py_ssize_t token, later, last = -1
    cdef int32_t word
    cdef uint8_t role
    for token in range(n_tokens):
        word = terms[token * width]
        if <uint32_t>word >= negations.n_words:
            terms[token * width] = -1
            continue
        role = negations.roles[word]
        last = -1 if role >= CONTRAST else last
        if token <= last:
            terms[token * width] = word + negations.first_id
            for later in range(1, min(<Py_ssize_t>width, n_tokens - token)):
                terms[(token + later) * width + later] = -1
        last = token + negations.scope if role == NEGATION else last


def mark_negated(
    int32_t[:, ::1] grams, offsets, const uint8_t[::1] roles, int32_t first_id, int scope, int n_threads
):
    cdef const int64_t[::1] ends = offsets
    cdef Negations negations = Negations(&roles[0], roles.shape[0], first_id, scope)
    cdef Py_ssize_t first, last, row
    n_threads = useful_threads(n_threads, grams.shape[0], 0)
    for first, last in row_slices(offsets):
        for row in prange(first, last, nogil=True, schedule="guided", num_threads=n_threads):
            if ends[row + 1] > ends[row]:
                negate(negations, &grams[ends[row], 0], ends[row + 1] - ends[row], grams.shape[1])


cdef Py_ssize_t collapse(
    int32_t* terms, uint8_t* emphasis, Py_ssize_t n_tokens, int width, Py_ssize_t n_terms, Buffer* scratch
) noexcept nogil:
    """Reduce a document's grams, in place, to each term's last use. Returns their number, or -1 for no memory."""
    cdef Py_ssize_t size = n_tokens * width, kept = size, token, column
    cdef int bits = 4
    while bits < 31 and (<Py_ssize_t>1 << bits) < (8 if size < 1024 else 2) * min(size, n_terms):
        bits += 1
    if not reserve(scratch, sizeof(int32_t) << bits):
        return -1
    cdef int32_t* seen = <int32_t*>memset(scratch.data, 0xFF, sizeof(int32_t) << bits)
    cdef uint32_t place, mask = (<uint32_t>1 << bits) - 1
    cdef int32_t term, found
    cdef uint8_t value
    for token in range(n_tokens - 1, -1, -1):
        value = EMPHASIS[min(n_tokens - 1 - token, REACH - 1)]
        for column in range(width - 1, -1, -1):
            term = terms[token * width + column]
            place = <uint32_t>(<uint32_t>term * 2654435769U) >> (32 - bits)
            found = seen[place]
            while min(<uint32_t>(found ^ term), <uint32_t>~found):  # neither this term nor free, in one branch
                place = (place + 1) & mask
                found = seen[place]
            seen[place] = terms[kept - 1] = term
            emphasis[kept - 1] = value
            kept -= found != term  # -1 equals a free slot, so it is never kept
    memmove(terms, terms + kept, (size - kept) * sizeof(int32_t))
    memmove(emphasis, emphasis + kept, size - kept)
    return size - kept


cdef Embedding embedding_of(const int32_t[::1] row_of_word, const float[:, ::1] vectors) noexcept:
    if vectors.shape[0] == 0 or vectors.shape[1] == 0 or row_of_word.shape[0] == 0:
        return Embedding(NULL, 0, NULL, vectors.shape[1])
    return Embedding(&row_of_word[0], row_of_word.shape[0], &vectors[0, 0], vectors.shape[1])


cdef float embed(
    Embedding embedding, const int32_t* terms, const uint8_t* emphasis, Py_ssize_t size, float* out
) noexcept nogil:
    """Write the unit-length sum of a row's word vectors, and return the factor that scaled it."""
    cdef const float* vectors[256 + 4]
    cdef float[256 + 4] values
    cdef Py_ssize_t i = 0 if embedding.n_words else size
    cdef int32_t row
    cdef int n, j, k
    cdef float length = 0
    memset(out, 0, embedding.size * sizeof(float))
    while i < size:
        n = 0
        while i < size and n < 256:
            row = embedding.row_of_word[min(<Py_ssize_t>terms[i], embedding.n_words - 1)]
            vectors[n], values[n] = embedding.vectors + <Py_ssize_t>max(row, 0) * embedding.size, emphasis[i]
            n += (row >= 0) & (terms[i] < embedding.n_words)
            i += 1
        for j in range(n, n + 4):
            vectors[j], values[j] = embedding.vectors, 0
        for j in range(0, n, 4):
            for k in range(embedding.size):
                out[k] += (values[j] * vectors[j][k] + values[j + 1] * vectors[j + 1][k]) + (
                    values[j + 2] * vectors[j + 2][k] + values[j + 3] * vectors[j + 3][k]
                )
    for k in range(embedding.size):
        length += out[k] * out[k]
    cdef float factor = 1 / sqrtf(length) if length > 0 else 0
    for k in range(embedding.size):
        out[k] *= factor
    return factor


@cython.final
cdef class Rows:
    """Overwrites a `grams` array from mark_negated. Methods trust their arrays' shapes and row numbers."""

    cdef readonly Py_ssize_t n_terms, size
    cdef readonly object sizes  # the terms of each row; `size` is their sum
    cdef object offsets
    cdef int32_t[::1] terms
    cdef uint8_t[::1] emphasis
    cdef int64_t[::1] starts, counts

    def __init__(self, grams, offsets, Py_ssize_t n_terms, int n_threads):
        cdef int width = grams.shape[1]
        cdef Py_ssize_t first, last, row
        cdef Buffer* scratch = NULL
        self.n_terms = n_terms
        self.starts = self.offsets = offsets * width
        self.counts = self.sizes = np.zeros(len(offsets) - 1, np.int64)
        self.terms = grams.ravel() if grams.size else np.zeros(1, np.int32)
        self.emphasis = np.empty(grams.size + 1, np.uint8)
        n_threads = useful_threads(n_threads, grams.size, 0)
        for first, last in row_slices(self.offsets, SLICE * <int64_t>n_threads):
            with nogil, parallel(num_threads=n_threads):
                scratch = <Buffer*>calloc(1, sizeof(Buffer))
                for row in prange(first, last, schedule="guided"):
                    if self.starts[row + 1] > self.starts[row]:
                        self.counts[row] = -1 if scratch == NULL else collapse(
                            &self.terms[self.starts[row]], &self.emphasis[self.starts[row]],
                            (self.starts[row + 1] - self.starts[row]) // width, width, n_terms, scratch,
                        )
                if scratch:
                    free(scratch.data)
                free(scratch)
        if self.sizes.min(initial=0) < 0:
            raise MemoryError
        self.size = self.sizes.sum()

    def row(self, Py_ssize_t row):
        """One row's terms and their emphasis."""
        span = slice(self.offsets[row], self.offsets[row] + self.sizes[row])
        return np.asarray(self.terms)[span], np.asarray(self.emphasis)[span]

    def embed(self, row_of_word, vectors, int n_threads):
        """Each row's unit-length sum of word vectors, and the factor that scaled it."""
        cdef Embedding embedding = embedding_of(row_of_word, vectors)
        cdef Py_ssize_t first, last, row
        result = np.zeros((len(self.sizes), embedding.size), np.float32), np.zeros(len(self.sizes), np.float32)
        cdef float[:, ::1] sums = result[0]
        cdef float[::1] factors = result[1]
        n_threads = useful_threads(n_threads, self.terms.shape[0], 0)
        for first, last in row_slices(self.offsets, SLICE * <int64_t>n_threads) if embedding.n_words else ():
            for row in prange(first, last, nogil=True, schedule="guided", num_threads=n_threads):
                if self.counts[row]:
                    factors[row] = embed(
                        embedding, &self.terms[self.starts[row]], &self.emphasis[self.starts[row]],
                        self.counts[row], &sums[row, 0],
                    )
        return result

    def tally(
        self, const int64_t[::1] rows, const int64_t[::1] columns, const float[::1] weights,
        bint emphasised, float[:, ::1] totals,
    ):
        """For each term of rows[i], add weights[i] to totals[term, columns[i]], and 1 to the last column."""
        cdef Py_ssize_t last = totals.shape[1] - 1, i, k, end, column
        cdef float* total
        cdef float weight
        with nogil:
            for i in range(rows.shape[0]):
                end, column, weight = self.starts[rows[i]] + self.counts[rows[i]], columns[i], weights[i]
                for k in range(self.starts[rows[i]], end):
                    prefetch(&totals[self.terms[min(k + AHEAD, end - 1)], 0])
                    total = &totals[self.terms[k], 0]
                    total[column] += weight * self.emphasis[k] if emphasised else weight
                    total[last] += 1

    def dot(self, const int64_t[::1] rows, const float[:] weights, bint squared, float[::1] out):
        """out[i] is the sum, over the terms of rows[i], of weights[term] times emphasis or its square."""
        cdef Py_ssize_t i, k
        cdef float total, value
        with nogil:
            for i in range(rows.shape[0]):
                total = 0
                for k in range(self.starts[rows[i]], self.starts[rows[i]] + self.counts[rows[i]]):
                    value = self.emphasis[k]
                    total += weights[self.terms[k]] * (value * value if squared else value)
                out[i] = total

    def descend(self, const int64_t[::1] order, const int64_t[::1] rows, float[:, ::1] problem, float[:, ::1] sparse):
        """Dual coordinate descent for a linear SVM with squared hinge loss (Hsieh et al., 2008), on rows[order].

        problem[i] holds the row's sign, the factor of its terms, its squared length, 1 / 2C and its dual variable.
        sparse[term] holds the term's weight times its scale, then the square of that scale. So scaled rows are never
        stored, and a term costs one cache line. One more row of `sparse` holds the bias in the same way.
        Returns the sum of the squared projected gradients.
        """
        cdef Py_ssize_t step, i, k, size
        cdef const int32_t* terms
        cdef const uint8_t* emphasis
        cdef float* weights = &sparse[0, 0]
        cdef float* bias = &sparse[self.n_terms, 0]
        cdef float sign, factor, dual, score, other, gradient, change
        cdef double violation = 0
        with nogil:
            for step in range(order.shape[0]):
                i = order[step]
                terms, emphasis = &self.terms[0] + self.starts[rows[i]], &self.emphasis[0] + self.starts[rows[i]]
                size = self.counts[rows[i]]
                sign, factor, dual = problem[i, 0], problem[i, 1], problem[i, 4]
                if step + 1 < order.shape[0]:
                    self.request(rows[order[step + 1]])
                score = other = 0
                for k in range(0, size - 1, 2):
                    score += weights[2 * <Py_ssize_t>terms[k]] * emphasis[k]
                    other += weights[2 * <Py_ssize_t>terms[k + 1]] * emphasis[k + 1]
                if size & 1:
                    score += weights[2 * <Py_ssize_t>terms[size - 1]] * emphasis[size - 1]
                score = (score + other) * factor + bias[0]
                gradient = sign * score - 1 + dual * problem[i, 3]
                if dual == 0 and gradient >= 0:
                    continue
                violation += gradient * gradient
                problem[i, 4] = max(dual - gradient / (problem[i, 2] + problem[i, 3]), 0)
                change = (problem[i, 4] - dual) * sign
                bias[0] += change * bias[1]
                change *= factor
                for k in range(size):
                    weights[2 * <Py_ssize_t>terms[k]] += change * emphasis[k] * weights[2 * <Py_ssize_t>terms[k] + 1]
        return violation

    cdef inline void request(self, Py_ssize_t row) noexcept nogil:
        cdef Py_ssize_t k
        for k in range(self.starts[row], self.starts[row] + min(self.counts[row], 256), 16):
            prefetch(&self.terms[k])
            prefetch(&self.emphasis[k])
