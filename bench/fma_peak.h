/* Independent chains of multiply-adds that touch no memory: the most that one instruction set can do. */
#ifndef SF_SOURCE
#define SF_SOURCE "fma_peak.h"
#include "dispatch.h"

/* Returns the floating-point operations done. `sink` keeps the compiler from dropping them. */
double fma_peak(int isa, int n_threads, long rounds, float *sink) {
    double operations = 0;
#pragma omp parallel num_threads(n_threads) reduction(+ : operations)
    operations += SF_CHOOSE(isa, chains)(rounds, sink);
    return operations;
}
#else
SF_FUNCTION double SF_NAME(chains)(long rounds, float *sink) {
    vec sum[12], factor = (vec){0} + sink[0], term = (vec){0} + sink[1];
    _Pragma("GCC unroll 12") for (int i = 0; i < 12; i++) sum[i] = term + (float)i;
    for (long round = 0; round < rounds; round++)
        _Pragma("GCC unroll 12") for (int i = 0; i < 12; i++) sum[i] = sum[i] * factor + term;
    _Pragma("GCC unroll 12") for (int i = 1; i < 12; i++) sum[0] += sum[i];
    for (int lane = 0; lane < LANES; lane++) sink[2] += sum[0][lane];
    return 2.0 * 12 * LANES * rounds;
}
#endif
