/* Carries the pose of the source rig onto the rig.
 *
 * With H a bone's rest in skeleton space and P its parent's, the source's local matrix L becomes
 * A L B in the target, where A = Pt^-1 Ps and B = Hs^-1 Ht. That is Godot's RetargetModifier3D.
 *
 * Between humanoids whose rests differ, that is not enough. There the target's rest is first turned
 * to face and to stand as the source's does, and each bone then takes its source's rotation in
 * skeleton space, which folds in every source bone that the target lacks. */

#include "algebra.h"
#include "modifiers/types.h"

#include <string.h>

enum { PROFILE_ALL, PROFILE_HUMANOID, PROFILE_CUSTOM };

typedef struct bone_pair {
    const char *source;
    sinew_bone bone;
} bone_pair;

typedef struct retarget_settings {
    int32_t profile;
    SINEW_LIST_OF(bone_pair) bones;
    bool use_global_pose;
    bool position, rotation, scale;
    float motion_scale;
    bool has_motion_scale;
    bool align_rests;
} retarget_settings;

typedef struct match {
    sinew_bone source, bone;
    sinew_affine before, after; /* A and B. */
    sinew_quat offset;          /* With aligned rests: B's counterpart. */
} match;

typedef struct retarget_plan {
    match *matches; /* The target's parents first. */
    size_t count;
    bool aligned;
    sinew_quat facing; /* Takes the source's forward to the target's. */
    sinew_bone hips;
    float motion_scale;
} retarget_plan;

static const sinew_row pair_rows[] = {
    {SINEW_ROW(BONE, bone_pair, bone), .required = true, .meaning = "A bone of the rig."},
    {SINEW_ROW(NAME, bone_pair, source),
     .meaning =
         "The source rig's bone that drives it. If not given, the one of the same role or name."},
    {0},
};

static const sinew_row rows[] = {
    {SINEW_ROW(CHOICE, retarget_settings, profile), .choices = "all humanoid custom",
     .meaning = "Which bones are carried over, beside those listed: all that share a humanoid role "
                "or else a name, only the humanoid ones, or no others."},
    {SINEW_LIST_ROW(retarget_settings, bones, pair_rows), .meaning = "Bones to match by hand."},
    {SINEW_ROW(BOOL, retarget_settings, use_global_pose),
     .meaning = "Puts each bone where its source is in skeleton space, which stretches the rig to "
                "the source's proportions. The settings below then have no effect."},
    {SINEW_ROW(BOOL, retarget_settings, position), .initial = {1}, .live = true,
     .meaning = "Whether translations are carried."},
    {SINEW_ROW(BOOL, retarget_settings, rotation), .initial = {1}, .live = true,
     .meaning = "Whether rotations are."},
    {SINEW_ROW(BOOL, retarget_settings, scale), .initial = {1}, .live = true,
     .meaning = "Whether scales are."},
    {SINEW_ROW(NUMBER, retarget_settings, motion_scale),
     SINEW_PRESENCE(retarget_settings, has_motion_scale), .min = 1e-6, .max = 1e6, .live = true,
     .meaning = "Multiplies translations. If not given, the rig's hip height over the source's, or "
                "1 without humanoid maps."},
    {SINEW_ROW(BOOL, retarget_settings, align_rests), .initial = {1},
     .meaning =
         "Between humanoids, corrects for rests that face or stand differently, such as a T "
         "and an A. Only the hips' translation is then carried, with its height from the floor."},
    {0},
};

/* ---- Matching ---- */

static sinew_bone role_bone(const sinew_rig *rig, const char *role)
{
    return sinew_rig_role_bone(rig, sinew_humanoid_find(role));
}

/* Between humanoids, a bone with a role is never matched by name: one rig's "LeftShoulder" is
 * another's upper arm. */
