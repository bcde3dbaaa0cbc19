/* The instruction sets that kernels are built for, and which of them this machine has. */
#ifndef SINEW_CORE_SIMD_SIMD_H
#define SINEW_CORE_SIMD_SIMD_H

#include <sinew/base.h>

/* Within one family of processors, each implies those before it. */
typedef enum sinew_simd {
    SINEW_SIMD_SCALAR,
    SINEW_SIMD_SSE2,
    SINEW_SIMD_AVX2,
    SINEW_SIMD_AVX512,
    SINEW_SIMD_NEON,
} sinew_simd;

/* What every machine of this family has. */
#if defined(__x86_64__)
#define SINEW_SIMD_BASELINE SINEW_SIMD_SSE2
#elif defined(__aarch64__)
#define SINEW_SIMD_BASELINE SINEW_SIMD_NEON
#else
#define SINEW_SIMD_BASELINE SINEW_SIMD_SCALAR
#endif

/* name is NULL or empty for the best that there is. */
sinew_status sinew_simd_choose(const char *name, sinew_simd *simd, sinew_error *error);
const char *sinew_simd_name(sinew_simd simd);

/* For built-in modifiers with vector kernels: the widest set that the world allows. */
struct sinew_build;
sinew_simd sinew_build_simd(const struct sinew_build *build);

#endif
