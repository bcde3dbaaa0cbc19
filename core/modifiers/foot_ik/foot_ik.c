/* Puts feet on the ground, and moves the pelvis to suit. A foot is either a proxy, which this moves
 * for a later IK to reach, or the end of a real leg, which legs.c bends. */

#include "modifiers/foot_ik/foot_ik.h"

#include "modifiers/shared/goal.h"
#include "modifiers/shared/motion.h"
#include "modifiers/shared/rows.h"
#include "modifiers/types.h"
#include "settings/modifier_state.h"
#include "support/memory.h"

#include <stdio.h>

static const sinew_row foot_rows[] = {
    {SINEW_ROW(BONE, foot_settings, bone), .required = true,
     .meaning = "The end of a real leg, which is then bent; or a proxy, which a later two_bone_ik "
                "or full_body_ik reaches for."},
    {SINEW_ROW(POINT, foot_settings, ground_point), SINEW_PRESENCE(foot_settings, has_point),
     .unit = "m", .live = true,
     .meaning = "The world point of the ground under the foot, from the game's own ray. Without "
                "one, the foot looks for the level."},
    {SINEW_ROW(VECTOR, foot_settings, ground_normal), SINEW_PRESENCE(foot_settings, has_normal),
     .live = true,
     .meaning = "The world normal there, of any length. Without one, the foot does not tilt."},
    {0},
};

static const sinew_row rows[] = {
    {SINEW_ROW(BONE, foot_ik_settings, pelvis),
     .meaning = "Follows the lowest foot. Hips, if not given."},
    {SINEW_LIST_ROW(foot_ik_settings, feet, foot_rows), .max = MAX_FEET,
     .meaning = "The feet, each with its ground. A humanoid's two, if not given."},
    {SINEW_ROW(NUMBER, foot_ik_settings, foot_height), .unit = "m", .initial = {0.1}, .max = 100,
     .live = true,
     .meaning = "The least height of a proxy above its ground. Rising ground lifts a proxy to this "
                "at once, without easing. A real leg keeps its animated height instead."},
    {SINEW_ROW(NUMBER, foot_ik_settings, ray_offset), .unit = "m", .initial = {0.5}, .max = 100,
     .live = true,
     .meaning = "How far above or below the root a foot follows the ground. A real leg follows it "
                "for 0.7 of its length at most."},
    {SINEW_ROW(NUMBER, foot_ik_settings, interp_speed), .unit = "1/s", .initial = {10}, .max = 1000,
     .live = true,
     .meaning = "How fast a proxy or the pelvis eases to new ground. A real leg's foot is three "
                "times as fast. 0 snaps."},
    {SINEW_ROW(NUMBER, foot_ik_settings, max_tilt), .unit = "degrees", .initial = {45}, .max = 90,
     .live = true, .meaning = "The most that a foot tilts to a slope."},
    {SINEW_ROW(NUMBER, foot_ik_settings, foot_radius), .unit = "m", .initial = {0.05}, .max = 100,
     .live = true,
     .meaning =
         "Of the sphere that finds a proxy's ground in the level. A real leg's sole ends this far "
         "behind its ankle and beyond the ball of its foot, for each metre of the leg."},
    {SINEW_ROW(INTEGER, foot_ik_settings, layer_mask), .initial = {-1}, .min = INT32_MIN,
     .max = INT32_MAX, .live = true,
     .meaning = "The layers of the level that bear feet; -1 is all."},
    {0},
};

static const sinew_state_field state_fields[] = {
    {SINEW_FLOATS(foot_ik_state, pelvis_drop),
     .meaning = "Metres by which the pelvis has sunk; negative if real legs have raised it."},
    {0},
};

/* ---- Building ---- */

static sinew_status plan_foot(const sinew_build *build, foot_ik_plan *plan, size_t index)
{
    const foot_ik_settings *ik = build->settings;
    foot_plan *foot = &plan->feet[index];
    sinew_bone bone = ik->feet.items[index].bone;
    const char *name = sinew_rig_bone_name(build->rig, bone);
    if (sinew_rig_descends(build->rig, plan->pelvis, bone)) {
        return sinew_fail(build->error, SINEW_INVALID, "bone", "\"%s\" carries the pelvis", name);
    }
    foot->is_proxy = !sinew_rig_descends(build->rig, bone, plan->pelvis) ||
                     !sinew_leg_of_foot(build->rig, bone, &foot->leg) ||
                     sinew_rig_descends(build->rig, plan->pelvis, foot->leg.thigh);
    foot->bone = foot->is_proxy ? bone : foot->leg.foot;
    for (size_t i = 0; i < index; i++) {
        sinew_bone other = ik->feet.items[i].bone;
        if (sinew_rig_descends(build->rig, other, bone) ||
            sinew_rig_descends(build->rig, bone, other)) {
            return sinew_fail(build->error, SINEW_INVALID, "bone",
                              "\"%s\" is, carries or rides on the bone of foot %zu", name, i);
        }
    }
    return SINEW_OK;
}

