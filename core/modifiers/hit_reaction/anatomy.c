/* What a joint cannot take turns the bone that it hangs from, and so on to the pelvis. What the
 * pelvis or a leg cannot take shifts the pelvis, and the legs then bend to where the feet were.
 * If a hip or an ankle cannot bend so far, the pelvis moves less. */

#include "modifiers/hit_reaction/anatomy.h"

#include "modifiers/shared/motion.h"
#include "rig/body.h"
#include "rig/rig.h"

#define LEG_BIT(side) (1U << (SINEW_MAX_JOINTS + (side)))
#define BOTH_LEGS (LEG_BIT(0) | LEG_BIT(1))

#define PASSED_ON 0.5f /* The share of what a joint cannot take that goes to its base. */
#define MOST_PELVIS_TURN (20 * SINEW_RADIANS_PER_DEGREE)
#define MOST_SWAY 0.18f   /* Of a leg's length, as is the next. */
#define MOST_BUCKLE 0.12f /* How far a knee is knocked forward. */

/* An ankle that bears weight bends further forward than its own muscles can pull it. */
#define MOST_LUNGE (40 * SINEW_RADIANS_PER_DEGREE)
/* The share of its range that a hip or an ankle gives even if the clip has it at the edge. Without
 * any, the least push that way would switch the pelvis's whole motion off. */
#define LEAST_GIVE 0.15f

/* ---- Planning ---- */

static void mark_path(sinew_anatomy *anatomy, sinew_bone bone, sinew_bone top, uint32_t bit)
{
    for (; bone != top; bone = sinew_rig_parent(anatomy->rig, bone)) {
        anatomy->parts[bone] |= bit;
    }
}

static int joint_of(const sinew_rig *rig, sinew_bone bone)
{
    int index = (int)rig->joint_count - 1;
    while (index >= 0 && rig->joints[index].bone != bone) {
        index--;
    }
    return index;
}

sinew_status sinew_anatomy_plan(sinew_build *build, sinew_anatomy *anatomy)
{
    const sinew_rig *rig = anatomy->rig = build->rig;
    anatomy->parts = sinew_build_allocate(build, rig->count, sizeof *anatomy->parts);
    if (!anatomy->parts) {
        return SINEW_NO_MEMORY;
    }
    for (size_t i = 0; i < rig->joint_count; i++) {
        mark_path(anatomy, rig->joints[i].bone, rig->joints[i].top, 1U << i);
        mark_path(anatomy, rig->joints[i].base, rig->joints[i].top, 1U << i);
    }
    build->cost.tick += (0.4 + 0.02 * (double)rig->deepest_role) * (double)rig->joint_count;

    sinew_bone hips = rig->role_bones[ROLE_HIPS];
    bool stands = hips != SINEW_NO_BONE;
    for (int side = 0; side < 2; side++) {
        stands = stands && sinew_leg_of_side(rig, side, &anatomy->legs[side]) &&
                 sinew_rig_descends(rig, anatomy->legs[side].thigh, hips);
    }
    anatomy->hips = stands ? hips : SINEW_NO_BONE;
    for (int side = 0; stands && side < 2; side++) {
        const sinew_leg *leg = &anatomy->legs[side];
        mark_path(anatomy, leg->toes != SINEW_NO_BONE ? leg->toes : leg->foot, SINEW_NO_BONE,
                  LEG_BIT(side));
        anatomy->hip_joints[side] = joint_of(rig, leg->thigh);
        anatomy->ankle_joints[side] = joint_of(rig, leg->foot);
        build->cost.tick += 5 * SINEW_LEG_COST;
        build->cost.climbs += 8;
    }
    return SINEW_OK;
}

/* ---- Turning ---- */

void sinew_flinching_begin(sinew_flinching *f, const sinew_anatomy *anatomy, sinew_pose *pose)
{
    f->anatomy = anatomy;
    f->pose = pose;
    f->measured = 0;
}

static sinew_quat rotation_of(const sinew_flinching *f, int joint)
{
    const sinew_rig *rig = f->anatomy->rig;
    return joint < 0 ? sinew_quat_identity()
                     : sinew_joint_rotation(rig, sinew_pose_locals(f->pose), &rig->joints[joint]);
}

