/* The loops of tile.h for the instruction set chosen at run time. */
#ifdef __x86_64__
#include <immintrin.h>
#endif
#define SF_SOURCE "tile.h"
#include "dispatch.h"

#define sf_lanes(isa) SF_CHOOSE(isa, lanes)()
#define sf_multiply(isa, ...) SF_CHOOSE(isa, multiply)(__VA_ARGS__)
#define sf_spread_dots(isa, ...) SF_CHOOSE(isa, spread_dots)(__VA_ARGS__)
#define sf_add_to_doubles(isa, ...) SF_CHOOSE(isa, add_to_doubles)(__VA_ARGS__)
#define sf_exponentiate(isa, ...) SF_CHOOSE(isa, exponentiate)(__VA_ARGS__)
#define sf_gather(isa, ...) SF_CHOOSE(isa, gather)(__VA_ARGS__)
