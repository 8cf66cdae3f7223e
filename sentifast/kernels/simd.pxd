from libc.stdint cimport int32_t, int64_t


cdef extern from "simd.h" nogil:
    ctypedef struct sf_product:
        const float *a
        const float *b
        float *c
        Py_ssize_t a_row, a_step, b_row, c_row
        int depth, add
        const float *next[2]

    const int SF_MAX_DOTS

    int sf_lanes(int isa)
    void sf_multiply(int isa, sf_product *product, int rows, int columns)
    void sf_spread_dots(int isa, const float *a, int rows, const float *b, int columns, Py_ssize_t stride, int depth,
                        float *c, bint add)
    void sf_add_to_doubles(int isa, int rows, const float *tiles, int tiled, Py_ssize_t tiles_row, const float *dots,
                           int dotted, double *sums)
    void sf_exponentiate(int isa, float *logits, Py_ssize_t stride, int words, int columns, const float *bias,
                         const float *shift, float *peak, float *total)
    void sf_gather(int isa, const float *weights, const int32_t *rows, int64_t n, const float *dense, int width,
                   float *out)


cdef inline void multiply(int isa, int rows, int columns, int depth, const float *a, Py_ssize_t a_row,
                          Py_ssize_t a_step, const float *b, Py_ssize_t b_row, float *c, Py_ssize_t c_row,
                          bint add, const float *next_a, const float *next_b) noexcept nogil:
    """C (+)= A B, where A[row][i] is a[row * a_row + i * a_step]. B and C are padded to whole vectors.

    As many floats as C has are prefetched from `next_a` and `next_b`, which may be NULL or run past their arrays.
    """
    cdef sf_product product
    product.a, product.a_row, product.a_step, product.b, product.b_row = a, a_row, a_step, b, b_row
    product.c, product.c_row, product.depth, product.add = c, c_row, depth, add
    product.next[0], product.next[1] = next_a, next_b
    sf_multiply(isa, &product, rows, columns)


cdef inline Py_ssize_t ceil_div(Py_ssize_t n, Py_ssize_t size) noexcept nogil:
    return (n + size - 1) // size


cdef inline Py_ssize_t round_up(Py_ssize_t n, Py_ssize_t size) noexcept nogil:
    return ceil_div(n, size) * size


cdef inline float *aligned(float *address) noexcept nogil:
    """The next cache line; the buffer needs 16 floats to spare."""
    return <float *> ((<size_t> address + 63) & ~(<size_t> 63))
