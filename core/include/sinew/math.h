/* Math that gives the same bits on every machine: IEEE + - * / and square roots, in a fixed order.
 * It is the one place where angles are in radians. */
#ifndef SINEW_MATH_H
#define SINEW_MATH_H

#include "value.h"

/* The core inlines the algebra. Everyone else calls it, so their compiler flags cannot matter. */
#ifndef SINEW_ALGEBRA
#define SINEW_ALGEBRA SINEW_API
#endif

SINEW_BEGIN_DECLARATIONS

#define SINEW_PI 3.14159265358979323846f
#define SINEW_RADIANS_PER_DEGREE 0.01745329251994329577f

/* ---- Numbers: within one unit in the last place ---- */

SINEW_API float sinew_sin(float angle);
SINEW_API float sinew_cos(float angle);
SINEW_API float sinew_atan2(float y, float x); /* 0 for (0, 0). */
SINEW_API float sinew_asin(float x);           /* Both clamp x to [-1, 1]. */
SINEW_API float sinew_acos(float x);
SINEW_API float sinew_exp(float x);
SINEW_API float sinew_pow(float base, float exponent); /* 0 for base <= 0. */
SINEW_API float sinew_wrap_angle(float angle);         /* Into [-pi, pi]. */

SINEW_ALGEBRA float sinew_sqrt(float x);
SINEW_ALGEBRA float sinew_min(float a, float b);
SINEW_ALGEBRA float sinew_max(float a, float b);
SINEW_ALGEBRA float sinew_clamp(float x, float low, float high);
SINEW_ALGEBRA float sinew_lerp(float a, float b, float t);

/* The share of the way to its goal that a value easing at rate (1/s) covers. 1 for a rate of 0. */
SINEW_API float sinew_ease_share(float rate, float seconds);

/* A curve's value at a position; 1 for a curve without points. */
SINEW_API float sinew_curve_at(sinew_curve curve, float position);

/* ---- Vectors ---- */

SINEW_ALGEBRA sinew_vec3 sinew_vec3_add(sinew_vec3 a, sinew_vec3 b);
SINEW_ALGEBRA sinew_vec3 sinew_vec3_sub(sinew_vec3 a, sinew_vec3 b);
SINEW_ALGEBRA sinew_vec3 sinew_vec3_mul(sinew_vec3 a, sinew_vec3 b); /* Part by part. */
SINEW_ALGEBRA sinew_vec3 sinew_vec3_scale(sinew_vec3 v, float s);
SINEW_ALGEBRA sinew_vec3 sinew_vec3_add_scaled(sinew_vec3 a, sinew_vec3 b, float s); /* a + b s */
SINEW_ALGEBRA sinew_vec3 sinew_vec3_lerp(sinew_vec3 a, sinew_vec3 b, float t);
SINEW_ALGEBRA sinew_vec3 sinew_vec3_cross(sinew_vec3 a, sinew_vec3 b);
SINEW_ALGEBRA float sinew_vec3_dot(sinew_vec3 a, sinew_vec3 b);
SINEW_ALGEBRA float sinew_vec3_length(sinew_vec3 v);
SINEW_ALGEBRA bool sinew_vec3_is_zero(sinew_vec3 v);
/* Zero for a vector too short to have a direction. */
SINEW_ALGEBRA sinew_vec3 sinew_vec3_unit(sinew_vec3 v);
/* v without its part along a unit axis. */
SINEW_ALGEBRA sinew_vec3 sinew_vec3_flatten(sinew_vec3 v, sinew_vec3 axis);
/* v, shortened to length if it is longer. */
SINEW_ALGEBRA sinew_vec3 sinew_vec3_limit(sinew_vec3 v, float length);

/* Some unit vector at right angles to v. */
SINEW_API sinew_vec3 sinew_vec3_perpendicular(sinew_vec3 v);
/* The angle between two vectors, and the signed one about a unit axis. */
SINEW_API float sinew_vec3_angle(sinew_vec3 from, sinew_vec3 to);
SINEW_API float sinew_vec3_angle_about(sinew_vec3 from, sinew_vec3 to, sinew_vec3 axis);

