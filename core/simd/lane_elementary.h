/* sinew_acos() and sinew_sin() in each lane, to the same bits, over the quarter turn that a slerp
 * needs. They work in doubles, so each goes over the lanes in two halves. */
#ifndef SINEW_CORE_SIMD_LANE_ELEMENTARY_H
#define SINEW_CORE_SIMD_LANE_ELEMENTARY_H

#include <sinew/math.h>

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

LANE_INLINE wide wide_acos(wide along)
{
    wide across = wide_sqrt(1 - along * along);
    wide_mask low = (wide_mask)(across <= along);
    wide y = wide_select(low, across, along), x = wide_select(low, along, across);
    wide_mask steep = (wide_mask)(y > x * (2 - SERIES_ROOT_3));
    wide t =
        wide_select(steep, y * SERIES_ROOT_3 - x, y) / wide_select(steep, x * SERIES_ROOT_3 + y, x);
    wide angle = wide_select(steep, wide_all(SERIES_PI / 6), wide_all(0)) +
                 t * wide_horner(t * t, series_arc_tangent, SINEW_COUNT(series_arc_tangent));
    return wide_select(low, angle, SERIES_PI / 2 - angle);
}

LANE_INLINE wide wide_sin(wide x)
{
    wide_mask upper = (wide_mask)(x * (2 / SERIES_PI) + 0.5 >= 1);
    wide r = (x - SERIES_QUARTER_TURN) - SERIES_QUARTER_TURN_REST;
    return wide_select(upper, wide_horner(r * r, series_cosine, SINEW_COUNT(series_cosine)),
                       x * wide_horner(x * x, series_sine, SINEW_COUNT(series_sine)));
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

#endif

#endif
