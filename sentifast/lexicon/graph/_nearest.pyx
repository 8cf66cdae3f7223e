"""The largest values of each row, in one pass."""

from libc.stdint cimport int32_t

cdef enum:
    RUN = 32


def largest(const float[:, ::1] values, int32_t[:, ::1] columns, float[:, ::1] best):
    """Put each row's k largest positive values into `best` (rows, k), which starts as zeros, and their `columns`."""
    cdef Py_ssize_t row
    with nogil:
        for row in range(values.shape[0]):
            scan(&values[row, 0], values.shape[1], &columns[row, 0], &best[row, 0], best.shape[1])


cdef void scan(const float *values, Py_ssize_t n, int32_t *columns, float *best, Py_ssize_t k) noexcept nogil:
    """`best` is a heap with its least value first."""
    cdef Py_ssize_t run, first, column, place, child
    cdef int any_better
    cdef float least
    for run in range((n + RUN - 1) // RUN):
        first = run * RUN
        if first + RUN <= n:  # most runs hold nothing new, which vector instructions find out at once
            any_better, least = 0, best[0]
            for column in range(RUN):
                any_better += values[first + column] > least
            if not any_better:
                continue
        for column in range(first, min(first + RUN, n)):
            if values[column] > best[0]:
                place, child = 0, 1
                while child < k:
                    child += child + 1 < k and best[child + 1] < best[child]
                    if best[child] >= values[column]:
                        break
                    best[place], columns[place] = best[child], columns[child]
                    place, child = child, 2 * child + 1
                best[place], columns[place] = values[column], column
