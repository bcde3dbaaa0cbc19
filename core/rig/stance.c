#include "rig/body.h"

#include <sinew/stance.h>

#include <string.h>

static const sinew_vec3 left = {1, 0, 0}, up = {0, 1, 0}, forward = {0, 0, 1};
static const int arms[] = {ROLE_LEFT_ARM, ROLE_RIGHT_ARM}, legs[] = {ROLE_LEFT_LEG, ROLE_RIGHT_LEG};

/* ---- Measuring ---- */

/* 0 if either is zero, so that a missing bone is never at fault. */
static float degrees(sinew_vec3 a, sinew_vec3 b)
{
    bool measurable = !sinew_vec3_is_zero(sinew_vec3_unit(a)) && !sinew_vec3_is_zero(b);
    return measurable ? sinew_vec3_angle(a, b) / SINEW_RADIANS_PER_DEGREE : 0;
}

/* From a joint to the next. Zero if that is too short to mean a direction. */
static sinew_vec3 segment(sinew_body body, int from, int to)
{
    sinew_vec3 span = sinew_body_span(body, from, to);
    return sinew_vec3_length(span) > 0.02f * sinew_body_leg_length(body) ? span : (sinew_vec3){0};
}

static int next_in_trunk(sinew_body body, int role)
{
    do {
        role++;
    } while (role < ROLE_HEAD && !sinew_body_has(body, role));
    return role;
}

static sinew_vec3 trunk_of(sinew_body body)
{
    return sinew_vec3_sub(sinew_body_joint(body, ROLE_HEAD),
                          sinew_body_between_legs(body, LEG_UPPER));
}

static sinew_vec3 hip_line(sinew_body body)
{
    return segment(body, ROLE_RIGHT_LEG, ROLE_LEFT_LEG);
}

static sinew_vec3 shoulder_line(sinew_body body, int joint)
{
    return segment(body, ROLE_RIGHT_ARM + joint, ROLE_LEFT_ARM + joint);
}

static bool is_whole(sinew_body body)
{
    return sinew_body_has(body, ROLE_HIPS) && sinew_body_has(body, ROLE_HEAD) &&
           sinew_body_has_legs(body);
}

/* The direction of way, or the axis that it is within 12 degrees of. */
static sinew_vec3 snapped(sinew_vec3 way)
{
    for (int32_t choice = 0; choice < 6; choice++) {
        if (sinew_vec3_dot(sinew_vec3_unit(way), sinew_direction(choice)) > 0.978f) {
            return sinew_direction(choice);
        }
    }
    return sinew_vec3_unit(way);
}

static sinew_vec3 up_of(sinew_body body)
{
    return snapped(
        sinew_vec3_sub(sinew_body_joint(body, ROLE_HEAD), sinew_body_between_legs(body, LEG_FOOT)));
}

/* If the hips and the shoulders agree on a small turn, it is no performer's unevenness. */
static sinew_vec3 left_of(sinew_body body)
{
    sinew_vec3 hips = hip_line(body), shoulders = shoulder_line(body, ARM_UPPER);
    sinew_vec3 both = sinew_vec3_add(hips, shoulders);
    bool is_turned = degrees(hips, shoulders) < 4 && degrees(hips, snapped(both)) > 3;
    return is_turned ? sinew_vec3_unit(both) : snapped(both);
}

static sinew_vec3 outward(sinew_vec3 leftward, int side)
{
    return side == 0 ? leftward : sinew_vec3_scale(leftward, -1);
}

/* ---- Judging. The limits leave room for the skeletons of real performers and of cartoons. ---- */

/* The angle between a left bone's mirror image and the right one. */
static float asymmetry(sinew_body body, const int *limbs, int joint)
{
    sinew_vec3 a = segment(body, limbs[0] + joint, limbs[0] + joint + 1), across = left_of(body);
    return degrees(sinew_vec3_add_scaled(a, across, -2 * sinew_vec3_dot(a, across)),
                   segment(body, limbs[1] + joint, limbs[1] + joint + 1));
}

