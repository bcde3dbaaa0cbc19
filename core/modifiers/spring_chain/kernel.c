/* One step of one bundle of chains, a chain in each lane. Compiled once for each instruction set.
 *
 * Each tail is a Verlet particle in skeleton space, held at its bone's length from the joint. The
 * parent comes down the chain as a whole matrix, so that uneven and mirrored scale are exact.
 *
 * A branch may skip work that no lane needs, but whatever follows one is masked: a lane must get
 * the same bits whoever its neighbours are. */

#include "modifiers/spring_chain/lane_shapes.h"

/* How much of a link's excess length each end takes back in a step. More would ring. */
#define LINK_PULL 0.4f

/* Within this share of a collider's radius from its middle, a tail is deep inside. */
#define DEEP_SHARE 0.8f

typedef struct joint {
    const spring_tier *tier;
    const float *tuning;
    lane4 incoming;
    lane4 rotation; /* What it is pulled toward: incoming, or rest. */
    lane3 scale;
    lane3 origin;
    lane3 arm;  /* To the tail before any swing, in the parent's space. */
    lane3 pull; /* The same in skeleton space, over the bone's length. */
    lane length;
    lane3 hinge;                  /* For tier->hinged. */
    lane3x3 limit;                /* For tier->cone and tier->spherical. */
    lane3 last_origin, last_tail; /* In the last step's skeleton space. */
    lane3 tail;                   /* The last one, carried into this step's. */
    lane stride_square;           /* Of the farther that its two ends have gone since. */
    uint32_t swept_whole;         /* Lanes that are swept along their bones. */
} joint;

/* ---- The joint, before it swings ---- */

LANE_INLINE void point_at_bones(const sinew_transform *locals, const sinew_bone *bones,
                                const void **records)
{
    for (int i = 0; i < LANES; i++) {
        records[i] = &locals[bones[i]];
    }
}

LANE_INLINE lane3 find_tail(const spring_tier *tier, const sinew_transform *locals,
                            lane3 translation)
{
    const void *records[LANES];
    point_at_bones(locals, tier->children, records);
    lane3 tail = lane4_vector(lane_gather(records, 0));
    if (tier->rest_tail) {
        tail = lane3_select(lane_mask_of(tier->rest_tail), lane3_load(tier->rows, SPRING_REST_TAIL),
                            tail);
    }
    if (tier->own_tail) {
        lane4 unrest = lane4_load(tier->rows, SPRING_REST_ROTATION);
        unrest.w = -unrest.w;
        tail = lane3_select(lane_mask_of(tier->own_tail), lane4_rotate(unrest, translation), tail);
    }
    return tail;
}

LANE_INLINE void find_joint(joint *j, const spring_bundle *bundle, const sinew_transform *locals,
                            const lane3x3 *parent, lane3 parent_origin)
{
    const spring_tier *tier = j->tier;
    const void *records[LANES];
    point_at_bones(locals, tier->bones, records);
    lane3 translation = lane4_vector(lane_gather(records, 0));
    lane4 last = lane_gather(records, 6);
    j->rotation = j->incoming = lane_gather(records, 3);
    j->scale = (lane3){last.y, last.z, last.w};
    j->origin = lane3_add(lane3x3_apply(parent, translation), parent_origin);
    if (bundle->toward_rest) {
        j->rotation = lane4_select(lane_mask_of(bundle->toward_rest),
                                   lane4_load(tier->rows, SPRING_REST_ROTATION), j->incoming);
    }

    lane3 tail = find_tail(tier, locals, translation);
    j->arm = lane4_rotate(j->rotation, lane3_mul(j->scale, tail));
    lane3 reach = lane3x3_apply(parent, j->arm);
    lane square = lane3_dot(reach, reach);
    j->length = lane_sqrt(square);
    j->hinge = lane3_all((sinew_vec3){0, 0, 0});
    if (tier->hinged) {
        /* As in Godot, the pull is flattened and not made whole again. */
        lane_mask hinged = lane_mask_of(tier->hinged);
        lane3 axis = lane3_load(tier->rows, SPRING_AXIS);
        j->arm = lane3_select(
            hinged, lane4_rotate(j->rotation, lane3_mul(j->scale, lane3_flatten(tail, axis))),
            j->arm);
        j->hinge =
            lane3_unit(lane3x3_apply(parent, lane4_rotate(j->rotation, lane3_mul(j->scale, axis))));
        reach = lane3x3_apply(parent, j->arm);
    }
    j->pull = lane3_scale(reach, lane_select(lane_is_usable(square), 1 / j->length, lane_all(0)));
    if (tier->extended) {
        j->length = lane_select(lane_mask_of(tier->extended),
                                lane_load(tier->rows, SPRING_EXTENSION), j->length);
    }
    if (tier->cone | tier->spherical) {
        lane3x3 frame =
            lane3x3_from(lane4_mul(j->rotation, lane4_load(j->tuning, SPRING_LIMIT_FRAME)));
        j->limit = (lane3x3){lane3_unit(lane3x3_apply(parent, frame.x)),
                             lane3_unit(lane3x3_apply(parent, frame.y)),
                             lane3_unit(lane3x3_apply(parent, frame.z))};
    }
}

