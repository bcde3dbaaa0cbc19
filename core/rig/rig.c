#include "rig/rig.h"

#include "base/check.h"
#include "base/hash.h"
#include "math/float_mode.h"
#include "simd/vec4.h"
#include "support/sized.h"
#include "support/text.h"

#include <string.h>

static sinew_status copy_bones(sinew_rig *rig, const sinew_bone_def *given, sinew_bone_def *bones,
                               sinew_error *error)
{
    for (size_t i = 0; i < rig->count; i++) {
        sinew_bone_def bone = given[i];
        sinew_status status = sinew_check_name(bone.name, SINEW_MAX_NAME, "name", error);
        if (status != SINEW_OK) {
            return sinew_fail_within(error, status, "bones.%zu", i);
        }
        status = sinew_check_range(bone.parent, -1, (double)rig->count - 1, "parent", error);
        if (status == SINEW_OK) {
            status = sinew_check_transform(&bone.rest, error);
        }
        if (status != SINEW_OK) {
            return sinew_fail_within(error, status, "bones.%s", bone.name);
        }
        bone.name = sinew_arena_text(&rig->header.arena, bone.name);
        if (!bone.name) {
            return sinew_out_of_memory(error);
        }
        bone.rest.rotation = sinew_normalised(bone.rest.rotation);
        bones[i] = bone;
        rig->rest[i] = bone.rest;
        rig->links[i].parent = bone.parent;
    }
    return SINEW_OK;
}

/* The place in by_name[0 .. count) where a name is, or would go. */
static size_t place_of_name(const sinew_rig *rig, size_t count, const char *name, bool *found)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (strcmp(sinew_rig_bone_name(rig, rig->by_name[middle]), name) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    *found = low < count && strcmp(sinew_rig_bone_name(rig, rig->by_name[low]), name) == 0;
    return low;
}

static sinew_bone bone_named(const sinew_rig *rig, const char *name)
{
    bool found = false;
    size_t place = name ? place_of_name(rig, rig->count, name, &found) : 0;
    return found ? rig->by_name[place] : SINEW_NO_BONE;
}

static sinew_status index_names(sinew_rig *rig, sinew_error *error)
{
    for (size_t i = 0; i < rig->count; i++) {
        const char *name = rig->def.bones[i].name;
        bool found;
        size_t place = place_of_name(rig, i, name, &found);
        if (found) {
            return sinew_fail(error, SINEW_EXISTS, "bones", "two bones are named \"%s\"", name);
        }
        memmove(&rig->by_name[place + 1], &rig->by_name[place], (i - place) * sizeof(sinew_bone));
        rig->by_name[place] = (sinew_bone)i;
    }
    return SINEW_OK;
}

/* stray is a bone that no root reaches, so going up from it ends in a loop. */
static sinew_status fail_cycle(const sinew_rig *rig, sinew_bone unknown, sinew_error *error)
{
    for (size_t i = 0; i < rig->count; i++) {
        unknown = rig->links[unknown].parent;
    }
    sinew_fail(error, SINEW_INVALID, "parent", "\"%s\" is its own ancestor, through \"%s\"",
               sinew_rig_bone_name(rig, unknown),
               sinew_rig_bone_name(rig, rig->links[unknown].parent));
    return sinew_fail_within(error, SINEW_INVALID, "bones.%s", sinew_rig_bone_name(rig, unknown));
}

static sinew_status rank_bones(sinew_rig *rig, sinew_error *error)
{
    int16_t first_child[SINEW_MAX_BONES + 1]; /* Shifted by one, so that roots have a parent too. */
    int16_t next_sibling[SINEW_MAX_BONES];
    memset(first_child, -1, sizeof first_child);
    for (size_t i = rig->count; i-- > 0;) {
        next_sibling[i] = first_child[rig->links[i].parent + 1];
        first_child[rig->links[i].parent + 1] = (int16_t)i;
    }

    uint16_t rank = 0;
    for (sinew_bone bone = first_child[0]; bone != SINEW_NO_BONE;) {
        rig->links[bone].rank = rank;
        rig->order[rank++] = bone;
        sinew_bone parent = rig->links[bone].parent;
        rig->depths[bone] = parent == SINEW_NO_BONE ? 1 : (uint16_t)(rig->depths[parent] + 1);
        sinew_bone next = first_child[bone + 1];
        for (; next == SINEW_NO_BONE && bone != SINEW_NO_BONE; bone = rig->links[bone].parent) {
            rig->links[bone].subtree = (uint16_t)(rank - rig->links[bone].rank);
            next = next_sibling[bone];
        }
        bone = next;
    }

    for (size_t i = 0; i < rig->count; i++) {
        if (rig->links[i].subtree == 0) {
            return fail_cycle(rig, (sinew_bone)i, error);
        }
    }
    return SINEW_OK;
}

