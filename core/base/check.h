/* Checks on the numbers that callers give. The bounds keep every product that a tick forms from
 * one of them far from overflow. */
#ifndef SINEW_CORE_BASE_CHECK_H
#define SINEW_CORE_BASE_CHECK_H

#include "math/algebra.h"

#define SINEW_MAX_LENGTH 1e6f   /* Of a part of a translation, a scale or a vector. */
#define SINEW_MAX_WORLD 1e12    /* Of a part of a world point. */
#define SINEW_MAX_TIME 1e12     /* Seconds either side of zero. */
#define SINEW_MAX_DURATION 1e6  /* Seconds. */
#define SINEW_MAX_STRENGTH 3600 /* Degrees. */

static inline bool sinew_vector_fits(sinew_vec3 v)
{
    return fabsf(v.x) <= SINEW_MAX_LENGTH && fabsf(v.y) <= SINEW_MAX_LENGTH &&
           fabsf(v.z) <= SINEW_MAX_LENGTH;
}

static inline bool sinew_rotation_fits(sinew_quat q)
{
    float square = sinew_quat_dot(q, q);
    return square > SINEW_TINY_SQUARE && square < SINEW_HUGE_SQUARE;
}

/* A rotation that is unit to within rounding keeps its bits, so normalising twice does nothing. */
static inline sinew_quat sinew_normalised(sinew_quat q)
{
    return fabsf(sinew_quat_dot(q, q) - 1) <= 5e-7f ? q : sinew_quat_unit(q);
}

sinew_status sinew_check_range(double number, double min, double max, const char *field,
                               sinew_error *error);
sinew_status sinew_check_count(size_t count, const void *items, size_t most, const char *field,
                               sinew_error *error);
sinew_status sinew_check_vector(sinew_vec3 v, const char *field, sinew_error *error);
sinew_status sinew_check_direction(sinew_vec3 v, const char *field, sinew_error *error);
sinew_status sinew_check_point(sinew_point p, const char *field, sinew_error *error);
sinew_status sinew_check_rotation(sinew_quat q, const char *field, sinew_error *error);
sinew_status sinew_check_transform(const sinew_transform *transform, sinew_error *error);

#endif