/* ---- Constraints. Each takes and gives the bone as a vector from the joint to its tail. ---- */

/* A hinge is a spherical limit without yaw. */
static lane3 hold_within_limit(const joint *j, lane3 bone)
{
    lane cosine = lane_load(j->tuning, SPRING_LIMIT_COSINE),
         sine = lane_load(j->tuning, SPRING_LIMIT_SINE);
    lane sideways = lane_load(j->tuning, SPRING_LIMIT_SIDEWAYS), zero = lane_all(0);
    lane3 way = lane3_unit(lane3x3_apply_transposed(&j->limit, bone));

    lane3 on_cone = lane3_resize((lane3){way.x, zero, way.z}, sine, (lane3){zero, zero, sine});
    on_cone.y = cosine;
    lane_mask out_of_cone = lane_less(way.y, cosine) & lane_mask_of(j->tier->cone);

    lane3 upright =
        lane3_resize((lane3){zero, way.y, way.z}, lane_all(1), lane3_all((sinew_vec3){0, 1, 0}));
    lane_mask overpitched = lane_less(upright.y, cosine);
    lane3 edge = {zero, cosine, lane_select(lane_less(upright.z, zero), -sine, sine)};
    lane across = lane_min(lane_max(way.x, -sideways), sideways);
    lane3 on_sphere =
        lane3_scale(lane3_select(overpitched, edge, upright), lane_sqrt(1 - across * across));
    on_sphere.x = across;
    lane_mask out_of_sphere = (overpitched | lane_less(way.x, across) | lane_less(across, way.x)) &
                              lane_mask_of(j->tier->spherical);

    lane3 held = lane3x3_apply(&j->limit, lane3_select(out_of_cone, on_cone, on_sphere));
    return lane3_select(out_of_cone | out_of_sphere, lane3_resize(held, j->length, bone), bone);
}

LANE_INLINE lane3 constrain(const joint *j, lane3 bone)
{
    if (j->tier->hinged) {
        bone = lane3_select(lane_mask_of(j->tier->hinged), lane3_flatten(bone, j->hinge), bone);
    }
    bone = lane3_resize(bone, j->length, lane3_scale(j->pull, j->length));
    return j->tier->cone | j->tier->spherical ? hold_within_limit(j, bone) : bone;
}

/* The move that brings away to that distance. */
LANE_INLINE lane3 move_to(lane3 away, lane distance)
{
    return lane3_sub(lane3_resize(away, distance, away), away);
}

LANE_INLINE lane3 collide_tail(const joint *j, const spring_shape *shape, uint32_t lanes,
                               lane3 bone)
{
    lane radius = lane_load(j->tuning, SPRING_RADIUS);
    lane3 away = away_from(shape, lane3_add(j->origin, bone)), move;
    if (shape->kind == SPRING_PLANE) {
        lane height = lane3_dot(away, lane3_all(shape->span)) - radius;
        lanes &= lane_bits(lane_less(height, lane_all(0)));
        move = lane3_scale(lane3_all(shape->span), -height);
    } else {
        lane distance =
            shape->inside ? lane_max(shape->radius - radius, lane_all(0)) : shape->radius + radius;
        lane square = lane3_dot(away, away), bound = distance * distance;
        lanes &= lane_bits(shape->inside ? lane_less(bound, square) : lane_less(square, bound));
        if (!lanes) {
            return bone;
        }
        move = move_to(away, distance);
    }
    return lanes ? lane3_select(lane_mask_of(lanes), constrain(j, lane3_add(bone, move)), bone)
                 : bone;
}