static void measure_legs(sinew_flinching *f)
{
    f->hips = sinew_pose_locals(f->pose)[f->anatomy->hips].rotation;
    f->sway = (sinew_vec3){0, 0, 0};
    for (int side = 0; side < 2; side++) {
        const sinew_leg *leg = &f->anatomy->legs[side];
        sinew_posed_leg was = sinew_leg_read(f->pose, leg);
        f->legs[side] = (struct sinew_flinching_leg){
            was, sinew_pose_global_rotation(f->pose, leg->foot),
            rotation_of(f, f->anatomy->hip_joints[side]),
            rotation_of(f, f->anatomy->ankle_joints[side]), sinew_leg_planted(&was)};
    }
    f->measured |= BOTH_LEGS;
}

static void measure(sinew_flinching *f, sinew_bone bone)
{
    if (f->anatomy->parts[bone] & ~f->measured & BOTH_LEGS) {
        measure_legs(f);
    }
    for (uint32_t bits = f->anatomy->parts[bone] & ~f->measured; bits != 0; bits &= bits - 1) {
        int i = __builtin_ctz(bits);
        f->joints[i] = rotation_of(f, i);
    }
    f->measured |= f->anatomy->parts[bone];
}

static void turn_bone(sinew_flinching *f, sinew_bone bone, sinew_quat turn)
{
    measure(f, bone);
    sinew_pose_set_rotation(f->pose, bone,
                            sinew_quat_mul(sinew_pose_locals(f->pose)[bone].rotation, turn));
}

/* How far a small turn of a bone would move a point that lies at arm from the pivot. */
static sinew_vec3 travel(sinew_pose *pose, sinew_bone bone, sinew_vec3 turn, sinew_vec3 arm)
{
    sinew_affine frame = sinew_affine_rigid(sinew_pose_global(pose, bone));
    return sinew_affine_vector(&frame, sinew_vec3_cross(turn, sinew_affine_unrotate(&frame, arm)));
}

/* From the joint at or above one of a leg's bones to the next. */
static sinew_vec3 segment_of(const sinew_flinching *f, int side, sinew_bone bone)
{
    const sinew_leg *leg = &f->anatomy->legs[side];
    const sinew_posed_leg *was = &f->legs[side].was;
    const sinew_rig *rig = f->anatomy->rig;
    return sinew_rig_descends(rig, bone, leg->foot)   ? sinew_vec3_sub(was->ball, was->ankle)
           : sinew_rig_descends(rig, bone, leg->shin) ? sinew_vec3_sub(was->ankle, was->knee)
                                                      : sinew_vec3_sub(was->knee, was->hip);
}

void sinew_flinching_turn(sinew_flinching *f, sinew_bone bone, sinew_vec3 turn)
{
    uint32_t legs = f->anatomy->parts[bone] & BOTH_LEGS;
    sinew_bone hips = f->anatomy->hips;
    measure(f, bone);
    if (legs == BOTH_LEGS && !sinew_rig_descends(f->anatomy->rig, bone, hips)) {
        sinew_vec3 upright = {0, f->legs[0].was.length, 0};
        f->sway = sinew_vec3_add(f->sway, travel(f->pose, bone, turn, upright));
        return;
    }
    if (legs != 0 && legs != BOTH_LEGS) {
        int side = legs == LEG_BIT(1);
        struct sinew_flinching_leg *leg = &f->legs[side];
        leg->push =
            sinew_vec3_add(leg->push, travel(f->pose, bone, turn, segment_of(f, side, bone)));
        turn = sinew_vec3_scale(turn, 1 - leg->planted);
    }
    if (!sinew_vec3_is_zero(turn)) {
        turn_bone(f, bone, sinew_quat_from_vector(turn));
    }
}

/* ---- Joints ---- */

static void limit_joint(sinew_flinching *f, size_t index, float most)
{
    const sinew_rig *rig = f->anatomy->rig;
    const sinew_joint *joint = &rig->joints[index];
    const sinew_transform *locals = sinew_pose_locals(f->pose);
    sinew_quat was = f->joints[index], now = sinew_joint_rotation(rig, locals, joint);
    sinew_quat change = sinew_quat_mul(now, sinew_quat_inverse(was));
    /* The sine of half its angle, against a bound that is under the sine of half of most. */
    bool is_small = sinew_vec3_length((sinew_vec3){change.x, change.y, change.z}) < most / SINEW_PI;
    if (is_small && sinew_joint_is_well_within(joint, &joint->body, now) &&
        sinew_joint_is_well_within(joint, &joint->body, was)) {
        return;
    }
    sinew_vec3 asked = sinew_quat_to_vector(change);
    sinew_vec3 turn = sinew_vec3_limit(asked, most);
    sinew_quat taken;
    if (!sinew_joint_take(joint, &joint->body, was, turn, &taken) &&
        sinew_vec3_length(asked) <= most) {
        return;
    }
    turn_bone(f, joint->bone,
              sinew_quat_unit(sinew_quat_mul(sinew_quat_inverse(now), sinew_quat_mul(taken, was))));
    if (!joint->is_total) {
        sinew_quat rest = sinew_quat_mul(sinew_quat_from_vector(turn), sinew_quat_inverse(taken));
        rest = sinew_quat_nlerp(sinew_quat_identity(), rest, PASSED_ON);
        turn_bone(f, joint->base,
                  sinew_quat_flipped(rest, sinew_vec3_signs(locals[joint->base].scale)));
    }
}

