#include "modifiers/shared/leg.h"

#include "modifiers/shared/goal.h"
#include "rig/body.h"

/* Shares of a leg's length. */
#define PLANTED_BELOW 0.04f
#define LIFTED_ABOVE 0.25f
#define ALL_BUT_STRAIGHT 0.995f

#define CLEAR_BEND 0.3f            /* The sine from which a knee's bend alone shows its hinge. */
#define MOST_FOLD_COSINE (-0.866f) /* 150 degrees. */
#define UNLOCKED_WITHIN 0.2f       /* Of the cosine, as a knee that is locked backwards folds. */

/* ---- Fitting ---- */

/* A rest need not stand on the root, nor upright: a BVH's hangs from it, with splayed legs. So the
 * sole is found along the leg's own line. */
static void fit_sole(const sinew_rig *rig, sinew_bone toes, sinew_vec3 left, float length,
                     const sinew_affine *to_foot, sinew_leg *leg)
{
    const sinew_affine *rest = sinew_rig_rest_in_skeleton(rig);
    sinew_vec3 ankle = rest[leg->foot].origin;
    sinew_vec3 down = sinew_vec3_unit(sinew_vec3_sub(ankle, rest[leg->thigh].origin));
    bool stands = down.y < -0.9f && ankle.y > 0 && ankle.y < 0.6f * length;
    down = stands ? (sinew_vec3){0, -1, 0} : down;

    sinew_vec3 to_toes =
        toes == SINEW_NO_BONE ? (sinew_vec3){0, 0, 0} : sinew_vec3_sub(rest[toes].origin, ankle);
    float depth = stands
                      ? ankle.y
                      : sinew_max(sinew_vec3_dot(to_toes, down) + 0.02f * length, 0.07f * length);
    sinew_vec3 ahead = sinew_vec3_flatten(to_toes, down);
    if (sinew_vec3_length(ahead) < 0.1f * length) {
        ahead = sinew_vec3_scale(sinew_vec3_unit(sinew_vec3_cross(down, left)), 0.14f * length);
    }
    sinew_vec3 below = sinew_vec3_scale(down, depth);
    leg->heel = sinew_affine_vector(to_foot, below);
    leg->ball = sinew_affine_vector(to_foot, sinew_vec3_add(below, ahead));
}

static bool fit(const sinew_rig *rig, sinew_bone toes, bool is_human, sinew_leg *leg)
{
    const sinew_affine *rest = sinew_rig_rest_in_skeleton(rig);
    sinew_vec3 upper = sinew_vec3_sub(rest[leg->shin].origin, rest[leg->thigh].origin);
    sinew_vec3 lower = sinew_vec3_sub(rest[leg->foot].origin, rest[leg->shin].origin);
    float a = sinew_vec3_length(upper), b = sinew_vec3_length(lower);
    sinew_affine to_thigh, to_foot;
    if (!(sinew_min(a, b) > 0.15f * sinew_max(a, b)) ||
        !sinew_affine_invert(&rest[leg->thigh], &to_thigh) ||
        !sinew_affine_invert(&rest[leg->foot], &to_foot)) {
        return false;
    }
    sinew_vec3 left = sinew_quat_rotate(sinew_rig_facing(rig), (sinew_vec3){1, 0, 0});
    sinew_vec3 bend = sinew_vec3_cross(upper, lower);
    bool shows_hinge = !is_human && sinew_vec3_length(bend) > 0.05f * a * b;
    sinew_vec3 front = sinew_vec3_unit(sinew_vec3_cross(upper, shows_hinge ? bend : left));
    leg->front = sinew_affine_vector(&to_thigh, front);
    leg->toes =
        toes != SINEW_NO_BONE && sinew_rig_descends(rig, toes, leg->foot) ? toes : SINEW_NO_BONE;
    fit_sole(rig, toes, left, a + b, &to_foot, leg);
    return true;
}

