/* One float in each of LANES lanes. A kernel is written once over this type, and compiled once for
 * each instruction set, which the build names with SINEW_LANES_SSE2 and the like.
 *
 * Arithmetic uses C's operators. Every operation here is exact or IEEE, and acts on each lane by
 * itself, so that all widths give the same bits. */
#ifndef SINEW_CORE_SIMD_LANES_H
#define SINEW_CORE_SIMD_LANES_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#if defined(SINEW_LANES_AVX512)
#include <immintrin.h>
#define LANES 16
#define LANE_NAME(name) name##_avx512
#define LANE_SIMD SINEW_SIMD_AVX512
#elif defined(SINEW_LANES_AVX2)
#include <immintrin.h>
#define LANES 8
#define LANE_NAME(name) name##_avx2
#define LANE_SIMD SINEW_SIMD_AVX2
#elif defined(SINEW_LANES_SSE2)
#include <emmintrin.h>
#define LANES 4
#define LANE_NAME(name) name##_sse2
#define LANE_SIMD SINEW_SIMD_SSE2
#elif defined(SINEW_LANES_NEON)
#include <arm_neon.h>
#define LANES 4
#define LANE_NAME(name) name##_neon
#define LANE_SIMD SINEW_SIMD_NEON
#elif defined(SINEW_LANES_SIMD128)
#include <wasm_simd128.h>
#define LANES 4
#define LANE_NAME(name) name##_simd128
#define LANE_SIMD SINEW_SIMD_SIMD128
#else
#define LANES 1
#define LANE_NAME(name) name##_scalar
#define LANE_SIMD SINEW_SIMD_SCALAR
#endif

#define ALL_LANES ((1U << LANES) - 1)

/* A sanitizer's checks would make a kernel that is inlined whole very slow to compile. A build
 * for size inlines only the vector forms. */
#if defined(__SANITIZE_ADDRESS__) || defined(SINEW_FUZZING) ||                                     \
    (defined(__OPTIMIZE_SIZE__) && LANES == 1)
#define LANE_INLINE static inline
#else
#define LANE_INLINE static inline __attribute__((always_inline))
#endif

#if LANES == 1

typedef float lane;
typedef uint32_t lane_mask;

LANE_INLINE lane lane_all(float x)
{
    return x;
}

LANE_INLINE lane_mask lane_less(lane a, lane b)
{
    return a < b;
}

LANE_INLINE lane lane_select(lane_mask mask, lane a, lane b)
{
    return mask ? a : b;
}

LANE_INLINE lane_mask lane_mask_of(uint32_t bits)
{
    return bits & 1;
}

LANE_INLINE uint32_t lane_bits(lane_mask mask)
{
    return mask;
}

LANE_INLINE lane lane_sqrt(lane x)
{
    return __builtin_sqrtf(x);
}

#else

typedef float lane __attribute__((vector_size(4 * LANES)));
typedef int32_t lane_mask __attribute__((vector_size(4 * LANES)));

LANE_INLINE lane lane_all(float x)
{
    return x - (lane){0}; /* Not +, which would lose the sign of -0. */
}

LANE_INLINE lane_mask lane_less(lane a, lane b)
{
    return a < b;
}

