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

cdef enum:  # the rows of a block's sums
    LARGEST_GAP, SQUARED_GAPS, FIRST_OVERLAP

cdef enum:  # how far `copy_rows` looks ahead
    ROWS_TO_POINTER = 16
    ROWS_TO_LINKS = 6
    LINKS_IN_CACHE_LINE = 16
    MAX_LINKS_AHEAD = 128

MAX_REGISTERS = SF_SPIN_GROUPS
GAP_SUMS = FIRST_OVERLAP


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


cdef sf_spin_problem problem_of(links) except *:
    """A problem that points to these `SparseRows`, which the caller keeps alive, and to nothing else yet."""
    cdef const int64_t[::1] indptr = links.indptr
    cdef const int32_t[::1] indices = links.indices
    cdef const float[::1] weights = links.data
    cdef sf_spin_problem problem
    memset(&problem, 0, sizeof(problem))
    problem.indptr = &indptr[0]
    problem.indices = &indices[0] if indices.shape[0] else NULL
    problem.weights = &weights[0] if weights.shape[0] else NULL
    problem.n_spins = indptr.shape[0] - 1
    return problem


def reorder(
    *,
    source,  # IN: `SparseRows`
    target,  # `SparseRows` whose indptr is IN, and whose indices and data are OUT
    const int64_t[::1] order,  # IN (N,): the source row of each target row
    const int32_t[::1] position,  # IN (N,): the inverse of `order`
    const int64_t[::1] blocks,  # IN: the bounds of runs of target rows
    double[:, ::1] checks,  # OUT (blocks, 3): see `spin_check`
    int isa,
    int n_threads,
):
    """Copy the rows of these blocks in their new order and numbering, and check them on the way."""
    cdef sf_spin_problem old = problem_of(source), new = problem_of(target)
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
    cdef int64_t row, link, shift, ahead, stop
    for row in range(first, last):
        # The old rows lie anywhere, so ask early for where one is, and then for its links.
        __builtin_prefetch(old.indptr + order[min(row + ROWS_TO_POINTER, old.n_spins - 1)])
        ahead = order[min(row + ROWS_TO_LINKS, old.n_spins - 1)]
        link = old.indptr[ahead]
        stop = min(old.indptr[ahead + 1] + LINKS_IN_CACHE_LINE - 1, link + MAX_LINKS_AHEAD)
        while link < stop:
            __builtin_prefetch(old.indices + link)
            __builtin_prefetch(old.weights + link)
            link += LINKS_IN_CACHE_LINE
        shift = old.indptr[order[row]] - new.indptr[row]
        for link in range(new.indptr[row], new.indptr[row + 1]):
            indices[link] = position[old.indices[link + shift]]
            weights[link] = old.weights[link + shift]


def product(*, links, const int64_t[::1] blocks, const float[::1] x, float[::1] out, int isa, int n_threads):
    """out = W x on the rows of these blocks."""
    cdef sf_spin_problem problem = problem_of(links)
    cdef int64_t block
    problem.spins = <float *>&x[0]
    for block in prange(blocks.shape[0] - 1, nogil=True, num_threads=n_threads, schedule="static"):
        spin_product(isa, &problem, blocks[block], blocks[block + 1], &out[0])


def sweep(
    *,
    links,  # IN: the `SparseRows` of W
    const int64_t[::1] blocks,  # IN: the bounds of the runs of rows that a thread takes
    const int64_t[::1] stages,  # IN: the bounds of the runs of blocks whose rows share no link
    modes,  # IN: `RemovedModes`
    problems,  # `Problems`, whose spins and overlaps are IN and OUT
    const float[:, ::1] steps,  # IN (stages, width): the relaxation factors
    float[:, :, ::1] block_sums,  # scratch (blocks of a stage, GAP_SUMS + modes, the larger of width and lanes)
    double[::1] largest_gap,  # IN and OUT (width,)
    double[::1] squared_gaps,  # IN and OUT (width,)
    int isa,
    int n_threads,
):
    """Update the spins of these stages in place, one stage after the other. Sums are added in block order."""
    cdef const double[::1] eigenvalues = modes.eigenvalues
    cdef const float[:, ::1] vectors = modes.vectors, field = problems.field
    cdef const float[::1] beta = problems.beta
    cdef float[:, ::1] spins = problems.spins
    cdef double[:, ::1] overlaps = problems.overlaps
    cdef float[:, ::1] reaction = problems.overlaps.astype("float32")
    cdef int64_t stage, first, n_blocks, block, mode, lane, column, width = spins.shape[1]

    cdef sf_spin_problem problem = problem_of(links)
    problem.n_modes = vectors.shape[0]
    problem.width = width
    problem.modes = &vectors[0, 0] if problem.n_modes else NULL
    problem.reaction = &reaction[0, 0] if problem.n_modes else NULL
    problem.field = &field[0, 0]
    problem.beta = &beta[0]
    problem.spins = &spins[0, 0]
    with nogil:
        for stage in range(stages.shape[0] - 1):
            first = stages[stage]
            n_blocks = stages[stage + 1] - first
            problem.step = &steps[stage, 0]
            # s = W x − Σ u · reaction, with reaction = λ (u·x)
            for mode in range(problem.n_modes):
                for column in range(width):
                    reaction[mode, column] = eigenvalues[mode] * overlaps[mode, column]

            if n_blocks == 1:
                spin_block(isa, &problem, blocks[first], blocks[first + 1], &block_sums[0, 0, 0])
            else:
                for block in prange(n_blocks, num_threads=n_threads, schedule="static"):
                    spin_block(
                        isa, &problem, blocks[first + block], blocks[first + block + 1], &block_sums[block, 0, 0]
                    )

            for block in range(n_blocks):
                for lane in range(block_sums.shape[2]):
                    column = lane if width > 1 else 0  # a single problem's sums are spread over all the lanes
                    largest_gap[column] = max(largest_gap[column], block_sums[block, LARGEST_GAP, lane])
                    squared_gaps[column] += block_sums[block, SQUARED_GAPS, lane]
                    for mode in range(problem.n_modes):
                        overlaps[mode, column] += block_sums[block, FIRST_OVERLAP + mode, lane]
