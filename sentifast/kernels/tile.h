/* The three inner loops of the dense kernels, compiled once for each instruction set by dispatch.h. */

/* A register tile is TILE_ROWS x 3 vectors of sums; with 3 operands and a broadcast it fills the register file. */
#undef TILE_ROWS
#if LANES == 16 || defined(__aarch64__)
#define TILE_ROWS 8
#else
#define TILE_ROWS 4
#endif

#ifndef SF_TILE_ONCE
#define SF_TILE_ONCE
#define AT(address) (*(vec *)(address))
#define UNROLLED _Pragma("GCC unroll 8")
/* C (+)= A B, with A[row][i] at a[row * a_row + i * a_step], so that A may be a transpose. */
typedef struct {
    const float *a, *b;
    float *c;
    ptrdiff_t a_row, a_step, b_row, c_row;
    int depth, add;
} sf_product;
#endif

SF_FUNCTION int SF_NAME(lanes)(void) { return LANES; }

SF_INLINE void SF_NAME(tile)(const sf_product *p, int row, int column, const int rows, const int vectors) {
    const ptrdiff_t a_row = p->a_row, a_step = p->a_step, b_row = p->b_row, c_row = p->c_row;
    const float *a = p->a + row * a_row, *b = p->b + column;
    float *c = p->c + row * c_row + column;
    vec sum[TILE_ROWS][3];
    UNROLLED for (int r = 0; r < rows; r++) UNROLLED for (int v = 0; v < vectors; v++) sum[r][v] = (vec){0};
    for (int i = p->depth; i > 0; i--, a += a_step, b += b_row) {
        vec operand[3];
        UNROLLED for (int v = 0; v < vectors; v++) operand[v] = AT(b + v * LANES);
        UNROLLED for (int r = 0; r < rows; r++) UNROLLED for (int v = 0; v < vectors; v++)
            sum[r][v] += a[r * a_row] * operand[v];
    }
    if (p->add) {
        UNROLLED for (int r = 0; r < rows; r++) UNROLLED for (int v = 0; v < vectors; v++)
            sum[r][v] += AT(c + r * c_row + v * LANES);
    }
    UNROLLED for (int r = 0; r < rows; r++) UNROLLED for (int v = 0; v < vectors; v++)
        AT(c + r * c_row + v * LANES) = sum[r][v];
}

SF_INLINE void SF_NAME(strip)(const sf_product *p, int rows, int column, const int vectors) {
    int row = 0;
    /* Thin tiles wait on the multiplier's latency, so the last rows go in threes rather than as a one or a two. */
    const int in_threes = rows % 4 == 0 ? 0 : 3 * (4 - rows % 4), in_full = rows < in_threes ? 0 : rows - in_threes;
    for (; row + TILE_ROWS <= in_full; row += TILE_ROWS) SF_NAME(tile)(p, row, column, TILE_ROWS, vectors);
    if (TILE_ROWS > 4 && row < in_full) SF_NAME(tile)(p, row, column, 4, vectors), row += 4;
    for (; row + 3 <= rows; row += 3) SF_NAME(tile)(p, row, column, 3, vectors);
    for (; row < rows; row++) SF_NAME(tile)(p, row, column, 1, vectors);
}

/* Columns are computed in whole vectors, so the rows of B and C must be padded to a multiple of LANES. */
SF_FUNCTION void SF_NAME(multiply)(const sf_product *p, int rows, int columns) {
    for (int column = 0; column < columns;) {
        const int left = (columns - column + LANES - 1) / LANES;
        if (left == 1) SF_NAME(strip)(p, rows, column, 1), column += LANES;
        else if (left == 2 || left == 4) SF_NAME(strip)(p, rows, column, 2), column += 2 * LANES;
        else SF_NAME(strip)(p, rows, column, 3), column += 3 * LANES;
    }
}

