/* The solver's algebra, with a vector, a rotation or a matrix's column in one register. Its work
 * is chains up and down a tree, which cannot go across lanes. A vector's fourth float is zero. */
#ifndef SINEW_CORE_MODIFIERS_RAGDOLL_VECTORS_H
#define SINEW_CORE_MODIFIERS_RAGDOLL_VECTORS_H

#include "math/algebra.h"
#include "simd/vec4.h"

typedef sinew_vec4 vector;
typedef sinew_vec4 rotor; /* A unit quaternion. */

/* By columns. */
typedef struct matrix {
    vector x, y, z;
} matrix;

#define VECTOR_INLINE static inline __attribute__((always_inline))
#define NO_VECTOR ((vector){0, 0, 0, 0})
#define NO_TURN ((rotor){0, 0, 0, 1})
#define AXIS_X ((vector){1, 0, 0, 0})
#define AXIS_Y ((vector){0, 1, 0, 0})
#define AXIS_Z ((vector){0, 0, 1, 0})

VECTOR_INLINE float dot(vector a, vector b)
{
    vector products = a * b, pairs = products + SINEW_VEC4_PICK(products, 2, 3, 0, 1);
    return pairs[0] + pairs[1];
}

VECTOR_INLINE float length_of(vector v)
{
    return sinew_sqrt(dot(v, v));
}

VECTOR_INLINE vector cross(vector a, vector b)
{
    vector shifted = a * SINEW_VEC4_PICK(b, 1, 2, 0, 3) - SINEW_VEC4_PICK(a, 1, 2, 0, 3) * b;
    return SINEW_VEC4_PICK(shifted, 1, 2, 0, 3);
}

/* v at unit length, or fallback where it has no direction. It serves for rotors too. */
VECTOR_INLINE vector unit_or(vector v, vector fallback)
{
    float square = dot(v, v);
    return square > 1e-20f && square < 1e30f ? v * (1 / sinew_sqrt(square)) : fallback;
}

VECTOR_INLINE vector limited(vector v, float length)
{
    float square = dot(v, v);
    return square > length * length ? v * (length / sinew_sqrt(square)) : v;
}

/* ---- Rotations ---- */

VECTOR_INLINE rotor rotor_of(sinew_quat q)
{
    return sinew_vec4_load(&q, 0);
}

VECTOR_INLINE sinew_quat quat_of(rotor r)
{
    sinew_quat q;
    sinew_vec4_store(&q, 0, r);
    return q;
}

VECTOR_INLINE vector axis_of(rotor r)
{
    return r * (vector){1, 1, 1, 0};
}

VECTOR_INLINE rotor inverse(rotor r)
{
    return r * (rotor){-1, -1, -1, 1};
}

/* b, then a. */
VECTOR_INLINE rotor compose(rotor a, rotor b)
{
    rotor signed_part = SINEW_VEC4_PICK(a, 0, 1, 2, 0) * SINEW_VEC4_PICK(b, 3, 3, 3, 0) +
                        SINEW_VEC4_PICK(a, 1, 2, 0, 1) * SINEW_VEC4_PICK(b, 2, 0, 1, 1);
    return (SINEW_VEC4_ALL(a, 3) * b -
            SINEW_VEC4_PICK(a, 2, 0, 1, 2) * SINEW_VEC4_PICK(b, 1, 2, 0, 2)) +
           signed_part * (rotor){1, 1, 1, -1};
}

VECTOR_INLINE vector rotate(rotor r, vector v)
{
    vector once = cross(r, v), twice = once + once;
    return v + twice * SINEW_VEC4_ALL(r, 3) + cross(r, twice);
}

VECTOR_INLINE vector unrotate(rotor r, vector v)
{
    return rotate(inverse(r), v);
}

/* The same rotation, by the short way. */
VECTOR_INLINE rotor shortest(rotor r)
{
    return r * __builtin_copysignf(1, r[3]);
}

/* The rotation vector of a small turn. A half turn comes out as 2 in place of pi. */
VECTOR_INLINE vector turn_of(rotor r)
{
    return axis_of(shortest(r)) * 2;
}

/* r, and then a small turn. */
VECTOR_INLINE rotor advanced(rotor r, vector turn)
{
    return unit_or(r + compose(turn * 0.5f, r), NO_TURN);
}

VECTOR_INLINE rotor mix(rotor a, rotor b, float share)
{
    return unit_or(a * (1 - share) + b * __builtin_copysignf(share, dot(a, b)), NO_TURN);
}

/* ---- Matrices ---- */

VECTOR_INLINE matrix diagonal(float x)
{
    return (matrix){AXIS_X * x, AXIS_Y * x, AXIS_Z * x};
}

/* a times b transposed. */
VECTOR_INLINE matrix outer(vector a, vector b)
{
    return (matrix){a * SINEW_VEC4_ALL(b, 0), a * SINEW_VEC4_ALL(b, 1), a * SINEW_VEC4_ALL(b, 2)};
}

VECTOR_INLINE matrix sum(matrix a, matrix b)
{
    return (matrix){a.x + b.x, a.y + b.y, a.z + b.z};
}

VECTOR_INLINE matrix difference(matrix a, matrix b)
{
    return (matrix){a.x - b.x, a.y - b.y, a.z - b.z};
}

VECTOR_INLINE vector apply(matrix m, vector v)
{
    return m.x * SINEW_VEC4_ALL(v, 0) + m.y * SINEW_VEC4_ALL(v, 1) + m.z * SINEW_VEC4_ALL(v, 2);
}

VECTOR_INLINE matrix product(matrix a, matrix b)
{
    return (matrix){apply(a, b.x), apply(a, b.y), apply(a, b.z)};
}

VECTOR_INLINE matrix cross_columns(vector v, matrix m)
{
    return (matrix){cross(v, m.x), cross(v, m.y), cross(v, m.z)};
}

VECTOR_INLINE matrix transposed(matrix m)
{
    vector low = __builtin_shufflevector(m.x, m.y, 0, 4, 1, 5);
    vector high = __builtin_shufflevector(m.x, m.y, 2, 6, 3, 7);
    return (matrix){__builtin_shufflevector(low, m.z, 0, 1, 4, 7),
                    __builtin_shufflevector(low, m.z, 2, 3, 5, 7),
                    __builtin_shufflevector(high, m.z, 0, 1, 6, 7)};
}

/* The three sums of each column's floats. */
VECTOR_INLINE vector column_sums(matrix m)
{
    matrix rows = transposed(m);
    return rows.x + rows.y + rows.z;
}

/* Of a symmetric matrix that is positive definite. */
VECTOR_INLINE matrix inverted(matrix m)
{
    vector x = cross(m.y, m.z);
    float scale = 1 / dot(m.x, x);
    return (matrix){x * scale, cross(m.z, m.x) * scale, cross(m.x, m.y) * scale};
}

#endif