static bool is_posed(sinew_body body)
{
    sinew_vec3 trunk = trunk_of(body), across = left_of(body);
    bool posed = sinew_vec3_is_zero(hip_line(body)) || fabsf(degrees(trunk, across) - 90) > 10 ||
                 degrees(hip_line(body), shoulder_line(body, ARM_UPPER)) > 20 ||
                 asymmetry(body, legs, LEG_FOOT) > 22;
    for (int i = 0; i < 2; i++) {
        posed = posed || asymmetry(body, legs, i) > 12 ||
                degrees(segment(body, legs[i] + LEG_LOWER, legs[i]), trunk) > 70 ||
                degrees(segment(body, legs[i] + LEG_FOOT, legs[i]), trunk) > 55;
    }
    return posed;
}

static bool is_askew(sinew_body body, sinew_vec3 upward)
{
    sinew_vec3 ahead = sinew_vec3_unit(sinew_vec3_cross(left_of(body), upward));
    return sinew_max(fabsf(ahead.x), sinew_max(fabsf(ahead.y), fabsf(ahead.z))) < 0.9998f;
}

static bool stoops(sinew_body body, sinew_vec3 upward)
{
    sinew_vec3 ahead = sinew_vec3_cross(left_of(body), upward);
    bool bent = degrees(trunk_of(body), upward) > 12 ||
                degrees(segment(body, ROLE_NECK, ROLE_HEAD), upward) > 45;
    for (int joint = ARM_COLLAR; joint < ARM_HAND; joint++) {
        bent = bent || asymmetry(body, arms, joint) > 18;
    }
    for (int side = 0; side < 2; side++) {
        int knee = legs[side] + LEG_LOWER;
        sinew_vec3 foot = segment(body, knee + 1, knee + 2);
        bent = bent || degrees(segment(body, knee - 1, knee), segment(body, knee, knee + 1)) > 35 ||
               degrees(foot, ahead) > 75 || degrees(sinew_vec3_scale(foot, -1), upward) > 100;
    }
    return bent;
}

/* Some collarbones rise steeply by design, so that counts only if it raises the arm too. */
static bool shrugs(sinew_body body, int side, sinew_vec3 upward)
{
    sinew_vec3 collar = segment(body, arms[side], arms[side] + ARM_UPPER);
    sinew_vec3 arm = segment(body, arms[side] + ARM_UPPER, arms[side] + ARM_LOWER);
    return degrees(collar, outward(left_of(body), side)) > 65 ||
           (sinew_vec3_dot(sinew_vec3_unit(collar), upward) > 0.5f &&
            sinew_vec3_dot(sinew_vec3_unit(arm), upward) > 0.5f);
}

unsigned sinew_rest_faults(const sinew_rig *rig)
{
    sinew_body body = {rig, sinew_rig_rest_in_skeleton(rig)};
    if (!is_whole(body)) {
        return degrees(sinew_body_span(body, ROLE_HIPS, ROLE_HEAD), up) > 60 ? SINEW_REST_POSED : 0;
    }
    if (is_posed(body)) {
        return SINEW_REST_POSED;
    }
    bool lies = degrees(up_of(body), up) > 35;
    sinew_vec3 upward = lies ? up_of(body) : up;
    return (lies ? SINEW_REST_LIES : 0U) | (stoops(body, upward) ? SINEW_REST_STOOPS : 0U) |
           (is_askew(body, upward) ? SINEW_REST_ASKEW : 0U) |
           (shrugs(body, 0, upward) || shrugs(body, 1, upward) ? SINEW_REST_SHRUGS : 0U);
}

/* ---- Changing a pose ---- */

static sinew_body body_of(const sinew_stance *stance)
{
    return (sinew_body){stance->rig, stance->skeleton};
}

