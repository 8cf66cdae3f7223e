/* Mean-field updates of a block of unlinked spins; dispatch.h compiles this once for each instruction set.
 *
 * With one problem the lanes of a register hold consecutive spins. With several they hold the problems, and a
 * spin's row is up to SF_SPIN_GROUPS registers wide. */
#ifndef SF_SPIN_TYPES
#define SF_SPIN_TYPES
#include <string.h>

#define SF_SPIN_GROUPS 4

typedef struct {
    const int64_t *indptr;
    const int32_t *indices;
    const float *weights;
    const float *modes;    /* (n_modes, n_spins) */
    const float *reaction; /* (n_modes, width): each mode's eigenvalue times its overlap with the spins */
    const float *field;    /* (n_spins, width) */
    const float *beta;     /* (width,) */
    const float *step;     /* (width,): the relaxation factor */
    float *spins;          /* (n_spins, width) */
    int64_t n_spins, n_modes, width;
} sf_spin_problem;
#endif

SF_INLINE vec SF_NAME(spin_min)(vec a, vec b) {
    ivec less = a < b;
    return (vec)((less & (ivec)a) | (~less & (ivec)b));
}

SF_INLINE vec SF_NAME(spin_abs)(vec a) { return (vec)((ivec)a & INT32_MAX); }

/* Lambert's continued fraction at a quarter of the argument, doubled twice. It is exactly odd and keeps its
 * relative accuracy near zero, where most spins are. */
SF_INLINE vec SF_NAME(spin_tanh)(vec h) {
    const vec one = (vec){0} + 1.0f;
    vec y = 0.25f * SF_NAME(spin_min)(SF_NAME(spin_abs)(h), 10.0f * one), z = y * y;
    vec p = y * (1.0f + z * (1.0f / 9 + z * (1.0f / 945)));
    vec q = 1.0f + z * (4.0f / 9 + z * (1.0f / 63));
    vec p2 = 2.0f * p * q, q2 = p * p + q * q;
    vec size = SF_NAME(spin_min)(2.0f * p2 * q2 / (p2 * p2 + q2 * q2), one);
    return (vec)((ivec)size | ((ivec)h & INT32_MIN));
}

/* The new spins. Overshoot fades as they saturate, which keeps them in [-1, 1] and the free energy falling. */
SF_INLINE vec SF_NAME(spin_relax)(vec x, vec h, vec step, vec *largest, vec *squares) {
    const vec one = (vec){0} + 1.0f;
    vec target = SF_NAME(spin_tanh)(h), gap = target - x, size = SF_NAME(spin_abs)(gap);
    vec reach = SF_NAME(spin_min)(SF_NAME(spin_abs)(target) + size, one);
    *largest = -SF_NAME(spin_min)(-*largest, -size);
    *squares += gap * gap;
    return target + SF_NAME(spin_min)(step - one, (step - one) * (one - reach * reach)) * gap;
}

SF_INLINE vec SF_NAME(spin_load)(const float *source, int64_t n) {
    if (n == LANES) return *(const vec *)source;
    vec part = {0};
    memcpy(&part, source, n * sizeof(float));
    return part;
}

SF_INLINE float SF_NAME(spin_row)(const sf_spin_problem *p, const float *x, int64_t row) {
    const int32_t *j = p->indices + p->indptr[row], *end = p->indices + p->indptr[row + 1];
    const float *w = p->weights + p->indptr[row];
    float a = 0, b = 0, c = 0, d = 0;
    for (; end - j >= 4; j += 4, w += 4) {
        a += w[0] * x[j[0]];
        b += w[1] * x[j[1]];
        c += w[2] * x[j[2]];
        d += w[3] * x[j[3]];
    }
    for (; j < end; j++, w++) a += *w * x[*j];
    return (a + b) + (c + d);
}

SF_INLINE void SF_NAME(spin_one)(const sf_spin_problem *p, int64_t first, int64_t last, vec *sums) {
    for (int64_t row = first; row < last; row += LANES) {
        int64_t n = last - row < LANES ? last - row : LANES;
        float rows[LANES] = {0};
        for (int64_t lane = 0; lane < n; lane++) rows[lane] = SF_NAME(spin_row)(p, p->spins, row + lane);
        vec s = *(vec *)rows, x = SF_NAME(spin_load)(p->spins + row, n);
        for (int64_t k = 0; k < p->n_modes; k++)
            s -= p->reaction[k] * SF_NAME(spin_load)(p->modes + k * p->n_spins + row, n);
        vec h = p->beta[0] * s + SF_NAME(spin_load)(p->field + row, n);
        vec next = SF_NAME(spin_relax)(x, h, (vec){0} + p->step[0], sums, sums + 1);
        if (n == LANES)
            *(vec *)(p->spins + row) = next;
        else
            memcpy(p->spins + row, &next, n * sizeof(float));
        for (int64_t k = 0; k < p->n_modes; k++)
            sums[2 + k] += (next - x) * SF_NAME(spin_load)(p->modes + k * p->n_spins + row, n);
    }
}

