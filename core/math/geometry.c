/* The larger functions of sinew/math.h on vectors, rotations and matrices. */

#include "math/algebra.h"
#include "math/elementary.h"

sinew_vec3 sinew_axis(int32_t choice)
{
    return (sinew_vec3){(float)(choice == 0), (float)(choice == 1), (float)(choice == 2)};
}

sinew_vec3 sinew_direction(int32_t choice)
{
    sinew_vec3 axis = sinew_axis(choice / 2);
    return choice % 2 ? sinew_vec3_sub((sinew_vec3){0, 0, 0}, axis) : axis;
}

sinew_vec3 sinew_vec3_perpendicular(sinew_vec3 v)
{
    bool x_is_least = fabsf(v.x) <= fabsf(v.y) && fabsf(v.x) <= fabsf(v.z);
    sinew_vec3 across = sinew_vec3_unit(sinew_vec3_cross(v, sinew_axis(x_is_least ? 0 : 1)));
    if (sinew_vec3_is_zero(across)) {
        across = sinew_vec3_unit(sinew_vec3_cross(v, sinew_axis(2)));
    }
    return sinew_vec3_is_zero(across) ? sinew_axis(0) : across;
}

float sinew_vec3_angle(sinew_vec3 from, sinew_vec3 to)
{
    return sinew_atan2(sinew_vec3_length(sinew_vec3_cross(from, to)), sinew_vec3_dot(from, to));
}

float sinew_vec3_angle_about(sinew_vec3 from, sinew_vec3 to, sinew_vec3 axis)
{
    return sinew_atan2(
        sinew_vec3_dot(axis, sinew_vec3_cross(from, to)),
        sinew_vec3_dot(sinew_vec3_flatten(from, axis), sinew_vec3_flatten(to, axis)));
}

static sinew_quat quat_of(sinew_vec3 v, float w)
{
    return (sinew_quat){v.x, v.y, v.z, w};
}

static sinew_vec3 vector_part(sinew_quat q)
{
    return (sinew_vec3){q.x, q.y, q.z};
}

sinew_quat sinew_quat_about(sinew_vec3 unit_axis, float angle)
{
    sinew_sine_pair half = sinew_sin_and_cos(angle / 2);
    return quat_of(sinew_vec3_scale(unit_axis, half.sine), half.cosine);
}

/* With h = u + v the arc is (u x h, |h|^2 / 2), normalised. Unlike (u x v, 1 + u . v), that keeps
 * its digits as the two become opposite. */
sinew_quat sinew_quat_arc(sinew_vec3 from, sinew_vec3 to)
{
    sinew_vec3 u = sinew_vec3_unit(from), v = sinew_vec3_unit(to);
    if (sinew_vec3_is_zero(u) || sinew_vec3_is_zero(v)) {
        return sinew_quat_identity();
    }
    sinew_vec3 half = sinew_vec3_add(u, v);
    float square = sinew_vec3_dot(half, half);
    if (square < 1e-11f) {
        return quat_of(sinew_vec3_perpendicular(u), 0);
    }
    return sinew_quat_unit(quat_of(sinew_vec3_cross(u, half), square / 2));
}

static sinew_quat weighted_sum(sinew_quat a, float s, sinew_quat b, float t)
{
    return (sinew_quat){a.x * s + b.x * t, a.y * s + b.y * t, a.z * s + b.z * t, a.w * s + b.w * t};
}

sinew_quat sinew_quat_nlerp(sinew_quat a, sinew_quat b, float t)
{
    return sinew_quat_unit(weighted_sum(a, 1 - t, b, sinew_quat_dot(a, b) < 0 ? -t : t));
}

sinew_quat sinew_quat_slerp(sinew_quat a, sinew_quat b, float t)
{
    if (t == 0 || t == 1) {
        return t == 0 ? a : b;
    }
    float dot = sinew_quat_dot(a, b);
    /* Within 1.6 degrees, a chord and its arc agree to the last place. */
    if (fabsf(dot) > 0.9999f) {
        return sinew_quat_nlerp(a, b, t);
    }
    float angle = sinew_acos(fabsf(dot));
    float toward = sinew_sin(t * angle);
    return sinew_quat_unit(
        weighted_sum(a, sinew_sin((1 - t) * angle), b, dot < 0 ? -toward : toward));
}

sinew_quat sinew_quat_from_vector(sinew_vec3 v)
{
    sinew_vec3 axis = sinew_vec3_unit(v);
    return sinew_quat_about(axis, sinew_vec3_dot(v, axis));
}