void sinew_stance_turn(const sinew_stance *stance, sinew_bone bone, sinew_quat turn)
{
    sinew_bone parent = sinew_rig_parent(stance->rig, bone);
    sinew_affine above = parent == SINEW_NO_BONE ? sinew_affine_identity()
                                                 : sinew_affine_rigid(&stance->skeleton[parent]);
    /* Seen in a mirror, a turn goes the other way. */
    sinew_vec3 axis = sinew_affine_unrotate(&above, (sinew_vec3){turn.x, turn.y, turn.z});
    turn = (sinew_quat){axis.x, axis.y, axis.z,
                        sinew_affine_determinant(&above) < 0 ? -turn.w : turn.w};
    sinew_quat *rotation = &stance->locals[bone].rotation;
    *rotation = sinew_quat_unit(sinew_quat_mul(turn, *rotation));
    sinew_rig_to_skeleton(stance->rig, stance->locals, stance->skeleton);
}

static bool has_same_name(const sinew_rig *rig, sinew_bone bone, const sinew_rig *other,
                          sinew_bone twin)
{
    return bone == SINEW_NO_BONE || twin == SINEW_NO_BONE
               ? bone == twin
               : strcmp(sinew_rig_bone_name(rig, bone), sinew_rig_bone_name(other, twin)) == 0;
}

/* Whether a role's bone, and those up to the next with a role, are the same in both rigs. */
static bool has_same_bones(const sinew_rig *rig, const sinew_rig *other, int role)
{
    sinew_bone bone = sinew_rig_role_bone(rig, role), twin = sinew_rig_role_bone(other, role);
    if (bone == SINEW_NO_BONE || twin == SINEW_NO_BONE) {
        return !sinew_humanoid_roles()[role].required || bone == twin;
    }
    do {
        if (!has_same_name(rig, bone, other, twin)) {
            return false;
        }
        sinew_vec3 offset = sinew_rig_rest(rig)[bone].translation;
        sinew_vec3 gap = sinew_vec3_sub(offset, sinew_rig_rest(other)[twin].translation);
        if (role > ROLE_HIPS &&
            sinew_vec3_length(gap) > 0.05f * sinew_vec3_length(offset) + 1e-4f) {
            return false;
        }
        bone = sinew_rig_parent(rig, bone);
        twin = sinew_rig_parent(other, twin);
    } while (bone != SINEW_NO_BONE && sinew_rig_bone_role(rig, bone) < 0);
    return has_same_name(rig, bone, other, twin);
}

bool sinew_stance_borrow(const sinew_stance *stance, const sinew_rig *other)
{
    const sinew_rig *rig = stance->rig;
    bool same = is_whole(body_of(stance));
    for (int role = 0; same && role < SINEW_HUMANOID_ROLES; role++) {
        same = has_same_bones(rig, other, role);
    }
    if (!same) {
        return false;
    }
    for (sinew_bone bone = 0; (size_t)bone < sinew_rig_bone_count(rig); bone++) {
        sinew_bone twin = sinew_rig_find(other, sinew_rig_bone_name(rig, bone));
        if (has_same_name(rig, bone, other, twin)) {
            stance->locals[bone] = sinew_rig_rest(other)[twin];
        }
    }
    sinew_rig_to_skeleton(rig, stance->locals, stance->skeleton);
    return true;
}

/* ---- Standing up: into a T-pose that faces +Z ---- */

static void turn_role(const sinew_stance *stance, int role, sinew_quat turn)
{
    if (sinew_body_has(body_of(stance), role)) {
        sinew_stance_turn(stance, sinew_rig_role_bone(stance->rig, role), turn);
    }
}

static void aim(const sinew_stance *stance, int role, sinew_vec3 from, sinew_vec3 to)
{
    turn_role(stance, role, sinew_quat_arc(from, to));
}

static void roll(const sinew_stance *stance, int role, sinew_vec3 from, sinew_vec3 to,
                 sinew_vec3 axis)
{
    if (sinew_vec3_length(sinew_vec3_flatten(sinew_vec3_unit(from), axis)) > 0.2f) {
        turn_role(stance, role, sinew_quat_about(axis, sinew_vec3_angle_about(from, to, axis)));
    }
}

static void stand_hips(const sinew_stance *stance)
{
    aim(stance, ROLE_HIPS, hip_line(body_of(stance)), left);
    roll(stance, ROLE_HIPS, trunk_of(body_of(stance)), up, left);
}

