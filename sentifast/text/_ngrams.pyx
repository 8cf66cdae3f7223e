"""Number the n-grams of a corpus, and find them again in other documents.

An n-gram is the pair of its prefix, which is a word or a shorter n-gram, and its last word. All share one range of
ids, words first. Both jobs fill `grams`, in which grams[t, n - 1] is the n-gram that ends at token t, or -1.
"""

import numpy as np

from cpython.exc cimport PyErr_CheckSignals
from cython.parallel cimport prange, threadid
from libc.stdint cimport INT32_MAX, int64_t, uint8_t, uint32_t

from sentifast.text._base cimport mix, prefetch

from sentifast.runtime import row_slices
from sentifast.text._count import useful_threads


cdef enum:
    BATCH = 512
    AHEAD = 24  # places requested from memory before the first is read
    SLICE = 1 << 22  # tokens between two looks for Ctrl-C

cdef struct Level:  # the n-grams of one length
    int32_t* grams  # that length's column
    int width
    const int64_t* offsets
    int32_t first_prefix
    int32_t* items  # last words grouped by prefix, and later their numbers within the group

cdef enum Pass:
    COUNT, SCATTER, COLLECT


cdef inline void visit(
    Level level, Py_ssize_t first, Py_ssize_t last, Pass action, uint32_t* cursors, const int32_t* first_ids, int column
) noexcept nogil:
    """One pass of a counting sort by prefix. COLLECT retraces SCATTER, so no positions need to be stored."""
    cdef int32_t* grams[BATCH]
    cdef int32_t[BATCH] prefixes
    cdef int32_t* items[BATCH]
    cdef Py_ssize_t row, token
    cdef int32_t* here
    cdef int n, i
    for row in range(first, last):
        token = level.offsets[row] + 1
        while token < level.offsets[row + 1]:
            n = 0
            while token < level.offsets[row + 1] and n < BATCH:
                grams[n] = here = level.grams + token * level.width
                prefixes[n] = (here - level.width - 1)[0] - level.first_prefix
                n += ((here - level.width - 1)[0] | (here - 1)[0]) >= 0  # none is more frequent than its parts
                token += 1
            for i in range(n):
                items[i] = level.items + cursors[prefixes[i]]
                cursors[prefixes[i]] += 1
            for i in range(n if action == SCATTER else 0):
                prefetch(items[min(i + AHEAD, n - 1)])
                items[i][0] = (grams[i] - column)[0]
            for i in range(n if action == COLLECT else 0):
                grams[i][0] = (first_ids[prefixes[i]] + items[i][0]) | (items[i][0] >> 31)


cdef int32_t number_group(
    int32_t* items, Py_ssize_t size, int32_t min_count, int32_t* marks, int32_t* kept
) noexcept nogil:
    """Replace each last word by its rank among the frequent ones, which go to `kept`. Leaves `marks` all zero."""
    cdef Py_ssize_t i
    cdef int32_t n_kept = 0, word, mark
    for i in range(size):
        word = items[i]
        mark = marks[word] + 1
        marks[word] = mark
        kept[n_kept] = word
        n_kept += mark == min_count
    for i in range(n_kept):
        marks[kept[i]] = ~i
    for i in range(size):
        word = items[i]
        mark = marks[word]
        items[i] = max(~mark, -1)
        marks[word] = min(mark, 0)
    for i in range(n_kept):
        marks[kept[i]] = 0
    return n_kept


cdef run_pass(Level level, bounds, Pass action, uint32_t[:, ::1] cursors, const int32_t* first_ids, int column):
    cdef const int64_t[:, ::1] rows = bounds
    cdef int step, part, n_parts = rows.shape[0]
    for step in range(rows.shape[1] - 1):
        for part in prange(n_parts, nogil=True, num_threads=n_parts):
            visit(level, rows[part, step], rows[part, step + 1], action, &cursors[part, 0], first_ids, column)
        PyErr_CheckSignals()


