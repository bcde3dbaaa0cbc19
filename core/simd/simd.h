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
    SINEW_SIMD_SIMD128, /* WebAssembly's. */
} sinew_simd;

/* What every machine of this family has. */
#if defined(__x86_64__)
#define SINEW_SIMD_BASELINE SINEW_SIMD_SSE2
#elif defined(__aarch64__)
#define SINEW_SIMD_BASELINE SINEW_SIMD_NEON
#elif defined(__wasm_simd128__)
#define SINEW_SIMD_BASELINE SINEW_SIMD_SIMD128
#else
#define SINEW_SIMD_BASELINE SINEW_SIMD_SCALAR
#endif

/* For what a file of lane_sources defines as LANE_NAME(name): the names to declare, and the address
 * of the one for an instruction set. */
#define SINEW_LANE_NAMES(name) name##_scalar, name##_sse2, name##_avx2, name##_neon, name##_simd128
#if defined(__x86_64__)
#define SINEW_LANE_CHOICE(name, simd)                                                              \
    ((simd) >= SINEW_SIMD_AVX2   ? &name##_avx2                                                    \
     : (simd) == SINEW_SIMD_SSE2 ? &name##_sse2                                                    \
                                 : &name##_scalar)
#elif defined(__aarch64__)
#define SINEW_LANE_CHOICE(name, simd) ((simd) == SINEW_SIMD_NEON ? &name##_neon : &name##_scalar)
#elif defined(__wasm_simd128__)
#define SINEW_LANE_CHOICE(name, simd) ((void)(simd), &name##_simd128)
#else
#define SINEW_LANE_CHOICE(name, simd) ((void)(simd), &name##_scalar)
#endif

/* The same for a kernel that has a character in each lane. A web page must download its kernels, so
 * WebAssembly links one form of each; and since a page has few characters, these are scalar. */
#if defined(__wasm_simd128__)
#define SINEW_CROWD_SIMD(simd) ((void)(simd), SINEW_SIMD_SCALAR)
#define SINEW_CROWD_CHOICE(name, simd) ((void)(simd), &name##_scalar)
#else
#define SINEW_CROWD_SIMD(simd) (simd)
#define SINEW_CROWD_CHOICE SINEW_LANE_CHOICE
#endif

/* name is NULL or empty for the best that there is. */
sinew_status sinew_simd_choose(const char *name, sinew_simd *simd, sinew_error *error);
const char *sinew_simd_name(sinew_simd simd);

/* For built-in modifiers with vector kernels: the widest set that the world allows. */
struct sinew_build;
sinew_simd sinew_build_simd(const struct sinew_build *build);

#endif
