/* Spreads the roll of a chain's last bone over the bones above it. No joint moves. */

#include "math/algebra.h"
#include "modifiers/shared/bone_chain.h"
#include "modifiers/types.h"

enum { EVEN, WEIGHTED, CUSTOM };

typedef struct twist_settings {
    sinew_chain_settings chain;
    sinew_quat twist_from;
    bool has_twist_from;
    int32_t disperse_mode;
    float weight_position;
    SINEW_LIST_OF(float) twist_amounts;
    sinew_curve damping_curve;
} twist_settings;

typedef struct twist_scratch {
    sinew_joint joints[SINEW_MAX_JOINTS];
    float rolls[SINEW_MAX_JOINTS];
} twist_scratch;

typedef struct twist_state {
    float twist;
} twist_state;

static const sinew_row amount_rows[] = {
    {SINEW_ITEM_ROW(NUMBER), .min = -10, .max = 10, .live = true,
     .meaning = "The share of the twist that this bone ends up with."},
    {0},
};

static const sinew_row rows[] = {
    SINEW_CHAIN_BONE_ROWS,
    SINEW_CHAIN_AXIS_ROWS,
    {SINEW_ROW(ROTATION, twist_settings, twist_from),
     SINEW_PRESENCE(twist_settings, has_twist_from), .live = true,
     .meaning = "The last bone's local rotation that counts as no twist. Its rest, if not given."},
    {SINEW_ROW(CHOICE, twist_settings, disperse_mode), .choices = "even weighted custom",
     .meaning = "The twist grows along the chain in equal steps, by the bones' lengths, or by "
                "twist_amounts or damping_curve."},
    {SINEW_ROW(NUMBER, twist_settings, weight_position), .initial = {0.5}, .max = 1, .live = true,
     .meaning = "For weighted: where along a bone its share is measured, from its head at 0."},
    {SINEW_LIST_ROW(twist_settings, twist_amounts, amount_rows), .max = SINEW_MAX_JOINTS,
     .meaning = "For custom: one for each bone that turns, root first."},
    {SINEW_ROW(CURVE, twist_settings, damping_curve), .min = -10, .max = 10,
     .meaning = "For custom, in place of twist_amounts: the share from root_bone (0) to end_bone "
                "(1), in equal steps. Unless it is extended, end_bone takes none, and the bone "
                "above it should have 1."},
    {0},
};

static const sinew_state_field state_fields[] = {
    {SINEW_FLOATS(twist_state, twist), .meaning = "Degrees of twist that are being spread."},
    {0},
};

static sinew_status build(sinew_build *build)
{
    const twist_settings *twist = build->settings;
    sinew_chain *chain = sinew_build_allocate(build, 1, sizeof *chain);
    build->plan = chain;
    build->scratch_size = sizeof(twist_scratch);
    sinew_status status = chain
                              ? sinew_chain_build(build, &twist->chain, 2, SINEW_MAX_JOINTS, chain)
                              : SINEW_NO_MEMORY;
    if (status == SINEW_OK && twist->disperse_mode == CUSTOM && twist->damping_curve.count == 0 &&
        twist->twist_amounts.count != chain->count) {
        return sinew_fail(build->error, SINEW_INVALID, "twist_amounts",
                          "holds %zu, but the chain turns %zu bones", twist->twist_amounts.count,
                          chain->count);
    }
    if (status == SINEW_OK) {
        /* A joint without length looks back along the chain for its axis. */
        double joints = (double)chain->count;
        build->cost = (sinew_build_cost){
            .tick = 0.1 + joints * (0.06 + 0.001 * (joints + (double)twist->damping_curve.count)),
            .climbs = 1,
            .moves = chain->count};
    }
    return status;
}

/* The stretches are Godot's, so that its settings carry over. False if the chain has no length. */
static bool share_by_length(const sinew_step *step, sinew_pose *pose, const sinew_joint *joints,
                            float *shares)
{
    const twist_settings *twist = step->settings;
    const sinew_chain *chain = step->plan;
    float near = twist->weight_position, far = 1 - near, before = 0, total = 0;
    size_t last = chain->count - 1;
    for (size_t i = 0; i < last; i++) {
        float length = sinew_vec3_length(sinew_affine_vector(
            sinew_pose_global(pose, chain->bones[i]), joints[i + 1].local.translation));
        total += i == 0 ? length * near : before * near + length * far;
        shares[i] = total;
        before = length;
    }
    total = shares[last] = total + before * far;
    if (!(total > 0 && isfinite(total))) {
        return false;
    }
    for (size_t i = 0; i <= last; i++) {
        shares[i] /= total;
    }
    return true;
}

static void share_out(const sinew_step *step, sinew_pose *pose, const sinew_joint *joints,
                      float *shares)
{
    const twist_settings *twist = step->settings;
    const sinew_chain *chain = step->plan;
    if (twist->disperse_mode == WEIGHTED && share_by_length(step, pose, joints, shares)) {
        return;
    }
    float steps = (float)(chain->count - twist->chain.extend_end_bone);
    for (size_t i = 0; i < chain->count; i++) {
        shares[i] = twist->disperse_mode != CUSTOM ? (float)(i + 1) / (float)chain->count
                    : twist->damping_curve.count > 0
                        ? sinew_curve_at(twist->damping_curve, (float)i / steps)
                        : twist->twist_amounts.items[i];
    }
}

static void step(const sinew_step *step, sinew_pose *pose)
{
    const twist_settings *twist = step->settings;
    const sinew_chain *chain = step->plan;
    twist_scratch *scratch = step->scratch;
    sinew_joint *joints = scratch->joints;
    sinew_chain_settings measured = twist->chain;
    measured.end_bone_length = 1; /* Only its direction counts. */
    sinew_chain_read(step, pose, &measured, chain, joints);

    size_t last = chain->count - 1;
    sinew_quat from = twist->has_twist_from
                          ? twist->twist_from
                          : sinew_rig_rest(step->rig)[chain->bones[last]].rotation;
    float angle =
        sinew_quat_twist(sinew_quat_mul(sinew_quat_inverse(from), joints[last].local.rotation),
                         sinew_joint_axis(joints, last));
    ((twist_state *)step->state)->twist = angle / SINEW_RADIANS_PER_DEGREE;

    share_out(step, pose, joints, scratch->rolls);
    scratch->rolls[last] -= 1; /* It has the whole twist already. */
    for (size_t i = 0; i <= last; i++) {
        scratch->rolls[i] *= angle;
    }
    sinew_joints_roll(joints, scratch->rolls, chain->count);
    sinew_chain_write(pose, chain, joints);
}

static void draw(const sinew_step *step, sinew_pose *pose)
{
    const twist_settings *twist = step->settings;
    sinew_chain_draw(step, pose, &twist->chain, step->plan);
}

const sinew_modifier_type sinew_twist_disperser_type = {
    .version = SINEW_MODIFIER_VERSION,
    .name = "twist_disperser",
    .meaning = "Spreads the roll of a chain's last bone over the bones above it, so that a wrist "
               "does not pinch. It flips where the roll passes 180 degrees. Godot: "
               "BoneTwistDisperser3D.",
    .example = "{\"root_bone\": \"LeftUpperArm\", \"end_bone\": \"LeftHand\", "
               "\"extend_end_bone\": true, \"twist_from\": [0.259, 0, 0, 0.966]}",
    .rows = rows,
    .settings_size = sizeof(twist_settings),
    .state_fields = state_fields,
    .state_size = sizeof(twist_state),
    .build = build,
    .step = step,
    .draw = draw,
};