def number_level(
    int32_t[:, ::1] grams, offsets, int column,
    int n_words, int first_prefix, int first_id, int min_count, int n_threads,
):
    """Number from `first_id` the n-grams of `column`, whose prefixes have ids from `first_prefix` up to that.

    The column must hold -1. Returns the prefix and the last word of each n-gram seen at least `min_count` times.
    """
    cdef Py_ssize_t n_tokens = grams.shape[0], n_prefixes = first_id - first_prefix, group, first, last
    if n_tokens == 0 or n_prefixes == 0:
        return np.empty(0, np.int32), np.empty(0, np.int32)
    cdef const int64_t[::1] offset_view = offsets
    cdef int32_t[::1] items = np.empty(n_tokens, np.int32)
    cdef Level level = Level(&grams[0, column], grams.shape[1], &offset_view[0], first_prefix, &items[0])

    # Each part is one run of rows, walked in steps.
    n_parts = useful_threads(n_threads, n_tokens, 2 * n_prefixes)
    n_steps = n_tokens // (n_parts * SLICE) + 1
    cuts = offsets.searchsorted(np.arange(n_parts * n_steps + 1) * n_tokens // (n_parts * n_steps))
    bounds = cuts[n_steps * np.arange(n_parts)[:, None] + np.arange(n_steps + 1)]
    cursor_array = np.zeros((n_parts, n_prefixes), np.uint32)
    run_pass(level, bounds, COUNT, cursor_array, NULL, column)
    start_array = np.zeros(n_prefixes + 1, np.int64)
    cdef int64_t[::1] starts = start_array
    cdef uint32_t[:, ::1] cursors = cursor_array
    cdef uint32_t total = 0
    cdef Py_ssize_t part
    for group in range(n_prefixes):
        for part in range(cursors.shape[0]):
            cursors[part, group], total = total, total + cursors[part, group]
        starts[group + 1] = total
    run_pass(level, bounds, SCATTER, cursor_array.copy(), NULL, column)

    n_threads = useful_threads(n_threads, n_tokens, n_words)
    cdef int32_t[:, ::1] marks = np.zeros((n_threads, n_words), np.int32)
    cdef int32_t[::1] kept = np.empty(total + 1, np.int32)
    size_array = np.empty(n_prefixes, np.int32)
    cdef int32_t[::1] sizes = size_array
    for first, last in row_slices(start_array):
        for group in prange(first, last, nogil=True, schedule="dynamic", chunksize=16, num_threads=n_threads):
            sizes[group] = number_group(
                level.items + starts[group], starts[group + 1] - starts[group], min_count,
                &marks[threadid(), 0], &kept[starts[group]],
            )

    cdef Py_ssize_t n_grams = size_array.sum(dtype=np.int64), done = 0, i
    if first_id + n_grams > INT32_MAX - 128:
        raise ValueError("these texts have more than 2 billion distinct n-grams, which is the limit")
    result = np.empty(n_grams, np.int32), np.empty(n_grams, np.int32)
    cdef int32_t[::1] prefixes = result[0], last_words = result[1]
    with nogil:
        for group in range(n_prefixes):
            for i in range(sizes[group]):
                prefixes[done + i] = first_prefix + group
                last_words[done + i] = kept[starts[group] + i]
            sizes[group], done = first_id + done, done + sizes[group]
    run_pass(level, bounds, COLLECT, cursor_array, &sizes[0], column)
    return result


def start_grams(const int32_t[::1] ids, uint32_t n_words, int width, int n_threads):
    """A `grams` array that holds the words alone."""
    result = np.empty((ids.shape[0], width), np.int32)
    cdef int32_t[:, ::1] grams = result
    cdef Py_ssize_t token, column
    n_threads = useful_threads(n_threads, ids.shape[0], 0)
    for token in prange(ids.shape[0], nogil=True, num_threads=n_threads):
        grams[token, 0] = ids[token] if <uint32_t>ids[token] < n_words else -1
        for column in range(1, width):
            grams[token, column] = -1
    return result


cdef inline uint64_t pair_of(int32_t prefix, int32_t word) noexcept nogil:
    return <uint64_t><uint32_t>prefix << 32 | <uint32_t>word


cdef inline Bucket* home(Links links, uint64_t pair) noexcept nogil:
    return links.buckets + ((mix(pair) >> 32) * links.size >> 32)


cdef inline Bucket* following(Links links, Bucket* bucket) noexcept nogil:
    return bucket + 1 if bucket + 1 < links.buckets + links.size else links.buckets


cdef inline int32_t find_pair(Links links, Bucket* bucket, uint64_t pair) noexcept nogil:
    """The n-gram's id, or -1. The whole bucket is compared, since a branch for each place would be mispredicted."""
    cdef int32_t gram = 0
    cdef int i
    while True:
        for i in range(BUCKET):
            gram |= bucket.grams[i] & -<int32_t>(bucket.pairs[i] == pair)
        if gram | (bucket.arrivals <= BUCKET):
            return gram - (gram == 0)
        bucket = following(links, bucket)


cdef void find_grams(Links links, int32_t* grams, Py_ssize_t n_tokens, int width) noexcept nogil:
    """Fill in the longer n-grams of one document, whose other columns hold -1."""
    cdef int32_t* rows[BATCH]
    cdef Bucket* homes[BATCH]
    cdef uint64_t[BATCH] pairs
    cdef Py_ssize_t token
    cdef int32_t* row
    cdef int column, n, i
    for column in range(1, width):
        token = column
        while token < n_tokens:
            n = 0
            while token < n_tokens and n < BATCH:
                rows[n] = row = grams + token * width
                pairs[n] = pair_of(row[column - 1 - width], row[0])
                n += (row[column - 1 - width] | row[column - 1]) >= 0
                token += 1
            for i in range(n + AHEAD):
                if i < n:
                    homes[i] = home(links, pairs[i])
                    prefetch(homes[i])
                if i >= AHEAD:
                    rows[i - AHEAD][column] = find_pair(links, homes[i - AHEAD], pairs[i - AHEAD])


cdef class NgramTable:
    """A hash table from prefixes[i] and last_words[i] to the id n_words + i."""

    def __cinit__(self, const int32_t[::1] prefixes, const int32_t[::1] last_words, int32_t n_words):
        cdef Py_ssize_t n_grams = min(prefixes.shape[0], last_words.shape[0]), size = 2 * n_grams // BUCKET + 1, i
        self.memory = np.zeros((size + 1) * sizeof(Bucket), np.uint8)
        cdef uint8_t[::1] memory = self.memory
        cdef Links links = Links(<Bucket*>&memory[-<size_t>&memory[0] % sizeof(Bucket)], size)
        cdef Bucket* bucket
        with nogil:
            for i in range(n_grams):
                if i + AHEAD < n_grams:
                    prefetch(home(links, pair_of(prefixes[i + AHEAD], last_words[i + AHEAD])))
                bucket = home(links, pair_of(prefixes[i], last_words[i]))
                if find_pair(links, bucket, pair_of(prefixes[i], last_words[i])) >= 0:
                    raise ValueError("an n-gram is listed twice")
                while bucket.arrivals >= BUCKET:
                    bucket.arrivals = BUCKET + 1
                    bucket = following(links, bucket)
                bucket.pairs[bucket.arrivals] = pair_of(prefixes[i], last_words[i])
                bucket.grams[bucket.arrivals] = n_words + i
                bucket.arrivals += 1
        self.links = links

    def find(self, int32_t[:, ::1] grams, offsets, int n_threads):
        """Complete an array from start_grams."""
        cdef const int64_t[::1] ends = offsets
        cdef Py_ssize_t first, last, row
        n_threads = useful_threads(n_threads, grams.shape[0], 0)
        for first, last in row_slices(offsets, SLICE * <int64_t>n_threads):
            for row in prange(first, last, nogil=True, schedule="guided", num_threads=n_threads):
                if ends[row + 1] > ends[row]:
                    find_grams(self.links, &grams[ends[row], 0], ends[row + 1] - ends[row], grams.shape[1])