static lane3 collide_length(const joint *j, const spring_shape *shape, uint32_t lanes, lane3 bone)
{
    /* A joint that is itself inside cannot get out, so its bone only has to go no deeper. */
    lane3 joint_away = away_from(shape, j->origin);
    lane distance = lane_min(shape->radius + lane_load(j->tuning, SPRING_RADIUS),
                             lane_sqrt(lane3_dot(joint_away, joint_away)));
    lane share = nearest_share(shape, j->origin, bone);
    lane3 away = away_from(shape, lane3_add_scaled(j->origin, bone, share));
    lanes &= lane_bits(lane_less(lane3_dot(away, away), distance * distance) &
                       lane_less(lane_all(0.01f), share));
    if (!lanes) {
        return bone;
    }
    return lane3_select(lane_mask_of(lanes),
                        constrain(j, lane3_add_scaled(bone, move_to(away, distance), 1 / share)),
                        bone);
}

static lane3 collide_link(const joint *j, const spring_shape *shape, uint32_t lanes, lane3 link,
                          lane3 bone)
{
    lane distance = shape->radius + lane_load(j->tuning, SPRING_RADIUS);
    lane3 tail = lane3_add(j->origin, bone);
    lane share = nearest_share(shape, tail, link), own = 1 - share;
    lane3 away = away_from(shape, lane3_add_scaled(tail, link, share));
    lanes &= lane_bits(lane_less(lane3_dot(away, away), distance * distance));
    if (!lanes) {
        return bone;
    }
    /* The least move of both ends that frees the point between them; the neighbour does its part.
     */
    lane3 moved =
        lane3_add_scaled(bone, move_to(away, distance), own / (own * own + share * share));
    return lane3_select(lane_mask_of(lanes), constrain(j, moved), bone);
}

/* ---- Sweeping. A bone that a collider has skipped past goes back to the side that it was on. ----
 */

LANE_INLINE void recall_shape(const spring_shape_state *kept, spring_shape *last)
{
    last->kind = kept->inverse_square > 0 ? SPRING_ROD : SPRING_BALL;
    last->start = kept->start;
    last->span = kept->span;
    last->measure = sinew_vec3_scale(kept->span, kept->inverse_square);
}

/* Sweeps the tail; or in the lanes of whole, the bone's nearest point. Leaves in lanes those that
 * it moved. */
static lane3 sweep_bone(const joint *j, const spring_shape *last, const spring_shape *shape,
                        lane_mask whole, uint32_t *lanes, lane3 bone)
{
    lane3 last_bone = lane3_sub(j->last_tail, j->last_origin), entry;
    lane last_share = lane_all(1), share = lane_all(1);
    if (lane_bits(whole) & *lanes) {
        last_share = lane_select(whole, nearest_share(last, j->last_origin, last_bone), share);
        share = lane_select(whole, nearest_share(shape, j->origin, bone), share);
    }
    lane3 reach = lane3_scale(bone, share), now = away_from(shape, lane3_add(j->origin, reach));
    lane3 before = away_from(last, lane3_add_scaled(j->last_origin, last_bone, last_share));
    lane distance = shape->radius + lane_load(j->tuning, SPRING_RADIUS);
    *lanes &= lane_bits(went_through(before, now, distance, &entry));
    if (!*lanes) {
        return bone;
    }
    lane3 way =
        lean_on_ball(lane3_sub(reach, now), distance, j->length, lane3_cross(last_bone, entry));
    return lane3_select(lane_mask_of(*lanes), constrain(j, way), bone);
}

