/* Ranges are given in the body's own directions, from a straight limb, so that they depend neither
 * on a rig's bone axes nor on whether it rests in a T or an A. A turn is split into a swing and a
 * twist, and the swing is held within a quarter of an ellipse for each pair of sides. */

#include "rig/joints.h"

#include "math/algebra.h"
#include "math/float_mode.h"
#include "rig/rig.h"
#include "support/memory.h"

#include <stdio.h>
#include <string.h>

typedef enum body_part { SPINE, NECK, ARM, LEG } body_part;

/* In degrees. An arm's "out" is up, and a foot's line is its shin's. */
static const struct row {
    const char *role;
    body_part part;
    sinew_joint_range body, clips;
    const char *points_at; /* For a bone that may rest at any angle. */
    bool is_total;         /* Of the spine from the hips, or of the neck from the chest. */
} rows[] = {
    {"Spine", SPINE, {40, 25, 25, 25, 25}, {135, 80, 115, 115, 90}},
    {"Chest", SPINE, {30, 20, 20, 20, 25}, {85, 70, 70, 70, 85}},
    {"Chest", SPINE, {80, 45, 45, 45, 60}, {125, 80, 95, 95, 105}, .is_total = true},
    {"UpperChest", SPINE, {20, 15, 15, 15, 25}, {75, 60, 60, 60, 80}},
    {"UpperChest", SPINE, {80, 45, 45, 45, 60}, {125, 80, 95, 95, 105}, .is_total = true},
    {"Neck", NECK, {40, 40, 30, 30, 40}, {70, 70, 60, 60, 80}},
    {"Head", NECK, {30, 35, 20, 20, 45}, {112, 100, 75, 75, 110}},
    {"Head", NECK, {60, 70, 45, 45, 80}, {112, 105, 75, 75, 120}, .is_total = true},
    {"Shoulder", ARM, {25, 25, 40, 10, 15}, {75, 80, 75, 50, 75}},
    {"UpperArm", ARM, {130, 50, 90, 100, 90}, {170, 130, 150, 150, 180}, "LowerArm"},
    {"LowerArm", ARM, {150, 5, 5, 5, 90}, {175, 85, 155, 155, 180}, "Hand"},
    {"Hand", ARM, {25, 35, 70, 80, 15}, {110, 110, 120, 120, 180}},
    {"UpperLeg", LEG, {125, 30, 50, 30, 45}, {170, 150, 130, 80, 180}, "LowerLeg"},
    {"LowerLeg", LEG, {5, 150, 5, 5, 15}, {40, 178, 155, 155, 100}, "Foot"},
    {"Foot", LEG, {25, 50, 20, 35, 20}, {180, 180, 180, 180, 180}},
};

/* How far the bones between a joint and its base may swing, all together. They may twist freely. */
#define MOST_UNMAPPED_SWING (90 * SINEW_RADIANS_PER_DEGREE)

/* ---- Fitting the table to a rig ---- */

static int role_of(const char *side, const char *name)
{
    char role[32];
    snprintf(role, sizeof role, "%s%s", side, name);
    return sinew_humanoid_find(role);
}

/* The nearest role above that the rig has, and for a total the nearest above its whole part; or -1.
 */
static int base_role(const sinew_rig *rig, int role, const struct row *row)
{
    const sinew_humanoid_role *roles = sinew_humanoid_roles();
    const char *first = row->part == SPINE ? "Spine" : "Neck";
    role = roles[row->is_total ? sinew_humanoid_find(first) : role].parent;
    while (role > 0 && rig->role_bones[role] == SINEW_NO_BONE) {
        role = roles[role].parent;
    }
    return role > 0 ? role : -1;
}

/* The rotation of a bone in the space of an ancestor, or of the skeleton for SINEW_NO_BONE. */
static sinew_quat rotation_under(const sinew_rig *rig, const sinew_transform *locals,
                                 sinew_bone top, sinew_bone bone)
{
    sinew_quat rotation = locals[bone].rotation;
    while ((bone = rig->links[bone].parent) != top) {
        rotation = sinew_quat_mul(locals[bone].rotation, rotation);
    }
    return rotation;
}

sinew_quat sinew_joint_rotation(const sinew_rig *rig, const sinew_transform *locals,
                                const sinew_joint *joint)
{
    sinew_quat bone = rotation_under(rig, locals, joint->top, joint->bone);
    return joint->base == joint->top
               ? bone
               : sinew_quat_mul(
                     sinew_quat_inverse(rotation_under(rig, locals, joint->top, joint->base)),
                     bone);
}