static sinew_bone counterpart(const sinew_build *build, sinew_bone bone, bool by_name)
{
    int role = sinew_rig_bone_role(build->rig, bone);
    sinew_bone source = sinew_rig_role_bone(build->source_rig, role);
    if (source != SINEW_NO_BONE || !by_name) {
        return source;
    }
    source = sinew_rig_find(build->source_rig, sinew_rig_bone_name(build->rig, bone));
    if (source == SINEW_NO_BONE && role >= 0) {
        source = sinew_rig_find(build->source_rig, sinew_humanoid_roles()[role].name);
    }
    bool taken = sinew_rig_role_bone(build->rig, sinew_rig_bone_role(build->source_rig, source)) !=
                 SINEW_NO_BONE;
    return taken ? SINEW_NO_BONE : source;
}

/* sources[bone] becomes the source bone that drives it, if any. */
static sinew_status pair_bones(const sinew_build *build, sinew_bone *sources)
{
    const retarget_settings *retarget = build->settings;
    for (sinew_bone bone = 0; (size_t)bone < sinew_rig_bone_count(build->rig); bone++) {
        sources[bone] = retarget->profile == PROFILE_CUSTOM
                            ? SINEW_NO_BONE
                            : counterpart(build, bone, retarget->profile == PROFILE_ALL);
    }
    for (size_t i = 0; i < retarget->bones.count; i++) {
        bone_pair pair = retarget->bones.items[i];
        sources[pair.bone] = pair.source ? SINEW_NO_BONE : counterpart(build, pair.bone, true);
        if (sources[pair.bone] == SINEW_NO_BONE) {
            const char *name =
                pair.source ? pair.source : sinew_rig_bone_name(build->rig, pair.bone);
            sinew_status status =
                sinew_rig_require(build->source_rig, name, &sources[pair.bone], build->error);
            if (status != SINEW_OK) {
                return sinew_fail_within(build->error, status, "bones.%zu.source", i);
            }
        }
    }
    return SINEW_OK;
}

static sinew_affine rest_of(const sinew_rig *rig, sinew_bone bone)
{
    return bone == SINEW_NO_BONE ? sinew_affine_identity() : sinew_rig_rest_in_skeleton(rig)[bone];
}

/* The linear part of from^-1 to. */
static sinew_affine relating(sinew_affine from, sinew_affine to)
{
    sinew_affine inverse = sinew_affine_identity();
    sinew_affine_invert(&from, &inverse);
    sinew_affine product = sinew_affine_mul(&inverse, &to);
    product.origin = (sinew_vec3){0, 0, 0};
    return product;
}

/* ---- Humanoids ---- */

static sinew_vec3 reach(const sinew_rig *rig, sinew_bone from, sinew_bone to)
{
    return sinew_vec3_sub(rest_of(rig, to).origin, rest_of(rig, from).origin);
}

static float lowest_below(const sinew_rig *rig, sinew_bone top)
{
    size_t count;
    const sinew_bone *below = sinew_rig_subtree(rig, top, &count);
    float lowest = 0;
    for (size_t i = 0; i < count; i++) {
        lowest = sinew_min(lowest, reach(rig, top, below[i]).y);
    }
    return lowest;
}

/* A rest that stands on y = 0 says how thick its soles are. A BVH's rest does not stand anywhere,
 * and often has its legs spread, so then the longer leg is hung straight down. */
static float hip_height(const sinew_rig *rig)
{
    static const char *const legs[2][3] = {{"LeftUpperLeg", "LeftLowerLeg", "LeftFoot"},
                                           {"RightUpperLeg", "RightLowerLeg", "RightFoot"}};
    sinew_bone hips = role_bone(rig, "Hips");
    float hanging = 0, resting = rest_of(rig, hips).origin.y;
    for (int side = 0; side < 2; side++) {
        sinew_bone thigh = role_bone(rig, legs[side][0]), shin = role_bone(rig, legs[side][1]);
        sinew_bone foot = role_bone(rig, legs[side][2]);
        if (thigh != SINEW_NO_BONE && shin != SINEW_NO_BONE && foot != SINEW_NO_BONE) {
            float leg = sinew_vec3_length(reach(rig, thigh, shin)) +
                        sinew_vec3_length(reach(rig, shin, foot));
            hanging = sinew_max(hanging, leg - reach(rig, hips, thigh).y - lowest_below(rig, foot));
        }
    }
    bool stands = hanging == 0 || (resting > 0.95f * hanging && resting < 1.25f * hanging);
    return stands ? resting : hanging;
}

