"""Number the n-grams of a corpus.

An n-gram is the pair of its prefix, which is a word or a shorter n-gram, and its last word. All share one range of
ids, words first. Documents become a `grams` array, in which grams[t, n - 1] is the n-gram that ends at token t,
or -1.
"""

import numpy as np

from cpython.exc cimport PyErr_CheckSignals
from cython.parallel cimport prange, threadid
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint32_t
from libc.string cimport memset

from sentifast.text._base cimport load_now, prefetch

from sentifast.runtime import row_slices
from sentifast.text._count import useful_threads


cdef enum:
    BATCH = 512
    AHEAD = 24  # places requested from memory before the first is read
    SLICE = 1 << 22  # tokens between two looks for Ctrl-C
    SPARE_IDS = 128  # so that counting can round the number of ids up to whole blocks

cdef struct Level:  # the n-grams of one length, which a counting sort groups by their prefix
    int32_t* grams  # that length's column; between two passes it holds each token's place in `items`
    int width
    int column
    const int64_t* offsets
    int32_t first_prefix
    int32_t n_groups  # one for each prefix; one more takes the tokens at which no n-gram can end
    int32_t* items  # last words by group, and later their numbers within the group
    const int32_t* first_ids  # of each group's n-grams

cdef enum Pass:
    COUNT, SCATTER, COLLECT


cdef inline void take_places(int32_t* groups, Py_ssize_t size, uint32_t* cursors) noexcept nogil:
    """Replace each group by its cursor, which moves on."""
    cdef Py_ssize_t i, a, b, c, d
    for i in range(0, size - 3, 4):
        a, b, c, d = groups[i], groups[i + 1], groups[i + 2], groups[i + 3]
        load_now(a, b, c, d)
        groups[i], cursors[a] = cursors[a], cursors[a] + 1
        groups[i + 1], cursors[b] = cursors[b], cursors[b] + 1
        groups[i + 2], cursors[c] = cursors[c], cursors[c] + 1
        groups[i + 3], cursors[d] = cursors[d], cursors[d] + 1
    for i in range(size - size % 4, size):
        a = groups[i]
        groups[i], cursors[a] = cursors[a], cursors[a] + 1


cdef void distribute(Level level, Py_ssize_t first, Py_ssize_t last, Pass action, uint32_t* cursors) noexcept nogil:
    """Count the tokens of these rows by group, or put their words in their places."""
    cdef int32_t[BATCH] places
    cdef Py_ssize_t start = max(level.offsets[first], 1), end = level.offsets[last], row = first, size, i
    cdef int32_t* here
    cdef int32_t prefix
    cdef uint32_t group
    while start < end:
        size = min(<Py_ssize_t>BATCH, end - start)
        for i in range(size):
            here = level.grams + (start + i) * level.width
            prefix = (here - level.width - 1)[0]
            # No n-gram is more frequent than its parts. If either is -1, all bits are set, and the last group takes it.
            group = (prefix - level.first_prefix) | ((prefix | (here - 1)[0]) >> 31)
            places[i] = min(group, <uint32_t>level.n_groups)
        while row < last and level.offsets[row] < start + size:
            if level.offsets[row] >= start:
                places[level.offsets[row] - start] = level.n_groups
            row += 1
        take_places(places, size, cursors)
        if action == SCATTER:
            for i in range(size):
                prefetch(level.items + places[i])
                level.grams[(start + i) * level.width] = places[i]
            for i in range(size):
                level.items[places[i]] = level.grams[(start + i) * level.width - level.column]
        start += size


cdef void collect(Level level, Py_ssize_t first, Py_ssize_t last) noexcept nogil:
    """Turn each token's place into its n-gram's id, or -1."""
    cdef Py_ssize_t start = max(level.offsets[first], 1), end = level.offsets[last], token
    cdef int32_t* here
    cdef int32_t number, group
    for token in range(start, end):
        prefetch(level.items + level.grams[min(token + AHEAD, end - 1) * level.width])
        here = level.grams + token * level.width
        number, group = level.items[here[0]], max((here - level.width - 1)[0] - level.first_prefix, 0)
        here[0] = (level.first_ids[group] + number) | (number >> 31)


cdef inline int32_t mark(Py_ssize_t word, int32_t min_count, int32_t* marks, int32_t* kept, int32_t n) noexcept nogil:
    marks[word] += 1
    if marks[word] != min_count:
        return n
    kept[n] = word
    return n + 1