static void limit_joints(sinew_flinching *f, float most)
{
    const sinew_rig *rig = f->anatomy->rig;
    for (size_t i = rig->joint_count; i-- > 0;) {
        if (f->measured & 1U << i && !rig->joints[i].is_total) {
            limit_joint(f, i, most);
        }
    }
    for (size_t i = 0; i < rig->joint_count; i++) {
        if (f->measured & 1U << i && rig->joints[i].is_total) {
            limit_joint(f, i, SINEW_PI);
        }
    }
}

/* ---- The pelvis and the legs ---- */

static void limit_pelvis(sinew_flinching *f, float most)
{
    sinew_bone hips = f->anatomy->hips;
    sinew_quat now = sinew_pose_locals(f->pose)[hips].rotation;
    sinew_vec3 asked = sinew_quat_to_vector(sinew_quat_mul(sinew_quat_inverse(f->hips), now));
    if (sinew_vec3_length(asked) > most) {
        sinew_vec3 turn = sinew_vec3_limit(asked, most);
        sinew_pose_set_rotation(f->pose, hips,
                                sinew_quat_mul(f->hips, sinew_quat_from_vector(turn)));
        sinew_vec3 to_belly = {0, 0.25f * f->legs[0].was.length, 0};
        f->sway =
            sinew_vec3_add(f->sway, travel(f->pose, hips, sinew_vec3_sub(asked, turn), to_belly));
    }
}

/* The factor that holds a size under most, and hardly changes a small one. */
static float saturation(float size, float most)
{
    return most / sinew_sqrt(most * most + size * size + SINEW_TINY_SQUARE);
}

/* How far the hip sinks as a push from behind folds the knee. */
static float buckle(const sinew_flinching *f, int side, float share)
{
    const sinew_posed_leg *was = &f->legs[side].was;
    const sinew_leg *leg = &f->anatomy->legs[side];
    sinew_vec3 span = sinew_vec3_sub(was->ankle, was->hip);
    sinew_vec3 front = sinew_affine_vector(sinew_pose_global(f->pose, leg->thigh), leg->front);
    sinew_vec3 forward = sinew_vec3_unit(sinew_vec3_flatten(front, sinew_vec3_unit(span)));
    float push = sinew_max(0.5f * sinew_vec3_dot(f->legs[side].push, forward), 0);
    push *= share * saturation(push, MOST_BUCKLE * was->length);
    float out = sinew_max(sinew_vec3_dot(sinew_vec3_sub(was->knee, was->hip), forward), 0);
    /* Each half of the leg is the long side of a right triangle, whose short side grows. */
    float square = sinew_vec3_dot(span, span), less = 4 * push * (2 * out + push);
    return sinew_sqrt(square) - sinew_sqrt(sinew_max(square - less, 0.5f * square));
}

static sinew_vec3 pelvis_sway(const sinew_flinching *f)
{
    sinew_vec3 shift =
        sinew_vec3_add_scaled(f->sway, sinew_vec3_add(f->legs[0].push, f->legs[1].push), 0.6f);
    shift.y = 0;
    return sinew_vec3_scale(
        shift, saturation(sinew_vec3_length(shift), MOST_SWAY * f->legs[0].was.length));
}

/* The share of a foot's offset that is taken back. A foot is never further from its place than it
 * is above the floor, so it rejoins a plant no faster than it comes down. */
static float hold_on_foot(const sinew_posed_leg *was, sinew_vec3 ankle)
{
    float offset = sinew_vec3_length(sinew_vec3_sub(ankle, was->ankle));
    float clearance = sinew_leg_clearance(was);
    return offset < clearance ? 0 : clearance > 0 ? 1 - clearance / offset : 1;
}