bool sinew_leg_of_side(const sinew_rig *rig, int side, sinew_leg *leg)
{
    int role = side == 0 ? ROLE_LEFT_LEG : ROLE_RIGHT_LEG;
    *leg = (sinew_leg){sinew_rig_role_bone(rig, role + LEG_UPPER),
                       sinew_rig_role_bone(rig, role + LEG_LOWER),
                       sinew_rig_role_bone(rig, role + LEG_FOOT)};
    return leg->thigh != SINEW_NO_BONE && leg->shin != SINEW_NO_BONE &&
           leg->foot != SINEW_NO_BONE && sinew_rig_descends(rig, leg->shin, leg->thigh) &&
           sinew_rig_descends(rig, leg->foot, leg->shin) &&
           fit(rig, sinew_rig_role_bone(rig, role + LEG_TOES), true, leg);
}

bool sinew_leg_of_foot(const sinew_rig *rig, sinew_bone foot, sinew_leg *leg)
{
    for (int side = 0; side < 2; side++) {
        if (sinew_leg_of_side(rig, side, leg) && sinew_rig_descends(rig, foot, leg->thigh)) {
            return foot == leg->foot || (sinew_rig_descends(rig, foot, leg->foot) &&
                                         sinew_rig_bone_role(rig, foot) >= 0);
        }
    }
    sinew_bone shin = sinew_rig_parent(rig, foot);
    *leg = (sinew_leg){shin == SINEW_NO_BONE ? shin : sinew_rig_parent(rig, shin), shin, foot};
    size_t count;
    const sinew_bone *below = sinew_rig_subtree(rig, foot, &count);
    return leg->thigh != SINEW_NO_BONE &&
           fit(rig, count > 1 ? below[1] : SINEW_NO_BONE, false, leg);
}

/* ---- Measuring ---- */

static float distance(sinew_vec3 a, sinew_vec3 b)
{
    return sinew_vec3_length(sinew_vec3_sub(a, b));
}

sinew_posed_leg sinew_leg_read(sinew_pose *pose, const sinew_leg *leg)
{
    const sinew_affine *foot = sinew_pose_global(pose, leg->foot);
    sinew_posed_leg posed = {
        sinew_pose_global(pose, leg->thigh)->origin, sinew_pose_global(pose, leg->shin)->origin,
        foot->origin, sinew_affine_point(foot, leg->heel), sinew_affine_point(foot, leg->ball)};
    posed.length = distance(posed.hip, posed.knee) + distance(posed.knee, posed.ankle);
    posed.reach = sinew_max(distance(posed.hip, posed.ankle), ALL_BUT_STRAIGHT * posed.length);
    return posed;
}

float sinew_leg_height(const sinew_posed_leg *leg)
{
    return sinew_min(leg->heel.y, leg->ball.y);
}

float sinew_leg_planted(const sinew_posed_leg *leg)
{
    float t = (LIFTED_ABOVE - sinew_leg_height(leg) / leg->length) / (LIFTED_ABOVE - PLANTED_BELOW);
    t = sinew_clamp(t, 0, 1);
    return t * t * (3 - 2 * t);
}

float sinew_leg_clearance(const sinew_posed_leg *leg)
{
    return sinew_max(sinew_leg_height(leg) - PLANTED_BELOW * leg->length, 0);
}

float sinew_leg_shortfall(sinew_vec3 hip, sinew_vec3 ankle, float reach)
{
    sinew_vec3 span = sinew_vec3_sub(hip, ankle);
    return span.y - sinew_sqrt(sinew_max(reach * reach - span.x * span.x - span.z * span.z, 0));
}

/* ---- Bending ---- */

/* The pose's own hinge; for a slight bend, which may be a knock knee, the rig's. */
static sinew_vec3 find_hinge(sinew_vec3 upper, sinew_vec3 lower, sinew_vec3 front)
{
    sinew_vec3 usual = sinew_vec3_unit(sinew_vec3_cross(front, upper));
    float lengths = sinew_sqrt(sinew_vec3_dot(upper, upper) * sinew_vec3_dot(lower, lower));
    sinew_vec3 bend = sinew_vec3_cross(upper, lower);
    float lack = sinew_max(CLEAR_BEND * lengths - sinew_vec3_length(bend), 0);
    float backwards = sinew_max(-sinew_vec3_dot(bend, usual), 0);
    return sinew_vec3_unit(sinew_vec3_add_scaled(bend, usual, lack + 2 * backwards));
}

