"""Colouring, reordering and in-place mean-field sweeps of a sparse symmetric matrix."""

from cython.parallel cimport prange
from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.string cimport memset

cdef extern from * nogil:
    """
    #define SF_SOURCE "spin_tile.h"
    #include "dispatch.h"
    #define spin_block(isa, ...) SF_CHOOSE(isa, spin_block)(__VA_ARGS__)
    #define spin_check(isa, ...) SF_CHOOSE(isa, spin_check)(__VA_ARGS__)
    #define spin_product(isa, ...) SF_CHOOSE(isa, spin_product)(__VA_ARGS__)
    """
    ctypedef struct sf_spin_problem:
        const int64_t *indptr
        const int32_t *indices
        const float *weights
        const float *modes
        const float *reaction
        const float *field
        const float *beta
        const float *step
        float *spins
        int64_t n_spins, n_modes, width
    void spin_block(int isa, const sf_spin_problem *problem, int64_t first, int64_t last, float *sums)
    void spin_product(int isa, const sf_spin_problem *problem, int64_t first, int64_t last, float *out)
    void spin_check(int isa, const sf_spin_problem *problem, int64_t first, int64_t last, double *checks)
    void __builtin_prefetch(const void *address)
    enum: SF_SPIN_GROUPS

MAX_REGISTERS = SF_SPIN_GROUPS


def colour(
    const int64_t[::1] indptr, const int32_t[::1] indices, int32_t[::1] colours, int32_t[::1] taken,
    int64_t first, int64_t last,
):
    """Give each of the rows first..last the lowest colour that no neighbour has; False if an index is out of range.

    Colours count from 1, and `colours` (N,) and the scratch `taken` (N + 2,) start as zeros.
    """
    cdef int64_t row, link
    cdef int32_t free
    cdef uint32_t column, n = colours.shape[0]
    with nogil:
        for row in range(first, last):
            for link in range(indptr[row], indptr[row + 1]):
                column = indices[link]
                if column >= n:
                    with gil:
                        return False
                taken[colours[column]] = row + 1
            free = 1
            while taken[free] == row + 1:
                free += 1
            colours[row] = free
    return True


def join(const int64_t[::1] indptr, const int32_t[::1] indices, int32_t[::1] parents, int64_t first, int64_t last):
    """Merge the sets that the links of rows first..last join. `parents` starts as 0..N and only ever falls."""
    cdef int64_t row, link
    cdef int32_t own, other
    with nogil:
        for row in range(first, last):
            own = root(&parents[0], row)
            for link in range(indptr[row], indptr[row + 1]):
                if 0 <= indices[link] < row:
                    other = root(&parents[0], indices[link])
                    parents[max(own, other)] = min(own, other)
                    own = min(own, other)


cdef inline int32_t root(int32_t *parents, int32_t node) noexcept nogil:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


cdef sf_spin_problem links(const int64_t[::1] indptr, const int32_t[::1] indices, const float[::1] weights):
    cdef sf_spin_problem problem
    memset(&problem, 0, sizeof(problem))
    problem.indptr = &indptr[0]
    problem.indices = &indices[0] if indices.shape[0] else NULL
    problem.weights = &weights[0] if weights.shape[0] else NULL
    problem.n_spins = indptr.shape[0] - 1
    return problem


def reorder(
    const int64_t[::1] indptr, const int32_t[::1] indices, const float[::1] weights, const int64_t[::1] order,
    const int32_t[::1] position, const int64_t[::1] new_indptr, int32_t[::1] new_indices, float[::1] new_weights,
    const int64_t[::1] blocks, double[:, ::1] checks, int isa, int n_threads,
):
    """Copy the rows of these blocks in their new order and numbering, and fill a row of `checks` for each block."""
    cdef sf_spin_problem old = links(indptr, indices, weights), new = links(new_indptr, new_indices, new_weights)
    cdef int64_t block
    for block in prange(blocks.shape[0] - 1, nogil=True, num_threads=n_threads, schedule="static"):
        copy_rows(&old, &new, &order[0], &position[0], blocks[block], blocks[block + 1])
        spin_check(isa, &new, blocks[block], blocks[block + 1], &checks[block, 0])