/* share is how much of its sway and of the knees' folding the pelvis makes. */
static void keep_feet(sinew_flinching *f, float share)
{
    sinew_vec3 shift = sinew_vec3_scale(pelvis_sway(f), share);
    sinew_posed_leg now[2];
    float sink = 0;
    for (int side = 0; side < 2; side++) {
        const struct sinew_flinching_leg *leg = &f->legs[side];
        now[side] = sinew_leg_read(f->pose, &f->anatomy->legs[side]);
        float shortfall = sinew_leg_shortfall(sinew_vec3_add(now[side].hip, shift), leg->was.ankle,
                                              leg->was.reach);
        sink = sinew_max(sink, leg->planted * shortfall);
    }
    shift.y = -sink - sinew_max(buckle(f, 0, share), buckle(f, 1, share));

    /* The legs bend first, while their transforms are known, to places less the pelvis's shift. */
    for (int side = 0; side < 2; side++) {
        const struct sinew_flinching_leg *leg = &f->legs[side];
        const sinew_leg *bones = &f->anatomy->legs[side];
        float was_height = sinew_leg_height(&leg->was);
        float hold = hold_on_foot(&leg->was, sinew_vec3_add(now[side].ankle, shift));
        float height = sinew_lerp(sinew_leg_height(&now[side]) + shift.y, was_height, hold);
        float lift = sinew_max(sinew_min(was_height, 0) - height, 0);
        if (leg->planted > 0 || hold > 0 || lift > 0) {
            sinew_vec3 ankle =
                sinew_vec3_lerp(now[side].ankle, sinew_vec3_sub(leg->was.ankle, shift), hold);
            ankle.y += lift;
            sinew_quat back = sinew_quat_mul(
                leg->foot, sinew_quat_inverse(sinew_pose_global_rotation(f->pose, bones->foot)));
            sinew_leg_reach(f->pose, bones, ankle,
                            sinew_quat_nlerp(sinew_quat_identity(), back, leg->planted));
        }
    }
    sinew_shift_bone(f->pose, f->anatomy->hips, shift);
}

/* The share of a joint's change since was that it can make. The strain is near enough convex in the
 * pelvis's motion for a straight line to find that. */
static float bearable_share(const sinew_flinching *f, int index, sinew_quat was,
                            float least_forward)
{
    if (index < 0) {
        return 1;
    }
    const sinew_joint *joint = &f->anatomy->rig->joints[index];
    sinew_joint_range range = joint->body;
    range.forward = sinew_max(range.forward, least_forward);
    sinew_quat now = rotation_of(f, index);
    if (sinew_joint_is_well_within(joint, &range, now)) {
        return 1;
    }
    float before = sinew_joint_strain(joint, &range, was);
    float added = sinew_joint_strain(joint, &range, now) - before;
    float room = sinew_max(1 - before, LEAST_GIVE);
    return added > room ? room / added : 1;
}

static void keep_feet_within_range(sinew_flinching *f)
{
    const sinew_anatomy *anatomy = f->anatomy;
    const sinew_leg *legs = anatomy->legs;
    const sinew_bone bones[] = {legs[0].thigh, legs[0].shin, legs[0].foot,
                                legs[1].thigh, legs[1].shin, legs[1].foot};
    sinew_transform hips = sinew_pose_locals(f->pose)[anatomy->hips];
    sinew_quat rotations[SINEW_COUNT(bones)];
    for (size_t i = 0; i < SINEW_COUNT(bones); i++) {
        rotations[i] = sinew_pose_locals(f->pose)[bones[i]].rotation;
    }
    keep_feet(f, 1);
    float share = 1;
    for (int side = 0; side < 2; side++) {
        const struct sinew_flinching_leg *leg = &f->legs[side];
        share = sinew_min(share, bearable_share(f, anatomy->hip_joints[side], leg->hip_joint, 0));
        share = sinew_min(
            share, bearable_share(f, anatomy->ankle_joints[side], leg->ankle_joint, MOST_LUNGE));
    }
    if (share < 1) {
        sinew_pose_set_translation(f->pose, anatomy->hips, hips.translation);
        sinew_pose_set_rotation(f->pose, anatomy->hips,
                                sinew_quat_nlerp(f->hips, hips.rotation, share));
        sinew_pose_set_rotations(f->pose, bones, rotations, SINEW_COUNT(bones));
        keep_feet(f, share);
    }
}

void sinew_flinching_end(sinew_flinching *f, float most)
{
    if (f->measured != 0) {
        limit_joints(f, most);
    }
    if (f->measured & BOTH_LEGS) {
        limit_pelvis(f, sinew_min(most, MOST_PELVIS_TURN));
        keep_feet_within_range(f);
    }
}
