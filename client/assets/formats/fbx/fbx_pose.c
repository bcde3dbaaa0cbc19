#include "formats/fbx/fbx_pose.h"

#include "model/animation.h"

#include <math.h>
#include <string.h>

static const sinew_vec3 ones = {1, 1, 1};

const char *sinew_fbx_vector_name(sinew_fbx_vector vector)
{
    static const char *const names[SINEW_FBX_VECTORS] = {
        "Lcl Translation", "Lcl Rotation",  "PreRotation",   "PostRotation", "Lcl Scaling",
        "RotationOffset",  "RotationPivot", "ScalingOffset", "ScalingPivot"};
    return names[vector];
}

/* ---- Euler angles ---- */

/* The axes of each order, in the order in which they turn. */
static const int32_t axes_of[SINEW_FBX_ORDERS][3] = {{0, 1, 2}, {0, 2, 1}, {1, 2, 0},
                                                     {1, 0, 2}, {2, 0, 1}, {2, 1, 0}};

static sinew_quat from_euler(sinew_vec3 degrees, int order)
{
    const float about[3] = {degrees.x, degrees.y, degrees.z};
    sinew_quat turn = sinew_quat_identity();
    for (size_t i = 0; i < 3; i++) {
        int32_t axis = axes_of[order][i];
        if (about[axis] != 0) {
            /* A remainder is exact, so a wheel is as true after a thousand turns. */
            float angle = remainderf(about[axis], 360) * SINEW_RADIANS_PER_DEGREE;
            turn = sinew_quat_mul(sinew_quat_about(sinew_axis(axis), angle), turn);
        }
    }
    return turn;
}

/* From the sum and difference of the outer angles, which stay well defined in gimbal lock:
 * Bernardes and Viollet, "Quaternion to Euler angles conversion". */
static sinew_vec3 to_euler(sinew_quat q, int order)
{
    const int32_t *axes = axes_of[order];
    const float parts[3] = {q.x, q.y, q.z};
    float handedness = (axes[0] + 1) % 3 == axes[1] ? 1 : -1;
    float first = parts[axes[0]], middle = parts[axes[1]] * handedness, last = parts[axes[2]];
    sinew_vec3 sum = {q.w - middle, first + last, 0}, difference = {q.w + middle, first - last, 0};
    float half_sum = sinew_atan2(sum.y, sum.x);
    float half_difference = sinew_atan2(difference.y, difference.x);
    float tilt = 2 * sinew_atan2(sinew_vec3_length(difference), sinew_vec3_length(sum));
    float about[3];
    about[axes[0]] = sinew_wrap_angle(half_sum + half_difference);
    about[axes[1]] = (tilt - SINEW_PI / 2) * handedness;
    about[axes[2]] = sinew_wrap_angle(half_sum - half_difference);
    return sinew_vec3_scale((sinew_vec3){about[0], about[1], about[2]},
                            1 / SINEW_RADIANS_PER_DEGREE);
}

/* ---- Layers ---- */

static float signed_power(float base, float exponent)
{
    return exponent <= 0   ? 1
           : exponent >= 1 ? base
                           : copysignf(sinew_pow(fabsf(base), exponent), base);
}

static sinew_vec3 power(sinew_vec3 v, float exponent)
{
    return (sinew_vec3){signed_power(v.x, exponent), signed_power(v.y, exponent),
                        signed_power(v.z, exponent)};
}

/* below is what the lower layers have made of the vector. */
static sinew_vec3 blend(const sinew_fbx_channel *channel, sinew_vec3 below, double time, int order)
{
    float parts[3];
    for (size_t i = 0; i < 3; i++) {
        const sinew_fbx_curve *curve = channel->curves[i];
        parts[i] = curve ? sinew_fbx_curve_at(curve, time) : channel->values[i];
    }
    sinew_vec3 own = {parts[0], parts[1], parts[2]};
    const sinew_fbx_layer *layer = &channel->layer;
    if (layer->blend == SINEW_FBX_REPLACE) {
        return own;
    }
    float percent =
        layer->percent_curve ? sinew_fbx_curve_at(layer->percent_curve, time) : layer->percent;
    float weight = sinew_clamp(percent / 100, 0, 1);
    bool adds = layer->blend == SINEW_FBX_ADD;
    if (channel->vector == SINEW_FBX_ROTATION && layer->composes_rotations) {
        sinew_quat from = from_euler(below, order), turn = from_euler(own, order);
        return to_euler(sinew_quat_slerp(from, adds ? sinew_quat_mul(from, turn) : turn, weight),
                        order);
    }
    if (channel->vector == SINEW_FBX_SCALING && layer->multiplies_scales) {
        return sinew_vec3_mul(adds ? below : power(below, 1 - weight), power(own, weight));
    }
    return adds ? sinew_vec3_add_scaled(below, own, weight) : sinew_vec3_lerp(below, own, weight);
}

/* ---- A node ---- */

/* The FBX SDK's "Computing transformation matrices" gives the product:
 * T * Roff * Rp * Rpre * R * inverse(Rpost) * inverse(Rp) * Soff * Sp * S * inverse(Sp). */
