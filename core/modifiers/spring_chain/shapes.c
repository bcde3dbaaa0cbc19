/* Where the colliders stand in a step, a collider in each lane. */

#include "math/placement.h"
#include "modifiers/spring_chain/plan.h"
#include "modifiers/spring_chain/settings.h"
#include "rig/pose.h"
#include "simd/lane_geometry.h"

/* A collider's centre, and the unit direction of its y. */
typedef struct stances {
    lane3 centre, up;
} stances;

/* Of a plane in the world, the point nearest the root: a far one would cost a float its digits. */
static sinew_point nearest_on_plane(sinew_point root, sinew_point on_plane, sinew_vec3 normal)
{
    sinew_point n = {(double)normal.x, (double)normal.y, (double)normal.z};
    double height =
        (root.x - on_plane.x) * n.x + (root.y - on_plane.y) * n.y + (root.z - on_plane.z) * n.z;
    return (sinew_point){root.x - n.x * height, root.y - n.y * height, root.z - n.z * height};
}

/* Those that ride on no bone, a share of the way from the last step to the tick. */
static __attribute__((noinline)) void stand_in_world(const sinew_step *step, size_t first,
                                                     uint32_t lanes, const spring_shape_state *kept,
                                                     float share, stances *at)
{
    const spring_collider *colliders = ((const spring_settings *)step->settings)->colliders.items;
    const spring_block *block = &spring_blocks(step)[first / SPRING_BLOCK];
    while (lanes) {
        size_t i = lane_pop(&lanes), slot = (first + i) % SPRING_BLOCK;
        const spring_shape_state *last = &kept[first + i];
        bool is_plane = colliders[first + i].is_plane;
        sinew_vec3 axis = {block->axis[0][slot], block->axis[1][slot], block->axis[2][slot]};
        sinew_point place = colliders[first + i].position_offset;
        place = is_plane ? nearest_on_plane(step->root.translation, place, axis) : place;
        sinew_vec3 centre = sinew_step_point(step, place), up = sinew_step_vector(step, axis);
        if (share < 1 && last->known == block->known[slot] && !step->teleported) {
            sinew_vec3 from = sinew_vec3_add_scaled(last->start, last->span, is_plane ? 0 : 0.5f);
            centre = sinew_vec3_lerp(from, centre, share);
            up = sinew_vec3_unit(sinew_vec3_lerp(sinew_vec3_unit(last->span), up, share));
        }
        *at = (stances){lane3_with(at->centre, i, centre), lane3_with(at->up, i, up)};
    }
}

LANE_INLINE lane3 load_vectors(const float rows[3][SPRING_BLOCK], size_t slot)
{
    return (lane3){lane_load(&rows[0][slot], 0), lane_load(&rows[1][slot], 0),
                   lane_load(&rows[2][slot], 0)};
}

LANE_INLINE stances stand_on_bones(sinew_pose *pose, const spring_block *block, size_t slot)
{
    const void *matrices[LANES];
    for (size_t i = 0; i < LANES; i++) {
        matrices[i] = sinew_pose_matrix(pose, block->bones[slot + i]);
    }
    lane_affine frame = lane_affine_gather(matrices);
    frame.linear = lane3x3_rigid(&frame.linear);
    return (stances){lane_affine_point(&frame, load_vectors(block->offset, slot)),
                     lane3x3_apply(&frame.linear, load_vectors(block->axis, slot))};
}

LANE_INLINE lane square_of(lane3 v)
{
    return v.x * v.x + (v.y * v.y + v.z * v.z);
}

void LANE_NAME(sinew_spring_place_shapes)(const sinew_step *step, sinew_pose *pose,
                                          float input_share, const spring_shape_state *kept)
{
    const spring_plan *plan = step->plan;
    size_t count = plan->collider_count;
    spring_placed *placed = step->scratch;
    spring_shape_state *last = spring_last_shapes(step), *next = spring_next_shapes(step);
    memcpy(last, kept, count * sizeof *last);
    memset(last + count, 0, (plan->shape_room - count) * sizeof *last);
    bool rides_bones = true;
    lane most_moved = lane_all(0), least_margin = lane_all(INFINITY);
    for (size_t first = 0; first < count; first += LANES) {
        const spring_block *block = &spring_blocks(step)[first / SPRING_BLOCK];
        size_t slot = first % SPRING_BLOCK;
        uint32_t in_world = block->in_world >> slot & ALL_LANES;
        stances at = stand_on_bones(pose, block, slot);
        if (in_world) {
            stances copy = at;
            stand_in_world(step, first, in_world, kept, input_share, &copy);
            at = copy;
            rides_bones = false;
        }

        const void *lasts[LANES];
        void *nexts[LANES], *records[LANES];
        for (size_t i = 0; i < LANES; i++) {
            lasts[i] = &last[first + i];
            nexts[i] = &next[first + i];
            records[i] = &placed->shapes[first + i];
        }
        lane4 last_start = lane_gather(lasts, 0);
        lane3 last_span = lane4_vector(lane_gather(lasts, 4));

        lane length = lane_load(&block->length[slot], 0),
             inverse = lane_load(&block->inverse[slot], 0);
        lane radius = lane_load(&block->radius[slot], 0), known = lane_load(&block->known[slot], 0);
        lane_mask rod = lane_mask_of(block->rods >> slot);
        lane3 start = lane3_select(rod, lane3_add_scaled(at.centre, at.up, -length / 2), at.centre);
        lane3 span =
            lane3_select(rod, lane3_scale(at.up, length),
                         lane3_select(lane_mask_of(block->planes >> slot), at.up, lane3_zero()));

        uint32_t may_go_on = block->bounded >> slot & ~(step->teleported ? in_world : 0);
        lane_mask is_swept = lane_mask_of(may_go_on) & lane_at_most(known, last_start.w) &
                             lane_at_most(last_start.w, known);
        lane3 head = lane3_sub(start, lane4_vector(last_start));
        lane3 end = lane3_add(head, lane3_sub(span, last_span));
        lane moved = lane_select(is_swept, lane_sqrt(lane_max(square_of(head), square_of(end))),
                                 lane_all(-1));
        most_moved = lane_max(moved, most_moved);
        least_margin = lane_min(lane_select(is_swept, radius - moved, least_margin), least_margin);

        lane_scatter_to(records, 0, lane_quat_of(at.centre, lane_load(&block->range[slot], 0)));
        lane_scatter_to(records, 4, lane_quat_of(start, radius));
        lane_scatter_to(records, 8, lane_quat_of(span, moved));
        lane_scatter_to(records, 12, lane_quat_of(lane3_scale(at.up, inverse), inverse));
        lane_scatter_to(nexts, 0, lane_quat_of(start, known));
        lane_scatter_to(nexts, 4, lane_quat_of(span, inverse * inverse));
    }
    spring_motion motion = {0, INFINITY};
    for (size_t i = 0; i < LANES; i++) {
        motion = (spring_motion){sinew_max(lane_get(most_moved, i), motion.most_moved),
                                 sinew_min(lane_get(least_margin, i), motion.least_margin)};
    }
    *placed = (spring_placed){spring_blocks(step), count, motion};
    pose->is_in_scratch = rides_bones;
}