/* The next role along a limb that both rigs have, or -1. */
static int next_shared_role(const sinew_build *build, int role)
{
    do {
        role = sinew_humanoid_roles()[role].next;
    } while (role >= 0 && (sinew_rig_role_bone(build->rig, role) == SINEW_NO_BONE ||
                           sinew_rig_role_bone(build->source_rig, role) == SINEW_NO_BONE));
    return role;
}

/* Trunks, collarbones and feet differ between rigs in where their joints sit, not in how they
 * stand, so only arms, fingers and legs are pointed. */
static bool is_pointed(int role)
{
    const char *name = role >= 0 ? sinew_humanoid_roles()[role].name : "";
    bool has_side = strncmp(name, "Left", 4) == 0 || strncmp(name, "Right", 5) == 0;
    return has_side && !strstr(name, "Shoulder") && !strstr(name, "Foot") && !strstr(name, "Thumb");
}

/* Where a bone points in the source's rest, as the target would see it, and in its own. */
static bool find_pointing(const sinew_build *build, const retarget_plan *plan, sinew_bone bone,
                          sinew_vec3 *theirs, sinew_vec3 *ours)
{
    int role = sinew_rig_bone_role(build->rig, bone);
    sinew_bone source = sinew_rig_role_bone(build->source_rig, role);
    int next = is_pointed(role) && source != SINEW_NO_BONE ? next_shared_role(build, role) : -1;
    if (next < 0) {
        return false;
    }
    *theirs = sinew_quat_rotate(plan->facing, reach(build->source_rig, source,
                                                    sinew_rig_role_bone(build->source_rig, next)));
    *ours = reach(build->rig, bone, sinew_rig_role_bone(build->rig, next));
    return true;
}

/* turns[bone] becomes the skeleton-space turn from the target's rest to its aligned rest. */
static void align_limbs(const sinew_build *build, const retarget_plan *plan, sinew_quat *turns)
{
    const sinew_bone *order = sinew_rig_order(build->rig);
    for (size_t rank = 0; rank < sinew_rig_bone_count(build->rig); rank++) {
        sinew_bone bone = order[rank], parent = sinew_rig_parent(build->rig, bone);
        turns[bone] = parent == SINEW_NO_BONE ? sinew_quat_identity() : turns[parent];
        sinew_vec3 theirs, ours;
        if (find_pointing(build, plan, bone, &theirs, &ours)) {
            sinew_quat arc = sinew_quat_arc(sinew_quat_rotate(turns[bone], ours), theirs);
            turns[bone] = sinew_quat_mul(arc, turns[bone]);
        }
    }
}

static sinew_status align(sinew_build *build, retarget_plan *plan)
{
    sinew_quat *turns =
        sinew_build_allocate(build, sinew_rig_bone_count(build->rig), sizeof *turns);
    if (!turns) {
        return SINEW_NO_MEMORY;
    }
    plan->facing = sinew_quat_mul(sinew_rig_facing(build->rig),
                                  sinew_quat_inverse(sinew_rig_facing(build->source_rig)));
    align_limbs(build, plan, turns);
    for (match *m = plan->matches; m < plan->matches + plan->count; m++) {
        sinew_affine theirs = rest_of(build->source_rig, m->source),
                     ours = rest_of(build->rig, m->bone);
        sinew_quat from = sinew_quat_mul(plan->facing, sinew_affine_rotation(&theirs));
        sinew_quat to = sinew_quat_mul(turns[m->bone], sinew_affine_rotation(&ours));
        m->offset = sinew_quat_unit(sinew_quat_mul(sinew_quat_inverse(from), to));
    }
    return SINEW_OK;
}

