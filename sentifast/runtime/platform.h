/* What the processor and the OpenMP runtime offer, with one-thread answers for a build without OpenMP. */
#ifndef SF_PLATFORM_H
#define SF_PLATFORM_H

#ifdef _OPENMP
#include <omp.h>
#define sf_openmp_version() _OPENMP
#define sf_max_threads() omp_get_max_threads()
#define sf_release_threads() omp_pause_resource_all(omp_pause_hard)
#else
#define sf_openmp_version() 0
#define sf_max_threads() 1
#define sf_release_threads() 0
#endif

#ifdef __x86_64__
#define sf_has_avx2() (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
#define sf_has_avx512() (sf_has_avx2() && __builtin_cpu_supports("avx512f"))
#else
#define sf_has_avx2() 0
#define sf_has_avx512() 0
#endif

#endif