/* The spine becomes straight. A neck keeps the forward lean that most are built with. */
static void stand_trunk(const sinew_stance *stance)
{
    sinew_body body = body_of(stance);
    sinew_bone thigh = sinew_rig_role_bone(body.rig, ROLE_LEFT_LEG);
    sinew_bone arm = sinew_rig_role_bone(body.rig, ROLE_LEFT_ARM + ARM_UPPER);
    int chest = -1;
    stand_hips(stance);
    for (int role = next_in_trunk(body, ROLE_HIPS); role < ROLE_HEAD;
         role = next_in_trunk(body, role)) {
        sinew_bone bone = sinew_rig_role_bone(body.rig, role);
        if (sinew_rig_descends(body.rig, thigh, bone)) {
            continue;
        }
        sinew_vec3 way = segment(body, role, next_in_trunk(body, role));
        bool leans = role == ROLE_NECK && degrees(way, up) < 40;
        aim(stance, role, way, leans ? sinew_vec3_flatten(way, left) : up);
        chest = arm != SINEW_NO_BONE && sinew_rig_descends(body.rig, arm, bone) ? role : chest;
    }
    stand_hips(stance);
    sinew_vec3 collars = shoulder_line(body, ARM_COLLAR);
    roll(stance, chest, sinew_vec3_is_zero(collars) ? shoulder_line(body, ARM_UPPER) : collars,
         left, up);
}

/* Straightens two bones along a way. If they were bent, that tells how they roll about it. */
static void stand_limb(const sinew_stance *stance, int upper, sinew_vec3 way, sinew_vec3 bends_to)
{
    sinew_body body = body_of(stance);
    aim(stance, upper, segment(body, upper, upper + 1), way);
    roll(stance, upper, segment(body, upper + 1, upper + 2), bends_to, way);
    aim(stance, upper + 1, segment(body, upper + 1, upper + 2), way);
}

/* Where a flat foot points. In a pose that is upright, the lower foot shows it. */
static sinew_vec3 find_flat_foot(sinew_body body, bool is_upright)
{
    float rise = sinew_body_span(body, ROLE_LEFT_LEG + LEG_FOOT, ROLE_RIGHT_LEG + LEG_FOOT).y;
    int foot = legs[rise < 0] + LEG_FOOT;
    sinew_vec3 way = segment(body, foot, foot + 1), usual = {0, -1, 2};
    way = (sinew_vec3){0, way.y, sinew_vec3_length(sinew_vec3_flatten(way, up))};
    return is_upright && degrees(way, usual) < 35 ? way : usual;
}

static void stand_leg(const sinew_stance *stance, int leg, sinew_vec3 flat_foot)
{
    static const sinew_vec3 down = {0, -1, 0}, back = {0, 0, -1};
    sinew_body body = body_of(stance);
    /* The shortest arc from straight up would roll it anyhow. */
    roll(stance, leg, segment(body, leg, leg + LEG_LOWER), down, left);
    stand_limb(stance, leg, down, back);
    int foot = leg + LEG_FOOT;
    roll(stance, foot, segment(body, foot, foot + 1), forward, up);
    aim(stance, foot, segment(body, foot, foot + 1), flat_foot);
    if (sinew_body_has(body, foot + 1)) {
        size_t count;
        const sinew_bone *toes =
            sinew_rig_subtree(body.rig, sinew_rig_role_bone(body.rig, foot + 1), &count);
        sinew_vec3 way =
            sinew_vec3_sub(body.skeleton[toes[count - 1]].origin, body.skeleton[toes[0]].origin);
        roll(stance, foot + 1, way, forward, left);
    }
}

static void stand_collar(const sinew_stance *stance, int side, sinew_vec3 leftward)
{
    sinew_vec3 way = segment(body_of(stance), arms[side], arms[side] + ARM_UPPER);
    if (degrees(way, outward(leftward, side)) > 45 || fabsf(sinew_vec3_unit(way).y) > 0.5f) {
        aim(stance, arms[side], way, outward(leftward, side));
    }
}