static sinew_status plan_humanoid_foot(const sinew_build *build, foot_ik_plan *plan, int side)
{
    foot_plan *foot = &plan->feet[side];
    const char *name = side == 0 ? "Left" : "Right";
    if (!sinew_leg_of_side(build->rig, side, &foot->leg)) {
        return sinew_fail(build->error, SINEW_INVALID, "feet",
                          "is required, as the rig has no leg of %sUpperLeg, %sLowerLeg and %sFoot",
                          name, name, name);
    }
    if (sinew_rig_descends(build->rig, plan->pelvis, foot->leg.thigh)) {
        return sinew_fail(build->error, SINEW_INVALID, "pelvis", "\"%s\" is a part of a leg",
                          sinew_rig_bone_name(build->rig, plan->pelvis));
    }
    foot->bone = foot->leg.foot;
    return SINEW_OK;
}

static sinew_status declare_state(sinew_build *build, foot_ik_plan *plan)
{
    size_t size = plan->count * sizeof(foot_state);
    sinew_status status = sinew_build_state(
        build, &(sinew_state_field){"footings", SINEW_STATE_FLOATS, offsetof(foot_ik_state, feet),
                                    size / sizeof(float)});
    if (status != SINEW_OK || plan->leg_count == 0) {
        return status;
    }
    plan->gait = offsetof(foot_ik_state, feet) + size;
    size = sizeof(gait_state) + plan->leg_count * sizeof(stride_state);
    return sinew_build_optional_state(
        build, &(sinew_state_field){"gait", SINEW_STATE_FLOATS, plan->gait, size / sizeof(float)});
}

static sinew_status build(sinew_build *build)
{
    const foot_ik_settings *ik = build->settings;
    sinew_status status = sinew_plan_bone(build, ik->pelvis, "pelvis", "Hips");
    if (status != SINEW_OK) {
        return status;
    }
    size_t count = ik->feet.count > 0 ? ik->feet.count : 2;
    foot_ik_plan *plan = sinew_build_allocate(build, 1, sizeof *plan + count * sizeof *plan->feet);
    if (!plan) {
        return SINEW_NO_MEMORY;
    }
    *plan = (foot_ik_plan){*(const sinew_bone *)build->plan, count};
    build->plan = plan;
    build->tuning_size = sizeof(foot_ik_tuning);
    build->cost = (sinew_build_cost){.tick = 0.15, .climbs = count + 1, .moves = 1};
    for (size_t i = 0; status == SINEW_OK && i < count; i++) {
        status = ik->feet.count > 0
                     ? sinew_fail_within(build->error, plan_foot(build, plan, i), "feet.%zu", i)
                     : plan_humanoid_foot(build, plan, (int)i);
        bool is_proxy = plan->feet[i].is_proxy;
        plan->leg_count += !is_proxy;
        build->cost.tick += 0.15 + (is_proxy ? (double)SINEW_USUAL_EFFORT
                                             : 2 * SINEW_LEG_COST + 4 * (double)RAY_EFFORT);
        build->cost.moves += is_proxy ? 1 : 4;
        build->cost.climbs += is_proxy ? 0 : 2;
    }
    return status == SINEW_OK ? declare_state(build, plan) : status;
}

/* ---- Stepping ---- */

static float ground_height(const foot_ik_settings *ik, const foot_ground *ground)
{
    return sinew_clamp(ground->point.y, -ik->ray_offset, ik->ray_offset);
}

/* The lift counts from the root, so it travels with it; the normal belongs to the world. */
static void ease_proxy(const sinew_step *step, const foot_ground *ground, foot_state *state)
{
    const foot_ik_settings *ik = step->settings;
    float share = ((const foot_ik_tuning *)step->tuning)->pelvis_share;
    sinew_vec3 normal = step->first ? UP : sinew_affine_vector(&step->carry, state->normal);
    state->normal = sinew_vec3_sanitise(sinew_vec3_lerp(normal, ground->normal, share));
    state->lift = sinew_sanitise(sinew_lerp(state->lift, ground_height(ik, ground), share));
}

static void tilt(sinew_pose *pose, sinew_bone bone, sinew_vec3 normal, float most)
{
    sinew_vec3 turn = sinew_vec3_limit(sinew_quat_to_vector(sinew_quat_arc(UP, normal)), most);
    if (!sinew_vec3_is_zero(turn)) {
        sinew_pose_swing(pose, bone, UP, sinew_quat_rotate(sinew_quat_from_vector(turn), UP));
    }
}

