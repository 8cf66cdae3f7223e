/* The inner loops of the dense kernels, compiled once for each instruction set by dispatch.h. */

/* A tile's sums, its operands and one broadcast fill the register file: 32 vectors, or 16. */
#undef TILE_ROWS
#undef TILE_VECTORS
#if LANES == 16 || defined(__aarch64__)
#define TILE_VECTORS 3
#define TILE_ROWS(vectors) 8
#else
#define TILE_VECTORS 2
#define TILE_ROWS(vectors) ((vectors) == 3 ? 4 : 6)
#endif

#ifndef SF_TILE_ONCE
#define SF_TILE_ONCE
#define SF_MAX_DOTS 5
#define SF_EXP_WORDS 6 /* exps in flight at once */
#define AT(address) (*(vec *)(address))
#ifdef __clang__
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 8")
#endif
/* C (+)= A B, with A[row][i] at a[row * a_row + i * a_step], so that A may be a transpose. */
typedef struct {
    const float *a, *b;
    float *c;
    ptrdiff_t a_row, a_step, b_row, c_row;
    int depth, add;
    const float *next[2]; /* what the caller needs next, or NULL; fetched a little with each tile */
} sf_product;
#endif

SF_FUNCTION int SF_NAME(lanes)(void) { return LANES; }