SF_INLINE void SF_NAME(spin_many)(const sf_spin_problem *p, int64_t first, int64_t last, vec *sums, int groups) {
    const int32_t *indices = p->indices;
    const float *weights = p->weights;
    const vec *beta = (const vec *)p->beta, *step = (const vec *)p->step, *field = (const vec *)p->field;
    const int64_t final_link = p->indptr[last] - 1;
    vec *spins = (vec *)p->spins;
    for (int64_t row = first; row < last; row++) {
        vec s[SF_SPIN_GROUPS] = {{0}};
        for (int64_t link = p->indptr[row]; link < p->indptr[row + 1]; link++) {
            const vec *ahead = spins + (int64_t)indices[link + 24 < final_link ? link + 24 : final_link] * groups;
            for (int g = 0; g < groups; g += 16 / LANES) __builtin_prefetch(ahead + g);
            for (int g = 0; g < groups; g++) s[g] += weights[link] * spins[(int64_t)indices[link] * groups + g];
        }
        for (int g = 0; g < groups; g++) {
            for (int64_t k = 0; k < p->n_modes; k++)
                s[g] -= p->modes[k * p->n_spins + row] * ((const vec *)p->reaction)[k * groups + g];
            vec x = spins[row * groups + g], h = beta[g] * s[g] + field[row * groups + g];
            vec next = spins[row * groups + g] = SF_NAME(spin_relax)(x, h, step[g], sums + g, sums + groups + g);
            for (int64_t k = 0; k < p->n_modes; k++)
                sums[(2 + k) * groups + g] += p->modes[k * p->n_spins + row] * (next - x);
        }
    }
}

/* Updates spins first..last. `sums` is (2 + n_modes, max(width, LANES)): the largest residual, the sum of squared
 * residuals and each mode's change of overlap. */
SF_FUNCTION void SF_NAME(spin_block)(const sf_spin_problem *p, int64_t first, int64_t last, float *sums) {
    memset(sums, 0, (2 + p->n_modes) * (p->width == 1 ? LANES : p->width) * sizeof(float));
    switch (p->width / LANES) {
    case 0: SF_NAME(spin_one)(p, first, last, (vec *)sums); break;
    case 1: SF_NAME(spin_many)(p, first, last, (vec *)sums, 1); break;
    case 2: SF_NAME(spin_many)(p, first, last, (vec *)sums, 2); break;
    case 3: SF_NAME(spin_many)(p, first, last, (vec *)sums, 3); break;
    default: SF_NAME(spin_many)(p, first, last, (vec *)sums, 4);
    }
}

SF_FUNCTION void SF_NAME(spin_product)(const sf_spin_problem *p, int64_t first, int64_t last, float *out) {
    for (int64_t row = first; row < last; row++) out[row] = SF_NAME(spin_row)(p, p->spins, row);
}

/* Checks rows first..last. `checks` gets a random projection of their skew part (over a symmetric matrix these add up
 * to zero), their sum of squares and a bound on how negative a diagonal entry is. */
SF_FUNCTION void SF_NAME(spin_check)(const sf_spin_problem *p, int64_t first, int64_t last, double *checks) {
    typedef uint32_t uvec SF_VECTOR;
    typedef double dvec __attribute__((vector_size(4 * LANES)));
    typedef float half __attribute__((vector_size(2 * LANES), aligned(4), may_alias));
    static const int32_t numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const int64_t end = p->indptr[last];
    dvec skew[2] = {{0}}, squares[2] = {{0}};
    vec lowest = {0};
    for (int64_t row = first; row < last; row++) {
        const ivec i = (ivec){0} + (int32_t)row;
        vec diagonal = {0};
        for (int64_t link = p->indptr[row], stop = p->indptr[row + 1]; link < stop; link += LANES) {
            int64_t room = end - link < LANES ? end - link : LANES;
            ivec used = *(const ivec *)numbers < (int32_t)(stop - link < LANES ? stop - link : LANES);
            ivec j = (ivec)SF_NAME(spin_load)((const float *)(p->indices + link), room);
            vec w = (vec)(used & (ivec)SF_NAME(spin_load)(p->weights + link, room));
            /* A factor of size 1 to 2 that only changes sign when row and column swap. */
            uvec mixed = ((uvec)i * (uvec)j + (uvec)(i ^ j)) * 2654435761u;
            vec term = w * (vec)(((ivec)(mixed >> 9) | 0x3f800000 | ((i < j) & INT32_MIN)) & (i != j));
            for (int part = 0; part < 2; part++) {
                dvec wide = __builtin_convertvector(((half *)&w)[part], dvec);
                squares[part] += wide * wide;
                skew[part] += __builtin_convertvector(((half *)&term)[part], dvec);
            }
            diagonal += (vec)((ivec)w & (i == j));
        }
        lowest = SF_NAME(spin_min)(lowest, diagonal);
    }
    for (int lane = 0; lane < LANES; lane++) {
        checks[0] += skew[lane % 2][lane / 2];
        checks[1] += squares[lane % 2][lane / 2];
        checks[2] -= lowest[lane];
    }
}