float sinew_quat_angle(sinew_quat q)
{
    return 2 * sinew_atan2(sinew_vec3_length(vector_part(q)), fabsf(q.w));
}

sinew_vec3 sinew_quat_to_vector(sinew_quat q)
{
    float angle = sinew_quat_angle(q);
    return sinew_vec3_scale(sinew_vec3_unit(vector_part(q)), q.w < 0 ? -angle : angle);
}

float sinew_quat_twist(sinew_quat q, sinew_vec3 unit_axis)
{
    float along = sinew_vec3_dot(vector_part(q), unit_axis);
    return 2 * sinew_atan2(q.w < 0 ? -along : along, fabsf(q.w));
}

bool sinew_affine_invert(const sinew_affine *m, sinew_affine *inverse)
{
    float determinant = sinew_affine_determinant(m);
    if (!(fabsf(determinant) > SINEW_TINY_SQUARE && fabsf(determinant) < SINEW_HUGE_SQUARE)) {
        return false;
    }
    float s = 1 / determinant;
    sinew_vec3 a = sinew_vec3_scale(sinew_vec3_cross(m->y, m->z), s);
    sinew_vec3 b = sinew_vec3_scale(sinew_vec3_cross(m->z, m->x), s);
    sinew_vec3 c = sinew_vec3_scale(sinew_vec3_cross(m->x, m->y), s);
    sinew_affine result = {{a.x, b.x, c.x}, {a.y, b.y, c.y}, {a.z, b.z, c.z}, {0, 0, 0}};
    result.origin = sinew_vec3_scale(sinew_affine_vector(&result, m->origin), -1);
    *inverse = result;
    return true;
}

sinew_affine sinew_affine_rigid(const sinew_affine *m)
{
    /* An axis that was scaled to nothing is rebuilt from the others. */
    sinew_vec3 x = sinew_vec3_unit(m->x);
    if (sinew_vec3_is_zero(x)) {
        x = sinew_vec3_unit(sinew_vec3_cross(m->y, m->z));
        x = sinew_vec3_is_zero(x) ? sinew_vec3_perpendicular(sinew_vec3_add(m->y, m->z)) : x;
    }
    sinew_vec3 y = sinew_vec3_unit(sinew_vec3_flatten(m->y, x));
    if (sinew_vec3_is_zero(y) || fabsf(sinew_vec3_dot(x, y)) > 1e-4f) {
        y = sinew_vec3_unit(sinew_vec3_cross(m->z, x));
        if (sinew_vec3_is_zero(y) || fabsf(sinew_vec3_dot(x, y)) > 1e-4f) {
            y = sinew_vec3_cross(sinew_vec3_perpendicular(x), x);
        }
    }
    sinew_vec3 z = sinew_vec3_cross(x, y);
    return (sinew_affine){x, y, sinew_vec3_dot(z, m->z) < 0 ? sinew_vec3_scale(z, -1) : z,
                          m->origin};
}

/* Shepperd's method: each case is four times the quaternion times its largest part. */
static sinew_quat rotation_of(sinew_vec3 x, sinew_vec3 y, sinew_vec3 z)
{
    sinew_quat q;
    if (x.x + y.y + z.z > 0) {
        q = (sinew_quat){y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z};
    } else if (x.x >= y.y && x.x >= z.z) {
        q = (sinew_quat){1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y};
    } else if (y.y >= z.z) {
        q = (sinew_quat){x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z};
    } else {
        q = (sinew_quat){x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x};
    }
    return sinew_quat_unit(q);
}

sinew_quat sinew_affine_rotation(const sinew_affine *m)
{
    sinew_affine rigid = sinew_affine_rigid(m);
    return rotation_of(sinew_vec3_cross(rigid.y, rigid.z), rigid.y, rigid.z);
}

sinew_transform sinew_affine_split(const sinew_affine *m)
{
    sinew_affine rigid = sinew_affine_rigid(m);
    sinew_vec3 scale = {sinew_vec3_length(m->x), sinew_vec3_length(m->y), sinew_vec3_length(m->z)};
    scale.x = sinew_affine_determinant(&rigid) < 0 ? -scale.x : scale.x;
    return (sinew_transform){
        m->origin, rotation_of(sinew_vec3_cross(rigid.y, rigid.z), rigid.y, rigid.z), scale};
}

sinew_transform sinew_transform_mix(const sinew_transform *a, const sinew_transform *b, float t)
{
    return (sinew_transform){sinew_vec3_lerp(a->translation, b->translation, t),
                             sinew_quat_slerp(a->rotation, b->rotation, t),
                             sinew_vec3_lerp(a->scale, b->scale, t)};
}
