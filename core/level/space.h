/* Vectors and rigid frames in doubles. A map's vertices may lie kilometres from its origin, where
 * floats would blur its surfaces by millimetres. */
#ifndef SINEW_CORE_LEVEL_SPACE_H
#define SINEW_CORE_LEVEL_SPACE_H

#include <sinew/base.h>

#include <math.h>

static inline double lesser(double a, double b)
{
    return a < b ? a : b;
}

static inline double greater(double a, double b)
{
    return a > b ? a : b;
}

static inline sinew_point point_of(sinew_vec3 v)
{
    return (sinew_point){(double)v.x, (double)v.y, (double)v.z};
}

static inline sinew_vec3 point_rounded(sinew_point p)
{
    return (sinew_vec3){(float)p.x, (float)p.y, (float)p.z};
}

static inline sinew_point point_add(sinew_point a, sinew_point b)
{
    return (sinew_point){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline sinew_point point_sub(sinew_point a, sinew_point b)
{
    return (sinew_point){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline sinew_point point_scale(sinew_point p, double s)
{
    return (sinew_point){p.x * s, p.y * s, p.z * s};
}

static inline sinew_point point_mul(sinew_point a, sinew_point b)
{
    return (sinew_point){a.x * b.x, a.y * b.y, a.z * b.z};
}

static inline sinew_point point_add_scaled(sinew_point a, sinew_point b, double s)
{
    return point_add(a, point_scale(b, s));
}

static inline sinew_point point_min(sinew_point a, sinew_point b)
{
    return (sinew_point){lesser(a.x, b.x), lesser(a.y, b.y), lesser(a.z, b.z)};
}

static inline sinew_point point_max(sinew_point a, sinew_point b)
{
    return (sinew_point){greater(a.x, b.x), greater(a.y, b.y), greater(a.z, b.z)};
}

static inline sinew_point point_abs(sinew_point p)
{
    return (sinew_point){fabs(p.x), fabs(p.y), fabs(p.z)};
}

static inline double point_dot(sinew_point a, sinew_point b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline sinew_point point_cross(sinew_point a, sinew_point b)
{
    return (sinew_point){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double point_length(sinew_point p)
{
    return __builtin_sqrt(point_dot(p, p));
}

/* fallback stands for a vector that is too short to have a direction. */
static inline sinew_point point_unit(sinew_point p, sinew_point fallback)
{
    double square = point_dot(p, p);
    return square > 1e-200 ? point_scale(p, 1 / __builtin_sqrt(square)) : fallback;
}

/* Three axes of unit length at right angles, and where they meet. */
typedef struct sinew_axes {
    sinew_point x, y, z, origin;
    bool is_unturned; /* Most pieces are, which spares a search two matrices. */
} sinew_axes;

static inline sinew_axes axes_from(sinew_point origin, sinew_quat rotation)
{
    double x = (double)rotation.x, y = (double)rotation.y, z = (double)rotation.z;
    double w = (double)rotation.w, s = 2 / (x * x + y * y + z * z + w * w);
    return (sinew_axes){{1 - s * (y * y + z * z), s * (x * y + w * z), s * (x * z - w * y)},
                        {s * (x * y - w * z), 1 - s * (x * x + z * z), s * (y * z + w * x)},
                        {s * (x * z + w * y), s * (y * z - w * x), 1 - s * (x * x + y * y)},
                        origin,
                        x == 0 && y == 0 && z == 0};
}

static inline sinew_point axes_vector_in(const sinew_axes *axes, sinew_point v)
{
    return axes->is_unturned
               ? v
               : (sinew_point){point_dot(v, axes->x), point_dot(v, axes->y), point_dot(v, axes->z)};
}

static inline sinew_point axes_point_in(const sinew_axes *axes, sinew_point p)
{
    return axes_vector_in(axes, point_sub(p, axes->origin));
}

static inline sinew_point axes_vector_out(const sinew_axes *axes, sinew_point v)
{
    return axes->is_unturned
               ? v
               : point_add_scaled(point_add_scaled(point_scale(axes->x, v.x), axes->y, v.y),
                                  axes->z, v.z);
}

static inline sinew_point axes_point_out(const sinew_axes *axes, sinew_point p)
{
    return point_add(axes->origin, axes_vector_out(axes, p));
}

#endif
