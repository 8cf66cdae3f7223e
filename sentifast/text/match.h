/* Compare four places of a hash table's bucket at once. */
#include <stdint.h>

typedef int32_t sf_four __attribute__((vector_size(16), aligned(4), may_alias));

/* The value beside the keys that equal `first` and `second`, or 0. */
static inline int32_t sf_match_four(const int32_t *firsts, const int32_t *seconds, const int32_t *values,
                                    int32_t first, int32_t second) {
    sf_four hits = (*(const sf_four *)firsts == first) & (*(const sf_four *)seconds == second);
    hits &= *(const sf_four *)values;
    hits |= (sf_four){hits[2], hits[3], hits[0], hits[1]};
    hits |= (sf_four){hits[1], hits[0], hits[3], hits[2]};
    return hits[0];
}