cdef void copy_rows(
    const sf_spin_problem *old, const sf_spin_problem *new, const int64_t *order, const int32_t *position,
    int64_t first, int64_t last,
) noexcept nogil:
    cdef int32_t *indices = <int32_t *>new.indices
    cdef float *weights = <float *>new.weights
    cdef int64_t row, link, shift, ahead
    for row in range(first, last):
        # The old rows lie anywhere, so ask early for where one is, and then for its links.
        __builtin_prefetch(old.indptr + order[min(row + 16, old.n_spins - 1)])
        ahead = order[min(row + 6, old.n_spins - 1)]
        link = old.indptr[ahead]
        while link < min(old.indptr[ahead + 1] + 15, old.indptr[ahead] + 128):
            __builtin_prefetch(old.indices + link)
            __builtin_prefetch(old.weights + link)
            link += 16
        shift = old.indptr[order[row]] - new.indptr[row]
        for link in range(new.indptr[row], new.indptr[row + 1]):
            indices[link] = position[old.indices[link + shift]]
            weights[link] = old.weights[link + shift]


def product(
    const int64_t[::1] indptr, const int32_t[::1] indices, const float[::1] weights, const int64_t[::1] blocks,
    const float[::1] x, float[::1] out, int isa, int n_threads,
):
    """out = W x on the rows of these blocks."""
    cdef sf_spin_problem problem = links(indptr, indices, weights)
    cdef int64_t block
    problem.spins = <float *>&x[0]
    for block in prange(blocks.shape[0] - 1, nogil=True, num_threads=n_threads, schedule="static"):
        spin_product(isa, &problem, blocks[block], blocks[block + 1], &out[0])


def sweep(
    const int64_t[::1] indptr, const int32_t[::1] indices, const float[::1] weights, const int64_t[::1] blocks,
    const int64_t[::1] stages, const float[:, ::1] steps, const float[:, ::1] modes, const double[::1] eigenvalues,
    const float[:, ::1] field, const float[::1] beta, float[:, ::1] spins, double[:, ::1] totals,
    float[:, ::1] reaction, float[:, :, ::1] sums, int isa, int n_threads,
):
    """Update the spins (N, width) of these stages in place, one stage after the other.

    A stage is a run of blocks whose rows share no link; `steps` has its relaxation factors. `totals` is
    (2 + modes, width) and gathers, in block order, the largest residual, the squared residuals and the overlaps with
    the modes. `reaction` (modes, width) and `sums` (blocks of a stage, 2 + modes, lanes) are scratch.
    """
    cdef sf_spin_problem problem = links(indptr, indices, weights)
    cdef int64_t stage, first, n_blocks, block, k, lane, width = spins.shape[1]
    problem.n_modes = modes.shape[0]
    problem.width = width
    problem.modes = &modes[0, 0] if problem.n_modes else NULL
    problem.reaction = &reaction[0, 0] if problem.n_modes else NULL
    problem.field = &field[0, 0]
    problem.beta = &beta[0]
    problem.spins = &spins[0, 0]
    with nogil:
        for stage in range(stages.shape[0] - 1):
            first = stages[stage]
            n_blocks = stages[stage + 1] - first
            problem.step = &steps[stage, 0]
            for k in range(problem.n_modes):
                for lane in range(width):
                    reaction[k, lane] = eigenvalues[k] * totals[2 + k, lane]
            if n_blocks == 1:
                spin_block(isa, &problem, blocks[first], blocks[first + 1], &sums[0, 0, 0])
            else:
                for block in prange(n_blocks, num_threads=n_threads, schedule="static"):
                    spin_block(isa, &problem, blocks[first + block], blocks[first + block + 1], &sums[block, 0, 0])
            for block in range(n_blocks):
                add_block(&sums[block, 0, 0], sums.shape[1], sums.shape[2], &totals[0, 0], width)


cdef inline void add_block(const float *sums, int64_t n, int64_t lanes, double *totals, int64_t width) noexcept nogil:
    cdef int64_t k, lane, stride = width > 1  # one problem's sums are spread over all the lanes
    for lane in range(lanes):
        totals[lane * stride] = max(totals[lane * stride], sums[lane])
        for k in range(1, n):
            totals[k * width + lane * stride] += sums[k * lanes + lane]
