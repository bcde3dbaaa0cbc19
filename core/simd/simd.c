#include "simd/simd.h"

#include "simd/kernels.h"
#include "support/memory.h"

#include <string.h>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

static const char *const names[] = {"scalar", "sse2", "avx2", "avx512", "neon", "simd128"};

/* Not __builtin_cpu_supports, which keeps a mutable global. */
static sinew_simd best_simd(void)
{
#if defined(__x86_64__)
    enum { SAVES_YMM = 0x06, SAVES_ZMM = 0xe6 };
    unsigned a, b, c, d;
    if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE) ||
        !__get_cpuid_count(7, 0, &a, &b, &c, &d)) {
        return SINEW_SIMD_SSE2;
    }
    unsigned saved, high;
    __asm__("xgetbv" : "=a"(saved), "=d"(high) : "c"(0));
    if (!(b & bit_AVX2) || (saved & SAVES_YMM) != SAVES_YMM) {
        return SINEW_SIMD_SSE2;
    }
    return b & bit_AVX512F && (saved & SAVES_ZMM) == SAVES_ZMM ? SINEW_SIMD_AVX512
                                                               : SINEW_SIMD_AVX2;
#else
    return SINEW_SIMD_BASELINE;
#endif
}

sinew_status sinew_simd_choose(const char *name, sinew_simd *simd, sinew_error *error)
{
    sinew_simd best = *simd = best_simd();
    if (!name || !*name) {
        return SINEW_OK;
    }
    for (size_t i = 0; i < SINEW_COUNT(names); i++) {
        if (strcmp(name, names[i]) != 0) {
            continue;
        }
        *simd = (sinew_simd)i;
        if (*simd == best || (*simd == SINEW_SIMD_SCALAR && best == SINEW_SIMD_NEON) ||
            (*simd < best && best <= SINEW_SIMD_AVX512)) {
            return SINEW_OK;
        }
        return sinew_fail(error, SINEW_UNSUPPORTED, "simd", "this machine lacks %s; its best is %s",
                          name, names[best]);
    }
    return sinew_fail(error, SINEW_INVALID, "simd",
                      "\"%.100s\" is not one of: scalar sse2 avx2 avx512 neon simd128", name);
}

const char *sinew_simd_name(sinew_simd simd)
{
    return names[simd];
}

/* A body has too few bones or hitboxes to fill sixteen lanes, so AVX-512 uses eight. */
const sinew_kernels *sinew_kernels_for(sinew_simd simd)
{
    return SINEW_LANE_CHOICE(sinew_kernels, simd);
}
