/* What these programs need in order to skip. */
#ifndef TESTS_KERNELS_SKIP_H
#define TESTS_KERNELS_SKIP_H

enum { SKIPPED = 77 };

/* Whether this processor runs code built with ANYTEX_FMA_FLAGS. */
static inline int runs_fma_builds(void) {
#if defined(__x86_64__)
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
    return 1;
#endif
}

#endif
