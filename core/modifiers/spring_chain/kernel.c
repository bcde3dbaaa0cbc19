/* One step of one bundle of chains, a chain in each lane. Compiled once for each instruction set.
 *
 * Each tail is a Verlet particle in skeleton space, held at its bone's length from the joint. The
 * parent comes down the chain as a whole matrix, so that uneven and mirrored scale are exact.
 *
 * A branch may skip work that no lane needs, but whatever follows one is masked: a lane must get
 * the same bits whoever its neighbours are. */

#include "modifiers/spring_chain/lane_contacts.h"

/* How much of a link's excess length each end takes back in a step. More would ring. */
#define LINK_PULL 0.4f

LANE_INLINE lane3 sum_forces(const spring_job *job, const joint *j)
{
    lane3x3 axes = {lane3_all(job->world_axes.x), lane3_all(job->world_axes.y),
                    lane3_all(job->world_axes.z)};
    lane3 force = lane3_add(lane3x3_apply(&axes, lane3_load(j->tuning, SPRING_GRAVITY)),
                            lane3_all(job->force));
    force = lane3_add_scaled(force, lane3_all(job->wind), lane_load(j->tuning, SPRING_WIND));
    return lane3_add_scaled(force, j->pull, lane_load(j->tuning, SPRING_STIFFNESS));
}

/* Also fills links, with the offsets to the neighbours' tails. */
LANE_INLINE lane3 pull_by_links(const spring_tier *tier, const float *rows, const lane3x3 *carry,
                                lane3 *links, lane3 bone)
{
    for (int side = 0; side < 2; side++) {
        int first = side * SPRING_LINK_ROWS;
        links[side] = lane3x3_apply(carry, lane3_load(rows, first + SPRING_LINK_OFFSET));
        lane longest = lane_load(rows, first + SPRING_LINK_LENGTH);
        lane_mask taut = lane_less(longest * longest, lane3_dot(links[side], links[side])) &
                         lane_mask_of(tier->linked[side]);
        bone = lane3_select(
            taut, lane3_add_scaled(bone, move_to(links[side], longest), lane_all(-LINK_PULL)),
            bone);
    }
    return bone;
}

/* It comes after the colliders, and so wins over them. */
static __attribute__((noinline)) void meet_level(const spring_job *job, const joint *j,
                                                 spring_clearing *clearings, lane3 *bone)
{
    enum { ORIGIN = 0, BONE = 3, LAST_TAIL = 6, LENGTH = 9, ROWS = 10 };
    float rows[ROWS * LANES];
    lane3_store(rows, ORIGIN, j->origin);
    lane3_store(rows, BONE, *bone);
    lane3_store(rows, LAST_TAIL, j->tail);
    lane_store(rows, LENGTH, j->length);
    uint32_t turned = 0;
    for (uint32_t lanes = j->tier->swinging; lanes; lanes &= lanes - 1) {
        int i = __builtin_ctz(lanes);
        spring_bone b = {spring_read(job->plan, &rows[ORIGIN * LANES + i]),
                         spring_read(job->plan, &rows[BONE * LANES + i]),
                         spring_read(job->plan, &rows[LAST_TAIL * LANES + i]),
                         rows[LENGTH * LANES + i], j->tuning[SPRING_RADIUS * LANES + i]};
        if (sinew_spring_meet_level(&job->level, &b, &clearings[i])) {
            spring_write(job->plan, &rows[BONE * LANES + i], b.bone);
            turned |= 1U << i;
        }
    }
    *bone = lane3_select(lane_mask_of(turned), constrain(j, lane3_load(rows, BONE)), *bone);
}

/* The shortest arc from the arm to the bone, in the parent's space. Where the two are opposite it
 * has no axis, and the last one stands. */
LANE_INLINE lane4 find_swing(const joint *j, const lane3x3 *parent, lane3 bone, lane4 last)
{
    lane3 to = lane3x3_undo(parent, bone);
    lane lengths = lane_sqrt(lane3_dot(j->arm, j->arm) * lane3_dot(to, to));
    lane3 axis = lane3_cross(j->arm, to);
    lane w = lengths + lane3_dot(j->arm, to);
    lane square = lane3_dot(axis, axis) + w * w, s = 1 / lane_sqrt(square);
    lane4 swing = lane4_select(lane_less(lengths * 1e-5f, w),
                               (lane4){axis.x * s, axis.y * s, axis.z * s, w * s}, last);
    lane4 none = {lane_all(0), lane_all(0), lane_all(0), lane_all(1)};
    lane_mask measurable =
        lane_less(lane_all(1e-15f), lengths) & lane_less(lengths, lane_all(1e18f));
    return lane4_select(measurable, swing, none);
}

/* The level can fold a bone right back, where the last swing would leave it inside. This is the
 * half turn that is nearest to that. */
LANE_INLINE lane4 fold_back(const joint *j, lane4 last)
{
    lane3 arm = lane3_unit(j->arm), axis = lane3_flatten(lane4_vector(last), arm);
    lane3 any = lane3_select(lane_less(lane_abs(arm.x), lane_all(0.5f)),
                             lane3_all((sinew_vec3){1, 0, 0}), lane3_all((sinew_vec3){0, 1, 0}));
    axis = lane3_select(lane_less(lane_all(1e-4f), lane3_dot(axis, axis)), axis,
                        lane3_flatten(any, arm));
    axis = lane3_unit(axis);
    return (lane4){axis.x, axis.y, axis.z, lane_all(0)};
}

/* A part that decays toward zero would turn denormal, which is slow. This rounds it off sooner. */
LANE_INLINE lane3 flush_tiny(lane3 v)
{
    lane3 small = lane3_all((sinew_vec3){0x1p-20f, 0x1p-20f, 0x1p-20f});
    return lane3_sub(lane3_add(v, small), small);
}

