/* The small functions of sinew/math.h, inlined for the core and exported by algebra.c. This is the
 * only file of the core that includes cglm. */
#ifndef SINEW_CORE_MATH_ALGEBRA_H
#define SINEW_CORE_MATH_ALGEBRA_H

#ifndef SINEW_ALGEBRA
#define SINEW_ALGEBRA static inline
#endif
#include <sinew/math.h>

#include <math.h>
#include <stdlib.h>

/* cglm's SIMD paths round differently from its scalar ones, so it must not know of any. */
#undef __SSE__
#undef __SSE2__
#undef __SSE3__
#undef __SSE4_1__
#undef __SSE4_2__
#undef __AVX__
#pragma push_macro("__wasm_simd128__") /* simd/simd.h goes by it. */
#undef __wasm_simd128__
#pragma push_macro("__ARM_NEON") /* Clang's arm_neon.h needs it. */
#undef __ARM_NEON
#undef __ARM_NEON__
#undef __ARM_NEON_FP
#define CGLM_ALL_UNALIGNED
#include <cglm/quat.h>
#pragma pop_macro("__ARM_NEON")
#pragma pop_macro("__wasm_simd128__")
#ifdef CGLM_SIMD
#error "cglm has found a SIMD path: hide the macro that it went by"
#endif

/* Squared lengths outside these give no usable direction. */
#define SINEW_TINY_SQUARE 1e-30f
#define SINEW_HUGE_SQUARE 1e37f

#define GLM_VEC3(v) ((vec3){(v).x, (v).y, (v).z})
#define GLM_QUAT(q) ((versor){(q).x, (q).y, (q).z, (q).w})

static inline sinew_vec3 from_glm(const vec3 v)
{
    return (sinew_vec3){v[0], v[1], v[2]};
}

/* -1 for each part that is negative, else 1. */
static inline sinew_vec3 sinew_vec3_signs(sinew_vec3 v)
{
    return (sinew_vec3){v.x < 0 ? -1.0f : 1.0f, v.y < 0 ? -1.0f : 1.0f, v.z < 0 ? -1.0f : 1.0f};
}

SINEW_ALGEBRA float sinew_sqrt(float x)
{
    return __builtin_sqrtf(x);
}

SINEW_ALGEBRA float sinew_min(float a, float b)
{
    return a < b ? a : b;
}

SINEW_ALGEBRA float sinew_max(float a, float b)
{
    return a > b ? a : b;
}

SINEW_ALGEBRA float sinew_clamp(float x, float low, float high)
{
    return sinew_min(sinew_max(x, low), high);
}

SINEW_ALGEBRA float sinew_lerp(float a, float b, float t)
{
    return glm_lerp(a, b, t);
}

SINEW_ALGEBRA sinew_vec3 sinew_vec3_add(sinew_vec3 a, sinew_vec3 b)
{
    vec3 sum;
    glm_vec3_add(GLM_VEC3(a), GLM_VEC3(b), sum);
    return from_glm(sum);
}

SINEW_ALGEBRA sinew_vec3 sinew_vec3_sub(sinew_vec3 a, sinew_vec3 b)
{
    vec3 difference;
    glm_vec3_sub(GLM_VEC3(a), GLM_VEC3(b), difference);
    return from_glm(difference);
}

SINEW_ALGEBRA sinew_vec3 sinew_vec3_mul(sinew_vec3 a, sinew_vec3 b)
{
    vec3 product;
    glm_vec3_mul(GLM_VEC3(a), GLM_VEC3(b), product);
    return from_glm(product);
}

SINEW_ALGEBRA sinew_vec3 sinew_vec3_scale(sinew_vec3 v, float s)
{
    vec3 scaled;
    glm_vec3_scale(GLM_VEC3(v), s, scaled);
    return from_glm(scaled);
}

SINEW_ALGEBRA sinew_vec3 sinew_vec3_add_scaled(sinew_vec3 a, sinew_vec3 b, float s)
{
    return sinew_vec3_add(a, sinew_vec3_scale(b, s));
}

SINEW_ALGEBRA sinew_vec3 sinew_vec3_lerp(sinew_vec3 a, sinew_vec3 b, float t)
{
    vec3 between;
    glm_vec3_lerp(GLM_VEC3(a), GLM_VEC3(b), t, between);
    return from_glm(between);
}

SINEW_ALGEBRA sinew_vec3 sinew_vec3_cross(sinew_vec3 a, sinew_vec3 b)
{
    vec3 product;
    glm_vec3_cross(GLM_VEC3(a), GLM_VEC3(b), product);
    return from_glm(product);
}

SINEW_ALGEBRA float sinew_vec3_dot(sinew_vec3 a, sinew_vec3 b)
{
    return glm_vec3_dot(GLM_VEC3(a), GLM_VEC3(b));
}

SINEW_ALGEBRA float sinew_vec3_length(sinew_vec3 v)
{
    return sinew_sqrt(sinew_vec3_dot(v, v));
}

SINEW_ALGEBRA bool sinew_vec3_is_zero(sinew_vec3 v)
{
    return v.x == 0 && v.y == 0 && v.z == 0;
}

