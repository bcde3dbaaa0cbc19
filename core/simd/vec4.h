/* One vector, rotation or column in one register of four floats, for work that is a chain and so
 * cannot go across lanes. Each function has the operations and the order of its namesake in
 * algebra.h, and so its bits. A vector's fourth float is whatever lay beside it, and is ignored.
 */
#ifndef SINEW_CORE_SIMD_VEC4_H
#define SINEW_CORE_SIMD_VEC4_H

#include <sinew/base.h>

#include <string.h>

typedef float quad __attribute__((vector_size(16)));

#define QUAD_PICK(q, ...) __builtin_shufflevector((q), (q), __VA_ARGS__)
#define QUAD_ALL(q, i) QUAD_PICK(q, i, i, i, i)

typedef struct quad_affine {
    quad x, y, z, origin;
} quad_affine;

/* Floats first to first + 3 of a record. */
static inline quad quad_load(const void *record, int first)
{
    quad q;
    memcpy(&q, (const float *)record + first, sizeof q);
    return q;
}

static inline void quad_store(void *record, int first, quad q)
{
    memcpy((float *)record + first, &q, sizeof q);
}

static inline quad quad_of(sinew_vec3 v)
{
    return (quad){v.x, v.y, v.z, 0};
}

static inline sinew_vec3 quad_vector(quad q)
{
    return (sinew_vec3){q[0], q[1], q[2]};
}

/* With a NaN or a tie, both give b. */
static inline quad quad_min(quad a, quad b)
{
#if defined(__x86_64__)
    return __builtin_ia32_minps(a, b);
#else
    __typeof__(a < b) less = a < b;
    return (quad)((less & (__typeof__(less))a) | (~less & (__typeof__(less))b));
#endif
}

static inline quad quad_max(quad a, quad b)
{
#if defined(__x86_64__)
    return __builtin_ia32_maxps(a, b);
#else
    __typeof__(a > b) more = a > b;
    return (quad)((more & (__typeof__(more))a) | (~more & (__typeof__(more))b));
#endif
}

/* Both move a matrix as the same three quads: a load that straddles two recent stores stalls. */
static inline quad_affine quad_affine_load(const sinew_affine *m)
{
    quad a = quad_load(m, 0), b = quad_load(m, 4), c = quad_load(m, 8);
    quad y = __builtin_shufflevector(a, b, 3, 3, 4, 5);
    return (quad_affine){a, QUAD_PICK(y, 0, 2, 3, 3), __builtin_shufflevector(b, c, 2, 3, 4, 4),
                         QUAD_PICK(c, 1, 2, 3, 3)};
}

static inline void quad_affine_store(sinew_affine *m, const quad_affine *q)
{
    quad xy = __builtin_shufflevector(q->x, q->y, 2, 2, 4, 4);
    quad zo = __builtin_shufflevector(q->z, q->origin, 2, 2, 4, 4);
    quad_store(m, 0, __builtin_shufflevector(q->x, xy, 0, 1, 4, 6));
    quad_store(m, 4, __builtin_shufflevector(q->y, q->z, 1, 2, 4, 5));
    quad_store(m, 8, __builtin_shufflevector(zo, q->origin, 0, 2, 5, 6));
}

/* Each of x, y and z holds one number four times. */
static inline quad quad_affine_combine(const quad_affine *m, quad x, quad y, quad z)
{
    return m->x * x + m->y * y + m->z * z;
}

static inline quad quad_affine_vector(const quad_affine *m, quad v)
{
    return quad_affine_combine(m, QUAD_ALL(v, 0), QUAD_ALL(v, 1), QUAD_ALL(v, 2));
}

static inline quad quad_affine_point(const quad_affine *m, quad p)
{
    return quad_affine_vector(m, p) + m->origin;
}

/* parent times sinew_affine_from(local). */
static inline quad_affine quad_affine_append(const quad_affine *parent,
                                             const sinew_transform *local)
{
    quad q = quad_load(&local->rotation, 0), twice = q + q, squares = q * twice;
    quad products = q * QUAD_PICK(twice, 1, 2, 0, 3);
    quad turns = QUAD_ALL(q, 3) * QUAD_PICK(twice, 2, 0, 1, 3);
    quad tail = quad_load(local, 6), scale = QUAD_PICK(tail, 1, 2, 3, 3);

    /* The matrix by diagonals: (x.x, y.y, z.z), (x.y, y.z, z.x) and (y.x, z.y, x.z). */
    quad d = (1 - (QUAD_PICK(squares, 1, 2, 0, 3) + QUAD_PICK(squares, 2, 0, 1, 3))) * scale;
    quad e = (products + turns) * scale;
    quad f = (products - turns) * QUAD_PICK(tail, 2, 3, 1, 1);
    return (quad_affine){
        quad_affine_combine(parent, QUAD_ALL(d, 0), QUAD_ALL(e, 0), QUAD_ALL(f, 2)),
        quad_affine_combine(parent, QUAD_ALL(f, 0), QUAD_ALL(d, 1), QUAD_ALL(e, 1)),
        quad_affine_combine(parent, QUAD_ALL(e, 2), QUAD_ALL(f, 1), QUAD_ALL(d, 2)),
        quad_affine_point(parent, quad_load(local, 0)),
    };
}

#endif