/* No tier reads another's rotations from the pose, so several go into it with one call. */
enum { MOST_WRITES = 64 };
typedef struct rotation_writes {
    sinew_quat rotations[MOST_WRITES];
    sinew_bone bones[MOST_WRITES];
    size_t count;
} rotation_writes;

LANE_INLINE void write_rotations(rotation_writes *writes, sinew_pose *pose, const spring_tier *tier,
                                 lane4 rotation, bool is_last)
{
    lane_scatter((float *)&writes->rotations[writes->count], rotation);
    memcpy(&writes->bones[writes->count], tier->bones, LANES * sizeof *tier->bones);
    writes->count += tier->count;
    if (is_last || writes->count + LANES > MOST_WRITES) {
        sinew_pose_set_rotations(pose, writes->bones, writes->rotations, writes->count);
        writes->count = 0;
    }
}

/* A matrix for each lane; unless they differ, the first for all. */
LANE_INLINE void spread_affine(const void *const *records, bool differ, lane3x3 *linear,
                               lane3 *origin)
{
    const sinew_affine *first = records[0];
    if (differ) {
        lane_gather_affine(records, linear, origin);
    } else {
        *linear = (lane3x3){lane3_all(first->x), lane3_all(first->y), lane3_all(first->z)};
        *origin = lane3_all(first->origin);
    }
}

void LANE_NAME(sinew_spring_kernel)(const spring_job *job, const spring_bundle *bundle)
{
    const spring_plan *plan = job->plan;
    const sinew_transform *locals = sinew_pose_locals(job->pose);
    lane3x3 parent, carry;
    lane3 parent_origin, carry_origin;
    const void *records[LANES];
    for (int i = 0; i < LANES && (i == 0 || bundle->parents_differ); i++) {
        records[i] = sinew_pose_global(job->pose, bundle->parents[i]);
    }
    spread_affine(records, bundle->parents_differ, &parent, &parent_origin);
    for (int i = 0; i < LANES && (i == 0 || bundle->centers_differ); i++) {
        records[i] = &job->carries[bundle->centers[i]];
    }
    spread_affine(records, bundle->centers_differ, &carry, &carry_origin);

    rotation_writes writes;
    writes.count = 0;
    spring_clearing clearings[LANES];
    if (job->level.mask) {
        memset(clearings, 0, sizeof clearings);
    }
    joint j;
    j.swept_whole = bundle->along_bones;
    size_t end = bundle->first_tier + bundle->tier_count;
    for (size_t t = bundle->first_tier; t < end; t++) {
        const spring_tier *tier = &plan->tiers[t];
        float *state = &job->state[t * SPRING_STATE_ROWS * LANES];
        j.tier = tier;
        j.tuning = &job->tuning[t * plan->tuning_rows * LANES];
        find_joint(&j, bundle, locals, &parent, parent_origin);

        j.last_tail = lane3_load(state, SPRING_TAIL);
        j.tail = lane3_add(lane3x3_apply(&carry, j.last_tail), carry_origin);
        lane3 travel = lane3_add(lane3x3_apply(&carry, lane3_load(state, SPRING_TRAVEL)),
                                 lane3_all(job->kick));
        lane3 bone =
            lane3_add_scaled(lane3_sub(j.tail, j.origin), travel, lane_load(j.tuning, SPRING_KEEP));
        bone = lane3_add(bone, sum_forces(job, &j));
        lane3 links[2];
        if (tier->linked[0] | tier->linked[1]) {
            bone = pull_by_links(tier, &job->links[t * 2 * SPRING_LINK_ROWS * LANES], &carry, links,
                                 bone);
        }
        if (job->share < 1) {
            lane3 still = lane3_sub(j.tail, j.origin);
            bone = lane3_add_scaled(still, lane3_sub(bone, still), lane_all(job->share));
        }
        bone = constrain(&j, bone);
        if (bundle->contact_count > 0) {
            if (t == bundle->first_tier) {
                j.last_origin = find_last_origin(&j, &parent, lane4_load(state, SPRING_SWING));
            }
            bone = collide(job, bundle, &j, links, bone);
            j.last_origin = lane3_select(lane_mask_of(tier->swinging), j.last_tail, j.last_origin);
        }
        if (job->level.mask) {
            lane3 rested = bone;
            meet_level(job, &j, clearings, &rested);
            bone = rested;
        }

        lane3 moved = flush_tiny(lane3_add(j.origin, bone));
        lane4 last = lane4_load(state, SPRING_SWING);
        lane4 swing = find_swing(&j, &parent, bone, job->level.mask ? fold_back(&j, last) : last);
        lane3_store(state, SPRING_TAIL, moved);
        lane3_store(state, SPRING_TRAVEL,
                    lane3_scale(lane3_sub(moved, j.tail), lane_all(plan->steps_a_tick)));
        lane4_store(state, SPRING_SWING, swing);

        lane4 rotation =
            lane4_select(lane_mask_of(tier->swinging), lane4_mul(swing, j.rotation), j.incoming);
        if (!job->rehearsing) {
            write_rotations(&writes, job->pose, tier, rotation, t + 1 == end);
        }
        if (t + 1 < end) {
            lane3x3 local = lane3x3_from(rotation);
            parent = (lane3x3){lane3x3_apply(&parent, lane3_scale(local.x, j.scale.x)),
                               lane3x3_apply(&parent, lane3_scale(local.y, j.scale.y)),
                               lane3x3_apply(&parent, lane3_scale(local.z, j.scale.z))};
            parent_origin = j.origin;
        }
    }
}
