"""Count word ids, for a whole corpus and row by row.

Ids and columns that are out of range are skipped here, so only the offsets need checking beforehand.
"""

import numpy as np

from cython.parallel cimport prange, threadid
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint32_t, uint64_t
from libc.stdlib cimport qsort
from libc.string cimport memcpy

from sentifast.text._base cimport lowest_bit

from sentifast.runtime import even_slices, row_slices


cdef enum:
    MIN_WORK = 1 << 14  # tokens that make a second thread worth waking
    # With this many columns for each token, and few tokens, sorting costs less than clearing scratch memory.
    SORT_COLUMNS = 64
    MAX_SORTED = 1 << 20
    # Entries after each thread's scratch, so that no two threads share a cache line.
    COUNT_PADDING = 32
    BIT_PADDING = 18

cdef struct Columns:
    const int32_t* of_id
    uint32_t n_ids
    uint32_t size  # also the column of all that is skipped


cpdef int useful_threads(int n_threads, Py_ssize_t n_tokens, Py_ssize_t scratch) noexcept:
    """No more threads than keep their scratch memory smaller than the input."""
    return max(1, min(<Py_ssize_t>n_threads, n_tokens // max(scratch, <Py_ssize_t>MIN_WORK)))


def frequencies(const int32_t[::1] ids, uint32_t n_words, int n_threads):
    cdef Py_ssize_t n_ids = ids.shape[0], first, last, size, i
    cdef int n_parts = useful_threads(n_threads, n_ids, 8 * <Py_ssize_t>n_words), part
    result = np.zeros((n_parts, n_words + 1), np.int64)
    cdef int64_t[:, ::1] totals = result
    for first, last in even_slices(n_ids):
        size = last - first
        for part in prange(n_parts, nogil=True, num_threads=n_parts):
            for i in range(first + size * part // n_parts, first + size * (part + 1) // n_parts):
                totals[part, min(<uint32_t>ids[i], n_words)] += 1
    return result[:, :n_words].sum(axis=0)


def gather(const int32_t[::1] ids, const int64_t[::1] starts, const int64_t[::1] offsets):
    """Row i of the result, from offsets[i] to offsets[i + 1], is copied from ids[starts[i]:]."""
    cdef Py_ssize_t row
    result = np.empty(offsets[starts.shape[0]], np.int32)
    cdef int32_t[::1] out = result
    with nogil:
        for row in range(starts.shape[0]):
            if offsets[row + 1] > offsets[row]:
                memcpy(&out[offsets[row]], &ids[starts[row]], (offsets[row + 1] - offsets[row]) * sizeof(int32_t))
    return result


cdef inline uint32_t column_of(Columns columns, uint32_t word) noexcept nogil:
    if columns.of_id == NULL:
        return min(word, columns.size)
    return min(<uint32_t>columns.of_id[word], columns.size) if word < columns.n_ids else columns.size


cdef int64_t count_distinct(
    const int32_t* ids, Py_ssize_t n_ids, Columns columns, uint32_t* last_seen, uint32_t stamp
) noexcept nogil:
    cdef int64_t distinct = 0
    cdef Py_ssize_t i
    cdef uint32_t column
    last_seen[columns.size] = stamp
    for i in range(n_ids):
        column = column_of(columns, ids[i])
        distinct += last_seen[column] != stamp
        last_seen[column] = stamp
    return distinct


cdef void count_row(
    const int32_t* ids, Py_ssize_t n_ids, Columns columns,
    uint32_t* counts, uint64_t* used, int32_t* indices, float* data,
) noexcept nogil:
    """`used` has a bit for each column, then a bit for each 64 of those. Walking them sorts, and clears the scratch."""
    cdef Py_ssize_t n_words = columns.size // 64 + 1, n = 0, i, word
    cdef uint64_t* summary = used + n_words
    cdef uint64_t bits, rest
    cdef uint32_t column
    for i in range(n_ids):
        column = column_of(columns, ids[i])
        counts[column] += 1
        used[column >> 6] |= <uint64_t>1 << (column & 63)
        summary[column >> 12] |= <uint64_t>1 << (column >> 6 & 63)
    used[columns.size >> 6] &= ~(<uint64_t>1 << (columns.size & 63))
    for i in range(n_words // 64 + 1):
        rest = summary[i]
        summary[i] = 0
        while rest:
            word = 64 * i + lowest_bit(rest)
            rest &= rest - 1
            bits = used[word]
            used[word] = 0
            while bits:
                indices[n] = 64 * word + lowest_bit(bits)
                bits &= bits - 1
                n += 1
    for i in range(n):
        data[i] = counts[indices[i]]
        counts[indices[i]] = 0


cdef int compare(const void* a, const void* b) noexcept nogil:
    return ((<uint32_t*>a)[0] > (<uint32_t*>b)[0]) - ((<uint32_t*>a)[0] < (<uint32_t*>b)[0])


cdef count_by_sorting(const int32_t* ids, const int64_t[::1] offsets, Columns columns):
    """For inputs so small that scratch memory for each column would cost more than the work."""
    cdef Py_ssize_t n_rows = offsets.shape[0] - 1, n = 0, row, i, size
    arrays = np.empty(offsets[n_rows] + 1, "f4"), np.empty(offsets[n_rows] + 1, "i4"), np.zeros(n_rows + 1, "i4")
    cdef float[::1] data = arrays[0]
    cdef int32_t[::1] indices = arrays[1], indptr = arrays[2]
    cdef int32_t* row_columns
    for row in range(n_rows):
        row_columns, size = &indices[n], 0
        for i in range(offsets[row], offsets[row + 1]):
            row_columns[size] = column_of(columns, ids[i])
            size += <uint32_t>row_columns[size] < columns.size
        qsort(row_columns, size, sizeof(int32_t), compare)
        for i in range(size):
            if i == 0 or row_columns[i] != indices[n - 1]:
                indices[n], data[n] = row_columns[i], 0
                n += 1
            data[n - 1] += 1
        indptr[row + 1] = n
    return arrays[0][:n], arrays[1][:n], arrays[2]


def count_rows(const int32_t[::1] id_view, offset_array, const int32_t[::1] of_id, uint32_t n_columns, int n_threads):
    """The data, indices and indptr of a sorted CSR matrix. With `of_id` None, each id is its own column."""
    cdef const int64_t[::1] offsets = offset_array
    cdef Py_ssize_t n_rows = offsets.shape[0] - 1, n_ids = id_view.shape[0], first, last, row
    cdef const int32_t* ids = &id_view[0] if n_ids else NULL
    cdef Columns columns = Columns(NULL, 0, n_columns)
    if of_id is not None:
        columns = Columns(&of_id[0], of_id.shape[0], n_columns) if of_id.shape[0] else Columns(NULL, 0, 0)
    if n_ids < min(n_columns // SORT_COLUMNS, <uint32_t>MAX_SORTED):
        return count_by_sorting(ids, offsets, columns)

    n_threads = useful_threads(n_threads, n_ids, n_columns)
    scratch = np.zeros((n_threads, n_columns + COUNT_PADDING), np.uint32)
    cdef uint32_t[:, ::1] counts = scratch
    cdef uint64_t[:, ::1] used = np.zeros((n_threads, n_columns // 64 + n_columns // 4096 + BIT_PADDING), np.uint64)
    indptr_array = np.zeros(n_rows + 1, np.int64)
    cdef int64_t[::1] indptr = indptr_array
    for first, last in row_slices(offset_array):
        for row in prange(first, last, nogil=True, schedule="guided", num_threads=n_threads):
            indptr[row + 1] = count_distinct(
                ids + offsets[row], offsets[row + 1] - offsets[row], columns, &counts[threadid(), 0], row + 1
            )
    indptr_array.cumsum(out=indptr_array)
    scratch.fill(0)

    cdef Py_ssize_t size = indptr[n_rows]
    data_array, index_array = np.empty(size + 1, np.float32), np.empty(size + 1, np.int32)
    cdef float[::1] data = data_array
    cdef int32_t[::1] indices = index_array
    for first, last in row_slices(offset_array):
        for row in prange(first, last, nogil=True, schedule="guided", num_threads=n_threads):
            count_row(
                ids + offsets[row], offsets[row + 1] - offsets[row], columns,
                &counts[threadid(), 0], &used[threadid(), 0], &indices[indptr[row]], &data[indptr[row]],
            )
    # SciPy would widen the indices to match a wide indptr.
    return data_array[:size], index_array[:size], indptr_array.astype(np.int32) if size <= INT32_MAX else indptr_array
