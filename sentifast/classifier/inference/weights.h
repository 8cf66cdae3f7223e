/* The loops of weight_sums.h for the instruction set chosen at run time. */
#include <string.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif
#define SF_SOURCE "weight_sums.h"
#include "dispatch.h"

#define sf_weight_sums(isa, ...) SF_CHOOSE(isa, weight_sums)(__VA_ARGS__)