/* Breadth first: the roots, and then the children of each bone that is listed. */
static void sort_by_depth(sinew_rig *rig)
{
    size_t count = 0, rank = 0, end = rig->count;
    for (size_t i = 0; i < rig->count; i++) {
        for (; rank < end; rank += rig->links[rig->order[rank]].subtree) {
            rig->by_depth[count++] = rig->order[rank];
        }
        sinew_bone_link link = rig->links[rig->by_depth[i]];
        rank = (size_t)link.rank + 1;
        end = (size_t)link.rank + link.subtree;
    }
}

static sinew_status assign_role(sinew_rig *rig, sinew_humanoid_bone given, sinew_error *error)
{
    int role = sinew_humanoid_find(given.role);
    if (role < 0) {
        sinew_guess guess = {.wanted = given.role};
        for (int i = 0; i < SINEW_HUMANOID_ROLES; i++) {
            sinew_guess_offer(&guess, sinew_humanoid_roles()[i].name);
        }
        return sinew_fail_unknown(error, SINEW_NOT_FOUND, NULL, "humanoid role", &guess);
    }
    sinew_bone bone;
    sinew_status status = sinew_rig_require(rig, given.bone, &bone, error);
    if (status != SINEW_OK) {
        return sinew_fail_within(error, status, "%s", given.role);
    }
    if (rig->role_bones[role] != SINEW_NO_BONE) {
        return sinew_fail(error, SINEW_EXISTS, given.role, "is given twice");
    }
    int other = sinew_rig_bone_role(rig, bone);
    if (other >= 0) {
        return sinew_fail(error, SINEW_EXISTS, given.role, "\"%s\" already plays %s", given.bone,
                          sinew_humanoid_roles()[other].name);
    }
    rig->role_bones[role] = bone;
    rig->deepest_role =
        rig->depths[bone] > rig->deepest_role ? rig->depths[bone] : rig->deepest_role;
    return SINEW_OK;
}

static sinew_status assign_roles(sinew_rig *rig, const sinew_humanoid_bone *given,
                                 sinew_humanoid_bone *humanoid, sinew_error *error)
{
    memset(rig->role_bones, -1, sizeof rig->role_bones);
    for (size_t i = 0; i < rig->def.humanoid_count; i++) {
        sinew_status status = assign_role(rig, given[i], error);
        if (status != SINEW_OK) {
            return sinew_fail_within(error, status, "humanoid");
        }
    }
    for (int role = 0; role < SINEW_HUMANOID_ROLES; role++) {
        if (rig->role_bones[role] != SINEW_NO_BONE) {
            *humanoid++ = (sinew_humanoid_bone){sinew_humanoid_roles()[role].name,
                                                sinew_rig_bone_name(rig, rig->role_bones[role])};
        }
    }
    return SINEW_OK;
}

static sinew_quat measure_facing(const sinew_rig *rig)
{
    static const char *const pairs[][2] = {{"LeftUpperLeg", "RightUpperLeg"},
                                           {"LeftUpperArm", "RightUpperArm"}};
    sinew_vec3 leftward = {0, 0, 0};
    for (size_t i = 0; i < SINEW_COUNT(pairs); i++) {
        sinew_bone left = rig->role_bones[sinew_humanoid_find(pairs[i][0])];
        sinew_bone right = rig->role_bones[sinew_humanoid_find(pairs[i][1])];
        if (left != SINEW_NO_BONE && right != SINEW_NO_BONE) {
            leftward =
                sinew_vec3_add(leftward, sinew_vec3_sub(rig->rest_in_skeleton[left].origin,
                                                        rig->rest_in_skeleton[right].origin));
        }
    }
    /* A performer is never quite symmetric: within a few degrees of an axis, that axis is meant. */
    float yaw = sinew_atan2(-leftward.z, leftward.x);
    for (int quarter = -2; quarter <= 2; quarter++) {
        if (fabsf(yaw - (float)quarter * (SINEW_PI / 2)) < 10 * SINEW_RADIANS_PER_DEGREE) {
            return sinew_quat_unit((sinew_quat){0, (float)quarter, 0, (float)(2 - abs(quarter))});
        }
    }
    return isfinite(yaw) ? sinew_quat_about(sinew_axis(1), yaw) : sinew_quat_identity();
}

