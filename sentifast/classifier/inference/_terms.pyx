"""Turn a text's n-grams into a row of distinct terms, each with its emphasis, and sum over such rows.

A `grams` array has a row for each token, holding the n-grams that end there by rising length, or -1.
"""

import numpy as np

from cython.parallel cimport parallel, prange
from libc.math cimport sqrtf
from libc.stdint cimport UINT8_MAX, UINT64_MAX, int64_t, uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy, memmove, memset

from sentifast.text._base cimport lowest_bit
from sentifast.text._reader cimport NEGATED

from sentifast.runtime import row_slices
from sentifast.text._count import useful_threads


cdef extern from * nogil:
    """
    #define sf_load_now(a, b, c, d) __asm__ volatile("" : : "r"(a), "r"(b), "r"(c), "r"(d) : "memory")
    """
    void load_now "sf_load_now"(Py_ssize_t a, Py_ssize_t b, Py_ssize_t c, Py_ssize_t d)  # the compiler may not wait


cdef enum:
    SLICE = 1 << 22  # tokens or terms for each thread between two looks for Ctrl-C

EMPHASIS_UNIT = EMPHASIS_STEPS


cdef void negate(const Numbering* numbering, int32_t* grams, const uint8_t* flags, Py_ssize_t n_tokens) noexcept nogil:
    """Give each negated word of one text its second id, and drop the phrases that it starts."""
    cdef Py_ssize_t token, later, width = numbering.width
    for token in range(n_tokens):
        if flags[token] & NEGATED and grams[token * width] >= 0:
            grams[token * width] += numbering.first_negated
            for later in range(1, min(width, n_tokens - token)):
                grams[(token + later) * width + later] = -1


cdef uint8_t* new_seen(const Numbering* numbering) noexcept nogil:
    """A flag for -1 and then one for each term, for keep_last_uses."""
    return <uint8_t*>calloc(numbering.n_terms + 1, 1)


# Many virtual machines make a load wait until the address of every earlier store is known. So these two loops load
# four terms before they store any flag, and the first gathers its answers in a register.

cdef inline uint64_t see(const int32_t* terms, Py_ssize_t size, uint8_t* seen) noexcept nogil:
    """Flag the terms from the last to the first, and return a bit for each that was new. 4 divides `size`."""
    cdef uint64_t was_seen = UINT64_MAX
    cdef Py_ssize_t i, a, b, c, d
    for i in range(size - 4, -1, -4):
        a, b, c, d = terms[i + 3], terms[i + 2], terms[i + 1], terms[i]
        load_now(a, b, c, d)
        was_seen, seen[a] = 2 * was_seen + seen[a], 1
        was_seen, seen[b] = 2 * was_seen + seen[b], 1
        was_seen, seen[c] = 2 * was_seen + seen[c], 1
        was_seen, seen[d] = 2 * was_seen + seen[d], 1
    return ~was_seen


cdef inline void forget(const int32_t* terms, Py_ssize_t size, uint8_t* seen) noexcept nogil:
    cdef Py_ssize_t i, a, b, c, d
    for i in range(0, size - 3, 4):
        a, b, c, d = terms[i], terms[i + 1], terms[i + 2], terms[i + 3]
        seen[a] = seen[b] = seen[c] = seen[d] = 0
    for i in range(size - size % 4, size):
        seen[terms[i]] = 0