static void stand_arm(const sinew_stance *stance, int arm, sinew_vec3 way)
{
    sinew_body body = body_of(stance);
    stand_limb(stance, arm + ARM_UPPER, way, forward);
    aim(stance, arm + ARM_HAND, segment(body, arm + ARM_HAND, arm + ARM_MIDDLE), way);
    roll(stance, arm + ARM_LOWER, segment(body, arm + ARM_LITTLE, arm + ARM_INDEX), forward, way);
}

/* A head is held level however its body leans. */
static void rebuild(const sinew_stance *stance)
{
    sinew_body body = body_of(stance);
    bool is_upright = degrees(trunk_of(body), up) < 45;
    sinew_vec3 flat_foot = find_flat_foot(body, is_upright);
    const sinew_affine *head = &body.skeleton[sinew_rig_role_bone(body.rig, ROLE_HEAD)];
    sinew_vec3 crown = sinew_quat_unrotate(sinew_affine_rotation(head), up);
    stand_trunk(stance);
    if (is_upright) {
        aim(stance, ROLE_HEAD, sinew_quat_rotate(sinew_affine_rotation(head), crown), up);
    }
    for (int side = 0; side < 2; side++) {
        stand_collar(stance, side, left);
        stand_arm(stance, arms[side], outward(left, side));
        stand_leg(stance, legs[side], flat_foot);
    }
}

static float lowest_of_feet(sinew_body body, sinew_vec3 upward)
{
    float lowest = INFINITY;
    for (int side = 0; side < 2; side++) {
        size_t count;
        const sinew_bone *below = sinew_rig_subtree(
            body.rig, sinew_rig_role_bone(body.rig, legs[side] + LEG_FOOT), &count);
        for (size_t i = 0; i < count; i++) {
            lowest = sinew_min(lowest, sinew_vec3_dot(body.skeleton[below[i]].origin, upward));
        }
    }
    return lowest;
}

/* A rest that touches the floor says how thick its soles are. */
static void put_on_floor(const sinew_stance *stance, unsigned faults)
{
    sinew_body rest = {stance->rig, sinew_rig_rest_in_skeleton(stance->rig)};
    float sole = lowest_of_feet(rest, faults & SINEW_REST_LIES ? up_of(rest) : up);
    sole = sole > 0 && sole < 0.12f * sinew_body_leg_length(rest) ? sole : 0;
    float lift = sole - lowest_of_feet(body_of(stance), up);
    for (sinew_bone bone = 0; (size_t)bone < sinew_rig_bone_count(stance->rig); bone++) {
        if (sinew_rig_parent(stance->rig, bone) == SINEW_NO_BONE) {
            stance->locals[bone].translation.y += lift;
        }
    }
    sinew_rig_to_skeleton(stance->rig, stance->locals, stance->skeleton);
}

bool sinew_stance_stand_up(const sinew_stance *stance, unsigned faults, sinew_quat facing)
{
    sinew_body body = body_of(stance);
    if (!is_whole(body) || !(fabsf(degrees(hip_line(body), trunk_of(body)) - 90) < 80)) {
        return false;
    }
    bool rebuilds = faults & (SINEW_REST_POSED | SINEW_REST_STOOPS);
    if (rebuilds) {
        rebuild(stance);
    } else if (faults & SINEW_REST_LIES) {
        aim(stance, ROLE_HIPS, up_of(body), up);
        roll(stance, ROLE_HIPS, left_of(body), left, up);
    } else if (faults & SINEW_REST_ASKEW) {
        /* A performer's shoulders are less even than the hips. */
        roll(stance, ROLE_HIPS, hip_line(body), left, up);
        turn_role(stance, ROLE_HIPS, facing);
    }
    for (int side = 0; side < 2 && (faults & SINEW_REST_SHRUGS); side++) {
        stand_collar(stance, side, left_of(body));
    }
    if (rebuilds || (faults & SINEW_REST_LIES)) {
        turn_role(stance, ROLE_HIPS, facing);
        put_on_floor(stance, faults);
    }
    return true;
}
