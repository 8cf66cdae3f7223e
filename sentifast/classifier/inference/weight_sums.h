/* Sums of rows of a weight table, compiled once for each instruction set by dispatch.h.
 *
 * A row holds a term's weights and then its scale, as float32 or, if `half`, as float16. Whole vectors are read, so the
 * table needs 64 bytes to spare at its end. */

#ifndef SF_WEIGHT_SUMS_ONCE
#define SF_WEIGHT_SUMS_ONCE
#define SF_BLOCK 256 /* terms that are summed as float32 before the sum joins a float64 one */
#endif

SF_INLINE vec SF_NAME(load)(const void *values, const int half) {
    if (!half) return *(const vec *)values;
#if LANES == 16
    return (vec)_mm512_cvtph_ps(_mm256_loadu_si256((const __m256i *)values));
#elif LANES == 8
    return (vec)_mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)values));
#else
    /* Move the sign, exponent and fraction to their places in a float32, then correct the exponent's bias. */
    int16_t bits[4];
    memcpy(bits, values, sizeof bits);
    ivec wide = {bits[0], bits[1], bits[2], bits[3]};
    return (vec)((wide * (1 << 13)) & (int32_t)0x8FFFE000) * 0x1p112f;
#endif
}

/* With one weight a term, a vector holds several terms: weights in its even lanes and scales in its odd ones. */
SF_INLINE void SF_NAME(add_pairs)(const char *table, const int32_t *terms, const uint8_t *emphasis, int n,
                                  double *sums, const int half) {
    const ptrdiff_t row_bytes = half ? 4 : 8;
    char pairs[8 * SF_BLOCK + sizeof(vec)];
    float factors[2 * SF_BLOCK + LANES];
    for (int i = 0; i < n; i++) memcpy(pairs + i * row_bytes, table + terms[i] * row_bytes, row_bytes);
    for (int i = 0; i < n; i++) {
        factors[2 * i] = emphasis[i];
        factors[2 * i + 1] = factors[2 * i] * factors[2 * i];
    }
    *(vec *)(pairs + n * row_bytes) = *(vec *)(factors + 2 * n) = (vec){0};
    vec sum = {0};
    for (int i = 0; i < n; i += LANES / 2) sum += SF_NAME(load)(pairs + i * row_bytes, half) * *(vec *)(factors + 2 * i);
    for (int lane = 0; lane < LANES; lane++) sums[lane % 2] += sum[lane];
}

/* With more, a vector holds several classes of one term. */
SF_INLINE void SF_NAME(add_rows)(const char *table, int n_scores, const int32_t *terms, const uint8_t *emphasis, int n,
                                 double *sums, const int half) {
    const ptrdiff_t value_bytes = half ? 2 : 4, row_bytes = (n_scores + 1) * value_bytes;
    float factors[SF_BLOCK];
    for (int i = 0; i < n; i++) {
        __builtin_prefetch(table + terms[i] * row_bytes);
        __builtin_prefetch(table + (terms[i] + 1) * row_bytes - 1);
    }
    for (int i = 0; i < n; i++) factors[i] = emphasis[i];
    for (int first = 0; first <= n_scores; first += LANES) {
        vec sum = {0}, squares = {0};
        for (int i = 0; i < n; i++) {
            vec values = SF_NAME(load)(table + terms[i] * row_bytes + first * value_bytes, half);
            sum += values * factors[i];
            squares += values * factors[i] * factors[i];
        }
        for (int lane = 0; lane < LANES && first + lane < n_scores; lane++) sums[first + lane] += sum[lane];
        if (n_scores - first < LANES) sums[n_scores] += squares[n_scores - first];
    }
}

/* sums[c] = Σ emphasis · weight c, and sums[n_scores] = Σ emphasis² · scale. */
SF_FUNCTION void SF_NAME(weight_sums)(const char *table, int n_scores, int half, const int32_t *terms,
                                      const uint8_t *emphasis, ptrdiff_t n_terms, double *sums) {
    for (int column = 0; column <= n_scores; column++) sums[column] = 0;
    for (ptrdiff_t done = 0; done < n_terms; done += SF_BLOCK) {
        int n = n_terms - done < SF_BLOCK ? n_terms - done : SF_BLOCK;
        if (n_scores == 1 && half) SF_NAME(add_pairs)(table, terms + done, emphasis + done, n, sums, 1);
        else if (n_scores == 1) SF_NAME(add_pairs)(table, terms + done, emphasis + done, n, sums, 0);
        else if (half) SF_NAME(add_rows)(table, n_scores, terms + done, emphasis + done, n, sums, 1);
        else SF_NAME(add_rows)(table, n_scores, terms + done, emphasis + done, n, sums, 0);
    }
}