/* A rig with fewer bones in its spine or neck bends more at each. */
static float share_of_bend(const sinew_rig *rig, const struct row *row)
{
    bool lacks_one = false;
    for (size_t i = 0; row->part <= NECK && !row->is_total && i < SINEW_COUNT(rows); i++) {
        lacks_one |= rows[i].part == row->part &&
                     rig->role_bones[sinew_humanoid_find(rows[i].role)] == SINEW_NO_BONE;
    }
    return lacks_one ? 1.25f : 1;
}

static sinew_joint_range in_radians(sinew_joint_range range, float share)
{
    float unit = SINEW_RADIANS_PER_DEGREE * share;
    return (sinew_joint_range){range.forward * unit, range.back * unit, range.out * unit,
                               range.in * unit, range.twist * unit};
}

/* line comes as the direction of the limb so far at rest, and goes on as that of this bone. */
static bool fit(const sinew_rig *rig, const struct row *row, const char *side, sinew_vec3 *line,
                sinew_joint *joint)
{
    int role = role_of(side, row->role), base = base_role(rig, role, row);
    sinew_bone bone = rig->role_bones[role];
    if (bone == SINEW_NO_BONE || base < 0) {
        return false;
    }
    *joint = (sinew_joint){bone, rig->role_bones[base], rig->role_bones[base], row->is_total};
    while (joint->top != SINEW_NO_BONE && !sinew_rig_descends(rig, bone, joint->top)) {
        joint->top = rig->links[joint->top].parent;
    }
    sinew_vec3 up = {0, 1, 0}, forward = sinew_quat_rotate(rig->facing, (sinew_vec3){0, 0, 1});
    sinew_vec3 aside = sinew_quat_rotate(rig->facing, (sinew_vec3){side[0] == 'R' ? -1 : 1, 0, 0});
    sinew_vec3 straight =
        row->part == ARM ? aside : sinew_vec3_scale(up, row->part == LEG ? -1 : 1);
    *line = sinew_vec3_is_zero(*line) ? straight : *line;
    sinew_quat carry = sinew_quat_arc(straight, *line);
    sinew_affine axes = sinew_affine_rigid(&rig->rest_in_skeleton[joint->base]);
    joint->line = sinew_affine_unrotate(&axes, *line);
    joint->forward = sinew_affine_unrotate(&axes, sinew_quat_rotate(carry, forward));
    joint->out =
        sinew_affine_unrotate(&axes, sinew_quat_rotate(carry, row->part == ARM ? up : aside));

    sinew_bone next =
        row->points_at ? rig->role_bones[role_of(side, row->points_at)] : SINEW_NO_BONE;
    if (next != SINEW_NO_BONE) {
        *line = sinew_vec3_unit(
            sinew_vec3_sub(rig->rest_in_skeleton[next].origin, rig->rest_in_skeleton[bone].origin));
    }
    if (joint->top == bone) {
        return false;
    }
    joint->neutral =
        sinew_quat_mul(sinew_quat_arc(sinew_affine_unrotate(&axes, *line), joint->line),
                       sinew_joint_rotation(rig, rig->rest, joint));
    joint->body = in_radians(row->body, share_of_bend(rig, row));
    joint->clips = in_radians(row->clips, 1);
    return true;
}

size_t sinew_joints_fit(const sinew_rig *rig, sinew_joint joints[SINEW_MAX_JOINTS])
{
    static const char *const sides[] = {"", "Left", "Right"};
    size_t count = 0;
    for (size_t side = 0; side < SINEW_COUNT(sides); side++) {
        sinew_vec3 lines[LEG + 1] = {{0}};
        for (const struct row *row = rows; row < rows + SINEW_COUNT(rows); row++) {
            if ((row->part >= ARM) == (side > 0)) {
                count += fit(rig, row, sides[side], &lines[row->part], &joints[count]);
            }
        }
    }
    return count;
}

/* ---- Limiting ---- */

/* From neutral: a twist, and then a swing towards a unit direction. */
typedef struct angles {
    float forward, out, swing, twist;
} angles;

static angles angles_of(const sinew_joint *joint, sinew_quat rotation)
{
    sinew_quat turn = sinew_quat_mul(rotation, sinew_quat_inverse(joint->neutral));
    sinew_vec3 way = sinew_quat_rotate(turn, joint->line);
    float forward = sinew_vec3_dot(way, joint->forward), out = sinew_vec3_dot(way, joint->out);
    float sine = sinew_sqrt(forward * forward + out * out);
    return (angles){sine > 1e-6f ? forward / sine : 1, sine > 1e-6f ? out / sine : 0,
                    sinew_atan2(sine, sinew_vec3_dot(way, joint->line)),
                    sinew_quat_twist(turn, joint->line)};
}

