/* Keeps bones from turning faster than a limit, each within its parent. */

#include "math/algebra.h"
#include "modifiers/shared/bone_chain.h"
#include "modifiers/types.h"

typedef struct chain_ends {
    sinew_bone root_bone, end_bone;
} chain_ends;

typedef struct limit_settings {
    float max_angular_velocity;
    SINEW_LIST_OF(chain_ends) chains;
    bool exclude;
} limit_settings;

/* The state is the last output of each of these bones. */
typedef struct limit_plan {
    const sinew_bone *bones;
    size_t count;
} limit_plan;

/* Of half the turn that one tick allows. */
typedef struct limit_tuning {
    float sine, cosine;
} limit_tuning;

static const sinew_row chain_rows[] = {
    {SINEW_ROW(BONE, chain_ends, root_bone), .required = true, .meaning = "Its first bone."},
    {SINEW_ROW(BONE, chain_ends, end_bone),
     .meaning = "Its last, which counts too. The first, if not given."},
    {0},
};

static const sinew_row rows[] = {
    {SINEW_ROW(NUMBER, limit_settings, max_angular_velocity), .unit = "degrees/s", .initial = {360},
     .max = 1e5, .live = true, .meaning = "The fastest that a bone turns."},
    {SINEW_LIST_ROW(limit_settings, chains, chain_rows), .max = 256,
     .meaning = "The chains of bones that are limited."},
    {SINEW_ROW(BOOL, limit_settings, exclude),
     .meaning = "Limits every bone but those; with no chains, the whole skeleton."},
    {0},
};

static sinew_status mark_chain(const sinew_build *build, chain_ends chain, bool *listed)
{
    sinew_bone bone = chain.end_bone == SINEW_NO_BONE ? chain.root_bone : chain.end_bone;
    sinew_status status = sinew_chain_check(build, chain.root_bone, bone, "end_bone");
    sinew_bone above = sinew_rig_parent(build->rig, chain.root_bone);
    for (; status == SINEW_OK && bone != above; bone = sinew_rig_parent(build->rig, bone)) {
        listed[bone] = true;
    }
    return status;
}

static sinew_status build(sinew_build *build)
{
    const limit_settings *limit = build->settings;
    size_t total = sinew_rig_bone_count(build->rig);
    limit_plan *plan = sinew_build_allocate(build, 1, sizeof *plan);
    sinew_bone *bones = sinew_build_allocate(build, total, sizeof *bones);
    bool *listed = sinew_build_allocate(build, total, sizeof *listed);
    if (!plan || !bones || !listed) {
        return SINEW_NO_MEMORY;
    }
    for (size_t i = 0; i < limit->chains.count; i++) {
        sinew_status status = mark_chain(build, limit->chains.items[i], listed);
        if (status != SINEW_OK) {
            return sinew_fail_within(build->error, status, "chains.%zu", i);
        }
    }
    for (size_t bone = 0; bone < total; bone++) {
        if (listed[bone] != limit->exclude) {
            bones[plan->count++] = (sinew_bone)bone;
        }
    }
    plan->bones = bones;
    build->plan = plan;
    build->cost = (sinew_build_cost){.tick = 0.03 + 0.02 * (double)plan->count,
                                     .moves = plan->count,
                                     .planning = 0.003 * (double)(limit->chains.count * total)};
    build->tuning_size = sizeof(limit_tuning);
    build->state_key += limit->exclude;
    return sinew_build_state(
        build, &(sinew_state_field){"rotations", SINEW_STATE_FLOATS, 0, 4 * plan->count});
}

static void tune(const void *settings, const void *plan, float seconds, void *tuning)
{
    (void)plan;
    const limit_settings *limit = settings;
    float degrees = sinew_min(limit->max_angular_velocity * seconds, 180);
    float half = degrees * (SINEW_RADIANS_PER_DEGREE / 2);
    *(limit_tuning *)tuning = (limit_tuning){sinew_sin(half), sinew_cos(half)};
}

static void step(const sinew_step *step, sinew_pose *pose)
{
    const limit_plan *plan = step->plan;
    const limit_tuning *most = step->tuning;
    const sinew_transform *locals = sinew_pose_locals(pose);
    sinew_quat *outputs = step->state;
    for (size_t i = 0; i < plan->count; i++) {
        sinew_quat incoming = locals[plan->bones[i]].rotation;
        sinew_quat turn = sinew_quat_mul(sinew_quat_inverse(outputs[i]), incoming);
        sinew_vec3 axis = {turn.x, turn.y, turn.z};
        float sine = sinew_vec3_length(axis);
        if (step->first || sine <= most->sine) {
            outputs[i] = incoming;
            continue;
        }
        axis = sinew_vec3_scale(axis, (turn.w < 0 ? -most->sine : most->sine) / sine);
        turn = (sinew_quat){axis.x, axis.y, axis.z, most->cosine};
        outputs[i] = sinew_quat_unit(sinew_quat_mul(outputs[i], turn));
        sinew_pose_set_rotation(pose, plan->bones[i], outputs[i]);
    }
}

static void draw(const sinew_step *step, sinew_pose *pose)
{
    const limit_plan *plan = step->plan;
    for (size_t i = 0; i < plan->count; i++) {
        sinew_vec3 at = sinew_pose_global(pose, plan->bones[i])->origin;
        sinew_step_draw(step, &(sinew_shape){SINEW_GIZMO_POINT, "chain", NULL, at, at});
    }
}

const sinew_modifier_type sinew_angular_velocity_limit_type = {
    .version = SINEW_MODIFIER_VERSION,
    .name = "angular_velocity_limit",
    .meaning = "Keeps bones from turning faster than a limit, which smooths over the jumps of an "
               "earlier modifier or of the animation. Godot: LimitAngularVelocityModifier3D.",
    .example = "{\"max_angular_velocity\": 30, "
               "\"chains\": [{\"root_bone\": \"Hips\", \"end_bone\": \"Head\"}]}",
    .rows = rows,
    .settings_size = sizeof(limit_settings),
    .build = build,
    .tune = tune,
    .step = step,
    .draw = draw,
};