static uint64_t hash_rig(const sinew_rig *rig)
{
    uint64_t hash = SINEW_HASH_START;
    for (size_t i = 0; i < rig->count; i++) {
        sinew_hash_text(&hash, rig->def.bones[i].name);
        sinew_hash_integer(&hash, (uint32_t)rig->links[i].parent);
        sinew_hash_floats(&hash, &rig->rest[i], sizeof *rig->rest / (sizeof(float)));
    }
    for (int role = 0; role < SINEW_HUMANOID_ROLES; role++) {
        sinew_hash_integer(&hash, (uint32_t)rig->role_bones[role]);
    }
    return hash;
}

static sinew_status fill(sinew_rig *rig, const sinew_rig_def *def, sinew_error *error)
{
    sinew_arena *arena = &rig->header.arena;
    size_t count = rig->count = def->bone_count;
    sinew_bone_def *bones = sinew_arena_allocate(arena, count, sizeof *bones);
    sinew_humanoid_bone *humanoid =
        sinew_arena_allocate(arena, def->humanoid_count, sizeof *humanoid);
    rig->links = sinew_arena_allocate(arena, count, sizeof *rig->links);
    rig->order = sinew_arena_allocate(arena, count, sizeof *rig->order);
    rig->depths = sinew_arena_allocate(arena, count, sizeof *rig->depths);
    rig->by_depth = sinew_arena_allocate(arena, count, sizeof *rig->by_depth);
    rig->by_name = sinew_arena_allocate(arena, count, sizeof *rig->by_name);
    rig->rest = sinew_arena_allocate(arena, count, sizeof *rig->rest);
    rig->rest_in_skeleton = sinew_arena_allocate(arena, count, sizeof *rig->rest_in_skeleton);
    if (!bones || !humanoid || !rig->links || !rig->order || !rig->depths || !rig->by_depth ||
        !rig->by_name || !rig->rest || !rig->rest_in_skeleton) {
        return sinew_out_of_memory(error);
    }
    rig->def =
        (sinew_rig_def){sizeof *def, rig->header.name, bones, count, humanoid, def->humanoid_count};

    sinew_status status = copy_bones(rig, def->bones, bones, error);
    if (status == SINEW_OK) {
        status = index_names(rig, error);
    }
    if (status == SINEW_OK) {
        status = rank_bones(rig, error);
    }
    if (status == SINEW_OK) {
        status = assign_roles(rig, def->humanoid, humanoid, error);
    }
    if (status == SINEW_OK) {
        sort_by_depth(rig);
        sinew_rig_to_skeleton(rig, rig->rest, rig->rest_in_skeleton);
        rig->facing = measure_facing(rig);
        rig->joint_count = sinew_joints_fit(rig, rig->joints);
        rig->header.hash = hash_rig(rig);
    }
    return status;
}

sinew_status sinew_rig_build(const sinew_allocator *allocator, const sinew_rig_def *given,
                             sinew_rig **rig, sinew_error *error)
{
    *rig = NULL;
    sinew_rig_def def;
    sinew_status status = SINEW_READ_SIZED(&def, given, 0, error);
    if (status == SINEW_OK) {
        status = sinew_check_count(def.bone_count, def.bones, SINEW_MAX_BONES, "bones", error);
    }
    if (status == SINEW_OK) {
        status = sinew_check_count(def.humanoid_count, def.humanoid, SINEW_HUMANOID_ROLES,
                                   "humanoid", error);
    }
    if (status != SINEW_OK) {
        return status;
    }
    if (def.bone_count == 0) {
        return sinew_fail(error, SINEW_INVALID, "bones", "a rig needs at least one bone");
    }
    sinew_rig *built = sinew_refcounted_create(allocator, sizeof *built, def.name ? def.name : "");
    status = built ? fill(built, &def, error) : sinew_out_of_memory(error);
    if (status != SINEW_OK) {
        sinew_drop(built);
        return status;
    }
    *rig = built;
    return SINEW_OK;
}