static void move_proxy(const sinew_step *step, sinew_pose *pose, size_t index,
                       const foot_ground *ground)
{
    const foot_ik_settings *ik = step->settings;
    const foot_ik_plan *plan = step->plan;
    const foot_ik_state *state = step->state;
    sinew_bone bone = plan->feet[index].bone;
    float rise = state->feet[index].lift;
    if (ground->is_found) {
        float lowest = ground_height(ik, ground) + ik->foot_height;
        rise = sinew_max(lowest - sinew_pose_global(pose, bone)->origin.y, rise);
    }
    if (sinew_rig_descends(step->rig, bone, plan->pelvis)) {
        rise += state->pelvis_drop;
    }
    sinew_shift_bone(pose, bone, (sinew_vec3){0, rise, 0});
    tilt(pose, bone, state->feet[index].normal, ik->max_tilt * SINEW_RADIANS_PER_DEGREE);
}

static void step(const sinew_step *step, sinew_pose *pose)
{
    const foot_ik_plan *plan = step->plan;
    foot_ik_state *state = step->state;
    foot_ground grounds[MAX_FEET];
    float drop = plan->leg_count < plan->count ? 0 : -INFINITY;
    for (size_t i = 0; i < plan->count; i++) {
        if (plan->feet[i].is_proxy) {
            grounds[i] =
                sinew_proxy_ground(step, i, sinew_pose_global(pose, plan->feet[i].bone)->origin);
            ease_proxy(step, &grounds[i], &state->feet[i]);
            drop = sinew_max(-state->feet[i].lift, drop);
        }
    }
    state->pelvis_drop = sinew_legs_step(step, pose, drop);
    for (size_t i = 0; i < plan->count; i++) {
        if (plan->feet[i].is_proxy) {
            move_proxy(step, pose, i, &grounds[i]);
        }
    }
    sinew_shift_bone(pose, plan->pelvis, (sinew_vec3){0, -state->pelvis_drop, 0});
}

/* ---- Drawing ---- */

static void draw_ground(const sinew_step *step, const foot_ground *ground, sinew_vec3 foot,
                        const char *path)
{
    sinew_vec3 above = sinew_vec3_add(ground->point, ground->normal);
    sinew_draw_goal(step, "target", path, foot, ground->point);
    sinew_step_draw(step,
                    &(sinew_shape){SINEW_GIZMO_PLANE, "collider", NULL, ground->point, above});
}

static void draw(const sinew_step *step, sinew_pose *pose)
{
    const foot_ik_settings *ik = step->settings;
    const foot_ik_plan *plan = step->plan;
    const foot_ik_state *state = step->state;
    for (size_t i = 0; i < plan->count; i++) {
        const foot_plan *foot = &plan->feet[i];
        sinew_vec3 origin = sinew_pose_global(pose, foot->bone)->origin;
        foot_ground ground = sinew_given_ground(step, i);
        bool is_given = ground.is_found;
        if (foot->is_proxy) {
            ground = sinew_proxy_ground(step, i, origin);
            sinew_vec3 centre = sinew_vec3_add_scaled(ground.point, ground.normal, ik->foot_radius);
            if (ground.is_found) {
                sinew_step_draw(step, &(sinew_shape){SINEW_GIZMO_SPHERE, "limit", "foot_radius",
                                                     centre, centre, ik->foot_radius});
            }
        } else {
            sinew_posed_leg leg = sinew_leg_read(pose, &foot->leg);
            const sinew_vec3 line[] = {leg.hip, leg.knee, leg.ankle, leg.heel, leg.ball};
            for (size_t k = 1; k < SINEW_COUNT(line); k++) {
                sinew_step_draw(
                    step, &(sinew_shape){SINEW_GIZMO_LINE, "chain", NULL, line[k - 1], line[k]});
            }
            ground = is_given ? ground
                              : sinew_sole_ground(step, &leg, (sinew_vec3){0, 0, 0},
                                                  state->feet[i].lift, false);
        }
        if (ground.is_found) {
            char path[SINEW_MAX_PATH + 1];
            snprintf(path, sizeof path, "feet.%zu.ground_point", i);
            draw_ground(step, &ground, origin, is_given ? path : NULL);
        }
    }
}

const sinew_modifier_type sinew_foot_ik_type = {
    .version = SINEW_MODIFIER_VERSION,
    .name = "foot_ik",
    .meaning = "Puts feet on steps and slopes, and moves the pelvis to suit. It bends a humanoid's "
               "legs, or moves proxies ahead of another IK. It finds the ground in the level, "
               "unless the game gives it. CAS: Foot IK.",
    .example = "{}",
    .rows = rows,
    .settings_size = sizeof(foot_ik_settings),
    .state_fields = state_fields,
    .state_size = sizeof(foot_ik_state),
    .build = build,
    .tune = sinew_foot_ik_tune,
    .step = step,
    .draw = draw,
};