/* A mask and its bits: lane i is bit i. */
LANE_INLINE lane_mask lane_mask_of(uint32_t bits)
{
    static const int32_t powers[16] = {1,   2,   4,    8,    16,   32,   64,    128,
                                       256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    lane_mask each;
    memcpy(&each, powers, sizeof each);
    return (each & (int32_t)bits) == each;
}

LANE_INLINE uint32_t lane_bits(lane_mask mask)
{
#if defined(SINEW_LANES_AVX512)
    return _mm512_test_epi32_mask((__m512i)mask, (__m512i)mask);
#elif defined(SINEW_LANES_AVX2)
    return (uint32_t)_mm256_movemask_ps((__m256)mask);
#elif defined(SINEW_LANES_SSE2)
    return (uint32_t)_mm_movemask_ps((__m128)mask);
#elif defined(SINEW_LANES_SIMD128)
    return wasm_i32x4_bitmask((v128_t)mask);
#else
    return (uint32_t)vaddvq_s32(mask & (lane_mask){1, 2, 4, 8});
#endif
}

LANE_INLINE lane lane_select(lane_mask mask, lane a, lane b)
{
#if defined(SINEW_LANES_AVX2)
    return _mm256_blendv_ps(b, a, (__m256)mask);
#else
    return (lane)((mask & (lane_mask)a) | (~mask & (lane_mask)b));
#endif
}

LANE_INLINE lane lane_sqrt(lane x)
{
#if defined(SINEW_LANES_AVX512)
    return _mm512_sqrt_ps(x);
#elif defined(SINEW_LANES_AVX2)
    return _mm256_sqrt_ps(x);
#elif defined(SINEW_LANES_SSE2)
    return _mm_sqrt_ps(x);
#elif defined(SINEW_LANES_SIMD128)
    return (lane)wasm_f32x4_sqrt((v128_t)x);
#else
    return vsqrtq_f32(x);
#endif
}

#endif

/* False with a NaN. */
LANE_INLINE lane_mask lane_at_most(lane a, lane b)
{
    return a <= b;
}

LANE_INLINE lane_mask lane_not(lane_mask mask)
{
    return mask == 0;
}

LANE_INLINE bool lane_any(lane_mask mask)
{
    return lane_bits(mask) != 0;
}

LANE_INLINE bool lane_every(lane_mask mask)
{
    return lane_bits(mask) == ALL_LANES;
}

/* Takes the first lane out of some lane_bits(), which are not 0. */
LANE_INLINE size_t lane_pop(uint32_t *bits)
{
    size_t first = (size_t)__builtin_ctz(*bits);
    *bits &= *bits - 1;
    return first;
}

LANE_INLINE float lane_get(lane x, size_t i)
{
    float each[LANES];
    memcpy(each, &x, sizeof x);
    return each[i];
}

LANE_INLINE lane lane_abs(lane x)
{
#if LANES == 1
    return __builtin_fabsf(x);
#else
    return (lane)((lane_mask)x & INT32_MAX);
#endif
}

/* With a NaN, both give b. NEON's own minimum would not. */
LANE_INLINE lane lane_min(lane a, lane b)
{
#if defined(SINEW_LANES_AVX2)
    return _mm256_min_ps(a, b);
#elif defined(SINEW_LANES_SIMD128)
    return (lane)wasm_f32x4_pmin((v128_t)b, (v128_t)a);
#else
    return lane_select(lane_less(a, b), a, b);
#endif
}

LANE_INLINE lane lane_max(lane a, lane b)
{
#if defined(SINEW_LANES_AVX2)
    return _mm256_max_ps(a, b);
#elif defined(SINEW_LANES_SIMD128)
    return (lane)wasm_f32x4_pmax((v128_t)b, (v128_t)a);
#else
    return lane_select(lane_less(b, a), a, b);
#endif
}

/* Row number row of an array whose rows are LANES floats. */
LANE_INLINE lane lane_load(const float *rows, int row)
{
    lane x;
    memcpy(&x, rows + (size_t)row * LANES, sizeof x);
    return x;
}

LANE_INLINE void lane_store(float *rows, int row, lane x)
{
    memcpy(rows + (size_t)row * LANES, &x, sizeof x);
}

/* Whole numbers from memory that need not be aligned. */
#if LANES == 1
#define LANE_LOAD_INTEGERS(type, bytes)                                                            \
    type numbers;                                                                                  \
    memcpy(&numbers, bytes, sizeof numbers);                                                       \
    return numbers
#else
#define LANE_LOAD_INTEGERS(type, bytes)                                                            \
    type __attribute__((vector_size(sizeof(type) * LANES))) numbers;                               \
    memcpy(&numbers, bytes, sizeof numbers);                                                       \
    return __builtin_convertvector(__builtin_convertvector(numbers, lane_mask), lane)
#endif

LANE_INLINE lane lane_load_int8(const void *bytes)
{
#if defined(SINEW_LANES_AVX2)
    return _mm256_cvtepi32_ps(_mm256_cvtepi8_epi32(_mm_loadl_epi64(bytes)));
#else
    LANE_LOAD_INTEGERS(int8_t, bytes);
#endif
}

LANE_INLINE lane lane_load_int16(const void *bytes)
{
#if defined(SINEW_LANES_AVX2)
    return _mm256_cvtepi32_ps(_mm256_cvtepi16_epi32(_mm_loadu_si128(bytes)));
#else
    LANE_LOAD_INTEGERS(int16_t, bytes);
#endif
}

/* ---- Between records of four floats and lanes ---- */

typedef struct lane4 {
    lane x, y, z, w;
} lane4;

#if LANES == 1

LANE_INLINE lane4 lane_gather(const void *const *records, int first)
{
    lane4 parts;
    memcpy(&parts, (const float *)records[0] + first, sizeof parts);
    return parts;
}

LANE_INLINE void lane_scatter(float *records, lane4 parts)
{
    memcpy(records, &parts, sizeof parts);
}

LANE_INLINE void lane_scatter_to(void *const *records, int first, lane4 parts)
{
    lane_scatter((float *)records[0] + first, parts);
}

#else

typedef float lane_quad __attribute__((vector_size(16)));

/* The same shuffle within each group of four lanes. Indices from LANES up are the second's. */
#define LANE_GROUP(g, a, b, c, d) (g) + (a), (g) + (b), (g) + (c), (g) + (d)
#if LANES == 4
#define LANE_GROUPS(...) LANE_GROUP(0, __VA_ARGS__)
#elif LANES == 8
#define LANE_GROUPS(...) LANE_GROUP(0, __VA_ARGS__), LANE_GROUP(4, __VA_ARGS__)
#else
#define LANE_GROUPS(...)                                                                           \
    LANE_GROUP(0, __VA_ARGS__), LANE_GROUP(4, __VA_ARGS__), LANE_GROUP(8, __VA_ARGS__),            \
        LANE_GROUP(12, __VA_ARGS__)
#endif

LANE_INLINE lane4 lane_transpose(lane4 m)
{
    lane a = __builtin_shufflevector(m.x, m.y, LANE_GROUPS(0, LANES, 1, LANES + 1));
    lane b = __builtin_shufflevector(m.x, m.y, LANE_GROUPS(2, LANES + 2, 3, LANES + 3));
    lane c = __builtin_shufflevector(m.z, m.w, LANE_GROUPS(0, LANES, 1, LANES + 1));
    lane d = __builtin_shufflevector(m.z, m.w, LANE_GROUPS(2, LANES + 2, 3, LANES + 3));
    return (lane4){
        __builtin_shufflevector(a, c, LANE_GROUPS(0, 1, LANES, LANES + 1)),
        __builtin_shufflevector(a, c, LANE_GROUPS(2, 3, LANES + 2, LANES + 3)),
        __builtin_shufflevector(b, d, LANE_GROUPS(0, 1, LANES, LANES + 1)),
        __builtin_shufflevector(b, d, LANE_GROUPS(2, 3, LANES + 2, LANES + 3)),
    };
}

LANE_INLINE lane_quad lane_load_quad(const void *record, int first)
{
    lane_quad quad;
    memcpy(&quad, (const float *)record + first, sizeof quad);
    return quad;
}

/* Records 0, 4, 8 and 12, side by side. */
LANE_INLINE lane lane_load_quads(const void *const *records, int first)
{
    lane_quad quad = lane_load_quad(records[0], first);
#if defined(SINEW_LANES_AVX512)
    lane x = _mm512_insertf32x4(_mm512_castps128_ps512(quad), lane_load_quad(records[4], first), 1);
    x = _mm512_insertf32x4(x, lane_load_quad(records[8], first), 2);
    return _mm512_insertf32x4(x, lane_load_quad(records[12], first), 3);
#elif defined(SINEW_LANES_AVX2)
    return _mm256_insertf128_ps(_mm256_castps128_ps256(quad), lane_load_quad(records[4], first), 1);
#else
    return quad;
#endif
}

/* Floats first to first + 3 of each lane's record. */
LANE_INLINE lane4 lane_gather(const void *const *records, int first)
{
    return lane_transpose(
        (lane4){lane_load_quads(records, first), lane_load_quads(records + 1, first),
                lane_load_quads(records + 2, first), lane_load_quads(records + 3, first)});
}

LANE_INLINE void lane_store_quads(float *records, lane x)
{
    for (size_t group = 0; group < LANES / 4; group++) {
        memcpy(records + 16 * group, (const char *)&x + group * sizeof(lane_quad),
               sizeof(lane_quad));
    }
}

/* Writes LANES records of four floats in a row. */
LANE_INLINE void lane_scatter(float *records, lane4 parts)
{
    lane4 m = lane_transpose(parts);
    lane_store_quads(records, m.x);
    lane_store_quads(records + 4, m.y);
    lane_store_quads(records + 8, m.z);
    lane_store_quads(records + 12, m.w);
}

LANE_INLINE void lane_store_quads_to(void *const *records, int first, lane x)
{
    for (size_t group = 0; group < LANES / 4; group++) {
        memcpy((float *)records[4 * group] + first, (const char *)&x + group * sizeof(lane_quad),
               sizeof(lane_quad));
    }
}

/* The reverse of lane_gather(). */
LANE_INLINE void lane_scatter_to(void *const *records, int first, lane4 parts)
{
    lane4 m = lane_transpose(parts);
    lane_store_quads_to(records, first, m.x);
    lane_store_quads_to(records + 1, first, m.y);
    lane_store_quads_to(records + 2, first, m.z);
    lane_store_quads_to(records + 3, first, m.w);
}

#endif

#endif