/* The turn about the hinge that gives the leg a span, by the law of cosines in the hinge's plane.
 * There the knee's angle goes from that of (x, y) to that of (run, rise). */
static sinew_quat find_fold(sinew_vec3 upper, sinew_vec3 lower, sinew_vec3 hinge, sinew_vec3 span)
{
    sinew_vec3 was = sinew_vec3_add(upper, lower);
    float x = sinew_vec3_dot(sinew_vec3_flatten(upper, hinge), lower);
    float y = sinew_vec3_dot(sinew_vec3_cross(upper, lower), hinge);
    float lengths = sinew_sqrt(x * x + y * y);
    float run = sinew_clamp(x + (sinew_vec3_dot(span, span) - sinew_vec3_dot(was, was)) / 2,
                            sinew_min(x, MOST_FOLD_COSINE * lengths), lengths);
    float rise = sinew_sqrt((lengths - run) * (lengths + run));
    if (y < 0) {
        rise -= 2 * sinew_min(rise, -y) *
                sinew_clamp(1 - (x - run) / (UNLOCKED_WITHIN * lengths), 0, 1);
    }
    float sine = (rise * x - run * y) / lengths, cosine = (run * x + rise * y) / lengths;
    return sinew_quat_unit((sinew_quat){hinge.x * sine, hinge.y * sine, hinge.z * sine,
                                        cosine + sinew_sqrt(sine * sine + cosine * cosine)});
}

/* A bone's local rotation after a skeleton-space turn, from the transform that it had before. The
 * axis goes into the bone's space by the transpose, less the bone's own scale. */
static sinew_quat turned(const sinew_transform *local, const sinew_affine *global, sinew_quat turn)
{
    sinew_vec3 axis = {turn.x, turn.y, turn.z}, s = local->scale;
    sinew_vec3 within = sinew_vec3_mul(sinew_affine_unrotate(global, axis),
                                       (sinew_vec3){s.y * s.z, s.z * s.x, s.x * s.y});
    float square = sinew_vec3_dot(within, within);
    if (!(square > SINEW_TINY_SQUARE && square < SINEW_HUGE_SQUARE)) {
        return local->rotation;
    }
    float scale = sinew_sqrt(sinew_vec3_dot(axis, axis) / square);
    within = sinew_vec3_scale(within, sinew_affine_determinant(global) < 0 ? -scale : scale);
    return sinew_quat_mul(local->rotation, (sinew_quat){within.x, within.y, within.z, turn.w});
}

void sinew_leg_reach(sinew_pose *pose, const sinew_leg *leg, sinew_vec3 ankle, sinew_quat turn)
{
    const sinew_affine *foot = sinew_pose_global(pose, leg->foot),
                       *shin = sinew_pose_global(pose, leg->shin),
                       *thigh = sinew_pose_global(pose, leg->thigh);
    sinew_vec3 upper = sinew_vec3_sub(shin->origin, thigh->origin),
               lower = sinew_vec3_sub(foot->origin, shin->origin),
               span = sinew_vec3_sub(ankle, thigh->origin);
    sinew_vec3 hinge = find_hinge(upper, lower, sinew_affine_vector(thigh, leg->front));

    sinew_quat fold = find_fold(upper, lower, hinge, span);
    sinew_quat swing = sinew_quick_arc(sinew_vec3_add(upper, sinew_quat_rotate(fold, lower)), span);
    sinew_quat back = sinew_quat_mul(sinew_quat_inverse(sinew_quat_mul(swing, fold)), turn);

    const sinew_transform *locals = sinew_pose_locals(pose);
    const sinew_quat rotations[] = {turned(&locals[leg->thigh], thigh, swing),
                                    turned(&locals[leg->shin], shin, fold),
                                    turned(&locals[leg->foot], foot, back)};
    sinew_pose_set_rotations(pose, (sinew_bone[]){leg->thigh, leg->shin, leg->foot}, rotations, 3);
}