SF_INLINE void SF_NAME(tile)(sf_product *p, int row, int column, const int rows, const int vectors) {
    const ptrdiff_t a_row = p->a_row, a_step = p->a_step, b_row = p->b_row, c_row = p->c_row;
    const float *a = p->a + row * a_row, *b = p->b + column;
    float *c = p->c + row * c_row + column;
    vec sum[8][3];
    UNROLLED for (int i = 0; i < 2; i++) if (p->next[i]) {
        UNROLLED for (int line = 0; line < (rows * vectors * LANES + 15) / 16; line++)
            __builtin_prefetch(p->next[i] + 16 * line, 0, 2);
        p->next[i] += rows * vectors * LANES;
    }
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

SF_INLINE void SF_NAME(strip)(sf_product *p, int rows, int column, const int vectors) {
    /* A thin tile waits on the multiplier's latency, so an odd number of rows makes several tiles one row shorter. */
    const int full = TILE_ROWS(vectors), in_shorter = (full - rows % full) % full * (full - 1);
    int row = 0;
    for (; row < rows - in_shorter; row += full) SF_NAME(tile)(p, row, column, full, vectors);
    for (; row + full - 1 <= rows; row += full - 1) SF_NAME(tile)(p, row, column, full - 1, vectors);
    for (; row < rows; row++) SF_NAME(tile)(p, row, column, 1, vectors);
}

/* Columns are computed in whole vectors, so the rows of B and C must be padded to a multiple of LANES. */
SF_FUNCTION void SF_NAME(multiply)(sf_product *p, int rows, int columns) {
    for (int column = 0; column < columns;) {
        const int left = (columns - column + LANES - 1) / LANES;
        if (left == 1) SF_NAME(strip)(p, rows, column, 1), column += LANES;
        else if (TILE_VECTORS == 2 ? left != 3 : left == 2 || left == 4)
            SF_NAME(strip)(p, rows, column, 2), column += 2 * LANES;
        else SF_NAME(strip)(p, rows, column, 3), column += 3 * LANES;
    }
}

SF_INLINE void SF_NAME(dot_tile)(const float *a, const float *b, ptrdiff_t stride, int depth, float *c, int add,
                                 const int rows, const int columns) {
    vec sum[4][SF_MAX_DOTS];
#define EACH UNROLLED for (int r = 0; r < rows; r++) UNROLLED for (int j = 0; j < columns; j++)
    EACH sum[r][j] = add ? AT(c + (r * columns + j) * LANES) : (vec){0};
    for (int i = 0; i < depth; i += LANES) EACH sum[r][j] += AT(a + r * stride + i) * AT(b + j * stride + i);
    EACH AT(c + (r * columns + j) * LANES) = sum[r][j];
#undef EACH
}

/* c[row][column] (+)= a[row] · b[column], each left spread over a vector. The rows of a and b are `stride` apart.
 * For up to SF_MAX_DOTS columns this beats padding them to LANES. */
SF_FUNCTION void SF_NAME(spread_dots)(const float *a, int rows, const float *b, int columns, ptrdiff_t stride,
                                      int depth, float *c, int add) {
    int row = 0;
#define TILES(height, width) \
    for (; row + height <= rows; row += height) \
        SF_NAME(dot_tile)(a + row * stride, b, stride, depth, c + row * width * LANES, add, height, width);
    switch (columns) {
    case 1: TILES(4, 1) TILES(1, 1) break;
    case 2: TILES(4, 2) TILES(1, 2) break;
    case 3: TILES(4, 3) TILES(1, 3) break;
    case 4: TILES(2, 4) TILES(1, 4) break;
    case 5: TILES(2, 5) TILES(1, 5) break;
    }
#undef TILES
}

/* Each row of `sums` gains the `tiled` floats of a row of `tiles`, and after them its `dotted` spread dot products. */
SF_FUNCTION void SF_NAME(add_to_doubles)(int rows, const float *tiles, int tiled, ptrdiff_t tiles_row,
                                         const float *dots, int dotted, double *sums) {
    typedef float quad __attribute__((vector_size(16), aligned(4), may_alias));
    for (int row = 0; row < rows; row++, tiles += tiles_row) {
        for (int k = 0; k < tiled; k++) *sums++ += tiles[k];
        for (int k = 0; k < dotted; k++, dots += LANES) {
            quad four = *(const quad *)dots;
            UNROLLED for (int lane = 4; lane < LANES; lane += 4) four += *(const quad *)(dots + lane);
            *sums++ += (four[0] + four[2]) + (four[1] + four[3]);
        }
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

/* One vector of documents for `words` words, a stage at a time, so that their chains of latencies overlap. */
SF_INLINE void SF_NAME(exp_rows)(float *cell, ptrdiff_t stride, const int words, const float *bias, vec shift,
                                 vec *peak, vec *total) {
    static const float polynomial[] = {0.00132647273f, 0.00967151305f, 0.0555073375f, 0.240222421f, 0.693146978f, 1.0f};
    const float log2e = 1.44269504f, rounder = 12582912.0f; /* adding 1.5 * 2^23 leaves an integer in the low bits */
    typedef uint32_t bits SF_VECTOR;
    vec x[SF_EXP_WORDS], rounded[SF_EXP_WORDS], power[SF_EXP_WORDS];
#define EACH UNROLLED for (int w = 0; w < words; w++)
    EACH x[w] = AT(cell + w * stride) + bias[w];
    EACH *peak = SF_NAME(larger)(x[w], *peak);
    EACH x[w] = SF_NAME(larger)(x[w] - shift, (vec){0} - 69.0f); /* stops at 1e-30, so that no product is denormal */
    EACH rounded[w] = x[w] * log2e + rounder;
    EACH x[w] = x[w] * log2e - (rounded[w] - rounder);
    EACH power[w] = polynomial[0] * x[w] + polynomial[1]; /* 2^x on [-1/2, 1/2], within 1e-7 */
    UNROLLED for (int i = 2; i < 6; i++) EACH power[w] = power[w] * x[w] + polynomial[i];
    EACH *total += AT(cell + w * stride) = (vec)((bits)power[w] + ((bits)rounded[w] << 23));
#undef EACH
}

/* logits[w][d] becomes exp(logits[w][d] + bias[w] - shift[d]). Each column's sum is stored in `total`, and its
 * largest biased logit raises `peak`: the results mean nothing unless the shift was near that. */
SF_FUNCTION void SF_NAME(exponentiate)(float *logits, ptrdiff_t stride, int words, int columns, const float *bias,
                                       const float *shift, float *peak, float *total) {
    for (int d = 0; d < columns; d += LANES) {
        vec largest = AT(peak + d), sum = {0}, offset = AT(shift + d);
        int w = 0;
        for (; w + SF_EXP_WORDS <= words; w += SF_EXP_WORDS)
            SF_NAME(exp_rows)(logits + w * stride + d, stride, SF_EXP_WORDS, bias + w, offset, &largest, &sum);
        for (; w < words; w++) SF_NAME(exp_rows)(logits + w * stride + d, stride, 1, bias + w, offset, &largest, &sum);
        AT(peak + d) = largest;
        AT(total + d) = sum;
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