static sinew_quat rotation_of(const sinew_joint *joint, angles a)
{
    sinew_vec3 towards =
        sinew_vec3_add_scaled(sinew_vec3_scale(joint->forward, a.forward), joint->out, a.out);
    sinew_quat turn =
        sinew_quat_mul(sinew_quat_about(sinew_vec3_cross(joint->line, towards), a.swing),
                       sinew_quat_about(joint->line, a.twist));
    return sinew_quat_unit(sinew_quat_mul(turn, joint->neutral));
}

static float most_swing(const sinew_joint_range *range, angles a)
{
    float x = a.forward / (a.forward > 0 ? range->forward : range->back);
    float y = a.out / (a.out > 0 ? range->out : range->in);
    return 1 / sinew_sqrt(x * x + y * y);
}

static angles clamped(const sinew_joint_range *range, angles a)
{
    return (angles){a.forward, a.out, sinew_min(a.swing, most_swing(range, a)),
                    sinew_clamp(a.twist, -range->twist, range->twist)};
}

bool sinew_joint_limit(const sinew_joint *joint, const sinew_joint_range *range,
                       sinew_quat *rotation)
{
    const float slack = 1e-3f; /* So that what has been limited once is within range. */
    angles a = angles_of(joint, *rotation);
    if (a.swing <= most_swing(range, a) + slack && fabsf(a.twist) <= range->twist + slack) {
        return false;
    }
    *rotation = rotation_of(joint, clamped(range, a));
    return true;
}

float sinew_joint_strain(const sinew_joint *joint, const sinew_joint_range *range,
                         sinew_quat rotation)
{
    angles a = angles_of(joint, rotation);
    return sinew_max(a.swing / most_swing(range, a), fabsf(a.twist) / range->twist);
}

/* Turns a swing that is out of range towards the nearest point of its ellipse. For half axes r that
 * is r^2 p / (r^2 + t) in each part, and Newton's method finds t from below. */
static angles towards_nearest(const sinew_joint_range *range, angles a)
{
    float rx = a.forward > 0 ? range->forward : range->back, px = a.swing * a.forward;
    float ry = a.out > 0 ? range->out : range->in, py = a.swing * a.out;
    float t = sinew_max(sinew_max(rx * (fabsf(px) - rx), ry * (fabsf(py) - ry)), 0);
    for (int i = 0; i < 4; i++) {
        float x = rx * px / (rx * rx + t), y = ry * py / (ry * ry + t), square = x * x + y * y;
        t += (sinew_sqrt(square) - 1) * square / (x * x / (rx * rx + t) + y * y / (ry * ry + t));
    }
    float x = rx * rx * px / (rx * rx + t), y = ry * ry * py / (ry * ry + t);
    float swing = sinew_sqrt(x * x + y * y);
    return (angles){x / swing, y / swing, swing, a.twist};
}

/* An angle is at most four times the tangent of its quarter, which the quaternion gives. */
bool sinew_joint_is_well_within(const sinew_joint *joint, const sinew_joint_range *range,
                                sinew_quat rotation)
{
    sinew_quat turn = sinew_quat_mul(rotation, sinew_quat_inverse(joint->neutral));
    float along = sinew_vec3_dot((sinew_vec3){turn.x, turn.y, turn.z}, joint->line);
    float cosine = sinew_sqrt(turn.w * turn.w + along * along); /* Of half the swing. */
    sinew_vec3 way = sinew_quat_rotate(turn, joint->line);
    angles sines = {sinew_vec3_dot(way, joint->forward), sinew_vec3_dot(way, joint->out)};
    return cosine > 0.1f && 2 <= cosine * (1 + cosine) * most_swing(range, sines) &&
           4 * fabsf(along) <= range->twist * (cosine + fabsf(turn.w));
}

static bool move_to_nearest(const sinew_joint *joint, const sinew_joint_range *range,
                            sinew_quat *rotation)
{
    if (sinew_joint_is_well_within(joint, range, *rotation)) {
        return false;
    }
    angles a = angles_of(joint, *rotation);
    bool swings_too_far = a.swing > most_swing(range, a);
    if (!swings_too_far && fabsf(a.twist) <= range->twist) {
        return false;
    }
    *rotation = rotation_of(joint, clamped(range, swings_too_far ? towards_nearest(range, a) : a));
    return true;
}

