"""Turn a text's n-grams into a row of distinct terms, each with its emphasis."""

import numpy as np

from cython.parallel cimport prange, threadid
from libc.stdint cimport UINT8_MAX, UINT64_MAX, int64_t, uint64_t
from libc.string cimport memmove, memset

from sentifast.text._base cimport load_now, lowest_bit, prefetch
from sentifast.text._ngram_table cimport COLUMN_STEP, columns_bytes, columns_in
from sentifast.text._reader cimport NEGATED

from sentifast.runtime import row_slices
from sentifast.text._count import useful_threads


cdef enum:
    BLOCK = 64  # tokens whose terms are sifted together, with a bit for each
    SLICE = 1 << 22  # tokens or terms for each thread between two looks for Ctrl-C

EMPHASIS_UNIT = EMPHASIS_STEPS


cdef void negate(const Numbering* numbering, GramColumns columns, const uint8_t* flags) noexcept nogil:
    """Give each negated word of one text its second id, and drop the phrases that it starts."""
    cdef int32_t* grams = columns.grams
    cdef int32_t first_negated = numbering.first_negated, step
    cdef Py_ssize_t token, column
    for token in range(columns.n_tokens):
        step = first_negated & ~(grams[token] >> 31)  # an unknown word stays -1
        grams[token] += step & -<int32_t>(flags[token] & NEGATED != 0)
    for column in range(1, columns.width):
        grams = columns.grams + column * columns.stride + column  # by the token at which each phrase starts
        for token in range(columns.n_tokens - column):
            grams[token] |= -<int32_t>(flags[token] & NEGATED != 0)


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
    GramColumns columns,  # IN, after `negate`
    const float* token_weights,  # IN
    uint8_t* seen,  # a flag for -1 and then one for each term, which are clear before and after
    int32_t* terms,  # OUT, with room for all of the n-grams
    uint8_t* emphasis,  # OUT, beside them
    const uint8_t* table,  # whose row for each term is requested from memory meanwhile, or NULL
    Py_ssize_t row_bytes,
) noexcept nogil:
    """List a text's distinct terms and return their number. Each has the emphasis of its last use's last token."""
    cdef Py_ssize_t n_tokens = columns.n_tokens, start = (n_tokens - 1) // BLOCK * BLOCK, n_terms = 0, size, column, i
    cdef const int32_t* block
    cdef const float* steps
    cdef uint8_t[BLOCK] values
    cdef uint64_t is_new
    seen[0] = 1  # so that -1 is never new
    while start >= 0:
        size = min(n_tokens - start, <Py_ssize_t>BLOCK)
        steps = numbering.curve + max(numbering.curve_size - (n_tokens - start), 0)
        for i in range(size):
            values[i] = min(<int32_t>(steps[i] * token_weights[start + i] + <float>0.5), UINT8_MAX)
        for column in range(columns.width):
            block = columns.grams + column * columns.stride + start
            is_new = see(block, (size + 3) // 4 * 4, seen + 1)
            while is_new:
                i = lowest_bit(is_new)
                is_new &= is_new - 1
                prefetch(table + block[i] * row_bytes)
                terms[n_terms], emphasis[n_terms] = block[i], values[i]
                n_terms += 1
        start -= BLOCK
    forget(terms, n_terms, seen + 1)
    return n_terms


cdef GramColumns columns_of(const int32_t* grams, Py_ssize_t n_tokens, int width, uint8_t* memory) noexcept nogil:
    cdef GramColumns columns = columns_in(memory, n_tokens, width)
    cdef Py_ssize_t token, column
    for column in range(width):
        memset(columns.grams + (column + 1) * columns.stride - COLUMN_STEP, 0xFF, COLUMN_STEP * sizeof(int32_t))
        for token in range(n_tokens):
            columns.grams[column * columns.stride + token] = grams[token * width + column]
    return columns


cdef class TermMaker:
    """The compiled part of a TermIndex, which has checked the arguments."""

    def __cinit__(self, int width, int32_t first_negated, Py_ssize_t n_terms, curve):
        level = np.full(BLOCK, curve[len(curve) - 1])
        self.curve = np.asarray(np.append(level, curve[::-1]) * EMPHASIS_UNIT, np.float32)
        self.numbering = Numbering(width, first_negated, n_terms, &self.curve[0], self.curve.shape[0])

    def negate(self, int32_t[:, ::1] columns, const uint8_t[::1] flags):
        """Turn the transposed `grams` of one text into the ids of its terms, in place."""
        cdef Py_ssize_t n_tokens = columns.shape[1]
        if n_tokens:
            negate(&self.numbering, GramColumns(&columns[0, 0], n_tokens, n_tokens, columns.shape[0]), &flags[0])

    def rows(self, grams, token_offsets, const uint8_t[::1] flags, const float[::1] token_weights, int n_threads):
        """The offsets, terms and emphasis of the texts' rows. The terms take over the memory of `grams`."""
        all_terms, all_emphasis = grams.reshape(-1), np.empty(grams.size, np.uint8)
        row_offsets = np.zeros(len(token_offsets), np.int64)
        cdef int32_t[::1] terms = all_terms
        cdef uint8_t[::1] emphasis = all_emphasis
        cdef const int64_t[::1] starts = token_offsets
        cdef int64_t[::1] offsets = row_offsets
        cdef Py_ssize_t width = self.numbering.width, longest = np.diff(token_offsets).max(initial=0)
        cdef Py_ssize_t first, last, row, start, size
        n_threads = useful_threads(n_threads, grams.size, longest * width)
        cdef uint8_t[:, ::1] scratch = np.empty((n_threads, columns_bytes(longest, width)), np.uint8)
        cdef uint8_t[:, ::1] seen = np.zeros((n_threads, self.numbering.n_terms + 1), np.uint8)
        cdef GramColumns columns
        for first, last in row_slices(token_offsets, SLICE * <int64_t>n_threads):
            for row in prange(first, last, nogil=True, schedule="guided", num_threads=n_threads):
                start, size = starts[row], starts[row + 1] - starts[row]
                if size:
                    columns = columns_of(&terms[start * width], size, width, &scratch[threadid(), 0])
                    negate(&self.numbering, columns, &flags[start])
                    offsets[row + 1] = keep_last_uses(
                        &self.numbering, columns, &token_weights[start], &seen[threadid(), 0],
                        &terms[start * width], &emphasis[start * width], NULL, 0,
                    )
            with nogil:  # close the gaps between the rows, and turn their sizes into offsets
                for row in range(first, last):
                    start, size = starts[row] * width, offsets[row + 1]
                    if size:
                        memmove(&terms[offsets[row]], &terms[start], size * sizeof(int32_t))
                        memmove(&emphasis[offsets[row]], &emphasis[start], size)
                    offsets[row + 1] += offsets[row]
        size = offsets[offsets.shape[0] - 1]
        return row_offsets, all_terms[:size], all_emphasis[:size]
