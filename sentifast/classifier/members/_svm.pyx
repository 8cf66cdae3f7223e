"""Dual coordinate descent for linear SVMs with squared hinge loss (Hsieh et al., 2008), a class in each SIMD lane.

For one class, row i has the sign y, the cost c, the dual variable α and the features x[t] = factor · emphasis[t] ·
√scale[t], with one more constant feature behind the bias. With w = Σ α y x, a step on that row is

    gradient = y w·x − 1 + α / 2c
    α ← max(0, α − gradient / (x·x + 1 / 2c))

The solver keeps w[t] √scale[t] in place of w[t], next to scale[t]. So scaled rows are never stored, and all that a
step needs of a term lies together in memory.
"""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t

from sentifast.text._base cimport prefetch


cdef extern from "svm.h" nogil:
    ctypedef struct Problem "sf_svm_problem":
        float* table
        float* bias
        float* violations
        const int32_t* classes
        const float* inside_damping
        const float* outside_damping

    ctypedef struct Row "sf_svm_row":
        const int32_t* terms
        const uint8_t* emphasis
        int64_t size
        int32_t label
        float factor, weight
        float* dual

    ctypedef void (*Step "sf_svm_step")(const Problem*, const Row*) noexcept nogil
    Step choose_step "sf_choose_svm_step"(int lanes)


cdef enum:
    # Rows come in random order, so what a step reads is requested from memory this many steps before.
    FACTS_AHEAD = 8
    TERMS_AHEAD = 4
    # The processor runs ahead through a long row by itself, and needs help only with its start.
    TERMS_REQUESTED = 256
    ENTRIES_REQUESTED = 48
    TERMS_PER_CACHE_LINE = 16


def descend(
    *,
    const int64_t[::1] order,  # IN, the rows to step on
    const int64_t[::1] offsets,  # IN (rows + 1), where each row's terms start
    const int32_t[::1] terms,  # IN
    const uint8_t[::1] emphasis,  # IN
    const int64_t[::1] labels,  # IN (rows)
    const float[::1] factors,  # IN (rows)
    const float[::1] weights,  # IN (rows), which multiply the costs
    const int32_t[::1] classes,  # IN (lanes), the label that is positive in each lane
    const float[::1] inside_damping,  # IN (lanes), 1 / 2c for a row of that class with weight 1
    const float[::1] outside_damping,  # IN (lanes), and for any other row
    float[:, ::1] duals,  # IN OUT (rows, lanes)
    float[:, :, ::1] table,  # IN OUT (terms + 1, 2, lanes): each term's weights, then its scales. The bias comes last
):
    """Step once on each row of `order`. Returns each lane's sum of squared projected gradients.

    There must be 1 lane, or as many as an instruction set that this processor runs has floats in a register.
    """
    cdef Py_ssize_t n_steps = order.shape[0], step, i, k
    cdef Step take_step = choose_step(table.shape[2])
    cdef Row row
    result = np.zeros(table.shape[2], np.float32)
    cdef float[::1] violations = result
    cdef Problem problem = Problem(
        table=&table[0, 0, 0], bias=&table[table.shape[0] - 1, 0, 0], violations=&violations[0],
        classes=&classes[0], inside_damping=&inside_damping[0], outside_damping=&outside_damping[0],
    )
    cdef const int32_t* all_terms = &terms[0] if terms.shape[0] else NULL
    cdef const uint8_t* all_emphasis = &emphasis[0] if terms.shape[0] else NULL
    with nogil:
        for step in range(n_steps):
            i = order[min(step + FACTS_AHEAD, n_steps - 1)]
            prefetch(&offsets[i])
            prefetch(&labels[i])
            prefetch(&factors[i])
            prefetch(&weights[i])
            prefetch(&duals[i, 0])
            i = order[min(step + TERMS_AHEAD, n_steps - 1)]
            for k in range(min(offsets[i + 1] - offsets[i], <int64_t>TERMS_REQUESTED) // TERMS_PER_CACHE_LINE + 2):
                prefetch(all_terms + offsets[i] + k * TERMS_PER_CACHE_LINE)
                prefetch(all_emphasis + offsets[i] + k * TERMS_PER_CACHE_LINE)
            i = order[min(step + 1, n_steps - 1)]
            for k in range(offsets[i], min(offsets[i + 1], offsets[i] + ENTRIES_REQUESTED)):
                prefetch(&table[terms[k], 0, 0])

            i = order[step]
            row.terms, row.emphasis = all_terms + offsets[i], all_emphasis + offsets[i]
            row.size, row.label, row.dual = offsets[i + 1] - offsets[i], labels[i], &duals[i, 0]
            row.factor, row.weight = factors[i], weights[i]
            take_step(&problem, &row)
    return result
