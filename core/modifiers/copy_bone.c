/* Gives one bone the skeleton-space transform of another. */

#include "modifiers/shared/motion.h"
#include "modifiers/types.h"

enum { REPLACE, ADD };

typedef struct copy_settings {
    sinew_bone copy_from, copy_to;
    int32_t mode;
    bool copy_position, copy_rotation, copy_scale;
} copy_settings;

static const sinew_row rows[] = {
    {SINEW_ROW(BONE, copy_settings, copy_from), .required = true,
     .meaning = "The bone that is read."},
    {SINEW_ROW(BONE, copy_settings, copy_to), .required = true,
     .meaning = "The bone that is changed."},
    {SINEW_ROW(CHOICE, copy_settings, mode), .choices = "replace add",
     .meaning = "add sums the two positions, and multiplies the rotations and the scales."},
    {SINEW_ROW(BOOL, copy_settings, copy_position), .initial = {1}, .live = true,
     .meaning = "Whether the position is copied."},
    {SINEW_ROW(BOOL, copy_settings, copy_rotation), .initial = {1}, .live = true,
     .meaning = "Whether the rotation is copied."},
    {SINEW_ROW(BOOL, copy_settings, copy_scale), .live = true,
     .meaning = "Whether the scale is copied."},
    {0},
};

static sinew_status build(sinew_build *build)
{
    const copy_settings *copy = build->settings;
    build->cost = (sinew_build_cost){.tick = 0.15, .climbs = 2, .moves = 1};
    if (copy->copy_from == copy->copy_to) {
        return sinew_fail(build->error, SINEW_INVALID, "copy_to", "must differ from copy_from");
    }
    return SINEW_OK;
}

static void step(const sinew_step *step, sinew_pose *pose)
{
    const copy_settings *copy = step->settings;
    sinew_transform goal = sinew_affine_split(sinew_pose_global(pose, copy->copy_from));
    sinew_transform own = sinew_affine_split(sinew_pose_global(pose, copy->copy_to));
    if (copy->mode == ADD) {
        goal = (sinew_transform){sinew_vec3_add(goal.translation, own.translation),
                                 sinew_quat_mul(goal.rotation, own.rotation),
                                 sinew_vec3_mul(goal.scale, own.scale)};
    }
    if (copy->copy_scale) {
        /* Scale and rotation go together, since either can hold a mirror's half turn. */
        goal.translation = copy->copy_position ? goal.translation : own.translation;
        goal.rotation = copy->copy_rotation ? goal.rotation : own.rotation;
        sinew_place_bone(pose, step->rig, copy->copy_to, sinew_affine_from(&goal));
        return;
    }
    if (copy->copy_position) {
        sinew_pose_set_global_origin(pose, copy->copy_to, goal.translation);
    }
    if (copy->copy_rotation) {
        sinew_pose_set_global_rotation(pose, copy->copy_to, goal.rotation);
    }
}

const sinew_modifier_type sinew_copy_bone_type = {
    .version = SINEW_MODIFIER_VERSION,
    .name = "copy_bone",
    .meaning = "Gives one bone the position, rotation or scale that another has in skeleton space. "
               "It begins the usual IK stack: copy hands and feet to proxies, move those, then "
               "solve once. CAS: Copy Bone.",
    .example = "{\"copy_from\": \"RightHand\", \"copy_to\": \"Prop\"}",
    .rows = rows,
    .settings_size = sizeof(copy_settings),
    .build = build,
    .step = step,
};