static sinew_transform own_transform(const sinew_fbx_node *node, double time)
{
    sinew_vec3 v[SINEW_FBX_VECTORS];
    memcpy(v, node->vectors, sizeof v);
    int order = node->is_rotation_active ? node->order : SINEW_FBX_ORDER_XYZ;
    for (size_t i = 0; i < node->channel_count; i++) {
        const sinew_fbx_channel *channel = &node->channels[i];
        v[channel->vector] = blend(channel, v[channel->vector], time, order);
    }

    sinew_quat turn = from_euler(v[SINEW_FBX_ROTATION], order);
    if (node->is_rotation_active) {
        sinew_quat pre = from_euler(v[SINEW_FBX_PRE_ROTATION], SINEW_FBX_ORDER_XYZ);
        sinew_quat post = from_euler(v[SINEW_FBX_POST_ROTATION], SINEW_FBX_ORDER_XYZ);
        turn = sinew_quat_mul(sinew_quat_mul(pre, turn), sinew_quat_inverse(post));
    }
    turn = sinew_quat_unit(turn);

    sinew_vec3 scale = v[SINEW_FBX_SCALING], pivot = v[SINEW_FBX_ROTATION_PIVOT];
    sinew_vec3 scaled = sinew_vec3_mul(v[SINEW_FBX_SCALING_PIVOT], sinew_vec3_sub(ones, scale));
    sinew_vec3 arm = sinew_vec3_sub(sinew_vec3_add(scaled, v[SINEW_FBX_SCALING_OFFSET]), pivot);
    sinew_vec3 shift = sinew_vec3_add(sinew_vec3_add(sinew_quat_rotate(turn, arm), pivot),
                                      v[SINEW_FBX_ROTATION_OFFSET]);
    return (sinew_transform){sinew_vec3_add(v[SINEW_FBX_TRANSLATION], shift), turn, scale};
}

/* Nothing undoes a scale of 0, so what is below such a node collapses with it. */
static sinew_vec3 divide(sinew_vec3 a, sinew_vec3 b)
{
    return (sinew_vec3){b.x != 0 ? a.x / b.x : 1, b.y != 0 ? a.y / b.y : 1,
                        b.z != 0 ? a.z / b.z : 1};
}

/* To within what an exporter's rounding leaves. */
static bool is_even(sinew_vec3 scale)
{
    return fabsf(scale.y - scale.x) + fabsf(scale.z - scale.x) <= 1e-5f * fabsf(scale.x);
}

/* The same matrix with any mirror along x, as sinew_affine_split() has it. */
static sinew_transform mirrored_along_x(sinew_transform t)
{
    if (t.scale.y < 0) {
        t.scale = sinew_vec3_mul(t.scale, (sinew_vec3){-1, -1, 1});
        t.rotation = sinew_quat_mul(t.rotation, (sinew_quat){0, 0, 1, 0});
    }
    if (t.scale.z < 0) {
        t.scale = sinew_vec3_mul(t.scale, (sinew_vec3){-1, 1, -1});
        t.rotation = sinew_quat_mul(t.rotation, (sinew_quat){0, 1, 0, 0});
    }
    return t;
}

/* A bone always inherits its parent's whole matrix, so one whose node does not must undo the
 * parent's scale. If that is uneven it takes a shear, which no bone can hold. The bone then still
 * gets the node's place and rotation, and hands the shear on so that its children get theirs. */
static sinew_transform as_bone(sinew_fbx_node *node, sinew_transform own)
{
    const sinew_fbx_node *parent = node->parent;
    bool undoes = parent && node->inheritance != SINEW_FBX_SCALE_PARENT_AXES;
    sinew_vec3 undone = undoes ? parent->whole_scale : ones;
    node->inherited_scale = !undoes ? ones
                            : node->inheritance == SINEW_FBX_SCALE_OWN_AXES
                                ? parent->whole_scale
                                : parent->inherited_scale;
    node->whole_scale = sinew_vec3_mul(own.scale, node->inherited_scale);
    node->has_shear = parent && (parent->has_shear || !is_even(undone));
    if (!node->has_shear) {
        own.scale = sinew_vec3_mul(own.scale, divide(node->inherited_scale, undone));
        return mirrored_along_x(own);
    }

    sinew_affine undo = sinew_affine_from(
        &(sinew_transform){own.translation, sinew_quat_identity(), divide(ones, undone)});
    sinew_affine turn =
        sinew_affine_from(&(sinew_transform){.rotation = own.rotation, .scale = node->whole_scale});
    sinew_affine exact = sinew_affine_mul(&undo, &turn);
    if (parent->has_shear) {
        exact = sinew_affine_mul(&parent->shear, &exact);
    }
    sinew_transform bone = sinew_affine_split(&exact);
    sinew_affine held = sinew_affine_from(&bone), back = held;
    node->has_shear = sinew_affine_invert(&held, &back);
    node->shear = sinew_affine_mul(&back, &exact);
    node->shear.origin = (sinew_vec3){0};
    return bone;
}

void sinew_fbx_evaluate(void *rig, double seconds, double unit, sinew_transform *pose)
{
    const sinew_fbx_rig *r = rig;
    /* Whole, so that a step that was keyed on a tick is on it. */
    double time = r->start + fmin(fmax(floor(seconds * r->second + 0.5), 0), r->length);
    for (size_t i = 0; i < r->node_count; i++) {
        sinew_transform *bone = &pose[r->first_bone + i];
        *bone = as_bone(&r->nodes[i], own_transform(&r->nodes[i], time));
        bone->translation = sinew_vector_in_metres(bone->translation, unit);
    }
}