static lane3 sweep_link(const joint *j, const spring_shape *last, const spring_shape *shape,
                        uint32_t lanes, lane3 link, lane3 bone)
{
    lane3 tail = lane3_add(j->origin, bone), entry;
    lane last_share = nearest_share(last, j->last_tail, link);
    lane3 before = away_from(last, lane3_add_scaled(j->last_tail, link, last_share));
    lane3 now = away_from(shape, lane3_add_scaled(tail, link, nearest_share(shape, tail, link)));
    lane distance = shape->radius + lane_load(j->tuning, SPRING_RADIUS);
    lanes &= lane_bits(went_through(before, now, distance, &entry));
    if (!lanes) {
        return bone;
    }
    lane3 way = lean_on_ball(lane3_sub(bone, now), distance, j->length,
                             lane3_cross(lane3_sub(j->last_tail, j->last_origin), entry));
    /* The nearer to the neighbour's end the link was struck, the less this end follows. */
    lane3 move = lane3_sub(lane3_scale(way, j->length), bone);
    lane3 moved = lane3_add_scaled(bone, move, lane_clamp01(2 - 2 * last_share));
    return lane3_select(lane_mask_of(lanes), constrain(j, moved), bone);
}

/* A chain's first joint has no tail above it to say where it was, so its last swing must. */
LANE_INLINE lane3 find_last_origin(const joint *j, const lane3x3 *parent, lane4 last_swing)
{
    lane3 bone = lane3x3_apply(parent, lane4_rotate(last_swing, j->arm));
    return lane3_select(lane_mask_of(j->tier->swinging),
                        lane3_sub(j->last_tail, lane3_resize(bone, j->length, bone)), j->origin);
}

/* Sweeps against one collider. A lane that is struck is swept whole from there down, since its
 * lower joints would otherwise be dragged through. */
static __attribute__((noinline)) void sweep(joint *j, const spring_shape *shape, const lane3 *links,
                                            uint32_t lanes, lane3 *bone)
{
    spring_shape last;
    recall_shape(&shape->last, &last);
    /* A collider that cannot fit between two tails must not be squeezed through there either. */
    lane_mask too_thick =
        lane_less(j->length, 2 * (shape->radius + lane_load(j->tuning, SPRING_RADIUS)));
    uint32_t struck = lanes;
    lane3 swept =
        sweep_bone(j, &last, shape, lane_mask_of(j->swept_whole) | too_thick, &struck, *bone);
    j->swept_whole |= struck;
    for (int side = 0; side < 2; side++) {
        uint32_t linked = lanes & ~struck & j->tier->linked[side];
        swept = linked ? sweep_link(j, &last, shape, linked, links[side], swept) : swept;
    }
    /* Going back is no speed of the tail's own, or a fast collider would fling it away. */
    j->tail =
        lane3_select(lane_mask_of(lanes), lane3_add(j->tail, lane3_sub(swept, *bone)), j->tail);
    *bone = swept;
}

/* Which of some lanes are worth a sweep. A tail that moves against a collider by less than its
 * radius cannot skip it, and so matters only if it ends up deep inside. */
LANE_INLINE uint32_t needs_sweep(const joint *j, const spring_shape *shape, uint32_t lanes,
                                 uint32_t hasty, lane3 tail)
{
    lane distance = shape->radius + lane_load(j->tuning, SPRING_RADIUS),
         bound = distance * distance;
    lane3 now = away_from(shape, tail);
    lane square = lane3_dot(now, now);
    uint32_t deep = lane_bits(lane_less(square, DEEP_SHARE * DEEP_SHARE * bound));
    lanes &= deep | hasty;
    if (!lanes) {
        return 0;
    }
    lane most = lane_sqrt(j->stride_square) + shape->moved, near = distance + most + j->length;
    uint32_t linked = j->tier->linked[0] | j->tier->linked[1];
    uint32_t in_reach = lanes & lane_bits(lane_less(square, near * near));
    uint32_t thorough = (lanes & linked) | (in_reach & j->swept_whole);
    thorough &= lane_bits(lane_less(SPRING_SWEPT_SHARE * distance, most));
    lanes = in_reach & (deep | lane_bits(lane_less(distance, most)));
    if (!lanes) {
        return thorough;
    }
    spring_shape last;
    recall_shape(&shape->last, &last);
    lane3 way = lane3_sub(now, away_from(&last, j->last_tail));
    lane least =
        lane_select(lane_mask_of(deep), SPRING_SWEPT_SHARE * SPRING_SWEPT_SHARE * bound, bound);
    return thorough | (lanes & lane_bits(lane_less(least, lane3_dot(way, way))));
}