sinew_status sinew_rig_create(const sinew_rig_def *def, sinew_rig **rig, sinew_error *error)
{
    sinew_float_mode host_mode = sinew_float_mode_enter();
    sinew_status status = sinew_rig_build(NULL, def, rig, error);
    sinew_float_mode_leave(host_mode);
    return status;
}

void sinew_rig_destroy(sinew_rig *rig)
{
    sinew_drop(rig);
}

const sinew_rig_def *sinew_rig_definition(const sinew_rig *rig)
{
    return &rig->def;
}

size_t sinew_rig_bone_count(const sinew_rig *rig)
{
    return rig->count;
}

sinew_bone sinew_rig_find(const sinew_rig *rig, const char *name)
{
    sinew_bone bone = bone_named(rig, name);
    return bone != SINEW_NO_BONE ? bone : sinew_rig_role_bone(rig, sinew_humanoid_find(name));
}

sinew_status sinew_rig_require(const sinew_rig *rig, const char *name, sinew_bone *bone,
                               sinew_error *error)
{
    *bone = sinew_rig_find(rig, name);
    if (*bone != SINEW_NO_BONE) {
        return SINEW_OK;
    }
    sinew_guess guess = {.wanted = name};
    for (size_t i = 0; i < rig->count; i++) {
        sinew_guess_offer(&guess, rig->def.bones[i].name);
    }
    for (int role = 0; role < SINEW_HUMANOID_ROLES; role++) {
        if (rig->role_bones[role] != SINEW_NO_BONE) {
            sinew_guess_offer(&guess, sinew_humanoid_roles()[role].name);
        }
    }
    return sinew_fail_unknown(error, SINEW_NOT_FOUND, NULL, "bone", &guess);
}

const char *sinew_rig_bone_name(const sinew_rig *rig, sinew_bone bone)
{
    return rig->def.bones[bone].name;
}

sinew_bone sinew_rig_parent(const sinew_rig *rig, sinew_bone bone)
{
    return rig->links[bone].parent;
}

bool sinew_rig_descends(const sinew_rig *rig, sinew_bone bone, sinew_bone ancestor)
{
    sinew_bone_link top = rig->links[ancestor];
    return (unsigned)(rig->links[bone].rank - top.rank) < top.subtree;
}

const sinew_bone *sinew_rig_subtree(const sinew_rig *rig, sinew_bone bone, size_t *count)
{
    *count = rig->links[bone].subtree;
    return &rig->order[rig->links[bone].rank];
}

const sinew_bone *sinew_rig_order(const sinew_rig *rig)
{
    return rig->order;
}

const sinew_transform *sinew_rig_rest(const sinew_rig *rig)
{
    return rig->rest;
}

const sinew_affine *sinew_rig_rest_in_skeleton(const sinew_rig *rig)
{
    return rig->rest_in_skeleton;
}

sinew_quat sinew_rig_facing(const sinew_rig *rig)
{
    return rig->facing;
}

void sinew_rig_to_skeleton(const sinew_rig *rig, const sinew_transform *locals,
                           sinew_affine *skeleton)
{
    for (size_t rank = 0; rank < rig->count; rank++) {
        sinew_bone bone = rig->order[rank], parent = rig->links[bone].parent;
        if (parent == SINEW_NO_BONE) {
            skeleton[bone] = sinew_affine_from(&locals[bone]);
            continue;
        }
        sinew_vec4_affine above = sinew_vec4_affine_load(&skeleton[parent]);
        sinew_vec4_affine own = sinew_vec4_affine_append(&above, &locals[bone]);
        sinew_vec4_affine_store(&skeleton[bone], &own);
    }
}

sinew_bone sinew_rig_role_bone(const sinew_rig *rig, int role)
{
    return role >= 0 && role < SINEW_HUMANOID_ROLES ? rig->role_bones[role] : SINEW_NO_BONE;
}

int sinew_rig_bone_role(const sinew_rig *rig, sinew_bone bone)
{
    for (int role = 0; bone != SINEW_NO_BONE && role < SINEW_HUMANOID_ROLES; role++) {
        if (rig->role_bones[role] == bone) {
            return role;
        }
    }
    return -1;
}
