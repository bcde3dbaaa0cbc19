/* Offsets or overrides the transform of a bone, or of each bone of a chain. */

#include "modifiers/shared/bone_chain.h"
#include "modifiers/shared/goal.h"
#include "modifiers/shared/motion.h"
#include "modifiers/types.h"

enum { IGNORE, ADD, REPLACE };
enum { BONE, PARENT, SKELETON, WORLD };

#define MODES "ignore add replace"
#define SPACES "bone parent skeleton world"

typedef struct modify_settings {
    sinew_bone bone, end_bone;
    sinew_point position;
    int32_t position_mode, position_space;
    sinew_quat rotation;
    int32_t rotation_mode, rotation_space;
    sinew_vec3 scale;
    int32_t scale_mode;
} modify_settings;

typedef struct modify_plan {
    size_t count;
    sinew_bone bones[]; /* Parents first. */
} modify_plan;

static const sinew_row rows[] = {
    {SINEW_ROW(BONE, modify_settings, bone), .required = true,
     .meaning = "The bone that is changed, or the top of a chain."},
    {SINEW_ROW(BONE, modify_settings, end_bone),
     .meaning = "If given, each bone from bone down to this one is changed in turn."},
    {SINEW_ROW(POINT, modify_settings, position), .unit = "m", .live = true,
     .meaning = "An offset or a place, in the character's metres. Only with replace in the world "
                "is it a world point."},
    {SINEW_ROW(CHOICE, modify_settings, position_mode), .choices = MODES,
     .meaning = "Whether position is ignored, added to the pose, or replaces it."},
    {SINEW_ROW(CHOICE, modify_settings, position_space), .choices = SPACES, .initial = {SKELETON},
     .meaning =
         "Whose axes position follows. To replace in bone space is to add to the rest pose."},
    {SINEW_ROW(ROTATION, modify_settings, rotation), .live = true,
     .meaning = "A turn, or a whole rotation."},
    {SINEW_ROW(CHOICE, modify_settings, rotation_mode), .choices = MODES,
     .meaning = "Whether rotation is ignored, added to the pose, or replaces it."},
    {SINEW_ROW(CHOICE, modify_settings, rotation_space), .choices = SPACES, .initial = {SKELETON},
     .meaning =
         "Whose axes rotation follows. To replace in bone space is to add to the rest pose."},
    {SINEW_ROW(VECTOR, modify_settings, scale), .initial = {1, 1, 1}, .min = -1000, .max = 1000,
     .live = true, .meaning = "Along the bone's own axes."},
    {SINEW_ROW(CHOICE, modify_settings, scale_mode), .choices = MODES,
     .meaning = "What scale does to the bone's local scale; add multiplies."},
    {0},
};

static sinew_status build(sinew_build *build)
{
    const modify_settings *modify = build->settings;
    sinew_bone end = modify->end_bone != SINEW_NO_BONE ? modify->end_bone : modify->bone;
    sinew_status status = sinew_chain_check(build, modify->bone, end, "end_bone");
    if (status != SINEW_OK) {
        return status;
    }
    size_t count = 1;
    for (sinew_bone bone = end; bone != modify->bone; bone = sinew_rig_parent(build->rig, bone)) {
        count++;
    }
    modify_plan *plan = sinew_build_allocate(build, 1, sizeof *plan + count * sizeof *plan->bones);
    if (!plan) {
        return SINEW_NO_MEMORY;
    }
    build->plan = plan;
    build->cost = (sinew_build_cost){.tick = 0.15 * (double)count, .climbs = 1, .moves = count};
    plan->count = count;
    for (sinew_bone bone = end; count > 0; bone = sinew_rig_parent(build->rig, bone)) {
        plan->bones[--count] = bone;
    }
    return SINEW_OK;
}

/* A space other than the world's, as a rigid frame in skeleton space. */
static sinew_affine position_frame(const sinew_step *step, sinew_pose *pose, sinew_bone bone)
{
    const modify_settings *modify = step->settings;
    if (modify->position_space == SKELETON) {
        return sinew_affine_identity();
    }
    const sinew_affine *parent = sinew_pose_global(pose, sinew_rig_parent(step->rig, bone));
    if (modify->position_space == PARENT) {
        return sinew_affine_rigid(parent);
    }
    const sinew_transform *locals =
        modify->position_mode == REPLACE ? sinew_rig_rest(step->rig) : sinew_pose_locals(pose);
    sinew_affine local = sinew_affine_from(&locals[bone]);
    sinew_affine global = sinew_affine_mul(parent, &local);
    return sinew_affine_rigid(&global);
}