/* ---- All of a joint's colliders ---- */

LANE_INLINE lane stride_square_of(const joint *j, lane3 bone)
{
    lane3 head = lane3_sub(j->origin, j->last_origin);
    lane3 tail = lane3_sub(lane3_add(j->origin, bone), j->last_tail);
    return lane_max(lane3_dot(head, head), lane3_dot(tail, tail));
}

LANE_INLINE lane3 collide(const spring_job *job, const spring_bundle *bundle, joint *j,
                          const lane3 *links, lane3 bone)
{
    const spring_tier *tier = j->tier;
    uint32_t linked = tier->linked[0] | tier->linked[1], thorough = j->swept_whole | linked;
    lane radius = lane_load(j->tuning, SPRING_RADIUS);
    j->stride_square = stride_square_of(j, bone);
    /* Most tails are slow, and can pass over every collider whose bounding ball they are not in. */
    lane margin = radius + job->motion.least_margin, range = radius;
    uint32_t hasty = thorough | lane_bits(lane_less(margin * lane_abs(margin), j->stride_square));
    if (hasty) {
        lane reach =
            radius + lane_sqrt(j->stride_square) + (2 * j->length + job->motion.most_moved);
        range = lane_select(lane_mask_of(hasty),
                            lane_select(lane_mask_of(linked), lane_all(INFINITY), reach), radius);
    }
    lane3 tail = lane3_add(j->origin, bone);
    const spring_contact *end = bundle->contacts + bundle->contact_count;
    for (const spring_contact *contact = bundle->contacts; contact < end; contact++) {
        const spring_shape *shape = &job->shapes[contact->collider];
        lane3 offset = lane3_sub(tail, lane3_all(shape->centre));
        lane bound = range + shape->range;
        uint32_t lanes = lane_bits(lane_less(lane3_dot(offset, offset), bound * bound));
        if (!lanes || shape->kind == SPRING_ABSENT) {
            continue;
        }
        lanes &= contact->lanes & tier->swinging;
        uint32_t swept = shape->moved >= 0 ? needs_sweep(j, shape, lanes, hasty, tail) : 0;
        if (swept) {
            lane3 moved = bone;
            sweep(j, shape, links, swept, &moved);
            bone = moved;
        }
        bone = collide_tail(j, shape, lanes, bone);
        if (lanes & thorough && shape->range < INFINITY) {
            if (lanes & bundle->along_bones) {
                bone = collide_length(j, shape, lanes & bundle->along_bones, bone);
            }
            for (int side = 0; side < 2; side++) {
                if (lanes & tier->linked[side]) {
                    bone = collide_link(j, shape, lanes & tier->linked[side], links[side], bone);
                }
            }
        }
        tail = lane3_add(j->origin, bone);
    }
    return bone;
}

/* ---- The step ---- */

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

void LANE_NAME(sinew_spring_kernel)(const spring_job *job, const spring_bundle *bundle)
{
    const spring_plan *plan = job->plan;
    const sinew_transform *locals = sinew_pose_locals(job->pose);
    const void *parents[LANES], *carries[LANES];
    for (int i = 0; i < LANES; i++) {
        bool same = i > 0 && bundle->parents[i] == bundle->parents[i - 1];
        parents[i] = same ? parents[i - 1] : sinew_pose_global(job->pose, bundle->parents[i]);
        carries[i] = &job->carries[bundle->centers[i]];
    }
    lane3x3 parent, carry;
    lane3 parent_origin, carry_origin;
    lane_gather_affine(parents, &parent, &parent_origin);
    lane_gather_affine(carries, &carry, &carry_origin);

    rotation_writes writes;
    writes.count = 0;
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

        lane3 moved = flush_tiny(lane3_add(j.origin, bone));
        lane4 swing = find_swing(&j, &parent, bone, lane4_load(state, SPRING_SWING));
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
