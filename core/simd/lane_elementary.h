/* The trigonometry of elementary.c in each lane, to the same bits. It works in doubles, so each
 * function goes over the lanes in two halves. */
#ifndef SINEW_CORE_SIMD_LANE_ELEMENTARY_H
#define SINEW_CORE_SIMD_LANE_ELEMENTARY_H

#include <sinew/math.h>

#include "math/elementary.h"
#include "math/series.h"
#include "simd/lanes.h"
#include "support/memory.h"

#if LANES == 1

LANE_INLINE lane lane_acute_acos(lane x)
{
    return sinew_acos(x);
}

LANE_INLINE lane lane_acute_sin(lane angle)
{
    return sinew_sin(angle);
}

LANE_INLINE lane lane_atan2(lane y, lane x)
{
    return sinew_atan2(y, x);
}

LANE_INLINE void lane_sin_and_cos(lane angle, lane *sine, lane *cosine)
{
    sinew_sine_pair pair = sinew_sin_and_cos(angle);
    *sine = pair.sine;
    *cosine = pair.cosine;
}

#else

typedef float half_lane __attribute__((vector_size(2 * LANES)));
typedef double wide __attribute__((vector_size(4 * LANES)));
typedef int64_t wide_mask __attribute__((vector_size(4 * LANES)));

#if LANES == 4
#define LOW_LANES 0, 1
#define HIGH_LANES 2, 3
#else
#define LOW_LANES 0, 1, 2, 3
#define HIGH_LANES 4, 5, 6, 7
#endif
#define WIDEN(x, lanes) __builtin_convertvector(__builtin_shufflevector(x, x, lanes), wide)

LANE_INLINE lane lane_of_halves(wide low, wide high)
{
    return __builtin_shufflevector(__builtin_convertvector(low, half_lane),
                                   __builtin_convertvector(high, half_lane), LOW_LANES, HIGH_LANES);
}

LANE_INLINE wide wide_all(double x)
{
    return x - (wide){0};
}

LANE_INLINE wide wide_select(wide_mask mask, wide a, wide b)
{
    return (wide)((mask & (wide_mask)a) | (~mask & (wide_mask)b));
}

LANE_INLINE wide wide_sqrt(wide x)
{
#if defined(SINEW_LANES_AVX2)
    return _mm256_sqrt_pd(x);
#elif defined(SINEW_LANES_SSE2)
    return _mm_sqrt_pd(x);
#elif defined(SINEW_LANES_SIMD128)
    return (wide)wasm_f64x2_sqrt((v128_t)x);
#else
    return vsqrtq_f64(x);
#endif
}

LANE_INLINE wide wide_horner(wide x, const double *terms, size_t count)
{
    wide sum = wide_all(terms[count - 1]);
    for (size_t i = count - 1; i-- > 0;) {
        sum = sum * x + terms[i];
    }
    return sum;
}

/* For up to 15 degrees. */
LANE_INLINE wide wide_small_atan(wide t)
{
    return t * wide_horner(t * t, series_arc_tangent, SINEW_COUNT(series_arc_tangent));
}

/* Neither is negative. */
LANE_INLINE wide wide_acute_angle(wide across, wide along)
{
    wide_mask low = (wide_mask)(across <= along);
    wide y = wide_select(low, across, along), x = wide_select(low, along, across);
    wide_mask steep = (wide_mask)(y > x * (2 - SERIES_ROOT_3));
    wide t =
        wide_select(steep, y * SERIES_ROOT_3 - x, y) / wide_select(steep, x * SERIES_ROOT_3 + y, x);
    wide angle = wide_select(steep, wide_all(SERIES_PI / 6), wide_all(0)) + wide_small_atan(t);
    return wide_select(low, angle, SERIES_PI / 2 - angle);
}

LANE_INLINE wide wide_acos(wide along)
{
    return wide_acute_angle(wide_sqrt(1 - along * along), along);
}

LANE_INLINE wide wide_angle(wide across, wide x)
{
    wide angle = wide_acute_angle(across, (wide)((wide_mask)x & INT64_MAX));
    return wide_select((wide_mask)(x < 0), SERIES_PI - angle, angle);
}

/* These two are for up to an eighth of a turn either way. */
LANE_INLINE wide wide_small_sin(wide x)
{
    return x * wide_horner(x * x, series_sine, SINEW_COUNT(series_sine));
}

LANE_INLINE wide wide_small_cos(wide x)
{
    return wide_horner(x * x, series_cosine, SINEW_COUNT(series_cosine));
}

LANE_INLINE wide wide_sin(wide x)
{
    wide_mask upper = (wide_mask)(x * (2 / SERIES_PI) + 0.5 >= 1);
    wide r = (x - SERIES_QUARTER_TURN) - SERIES_QUARTER_TURN_REST;
    return wide_select(upper, wide_small_cos(r), wide_small_sin(x));
}

/* For x from 0 to 1. */
LANE_INLINE lane lane_acute_acos(lane x)
{
    return lane_of_halves(wide_acos(WIDEN(x, LOW_LANES)), wide_acos(WIDEN(x, HIGH_LANES)));
}

/* For an angle from 0 to a quarter turn. */
LANE_INLINE lane lane_acute_sin(lane angle)
{
    return lane_of_halves(wide_sin(WIDEN(angle, LOW_LANES)), wide_sin(WIDEN(angle, HIGH_LANES)));
}

LANE_INLINE lane lane_atan2(lane y, lane x)
{
    lane across = lane_abs(y), zero = lane_all(0);
    /* Most angles are small, and need not wait for the choice of an octant. */
    if (lane_every(lane_at_most(zero, y) & lane_less(y, 0.26f * x))) {
        return lane_of_halves(wide_small_atan(WIDEN(across, LOW_LANES) / WIDEN(x, LOW_LANES)),
                              wide_small_atan(WIDEN(across, HIGH_LANES) / WIDEN(x, HIGH_LANES)));
    }
    lane angle = lane_of_halves(wide_angle(WIDEN(across, LOW_LANES), WIDEN(x, LOW_LANES)),
                                wide_angle(WIDEN(across, HIGH_LANES), WIDEN(x, HIGH_LANES)));
    return lane_select((y == zero) & (x == zero), zero,
                       lane_select(lane_less(y, zero), -angle, angle));
}

LANE_INLINE void lane_sin_and_cos(lane angle, lane *sine, lane *cosine)
{
    wide low = WIDEN(angle, LOW_LANES), high = WIDEN(angle, HIGH_LANES);
    *sine = lane_of_halves(wide_small_sin(low), wide_small_sin(high));
    *cosine = lane_of_halves(wide_small_cos(low), wide_small_cos(high));
    for (uint32_t rare = lane_bits(lane_not(lane_less(lane_abs(angle), lane_all(0.78f)))); rare;) {
        size_t i = lane_pop(&rare);
        *sine = lane_select(lane_mask_of(1U << i), lane_all(sinew_sin(lane_get(angle, i))), *sine);
        *cosine =
            lane_select(lane_mask_of(1U << i), lane_all(sinew_cos(lane_get(angle, i))), *cosine);
    }
}

#endif

#endif