cdef inline int32_t rank(Py_ssize_t word, int32_t* marks) noexcept nogil:
    cdef int32_t found = marks[word]
    marks[word] = min(found, 0)
    return max(~found, -1)


cdef int32_t number_group(
    int32_t* items, Py_ssize_t size, int32_t min_count, int32_t* marks, int32_t* kept
) noexcept nogil:
    """Replace each last word by its rank among the frequent ones, which go to `kept`. Leaves `marks` all zero."""
    cdef Py_ssize_t whole = size - size % 4, i, a, b, c, d
    cdef int32_t n_kept = 0
    if size < min_count:
        memset(items, 0xFF, size * sizeof(int32_t))
        return 0
    for i in range(0, whole, 4):
        a, b, c, d = items[i], items[i + 1], items[i + 2], items[i + 3]
        load_now(a, b, c, d)
        n_kept = mark(a, min_count, marks, kept, n_kept)
        n_kept = mark(b, min_count, marks, kept, n_kept)
        n_kept = mark(c, min_count, marks, kept, n_kept)
        n_kept = mark(d, min_count, marks, kept, n_kept)
    for i in range(whole, size):
        n_kept = mark(items[i], min_count, marks, kept, n_kept)
    for i in range(n_kept):
        marks[kept[i]] = ~i
    for i in range(0, whole, 4):
        a, b, c, d = items[i], items[i + 1], items[i + 2], items[i + 3]
        load_now(a, b, c, d)
        items[i], items[i + 1] = rank(a, marks), rank(b, marks)
        items[i + 2], items[i + 3] = rank(c, marks), rank(d, marks)
    for i in range(whole, size):
        items[i] = rank(items[i], marks)
    for i in range(n_kept):
        marks[kept[i]] = 0
    return n_kept


cdef run_pass(Level level, bounds, Pass action, uint32_t[:, ::1] cursors):
    cdef const int64_t[:, ::1] rows = bounds
    cdef int step, part, n_parts = rows.shape[0]
    for step in range(rows.shape[1] - 1):
        for part in prange(n_parts, nogil=True, num_threads=n_parts):
            if action == COLLECT:
                collect(level, rows[part, step], rows[part, step + 1])
            else:
                distribute(level, rows[part, step], rows[part, step + 1], action, &cursors[part, 0])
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
    item_array = np.empty(n_tokens, np.int32)
    cdef int32_t[::1] items = item_array
    cdef Level level = Level(
        &grams[0, column], grams.shape[1], column, &offset_view[0], first_prefix, n_prefixes, &items[0], NULL
    )

    # Each part is one run of rows, walked in steps.
    n_parts = useful_threads(n_threads, n_tokens, 2 * n_prefixes)
    n_steps = n_tokens // (n_parts * SLICE) + 1
    cuts = offsets.searchsorted(np.arange(n_parts * n_steps + 1) * n_tokens // (n_parts * n_steps))
    bounds = cuts[n_steps * np.arange(n_parts)[:, None] + np.arange(n_steps + 1)]
    cursor_array = np.zeros((n_parts, n_prefixes + 1), np.uint32)
    run_pass(level, bounds, COUNT, cursor_array)
    start_array = np.zeros(n_prefixes + 2, np.int64)
    cdef int64_t[::1] starts = start_array
    cdef uint32_t[:, ::1] cursors = cursor_array
    cdef uint32_t total = 0
    cdef Py_ssize_t part
    for group in range(n_prefixes + 1):
        for part in range(cursors.shape[0]):
            cursors[part, group], total = total, total + cursors[part, group]
        starts[group + 1] = total
    run_pass(level, bounds, SCATTER, cursor_array)
    item_array[starts[n_prefixes]:] = -1

    n_threads = useful_threads(n_threads, n_tokens, n_words)
    cdef int32_t[:, ::1] marks = np.zeros((n_threads, n_words), np.int32)
    cdef int32_t[::1] kept = np.empty(total + 1, np.int32)
    size_array = np.empty(n_prefixes, np.int32)
    cdef int32_t[::1] sizes = size_array
    for first, last in row_slices(start_array[:n_prefixes + 1]):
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
    level.first_ids = &sizes[0]
    run_pass(level, bounds, COLLECT, cursor_array)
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
