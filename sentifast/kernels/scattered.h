/* The loops of scattered_tile.h for the instruction set chosen at run time, after simd.h has chosen its own. */
#undef SF_SOURCE
#undef SF_NAME
#undef SF_TARGET
#undef LANES
#define SF_SOURCE "scattered_tile.h"
#include "dispatch.h"

#define sf_dots(isa, ...) SF_CHOOSE(isa, dots)(__VA_ARGS__)
#define sf_gather_halves(isa, ...) SF_CHOOSE(isa, gather_halves)(__VA_ARGS__)

/* Ask for some bytes to be brought into the cache. */
static inline void sf_request(const void *start, ptrdiff_t n_bytes) {
    for (ptrdiff_t offset = 0; offset < n_bytes + 63; offset += 64) __builtin_prefetch((const char *)start + offset);
}
