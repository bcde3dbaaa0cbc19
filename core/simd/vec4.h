/* One vector, rotation or column in one register of four floats, for work that is a chain and so
 * cannot go across lanes. Each function has the operations and the order of its namesake in
 * algebra.h, and so its bits. A vector's fourth float is whatever lay beside it, and is ignored.
 */
#ifndef SINEW_CORE_SIMD_VEC4_H
#define SINEW_CORE_SIMD_VEC4_H

#include <sinew/base.h>

#include <string.h>

typedef float sinew_vec4 __attribute__((vector_size(16)));

#define SINEW_VEC4_PICK(q, ...) __builtin_shufflevector((q), (q), __VA_ARGS__)
#define SINEW_VEC4_ALL(q, i) SINEW_VEC4_PICK(q, i, i, i, i)

typedef struct sinew_vec4_affine {
    sinew_vec4 x, y, z, origin;
} sinew_vec4_affine;

/* Where the vec4s of a sinew_transform begin. The last ends with its scale. */
enum { QUAD_TRANSLATION = 0, QUAD_ROTATION = 3, QUAD_LAST = 6 };

/* Floats first to first + 3 of a record. */
static inline sinew_vec4 sinew_vec4_load(const void *record, int first)
{
    sinew_vec4 q;
    memcpy(&q, (const float *)record + first, sizeof q);
    return q;
}

static inline void sinew_vec4_store(void *record, int first, sinew_vec4 q)
{
    memcpy((float *)record + first, &q, sizeof q);
}

static inline sinew_vec4 sinew_vec4_of(sinew_vec3 v)
{
    return (sinew_vec4){v.x, v.y, v.z, 0};
}

static inline sinew_vec3 sinew_vec4_vector(sinew_vec4 q)
{
    return (sinew_vec3){q[0], q[1], q[2]};
}

/* With a NaN or a tie, both give b. */
static inline sinew_vec4 sinew_vec4_min(sinew_vec4 a, sinew_vec4 b)
{
#if defined(__x86_64__)
    return __builtin_ia32_minps(a, b);
#else
    __typeof__(a < b) less = a < b;
    return (sinew_vec4)((less & (__typeof__(less))a) | (~less & (__typeof__(less))b));
#endif
}

static inline sinew_vec4 sinew_vec4_max(sinew_vec4 a, sinew_vec4 b)
{
#if defined(__x86_64__)
    return __builtin_ia32_maxps(a, b);
#else
    __typeof__(a > b) more = a > b;
    return (sinew_vec4)((more & (__typeof__(more))a) | (~more & (__typeof__(more))b));
#endif
}

static inline sinew_vec4 sinew_vec4_quat_mul(sinew_vec4 a, sinew_vec4 b)
{
    sinew_vec4 by_x = SINEW_VEC4_PICK(b, 3, 2, 1, 0) * (sinew_vec4){1, -1, 1, -1};
    sinew_vec4 by_y = SINEW_VEC4_PICK(b, 2, 3, 0, 1) * (sinew_vec4){1, 1, -1, -1};
    sinew_vec4 by_z = SINEW_VEC4_PICK(b, 1, 0, 3, 2) * (sinew_vec4){-1, 1, 1, -1};
    return SINEW_VEC4_ALL(a, 3) * b + SINEW_VEC4_ALL(a, 0) * by_x + SINEW_VEC4_ALL(a, 1) * by_y +
           SINEW_VEC4_ALL(a, 2) * by_z;
}

/* Both move a matrix as the same three vec4s: a load that straddles two recent stores stalls. */
static inline sinew_vec4_affine sinew_vec4_affine_load(const sinew_affine *m)
{
    sinew_vec4 a = sinew_vec4_load(m, 0), b = sinew_vec4_load(m, 4), c = sinew_vec4_load(m, 8);
    sinew_vec4 y = __builtin_shufflevector(a, b, 3, 3, 4, 5);
    return (sinew_vec4_affine){a, SINEW_VEC4_PICK(y, 0, 2, 3, 3),
                               __builtin_shufflevector(b, c, 2, 3, 4, 4),
                               SINEW_VEC4_PICK(c, 1, 2, 3, 3)};
}

static inline void sinew_vec4_affine_store(sinew_affine *m, const sinew_vec4_affine *q)
{
    sinew_vec4 xy = __builtin_shufflevector(q->x, q->y, 2, 2, 4, 4);
    sinew_vec4 zo = __builtin_shufflevector(q->z, q->origin, 2, 2, 4, 4);
    sinew_vec4_store(m, 0, __builtin_shufflevector(q->x, xy, 0, 1, 4, 6));
    sinew_vec4_store(m, 4, __builtin_shufflevector(q->y, q->z, 1, 2, 4, 5));
    sinew_vec4_store(m, 8, __builtin_shufflevector(zo, q->origin, 0, 2, 5, 6));
}

/* Each of x, y and z holds one number four times. */
static inline sinew_vec4 sinew_vec4_affine_combine(const sinew_vec4_affine *m, sinew_vec4 x,
                                                   sinew_vec4 y, sinew_vec4 z)
{
    return m->x * x + m->y * y + m->z * z;
}

static inline sinew_vec4 sinew_vec4_affine_vector(const sinew_vec4_affine *m, sinew_vec4 v)
{
    return sinew_vec4_affine_combine(m, SINEW_VEC4_ALL(v, 0), SINEW_VEC4_ALL(v, 1),
                                     SINEW_VEC4_ALL(v, 2));
}

static inline sinew_vec4 sinew_vec4_affine_point(const sinew_vec4_affine *m, sinew_vec4 p)
{
    return sinew_vec4_affine_vector(m, p) + m->origin;
}

/* parent times sinew_affine_from(local). */
static inline sinew_vec4_affine sinew_vec4_affine_append(const sinew_vec4_affine *parent,
                                                         const sinew_transform *local)
{
    sinew_vec4 q = sinew_vec4_load(&local->rotation, 0), twice = q + q, squares = q * twice;
    sinew_vec4 products = q * SINEW_VEC4_PICK(twice, 1, 2, 0, 3);
    sinew_vec4 turns = SINEW_VEC4_ALL(q, 3) * SINEW_VEC4_PICK(twice, 2, 0, 1, 3);
    sinew_vec4 tail = sinew_vec4_load(local, QUAD_LAST), scale = SINEW_VEC4_PICK(tail, 1, 2, 3, 3);

    /* The matrix by diagonals: (x.x, y.y, z.z), (x.y, y.z, z.x) and (y.x, z.y, x.z). */
    sinew_vec4 d =
        (1 - (SINEW_VEC4_PICK(squares, 1, 2, 0, 3) + SINEW_VEC4_PICK(squares, 2, 0, 1, 3))) * scale;
    sinew_vec4 e = (products + turns) * scale;
    sinew_vec4 f = (products - turns) * SINEW_VEC4_PICK(tail, 2, 3, 1, 1);
    return (sinew_vec4_affine){
        sinew_vec4_affine_combine(parent, SINEW_VEC4_ALL(d, 0), SINEW_VEC4_ALL(e, 0),
                                  SINEW_VEC4_ALL(f, 2)),
        sinew_vec4_affine_combine(parent, SINEW_VEC4_ALL(f, 0), SINEW_VEC4_ALL(d, 1),
                                  SINEW_VEC4_ALL(e, 1)),
        sinew_vec4_affine_combine(parent, SINEW_VEC4_ALL(e, 2), SINEW_VEC4_ALL(f, 1),
                                  SINEW_VEC4_ALL(d, 2)),
        sinew_vec4_affine_point(parent, sinew_vec4_load(local, 0)),
    };
}

#endif