static void modify_position(const sinew_step *step, sinew_pose *pose, sinew_bone bone)
{
    const modify_settings *modify = step->settings;
    sinew_vec3 given = {(float)modify->position.x, (float)modify->position.y,
                        (float)modify->position.z};
    sinew_vec3 offset, place;
    if (modify->position_space == WORLD) {
        offset = sinew_step_vector(step, given);
        place = sinew_step_point(step, modify->position);
    } else {
        sinew_affine frame = position_frame(step, pose, bone);
        offset = sinew_affine_vector(&frame, given);
        place = sinew_vec3_add(frame.origin, offset);
    }
    if (modify->position_mode == ADD) {
        sinew_shift_bone(pose, bone, offset);
    } else {
        sinew_pose_set_global_origin(pose, bone, place);
    }
}

/* Seen in a mirror, a turn goes the other way round its axis. */
static sinew_quat turn_from_world(const sinew_step *step, sinew_quat turn)
{
    sinew_vec3 axis = sinew_step_vector(step, (sinew_vec3){turn.x, turn.y, turn.z});
    sinew_vec3 scale = step->root.scale;
    bool mirrored = (scale.x < 0) ^ (scale.y < 0) ^ (scale.z < 0);
    return (sinew_quat){axis.x, axis.y, axis.z, mirrored ? -turn.w : turn.w};
}

static void modify_rotation(const sinew_step *step, sinew_pose *pose, sinew_bone bone)
{
    const modify_settings *modify = step->settings;
    sinew_quat given = modify->rotation, own = sinew_pose_locals(pose)[bone].rotation;
    bool adds = modify->rotation_mode == ADD, in_world = modify->rotation_space == WORLD;
    if (modify->rotation_space == BONE) {
        sinew_quat base = adds ? own : sinew_rig_rest(step->rig)[bone].rotation;
        sinew_pose_set_rotation(pose, bone, sinew_quat_unit(sinew_quat_mul(base, given)));
    } else if (modify->rotation_space == PARENT) {
        sinew_pose_set_rotation(pose, bone,
                                adds ? sinew_quat_unit(sinew_quat_mul(given, own)) : given);
    } else if (adds) {
        sinew_pose_turn(pose, bone, in_world ? turn_from_world(step, given) : given);
    } else {
        sinew_pose_set_global_rotation(pose, bone,
                                       in_world ? sinew_step_rotation(step, given) : given);
    }
}

static void step(const sinew_step *step, sinew_pose *pose)
{
    const modify_settings *modify = step->settings;
    const modify_plan *plan = step->plan;
    for (size_t i = 0; i < plan->count; i++) {
        sinew_bone bone = plan->bones[i];
        if (modify->position_mode != IGNORE) {
            modify_position(step, pose, bone);
        }
        if (modify->rotation_mode != IGNORE) {
            modify_rotation(step, pose, bone);
        }
        if (modify->scale_mode != IGNORE) {
            sinew_vec3 product = sinew_vec3_mul(sinew_pose_locals(pose)[bone].scale, modify->scale);
            sinew_pose_set_scale(pose, bone, modify->scale_mode == ADD ? product : modify->scale);
        }
    }
}

static void draw(const sinew_step *step, sinew_pose *pose)
{
    const modify_settings *modify = step->settings;
    if (modify->position_mode == REPLACE && modify->position_space == WORLD) {
        sinew_draw_goal(step, "target", "position", sinew_pose_global(pose, modify->bone)->origin,
                        sinew_step_point(step, modify->position));
    }
}

const sinew_modifier_type sinew_modify_bone_type = {
    .version = SINEW_MODIFIER_VERSION,
    .name = "modify_bone",
    .meaning = "Offsets or overrides the position, rotation and scale of a bone, or of each bone "
               "of a chain. Bind them to drive a bone from the game. CAS: Modify Bone.",
    .example = "{\"bone\": \"Hips\", \"position\": [0, -0.1, 0], \"position_mode\": \"add\"}",
    .rows = rows,
    .settings_size = sizeof(modify_settings),
    .build = build,
    .step = step,
    .draw = draw,
};
