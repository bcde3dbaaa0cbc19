#include "modifiers/retarget/plan.h"

#include <string.h>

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
        sources[bone] = retarget->profile == RETARGET_CUSTOM
                            ? SINEW_NO_BONE
                            : counterpart(build, bone, retarget->profile == RETARGET_ALL);
    }
    for (size_t i = 0; i < retarget->bones.count; i++) {
        retarget_pair pair = retarget->bones.items[i];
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

static retarget_match match_bones(const sinew_build *build, sinew_bone source, sinew_bone bone)
{
    const sinew_rig *rig = build->rig, *source_rig = build->source_rig;
    retarget_match m = {
        source,
        bone,
        .before = relating(rest_of(rig, sinew_rig_parent(rig, bone)),
                           rest_of(source_rig, sinew_rig_parent(source_rig, source))),
        .after = relating(rest_of(source_rig, source), rest_of(rig, bone)),
    };
    sinew_transform before = sinew_affine_split(&m.before), after = sinew_affine_split(&m.after);
    m.is_plain = retarget_is_even(before.scale) && retarget_is_even(after.scale) &&
                 retarget_is_even(sinew_rig_rest(source_rig)[source].scale);
    m.turn_before = before.rotation;
    m.turn_after = after.rotation;
    m.growth = sinew_rig_rest(rig)[bone].scale.x / sinew_rig_rest(source_rig)[source].scale.x;
    return m;
}

static bool has_mirror(const sinew_rig *rig)
{
    for (size_t i = 0; i < sinew_rig_bone_count(rig); i++) {
        sinew_vec3 scale = sinew_rig_rest(rig)[i].scale;
        if (scale.x < 0 || scale.y < 0 || scale.z < 0) {
            return true;
        }
    }
    return false;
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

/* How far a way leans from straight down toward the rig's left. */
static float spread_of(const sinew_rig *rig, sinew_vec3 way)
{
    way = sinew_quat_unrotate(sinew_rig_facing(rig), way);
    return sinew_atan2(way.x, -way.y);
}

/* The turn from a level sole to a resting foot's. A sole is level however its shin leans, unless
 * the leg is raised, or was spread in one piece with its foot, as in the CMU database. */
static sinew_quat tilt_of_sole(const sinew_rig *rig, int foot_role)
{
    const float raised = 25 * SINEW_RADIANS_PER_DEGREE, wide = 10 * SINEW_RADIANS_PER_DEGREE,
                alike = 2 * SINEW_RADIANS_PER_DEGREE;
    sinew_bone foot = sinew_rig_role_bone(rig, foot_role);
    sinew_bone knee = sinew_rig_role_bone(rig, sinew_humanoid_roles()[foot_role].parent);
    if (knee == SINEW_NO_BONE) {
        return sinew_quat_identity();
    }
    sinew_vec3 down = {0, -1, 0}, shin = reach(rig, knee, foot);
    size_t count;
    const sinew_bone *below = sinew_rig_subtree(rig, foot, &count);
    float spread = spread_of(rig, shin);
    bool in_one_piece = count > 1 && fabsf(spread) > wide &&
                        fabsf(spread_of(rig, reach(rig, foot, below[1])) - spread) < alike;
    return in_one_piece || sinew_vec3_angle(down, shin) > raised ? sinew_quat_arc(down, shin)
                                                                 : sinew_quat_identity();
}

static bool is_shared_foot(const sinew_build *build, int role)
{
    return (role == sinew_humanoid_find("LeftFoot") || role == sinew_humanoid_find("RightFoot")) &&
           sinew_rig_role_bone(build->source_rig, role) != SINEW_NO_BONE;
}

/* The turn that tilts the target's sole as the source's is tilted. */
static sinew_quat align_sole(const sinew_build *build, const retarget_plan *plan, int role)
{
    sinew_quat theirs = sinew_quat_mul(plan->facing, tilt_of_sole(build->source_rig, role));
    sinew_quat ours = sinew_quat_mul(tilt_of_sole(build->rig, role), plan->facing);
    return sinew_quat_mul(theirs, sinew_quat_inverse(ours));
}

/* turns[bone] becomes the skeleton-space turn from the target's rest to its aligned rest. */
static void align_limbs(const sinew_build *build, const retarget_plan *plan, sinew_quat *turns)
{
    const sinew_bone *order = sinew_rig_order(build->rig);
    for (size_t rank = 0; rank < sinew_rig_bone_count(build->rig); rank++) {
        sinew_bone bone = order[rank], parent = sinew_rig_parent(build->rig, bone);
        turns[bone] = parent == SINEW_NO_BONE ? sinew_quat_identity() : turns[parent];
        int role = sinew_rig_bone_role(build->rig, bone);
        sinew_vec3 theirs, ours;
        if (is_shared_foot(build, role)) {
            turns[bone] = align_sole(build, plan, role);
        } else if (find_pointing(build, plan, bone, &theirs, &ours)) {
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
    plan->mirrored = has_mirror(build->rig) || has_mirror(build->source_rig);
    build->scratch_size =
        (sinew_rig_bone_count(build->rig) + sinew_rig_bone_count(build->source_rig)) *
        sizeof(sinew_quat);
    align_limbs(build, plan, turns);
    for (retarget_match *m = plan->matches; m < plan->matches + plan->count; m++) {
        sinew_affine theirs = rest_of(build->source_rig, m->source),
                     ours = rest_of(build->rig, m->bone);
        sinew_quat from = sinew_quat_mul(plan->facing, sinew_affine_rotation(&theirs));
        sinew_quat to = sinew_quat_mul(turns[m->bone], sinew_affine_rotation(&ours));
        m->offset = sinew_quat_unit(sinew_quat_mul(sinew_quat_inverse(from), to));
    }
    return SINEW_OK;
}

sinew_status sinew_retarget_build(sinew_build *build)
{
    const retarget_settings *retarget = build->settings;
    const sinew_rig *rig = build->rig, *source_rig = build->source_rig;
    if (!source_rig) {
        return sinew_fail(build->error, SINEW_INVALID, NULL, "a retarget needs a source_rig");
    }
    size_t bones = sinew_rig_bone_count(rig);
    retarget_plan *plan = sinew_build_allocate(build, 1, sizeof *plan);
    sinew_bone *sources = sinew_build_allocate(build, bones, sizeof *sources);
    retarget_match *matches = sinew_build_allocate(build, bones, sizeof *matches);
    sinew_status status = plan && sources && matches ? pair_bones(build, sources) : SINEW_NO_MEMORY;
    if (status != SINEW_OK) {
        return status;
    }
    *plan = (retarget_plan){.matches = matches, .hips = role_bone(rig, "Hips"), .motion_scale = 1};
    for (size_t rank = 0; rank < bones; rank++) {
        sinew_bone bone = sinew_rig_order(rig)[rank], source = sources[bone];
        if (source != SINEW_NO_BONE) {
            matches[plan->count++] = match_bones(build, source, bone);
        }
    }
    if (plan->count == 0) {
        return sinew_fail(build->error, SINEW_INVALID, NULL,
                          "matches no bone: the two rigs share no humanoid role and no name");
    }
    double all = (double)(bones + sinew_rig_bone_count(source_rig));
    build->cost = (sinew_build_cost){.tick = 0.01 * all + (retarget->use_global_pose ? 0.2 : 0.06) *
                                                              (double)plan->count,
                                     .moves = plan->count,
                                     .planning = 0.5 * all};
    build->plan = plan;
    if (plan->hips == SINEW_NO_BONE || role_bone(source_rig, "Hips") == SINEW_NO_BONE) {
        return SINEW_OK;
    }
    float ours = hip_height(rig), theirs = hip_height(source_rig);
    plan->motion_scale = ours > 0 && theirs > 0 ? ours / theirs : 1;
    plan->aligned = retarget->align_rests && !retarget->use_global_pose;
    return plan->aligned ? align(build, plan) : SINEW_OK;
}
