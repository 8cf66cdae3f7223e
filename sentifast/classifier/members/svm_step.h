/* One row's step of dual coordinate descent, for one class in each of LANES lanes. See _svm.pyx for the algebra. */

#if LANES == 1
SF_INLINE vec SF_NAME(choose)(ivec mask, vec yes, vec no) { return mask ? yes : no; }
SF_INLINE int SF_NAME(any)(ivec mask) { return mask; }
#else
SF_INLINE vec SF_NAME(choose)(ivec mask, vec yes, vec no) { return (vec)((mask & (ivec)yes) | (~mask & (ivec)no)); }
SF_INLINE int SF_NAME(any)(ivec mask) {
    int32_t found = 0;
    for (int lane = 0; lane < LANES; lane++) found |= mask[lane];
    return found;
}
#endif

SF_FUNCTION void SF_NAME(svm_step)(const sf_svm_problem *problem, const sf_svm_row *row) {
    const int32_t *terms = row->terms;
    const uint8_t *emphasis = row->emphasis;
    const int64_t size = row->size;
    vec *table = (vec *)problem->table, *bias = (vec *)problem->bias, *dual = (vec *)row->dual;
    const vec zero = {0};

    vec score = zero, squared_length = zero;
    for (int64_t k = 0; k < size; k++) {
        const vec *entry = table + 2 * (int64_t)terms[k];
        float value = emphasis[k];
        score += value * entry[0];
        squared_length += value * value * entry[1];
    }
    score = score * row->factor + bias[0];
    squared_length = squared_length * (row->factor * row->factor) + bias[1];

    ivec inside = *(const ivec *)problem->classes == row->label;
    vec sign = SF_NAME(choose)(inside, zero + 1, zero - 1);
    vec damping = SF_NAME(choose)(inside, *(const vec *)problem->inside_damping, *(const vec *)problem->outside_damping);
    damping /= row->weight;
    vec gradient = sign * score - 1 + *dual * damping;
    vec moved = *dual - gradient / (squared_length + damping);
    moved = SF_NAME(choose)(moved > 0, moved, zero);

    ivec changed = moved != *dual;
    if (!SF_NAME(any)(changed)) return;

    vec change = (moved - *dual) * sign;
    *dual = moved;
    *(vec *)problem->violations += SF_NAME(choose)(changed, gradient * gradient, zero);
    bias[0] += change * bias[1];
    change *= row->factor;
    /* Some processors hold each load back until the addresses of all earlier stores are known, so find 8 at a time. */
    int64_t k = 0;
    for (; k + 8 <= size; k += 8) {
        vec *entries[8];
        for (int j = 0; j < 8; j++) entries[j] = table + 2 * (int64_t)terms[k + j];
        for (int j = 0; j < 8; j++) entries[j][0] += change * (float)emphasis[k + j] * entries[j][1];
    }
    for (; k < size; k++) {
        vec *entry = table + 2 * (int64_t)terms[k];
        entry[0] += change * (float)emphasis[k] * entry[1];
    }
}
