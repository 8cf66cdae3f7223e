/* Loops over scattered rows of a dense matrix, compiled once for each instruction set by dispatch.h. */

#ifndef SF_SCATTERED_ONCE
#define SF_SCATTERED_ONCE
typedef float quad __attribute__((vector_size(16), aligned(4), may_alias));
#endif

SF_INLINE quad SF_NAME(fold_to_quad)(vec x) {
    union {
        vec whole;
        quad parts[LANES / 4];
    } split = {x};
    quad sum = split.parts[0];
    for (int i = 1; i < LANES / 4; i++) sum += split.parts[i];
    return sum;
}

/* out[i] = x · dense[rows[i]] + offsets[rows[i]]. `out` needs room for n rounded up to a multiple of 4. */
SF_FUNCTION void SF_NAME(dots)(const float *x, const int32_t *rows, int64_t n, const float *dense, int width,
                               const float *offsets, float *out) {
    if (width < LANES) {
        for (int64_t i = 0; i < n; i++) {
            out[i] = offsets[rows[i]];
            for (int k = 0; k < width; k++) out[i] += x[k] * dense[(ptrdiff_t)rows[i] * width + k];
        }
        return;
    }
    /* The last vector is pulled back to end with the row, and x is zero where it overlaps the one before. */
    const int last = width - LANES, whole = (width - 1) / LANES * LANES;
    vec x_last = *(const vec *)(x + last);
    for (int lane = 0; lane < whole - last; lane++) x_last[lane] = 0;
    for (int64_t i = 0; i < n; i += 4) {
        const float *row[4];
        vec sum[4];
        quad offset, part[4];
        for (int j = 0; j < 4; j++) {
            const ptrdiff_t index = rows[i + j < n ? i + j : i];
            row[j] = dense + index * width;
            offset[j] = offsets[index];
            sum[j] = x_last * *(const vec *)(row[j] + last);
        }
        for (int k = 0; k < whole; k += LANES)
            for (int j = 0; j < 4; j++) sum[j] += *(const vec *)(x + k) * *(const vec *)(row[j] + k);
        for (int j = 0; j < 4; j++) part[j] = SF_NAME(fold_to_quad)(sum[j]);
        const quad a = part[0], b = part[1], c = part[2], d = part[3];
        const quad ab = (quad){a[0], b[0], a[1], b[1]} + (quad){a[2], b[2], a[3], b[3]};
        const quad cd = (quad){c[0], d[0], c[1], d[1]} + (quad){c[2], d[2], c[3], d[3]};
        *(quad *)(out + i) = offset + ((quad){ab[0], ab[1], cd[0], cd[1]} + (quad){ab[2], ab[3], cd[2], cd[3]});
    }
}

SF_INLINE void SF_NAME(halves_strip)(const float *weights, const int32_t *rows, int64_t n, const uint32_t *pairs,
                                     ptrdiff_t width, float *out, const int vectors) {
    typedef uint32_t bits SF_VECTOR;
    vec high[4] = {0}, low[4] = {0};
    for (int64_t i = 0; i < n; i++)
        for (int v = 0; v < vectors; v++) {
            const bits pair = *(const bits *)(pairs + rows[i] * width + v * LANES);
            high[v] += weights[i] * (vec)(pair & 0xFFFF0000u);
            low[v] += weights[i] * (vec)(pair << 16);
        }
    for (int v = 0; v < vectors; v++) {
        *(vec *)(out + v * LANES) = high[v];
        *(vec *)(out + width + v * LANES) = low[v];
    }
}

/* `gather` on rows of bfloat16. Each of a row's `width` pairs, a multiple of 16, holds column k in its high half and
 * column width + k in its low half. `out` gets 2 * width floats. */
SF_FUNCTION void SF_NAME(gather_halves)(const float *weights, const int32_t *rows, int64_t n, const uint32_t *pairs,
                                        int width, float *out) {
    int k = 0;
    for (; k + 4 * LANES <= width; k += 4 * LANES) SF_NAME(halves_strip)(weights, rows, n, pairs + k, width, out + k, 4);
    for (; k + 2 * LANES <= width; k += 2 * LANES) SF_NAME(halves_strip)(weights, rows, n, pairs + k, width, out + k, 2);
    if (k < width) SF_NAME(halves_strip)(weights, rows, n, pairs + k, width, out + k, 1);
}