SF_INLINE vec SF_NAME(larger)(vec x, vec y) {
#if defined(__x86_64__) && !defined(SF_PORTABLE) && LANES == 16
    return _mm512_max_ps(x, y);
#elif defined(__x86_64__) && !defined(SF_PORTABLE) && LANES == 8
    return _mm256_max_ps(x, y);
#else
    const ivec first = x > y;
    return (vec)((first & (ivec)x) | (~first & (ivec)y));
#endif
}

/* exp(x) within 3e-7 for -69 < x < 88. Below that it stays at 1e-30, so that no product is denormal. */
SF_INLINE vec SF_NAME(exp)(vec x) {
    const float log2e = 1.44269504f, rounder = 12582912.0f; /* adding 1.5 * 2^23 leaves an integer in the low bits */
    typedef uint32_t bits SF_VECTOR;
    x = SF_NAME(larger)(x, (vec){0} - 69.0f);
    const vec rounded = x * log2e + rounder, f = x * log2e - (rounded - rounder);
    const vec power = ((((0.00132647273f * f + 0.00967151305f) * f + 0.0555073375f) * f + 0.240222421f) * f
                       + 0.693146978f) * f + 1.0f; /* minimax 2^f on [-1/2, 1/2] */
    return (vec)((bits)power + ((bits)rounded << 23));
}

/* logits[w][d] becomes exp(logits[w][d] + bias[w] - shift[d]). Each column's sum is stored in `total`, and its
 * largest biased logit raises `peak`: the results mean nothing unless the shift was near that. */
SF_FUNCTION void SF_NAME(exponentiate)(float *logits, ptrdiff_t stride, int words, int columns, const float *bias,
                                       const float *shift, float *peak, float *total) {
    for (int column = 0; column < columns; column += LANES) {
        const vec offset = AT(shift + column);
        vec largest = AT(peak + column), sum = {0};
        float *cell = logits + column;
        for (int w = 0; w < words; w++, cell += stride) {
            const vec logit = AT(cell) + bias[w];
            largest = SF_NAME(larger)(logit, largest);
            sum += AT(cell) = SF_NAME(exp)(logit - offset);
        }
        AT(peak + column) = largest;
        AT(total + column) = sum;
    }
}

/* The last vector is pulled back by `overlap` floats to end with the row, so that rows need no padding. */
SF_INLINE void SF_NAME(gather_strip)(const float *weights, const int32_t *rows, int64_t n, const float *dense,
                                     ptrdiff_t width, float *out, const int vectors, int overlap) {
    vec sum[8];
    UNROLLED for (int v = 0; v < vectors; v++) sum[v] = (vec){0};
    for (int64_t i = 0; i < n; i++) {
        const float *source = dense + rows[i] * width;
        UNROLLED for (int v = 0; v < vectors; v++)
            sum[v] += weights[i] * AT(source + v * LANES - (v == vectors - 1 ? overlap : 0));
    }
    UNROLLED for (int v = 0; v < vectors; v++) AT(out + v * LANES - (v == vectors - 1 ? overlap : 0)) = sum[v];
}

/* out = the sum of weights[i] * dense[rows[i]]: one row of a sparse matrix times a dense one. */
SF_FUNCTION void SF_NAME(gather)(const float *weights, const int32_t *rows, int64_t n, const float *dense, int width,
                                 float *out) {
    if (width < LANES) {
        for (int k = 0; k < width; k++) {
            double sum = 0;
            for (int64_t i = 0; i < n; i++) sum += weights[i] * dense[(ptrdiff_t)rows[i] * width + k];
            out[k] = (float)sum;
        }
        return;
    }
    for (int k = 0; k < width; k += 8 * LANES) {
        const int left = width - k < 8 * LANES ? width - k : 8 * LANES, vectors = (left + LANES - 1) / LANES;
#define STRIP(count) \
    case count: SF_NAME(gather_strip)(weights, rows, n, dense + k, width, out + k, count, count * LANES - left); break;
        switch (vectors) { STRIP(1) STRIP(2) STRIP(3) STRIP(4) STRIP(5) STRIP(6) STRIP(7) STRIP(8) }
#undef STRIP
    }
}
