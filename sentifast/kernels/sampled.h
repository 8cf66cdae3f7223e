/* The loops of sampled_tile.h for the instruction set chosen at run time, after simd.h has chosen its own. */
#undef SF_SOURCE
#undef SF_NAME
#undef SF_TARGET
#undef LANES
#define SF_SOURCE "sampled_tile.h"
#include "dispatch.h"

#define sf_dots(isa, ...) SF_CHOOSE(isa, dots)(__VA_ARGS__)