SINEW_ALGEBRA sinew_vec3 sinew_vec3_unit(sinew_vec3 v)
{
    float square = sinew_vec3_dot(v, v);
    if (square > SINEW_TINY_SQUARE && square < SINEW_HUGE_SQUARE) {
        return sinew_vec3_scale(v, 1 / sinew_sqrt(square));
    }
    return (sinew_vec3){0, 0, 0};
}

SINEW_ALGEBRA sinew_vec3 sinew_vec3_flatten(sinew_vec3 v, sinew_vec3 axis)
{
    return sinew_vec3_add_scaled(v, axis, -sinew_vec3_dot(v, axis));
}

SINEW_ALGEBRA sinew_vec3 sinew_vec3_limit(sinew_vec3 v, float length)
{
    float now = sinew_vec3_length(v);
    return now > length ? sinew_vec3_scale(v, length / now) : v;
}

SINEW_ALGEBRA sinew_quat sinew_quat_identity(void)
{
    return (sinew_quat){0, 0, 0, 1};
}

SINEW_ALGEBRA sinew_quat sinew_quat_mul(sinew_quat a, sinew_quat b)
{
    versor product;
    glm_quat_mul(GLM_QUAT(a), GLM_QUAT(b), product);
    return (sinew_quat){product[0], product[1], product[2], product[3]};
}

SINEW_ALGEBRA sinew_quat sinew_quat_inverse(sinew_quat q)
{
    return (sinew_quat){-q.x, -q.y, -q.z, q.w};
}

SINEW_ALGEBRA float sinew_quat_dot(sinew_quat a, sinew_quat b)
{
    return glm_quat_dot(GLM_QUAT(a), GLM_QUAT(b));
}

SINEW_ALGEBRA sinew_quat sinew_quat_unit(sinew_quat q)
{
    float square = sinew_quat_dot(q, q);
    if (square > SINEW_TINY_SQUARE && square < SINEW_HUGE_SQUARE) {
        float s = 1 / sinew_sqrt(square);
        return (sinew_quat){q.x * s, q.y * s, q.z * s, q.w * s};
    }
    return sinew_quat_identity();
}

/* Not glm_quat_rotatev, which normalises q each time. */
SINEW_ALGEBRA sinew_vec3 sinew_quat_rotate(sinew_quat q, sinew_vec3 v)
{
    sinew_vec3 axis = {q.x, q.y, q.z};
    sinew_vec3 twice = sinew_vec3_scale(sinew_vec3_cross(axis, v), 2);
    return sinew_vec3_add(sinew_vec3_add_scaled(v, twice, q.w), sinew_vec3_cross(axis, twice));
}

SINEW_ALGEBRA sinew_vec3 sinew_quat_unrotate(sinew_quat q, sinew_vec3 v)
{
    return sinew_quat_rotate(sinew_quat_inverse(q), v);
}

SINEW_ALGEBRA sinew_affine sinew_affine_identity(void)
{
    return (sinew_affine){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}};
}

SINEW_ALGEBRA sinew_affine sinew_affine_from(const sinew_transform *transform)
{
    sinew_quat q = transform->rotation;
    float x2 = q.x + q.x, y2 = q.y + q.y, z2 = q.z + q.z;
    float xx = q.x * x2, yy = q.y * y2, zz = q.z * z2;
    float xy = q.x * y2, yz = q.y * z2, zx = q.z * x2;
    float wx = q.w * x2, wy = q.w * y2, wz = q.w * z2;
    return (sinew_affine){
        sinew_vec3_scale((sinew_vec3){1 - (yy + zz), xy + wz, zx - wy}, transform->scale.x),
        sinew_vec3_scale((sinew_vec3){xy - wz, 1 - (zz + xx), yz + wx}, transform->scale.y),
        sinew_vec3_scale((sinew_vec3){zx + wy, yz - wx, 1 - (xx + yy)}, transform->scale.z),
        transform->translation,
    };
}

SINEW_ALGEBRA sinew_vec3 sinew_affine_vector(const sinew_affine *m, sinew_vec3 vector)
{
    sinew_vec3 sum = sinew_vec3_add_scaled(sinew_vec3_scale(m->x, vector.x), m->y, vector.y);
    return sinew_vec3_add_scaled(sum, m->z, vector.z);
}

SINEW_ALGEBRA sinew_vec3 sinew_affine_point(const sinew_affine *m, sinew_vec3 point)
{
    return sinew_vec3_add(sinew_affine_vector(m, point), m->origin);
}

SINEW_ALGEBRA sinew_affine sinew_affine_mul(const sinew_affine *a, const sinew_affine *b)
{
    return (sinew_affine){sinew_affine_vector(a, b->x), sinew_affine_vector(a, b->y),
                          sinew_affine_vector(a, b->z), sinew_affine_point(a, b->origin)};
}

SINEW_ALGEBRA sinew_vec3 sinew_affine_unrotate(const sinew_affine *rigid, sinew_vec3 vector)
{
    return (sinew_vec3){sinew_vec3_dot(rigid->x, vector), sinew_vec3_dot(rigid->y, vector),
                        sinew_vec3_dot(rigid->z, vector)};
}

SINEW_ALGEBRA float sinew_affine_determinant(const sinew_affine *m)
{
    return sinew_vec3_dot(m->x, sinew_vec3_cross(m->y, m->z));
}

#undef GLM_VEC3
#undef GLM_QUAT

#endif
