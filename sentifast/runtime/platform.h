/* What the processor and the OpenMP runtime offer, with one-thread answers for a build without OpenMP. */
#ifndef SF_PLATFORM_H
#define SF_PLATFORM_H

#ifdef _OPENMP
#include <dlfcn.h>
#include <omp.h>
#include <pthread.h>
#include <unistd.h>

#define sf_openmp_version() _OPENMP
#define sf_max_threads() omp_get_max_threads()
#define sf_usable_cores() omp_get_num_procs()

static const char *sf_openmp_library(void) {
    Dl_info found;
    return dladdr((void *)omp_get_max_threads, &found) ? found.dli_fname : "";
}

/* GCC's runtime has no call that shortens its spinning. But its manual says that it spins only 100 times while it has
 * more threads than the machine has cores (see GOMP_SPINCOUNT). So a keeper thread starts a team of that size, and all
 * of them sleep until the keeper is cancelled. The GIL guards `sf_keeping`. */
static pthread_t sf_keeper;
static int sf_keeping;

static void *sf_keep_idle_team(void *n_threads) {
    volatile int started; /* an empty region would be optimised away */
#pragma omp parallel num_threads((int)(size_t)n_threads)
#pragma omp master
    started = 1;
    (void)started;
    for (;;) pause();
    return NULL;
}

static void sf_limit_spinning(void) {
    if (sf_keeping) return;
    void (*set_blocktime)(int) = (void (*)(int))dlsym(RTLD_DEFAULT, "kmp_set_blocktime");
    if (set_blocktime) { /* LLVM's and Intel's runtimes do have a call, for the caller's own teams */
        set_blocktime(0);
        return;
    }
    sf_keeping = !pthread_create(&sf_keeper, NULL, sf_keep_idle_team, (void *)(size_t)(omp_get_num_procs() + 1));
}

static void sf_release_threads(void) {
    if (sf_keeping) {
        pthread_cancel(sf_keeper);
        pthread_join(sf_keeper, NULL);
        sf_keeping = 0;
    }
    omp_pause_resource_all(omp_pause_soft); /* a hard pause would make LLVM's runtime forget the host's limits */
}
#else
#define sf_openmp_version() 0
#define sf_max_threads() 1
#define sf_usable_cores() 1
#define sf_openmp_library() ""
#define sf_limit_spinning()
#define sf_release_threads()
#endif

#ifdef __x86_64__
#define sf_has_avx2() (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
#define sf_has_avx512() (sf_has_avx2() && __builtin_cpu_supports("avx512f"))
#else
#define sf_has_avx2() 0
#define sf_has_avx512() 0
#endif

#endif