/* Choices for a row, and the unit vectors that their indices stand for. */
#define SINEW_AXIS_NAMES "x y z"
#define SINEW_DIRECTION_NAMES "+x -x +y -y +z -z"
SINEW_API sinew_vec3 sinew_axis(int32_t choice);
SINEW_API sinew_vec3 sinew_direction(int32_t choice);

/* ---- Rotations: unit quaternions ---- */

SINEW_ALGEBRA sinew_quat sinew_quat_identity(void);
SINEW_ALGEBRA sinew_quat sinew_quat_mul(sinew_quat a, sinew_quat b); /* b, then a. */
SINEW_ALGEBRA sinew_quat sinew_quat_inverse(sinew_quat q);
SINEW_ALGEBRA float sinew_quat_dot(sinew_quat a, sinew_quat b);
/* The identity for a quaternion too short to have a direction. */
SINEW_ALGEBRA sinew_quat sinew_quat_unit(sinew_quat q);
SINEW_ALGEBRA sinew_vec3 sinew_quat_rotate(sinew_quat q, sinew_vec3 v);
SINEW_ALGEBRA sinew_vec3 sinew_quat_unrotate(sinew_quat q, sinew_vec3 v);

SINEW_API sinew_quat sinew_quat_about(sinew_vec3 unit_axis, float angle);
/* The shortest turn from one direction to another, of any lengths; the identity if one is zero. */
SINEW_API sinew_quat sinew_quat_arc(sinew_vec3 from, sinew_vec3 to);
/* Both take the short way. */
SINEW_API sinew_quat sinew_quat_nlerp(sinew_quat a, sinew_quat b, float t);
SINEW_API sinew_quat sinew_quat_slerp(sinew_quat a, sinew_quat b, float t);
/* To and from a rotation vector: the axis times the angle, which comes back at most pi. */
SINEW_API sinew_quat sinew_quat_from_vector(sinew_vec3 v);
SINEW_API sinew_vec3 sinew_quat_to_vector(sinew_quat q);
/* How far q turns in all, and how far about a unit axis (from -pi to pi). */
SINEW_API float sinew_quat_angle(sinew_quat q);
SINEW_API float sinew_quat_twist(sinew_quat q, sinew_vec3 unit_axis);

/* ---- Transforms ---- */

SINEW_ALGEBRA sinew_affine sinew_affine_identity(void);
SINEW_ALGEBRA sinew_affine sinew_affine_from(const sinew_transform *transform);
SINEW_ALGEBRA sinew_affine sinew_affine_mul(const sinew_affine *a, const sinew_affine *b);
SINEW_ALGEBRA sinew_vec3 sinew_affine_point(const sinew_affine *m, sinew_vec3 point);
SINEW_ALGEBRA sinew_vec3 sinew_affine_vector(const sinew_affine *m, sinew_vec3 vector);
/* By the transpose, which undoes a rigid matrix. */
SINEW_ALGEBRA sinew_vec3 sinew_affine_unrotate(const sinew_affine *rigid, sinew_vec3 vector);
SINEW_ALGEBRA float sinew_affine_determinant(const sinew_affine *m);

/* False, and inverse untouched, for a matrix that flattens space. */
SINEW_API bool sinew_affine_invert(const sinew_affine *m, sinew_affine *inverse);
/* m without scale or shear, by Gram-Schmidt on x, y and z. A mirror stays a mirror. */
SINEW_API sinew_affine sinew_affine_rigid(const sinew_affine *m);
/* Both drop shear, and put a mirror into the scale along x. */
SINEW_API sinew_quat sinew_affine_rotation(const sinew_affine *m);
SINEW_API sinew_transform sinew_affine_split(const sinew_affine *m);

/* Lerps translation and scale, and slerps rotation. */
SINEW_API sinew_transform sinew_transform_mix(const sinew_transform *a, const sinew_transform *b,
                                              float t);
/* A root between two frames, for t from 0 to below 1: lerp, and shortest-way normalised lerp. */
SINEW_API sinew_placement sinew_placement_between(const sinew_placement *a,
                                                  const sinew_placement *b, double t);

SINEW_END_DECLARATIONS

#endif