cdef Py_ssize_t keep_last_uses(
    const Numbering* numbering,
    int32_t* terms,  # IN: one text's grams, negated. OUT: its distinct terms, at the end
    uint8_t* emphasis,  # OUT, beside them
    const float* token_weights,  # IN, by token
    Py_ssize_t n_tokens,
    uint8_t* seen,  # from new_seen, and left as it was
) noexcept nogil:
    """Returns where the distinct terms start. Each has the emphasis of the token at which its last use ends."""
    cdef Py_ssize_t width = numbering.width, size = n_tokens * width, first_kept = size
    cdef Py_ssize_t end = n_tokens, start, n_grams, i
    cdef int32_t[BLOCK + 4] block
    cdef const float* steps
    cdef uint8_t[BLOCK] values
    cdef uint64_t is_new
    seen[0] = 1  # so that -1 is never new
    while end:
        start = max(end - numbering.tokens_per_block, 0)
        n_grams = (end - start) * width
        steps = numbering.curve + max(numbering.curve_size - (n_tokens - start), 0)
        for i in range(end - start):
            values[i] = min(<int32_t>(steps[i] * token_weights[start + i] + <float>0.5), UINT8_MAX)
        memcpy(block, terms + start * width, n_grams * sizeof(int32_t))
        memset(block + n_grams, 0xFF, 4 * sizeof(int32_t))
        is_new = see(block, (n_grams + 3) // 4 * 4, seen + 1)
        while is_new:
            i = lowest_bit(is_new)
            is_new &= is_new - 1
            first_kept -= 1
            terms[first_kept], emphasis[first_kept] = block[i], values[numbering.token_of_gram[i]]
        end = start
    forget(terms + first_kept, size - first_kept, seen + 1)
    return first_kept


cdef class TermMaker:
    """The compiled part of a TermIndex, which has checked the arguments."""

    def __cinit__(self, int width, int32_t first_negated, Py_ssize_t n_terms, curve):
        self.curve = np.asarray(np.append([curve[len(curve) - 1]] * BLOCK, curve[::-1]) * EMPHASIS_UNIT, np.float32)
        self.numbering.curve, self.numbering.curve_size = &self.curve[0], self.curve.shape[0]
        self.numbering.width, self.numbering.first_negated, self.numbering.n_terms = width, first_negated, n_terms
        self.numbering.tokens_per_block = BLOCK // width
        self.numbering.token_of_gram = [gram // width for gram in range(BLOCK)]

    def negate(self, int32_t[:, ::1] grams, const uint8_t[::1] flags):
        """Turn the grams of one text into the ids of its terms, in place."""
        if grams.shape[0]:
            negate(&self.numbering, &grams[0, 0], &flags[0], grams.shape[0])

    def rows(self, grams, token_offsets, const uint8_t[::1] flags, const float[::1] token_weights, int n_threads):
        """The offsets, terms and emphasis of the texts' rows. The terms take over the memory of `grams`."""
        all_terms, all_emphasis = grams.reshape(-1), np.empty(grams.size, np.uint8)
        row_offsets = np.zeros(len(token_offsets), np.int64)
        cdef int32_t[::1] terms = all_terms
        cdef uint8_t[::1] emphasis = all_emphasis
        cdef const int64_t[::1] starts = token_offsets
        cdef int64_t[::1] offsets = row_offsets
        cdef Py_ssize_t width = self.numbering.width, first, last, row, start, size
        cdef uint8_t* seen = NULL
        cdef int failures = 0
        n_threads = useful_threads(n_threads, grams.size, 0)
        for first, last in row_slices(token_offsets, SLICE * <int64_t>n_threads):
            with nogil, parallel(num_threads=n_threads):
                seen = new_seen(&self.numbering)
                for row in prange(first, last, schedule="guided"):
                    start, size = starts[row], starts[row + 1] - starts[row]
                    failures += seen == NULL
                    if seen and size:
                        negate(&self.numbering, &terms[start * width], &flags[start], size)
                        offsets[row + 1] = size * width - keep_last_uses(
                            &self.numbering, &terms[start * width], &emphasis[start * width], &token_weights[start],
                            size, seen,
                        )
                free(seen)
            if failures:
                raise MemoryError
            with nogil:  # close the gaps between the rows, and turn their sizes into offsets
                for row in range(first, last):
                    size = offsets[row + 1]
                    start = starts[row + 1] * width - size
                    if size:
                        memmove(&terms[offsets[row]], &terms[start], size * sizeof(int32_t))
                        memmove(&emphasis[offsets[row]], &emphasis[start], size)
                    offsets[row + 1] += offsets[row]
        size = offsets[offsets.shape[0] - 1]
        return row_offsets, all_terms[:size], all_emphasis[:size]


def renumber_terms(rows):
    """Number from 0, in place and in order, the terms that the rows hold. Returns their old ids and numbers of rows."""
    cdef int32_t[::1] terms = rows.terms
    cdef Py_ssize_t i
    if 16 * terms.shape[0] < rows.n_terms:  # sorting a few is quicker than a table of all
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
    cdef const float* vectors[256 + 4]
    cdef float[256 + 4] values
    cdef Py_ssize_t i = 0
    cdef int32_t row
    cdef int n, j, k
    cdef float length = 0
    memset(out, 0, words.size * sizeof(float))
    while i < size:
        n = 0
        while i < size and n < 256:  # gather the terms that have vectors, with no branch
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
