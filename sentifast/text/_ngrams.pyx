"""Number the n-grams of a corpus.

An n-gram is the pair of its prefix, which is a word or a shorter n-gram, and its last word. All share one range of
ids, words first. Documents become a `grams` array, in which grams[t, n - 1] is the n-gram that ends at token t,
or -1.
"""

import numpy as np

from cpython.exc cimport PyErr_CheckSignals
from cython.parallel cimport prange, threadid
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint32_t

from sentifast.text._base cimport prefetch

from sentifast.runtime import row_slices
from sentifast.text._count import useful_threads


cdef enum:
    BATCH = 512
    AHEAD = 24  # places requested from memory before the first is read
    SLICE = 1 << 22  # tokens between two looks for Ctrl-C
    SPARE_IDS = 128  # so that counting can round the number of ids up to whole blocks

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
    if first_id + n_grams > INT32_MAX - SPARE_IDS:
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