static sinew_status build(sinew_build *build)
{
    const retarget_settings *retarget = build->settings;
    const sinew_rig *rig = build->rig, *source_rig = build->source_rig;
    if (!source_rig) {
        return sinew_fail(build->error, SINEW_INVALID, NULL, "a retarget needs a source_rig");
    }
    size_t bones = sinew_rig_bone_count(rig);
    retarget_plan *plan = sinew_build_allocate(build, 1, sizeof *plan);
    sinew_bone *sources = sinew_build_allocate(build, bones, sizeof *sources);
    match *matches = sinew_build_allocate(build, bones, sizeof *matches);
    sinew_status status = plan && sources && matches ? pair_bones(build, sources) : SINEW_NO_MEMORY;
    if (status != SINEW_OK) {
        return status;
    }
    *plan = (retarget_plan){.matches = matches, .hips = role_bone(rig, "Hips"), .motion_scale = 1};
    for (size_t rank = 0; rank < bones; rank++) {
        sinew_bone bone = sinew_rig_order(rig)[rank], source = sources[bone];
        if (source != SINEW_NO_BONE) {
            matches[plan->count++] = (match){
                source,
                bone,
                .before = relating(rest_of(rig, sinew_rig_parent(rig, bone)),
                                   rest_of(source_rig, sinew_rig_parent(source_rig, source))),
                .after = relating(rest_of(source_rig, source), rest_of(rig, bone)),
            };
        }
    }
    if (plan->count == 0) {
        return sinew_fail(build->error, SINEW_INVALID, NULL,
                          "matches no bone: the two rigs share no humanoid role and no name");
    }
    build->plan = plan;
    if (plan->hips == SINEW_NO_BONE || role_bone(source_rig, "Hips") == SINEW_NO_BONE) {
        return SINEW_OK;
    }
    float ours = hip_height(rig), theirs = hip_height(source_rig);
    plan->motion_scale = ours > 0 && theirs > 0 ? ours / theirs : 1;
    plan->aligned = retarget->align_rests && !retarget->use_global_pose;
    return plan->aligned ? align(build, plan) : SINEW_OK;
}

/* ---- Stepping ---- */

/* Influence fades the source toward its rest, not the target toward its own animation. */
static sinew_transform faded_local(const sinew_step *step, sinew_bone source)
{
    const sinew_transform *posed = &sinew_pose_locals(step->source)[source];
    return step->weight < 1
               ? sinew_transform_mix(&sinew_rig_rest(step->source_rig)[source], posed, step->weight)
               : *posed;
}

static float motion_scale_of(const sinew_step *step)
{
    const retarget_settings *retarget = step->settings;
    return retarget->has_motion_scale ? retarget->motion_scale
                                      : ((const retarget_plan *)step->plan)->motion_scale;
}

static sinew_transform carried_local(const match *m, const sinew_transform *local)
{
    sinew_affine matrix = sinew_affine_from(local);
    matrix = sinew_affine_mul(&matrix, &m->after);
    matrix = sinew_affine_mul(&m->before, &matrix);
    return sinew_affine_split(&matrix);
}

