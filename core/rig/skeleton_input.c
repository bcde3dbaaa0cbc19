/* Compiled once for each instruction set. A bone needs its parent's result, so those of one depth
 * take a lane each, whichever frame they are from. */

#include "rig/skeleton_input.h"

#include "rig/lane_pose.h"

/* The records that some bones of one depth read and write. */
typedef struct bone_group {
    const void *given[LANES], *parents[LANES], *old_locals[LANES];
    void *locals[LANES], *globals[LANES];
    uint32_t moved, turned, scaled; /* The lane_bits() of those that are given each part. */
    size_t count;
    sinew_affine unused;
} bone_group;

/* As a pose's setters check. */
LANE_INLINE lane_mask is_writable(lane3 v)
{
    return lane_at_most(3 * (lane_abs(v.x) + lane_abs(v.y) + lane_abs(v.z)), lane_all(FLT_MAX));
}

/* Without a scale, this is sinew_pose_set_global_rotation(). */
LANE_INLINE lane3x3 wanted_axes(const bone_group *group, const lane3x3 *parent, lane3 own_scale)
{
    lane3 scale = lane3_signs(own_scale);
    scale.x = lane_sign(lane3x3_determinant(parent)) * scale.y * scale.z;
    if (group->scaled) {
        lane3 given = lane3_gather_last(group->given, LANE_FIRST(sinew_transform, scale));
        scale = lane3_select(lane_mask_of(group->scaled), given, scale);
    }
    lane4 rotation = lane_gather(group->given, LANE_FIRST(sinew_transform, rotation));
    rotation = lane4_select(lane_mask_of(group->turned), rotation, lane_quat_identity());
    return lane3x3_scaled(lane3x3_from(rotation), scale);
}

/* Under a parent that is scaled to nothing, a bone stays as it was. */
LANE_INLINE void make_local(const bone_group *group, const lane_affine *parent,
                            lane_transform *local)
{
    lane3x3 inverse;
    lane_mask reached = lane3x3_invert(&parent->linear, &inverse);
    if (group->moved) {
        lane3 origin = lane3_gather(group->given, LANE_FIRST(sinew_transform, translation));
        lane3 translation = lane3x3_apply(&inverse, lane3_sub(origin, parent->origin));
        lane_mask moved = lane_mask_of(group->moved) & reached & is_writable(translation);
        local->translation = lane3_select(moved, translation, local->translation);
    }
    if (!group->turned) {
        return;
    }
    lane3x3 axes = wanted_axes(group, &parent->linear, local->scale);
    axes = lane3x3_mul(&inverse, &axes);
    lane3x3 rigid = lane3x3_rigid(&axes);
    local->rotation = lane4_select(lane_mask_of(group->turned) & reached,
                                   lane3x3_rigid_rotation(&rigid), local->rotation);
    if (group->scaled) {
        lane3 scale = lane3x3_scale_of(&axes, &rigid);
        lane_mask scaled = lane_mask_of(group->scaled) & reached & is_writable(scale);
        local->scale = lane3_select(scaled, scale, local->scale);
    }
}

/* Leaves their skeleton-space transforms in the pose, for their children. */
static void set_bones(const bone_group *group, bool are_roots)
{
    lane_transform local = lane_transform_gather(group->old_locals);
    lane_affine parent = lane_affine_gather(group->parents);
    make_local(group, &parent, &local);
    lane_affine global = lane_global_below(&parent, &local, are_roots);
    lane_scatter_affine(group->globals, &global.linear, global.origin);
    if (group->moved || group->scaled) {
        lane_transform_scatter(group->locals, &local);
    } else {
        lane_scatter_to(group->locals, LANE_FIRST(sinew_transform, rotation), local.rotation);
    }
}

/* A lane without a bone reads identities. */
static void set_group(bone_group *group, bool are_roots)
{
    static const sinew_transform transform = {.rotation.w = 1, .scale = {1, 1, 1}};
    static const sinew_affine matrix = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (size_t i = group->count; i < LANES; i++) {
        group->given[i] = group->old_locals[i] = &transform;
        group->parents[i] = &matrix;
        group->locals[i] = group->globals[i] = &group->unused;
    }
    set_bones(group, are_roots);
    group->count = group->moved = group->turned = group->scaled = 0;
}

LANE_INLINE void add_bone(bone_group *group, sinew_frame_scratch frame, sinew_bone bone)
{
    sinew_pose *pose = frame.pose;
    sinew_bone_link link = pose->rig->links[bone];
    size_t i = group->count++;
    uint32_t parts = frame.parts[bone], bit = 1U << i;
    /* A scale is set along with a rotation. */
    if ((parts & (SINEW_PART_ROTATION | SINEW_PART_SCALE)) == SINEW_PART_SCALE) {
        frame.globals[bone].rotation = sinew_pose_global_rotation(pose, bone);
        parts |= SINEW_PART_ROTATION;
    }
    group->moved |= parts & SINEW_PART_TRANSLATION ? bit : 0;
    group->turned |= parts & SINEW_PART_ROTATION ? bit : 0;
    group->scaled |= parts & SINEW_PART_SCALE ? bit : 0;
    group->given[i] = &frame.globals[bone];
    group->parents[i] = sinew_pose_matrix(pose, link.parent);
    group->old_locals[i] = group->locals[i] = &pose->locals[bone];
    group->globals[i] = &pose->globals[bone];
    pose->known[link.rank] = true;
}

/* Takes a frame's given bones of one depth, from a place in the rig's by_depth on. Returns the
 * depth of the next that it gives, or UINT32_MAX. */
LANE_INLINE uint32_t add_bones(bone_group *group, sinew_frame_scratch frame, uint32_t depth,
                               size_t *place)
{
    const sinew_rig *rig = frame.pose->rig;
    const sinew_bone *by_depth = rig->by_depth;
    for (size_t i = *place, count = rig->count; i < count; i++) {
        sinew_bone bone = by_depth[i];
        if (!frame.parts[bone]) {
            continue;
        }
        if (rig->depths[bone] != depth) {
            *place = i;
            return rig->depths[bone];
        }
        add_bone(group, frame, bone);
        if (group->count == LANES) {
            set_group(group, depth == 1);
        }
    }
    *place = rig->count;
    return UINT32_MAX;
}

void LANE_NAME(sinew_skeleton_input)(const sinew_frame_scratch *frames, size_t count)
{
    size_t places[SINEW_MAX_SKELETON_FRAMES];
    memset(places, 0, count * sizeof *places);
    bone_group group;
    group.count = group.moved = group.turned = group.scaled = 0;
    for (uint32_t depth = 1, next; depth != UINT32_MAX; depth = next) {
        next = UINT32_MAX;
        for (size_t i = 0; i < count; i++) {
            uint32_t own = add_bones(&group, frames[i], depth, &places[i]);
            next = own < next ? own : next;
        }
        if (group.count > 0) {
            set_group(&group, depth == 1);
        }
    }
}