/* It goes in steps, since a swing of near a half turn has no direction to be limited in. */
bool sinew_joint_take(const sinew_joint *joint, const sinew_joint_range *range, sinew_quat from,
                      sinew_vec3 turn, sinew_quat *taken)
{
    const float longest_step = 25 * SINEW_RADIANS_PER_DEGREE;
    move_to_nearest(joint, range, &from);
    sinew_vec3 axis = sinew_vec3_unit(turn);
    float angle = sinew_min(sinew_vec3_dot(turn, axis), SINEW_PI);
    sinew_quat to = from;
    bool is_limited = false;
    for (int i = 0; (float)i * longest_step < angle; i++) {
        float step = sinew_min(angle - (float)i * longest_step, longest_step);
        to = sinew_quat_mul(sinew_quat_about(axis, step), to);
        is_limited |= move_to_nearest(joint, range, &to);
    }
    *taken = sinew_quat_mul(to, sinew_quat_inverse(from));
    return is_limited;
}

/* Turns a bone so that its rotation in some space goes from one to another. */
static void turn_bone(sinew_transform *local, sinew_quat from, sinew_quat to)
{
    local->rotation = sinew_quat_unit(
        sinew_quat_mul(local->rotation, sinew_quat_mul(sinew_quat_inverse(from), to)));
}

/* Otherwise they could fold a limb, and the joint's own bone turn back into range. */
static sinew_bone limit_unmapped(const sinew_rig *rig, const sinew_joint *joint,
                                 sinew_transform *locals)
{
    int16_t path[SINEW_MAX_BONES];
    size_t depth = 0;
    for (sinew_bone bone = rig->links[joint->bone].parent; bone != joint->base;
         bone = rig->links[bone].parent) {
        path[depth++] = (int16_t)bone;
    }
    const float most = MOST_UNMAPPED_SWING;
    sinew_joint between = *joint;
    const sinew_joint_range *own = &joint->clips;
    const sinew_joint_range cone = {sinew_min(own->forward, most), sinew_min(own->back, most),
                                    sinew_min(own->out, most), sinew_min(own->in, most), SINEW_PI};
    between.neutral = sinew_quat_identity();
    sinew_quat rotation = sinew_quat_identity();
    sinew_bone first = SINEW_NO_BONE;
    while (depth > 0) {
        sinew_bone bone = path[--depth];
        between.neutral = sinew_quat_mul(between.neutral, rig->rest[bone].rotation);
        sinew_quat given = rotation = sinew_quat_mul(rotation, locals[bone].rotation);
        if (sinew_joint_limit(&between, &cone, &rotation)) {
            turn_bone(&locals[bone], given, rotation);
            first = first == SINEW_NO_BONE ? bone : first;
        }
    }
    return first;
}

static bool has_turned(const sinew_rig *rig, const sinew_transform *locals,
                       const sinew_transform *before, sinew_bone top, sinew_bone bone)
{
    for (; bone != top; bone = rig->links[bone].parent) {
        sinew_quat a = locals[bone].rotation, b = before[bone].rotation;
        if (a.x != b.x || a.y != b.y || a.z != b.z || a.w != b.w) {
            return true;
        }
    }
    return false;
}

sinew_bone sinew_rig_limit_joints(const sinew_rig *rig, sinew_transform *locals,
                                  const sinew_transform *before)
{
    sinew_float_mode host_mode = sinew_float_mode_enter();
    sinew_bone first = SINEW_NO_BONE;
    for (const sinew_joint *joint = rig->joints; joint < rig->joints + rig->joint_count; joint++) {
        if (before && !has_turned(rig, locals, before, joint->top, joint->bone) &&
            !has_turned(rig, locals, before, joint->top, joint->base)) {
            continue;
        }
        sinew_bone limited = joint->top == joint->base && !joint->is_total
                                 ? limit_unmapped(rig, joint, locals)
                                 : SINEW_NO_BONE;
        sinew_quat given = sinew_joint_rotation(rig, locals, joint), rotation = given;
        if (sinew_joint_limit(joint, &joint->clips, &rotation)) {
            turn_bone(&locals[joint->bone], given, rotation);
            limited = limited == SINEW_NO_BONE ? joint->bone : limited;
        }
        first = first == SINEW_NO_BONE ? limited : first;
    }
    sinew_float_mode_leave(host_mode);
    return first;
}