static void step_local(const sinew_step *step, sinew_pose *pose, const match *m)
{
    const retarget_settings *retarget = step->settings;
    sinew_transform local = faded_local(step, m->source);
    sinew_transform carried = carried_local(m, &local);
    if (retarget->position) {
        sinew_vec3 moved = sinew_vec3_sub(local.translation,
                                          sinew_rig_rest(step->source_rig)[m->source].translation);
        sinew_pose_set_translation(
            pose, m->bone,
            sinew_vec3_add_scaled(sinew_rig_rest(step->rig)[m->bone].translation,
                                  sinew_affine_vector(&m->before, moved), motion_scale_of(step)));
    }
    if (retarget->rotation) {
        sinew_pose_set_rotation(pose, m->bone, carried.rotation);
    }
    if (retarget->scale) {
        sinew_pose_set_scale(pose, m->bone, carried.scale);
    }
}

static void step_global(const sinew_step *step, sinew_pose *pose, const match *m)
{
    sinew_affine global = *sinew_pose_global(step->source, m->source);
    if (step->weight < 1) {
        sinew_transform rest =
            sinew_affine_split(&sinew_rig_rest_in_skeleton(step->source_rig)[m->source]);
        sinew_transform posed = sinew_affine_split(&global);
        sinew_transform faded = sinew_transform_mix(&rest, &posed, step->weight);
        global = sinew_affine_from(&faded);
    }
    global = sinew_affine_mul(&global, &m->after);
    sinew_affine to_parent;
    if (sinew_affine_invert(sinew_pose_global(pose, sinew_rig_parent(step->rig, m->bone)),
                            &to_parent)) {
        sinew_affine local = sinew_affine_mul(&to_parent, &global);
        sinew_pose_set(pose, m->bone, sinew_affine_split(&local));
    }
}

static void step_aligned(const sinew_step *step, sinew_pose *pose, const match *m)
{
    const retarget_settings *retarget = step->settings;
    const retarget_plan *plan = step->plan;
    const sinew_affine *source = sinew_pose_global(step->source, m->source);
    const sinew_transform *local = &sinew_pose_locals(step->source)[m->source];
    if (retarget->position && m->bone == plan->hips) {
        sinew_vec3 place = sinew_vec3_scale(source->origin, motion_scale_of(step));
        sinew_pose_set_global_origin(pose, m->bone, sinew_quat_rotate(plan->facing, place));
    }
    if (retarget->scale && memcmp(&local->scale, &sinew_rig_rest(step->source_rig)[m->source].scale,
                                  sizeof local->scale) != 0) {
        sinew_pose_set_scale(pose, m->bone, carried_local(m, local).scale);
    }
    if (retarget->rotation) {
        sinew_quat theirs = sinew_quat_mul(plan->facing, sinew_affine_rotation(source));
        sinew_pose_set_global_rotation(pose, m->bone, sinew_quat_mul(theirs, m->offset));
    }
}

static void step(const sinew_step *step, sinew_pose *pose)
{
    const retarget_settings *retarget = step->settings;
    const retarget_plan *plan = step->plan;
    for (const match *m = plan->matches; m < plan->matches + plan->count; m++) {
        (retarget->use_global_pose ? step_global
         : plan->aligned           ? step_aligned
                                   : step_local)(step, pose, m);
    }
    /* The source's rest is not the target's here, and may have its hips at the origin. So that no
     * influence still gives the target's rest, it is the target that fades. */
    for (size_t i = 0; plan->aligned && step->weight < 1 && i < plan->count; i++) {
        sinew_bone bone = plan->matches[i].bone;
        sinew_pose_set(pose, bone,
                       sinew_transform_mix(&sinew_rig_rest(step->rig)[bone],
                                           &sinew_pose_locals(pose)[bone], step->weight));
    }
}

const sinew_modifier_type sinew_retarget_type = {
    .version = SINEW_MODIFIER_VERSION,
    .name = "retarget",
    .meaning = "Carries the pose of the profile's source_rig onto its rig, whatever their rests. "
               "Influence fades toward the rest pose. Godot: RetargetModifier3D.",
    .example = "{\"profile\": \"humanoid\"}",
    .rows = rows,
    .settings_size = sizeof(retarget_settings),
    .blends_itself = true,
    .build = build,
    .step = step,
};
