/* The part of the kernel that keeps a bone in each lane out of its colliders. */
#ifndef SINEW_CORE_MODIFIERS_SPRING_CHAIN_LANE_CONTACTS_H
#define SINEW_CORE_MODIFIERS_SPRING_CHAIN_LANE_CONTACTS_H

#include "modifiers/spring_chain/lane_joint.h"
#include "modifiers/spring_chain/lane_shapes.h"

/* Only within this share of a collider's radius from its middle can a tail count as deep inside. */
#define DEEP_SHARE 0.8f

/* The move that brings away to that distance. */
LANE_INLINE lane3 move_to(lane3 away, lane distance)
{
    return lane3_sub(lane3_resize(away, distance, away), away);
}

/* How a tail stands to a shape. */
typedef struct nearness {
    lane3 away;
    lane square;
} nearness;

LANE_INLINE nearness nearness_of(const lane_shape *shape, lane3 tail)
{
    lane3 away = away_from(shape, tail);
    return (nearness){away, lane3_dot(away, away)};
}

LANE_INLINE lane3 collide_tail(const joint *j, const lane_shape *shape, nearness near,
                               uint32_t lanes, lane3 bone)
{
    lane radius = fixed(j, j->tuning, SPRING_RADIUS);
    lane3 move;
    if (shape->kind == SPRING_PLANE) {
        lane height = lane3_dot(near.away, shape->span) - radius;
        lanes &= lane_bits(lane_less(height, lane_all(0)));
        move = lane3_scale(shape->span, -height);
    } else {
        lane distance =
            shape->inside ? lane_max(shape->radius - radius, lane_all(0)) : shape->radius + radius;
        lane bound = distance * distance;
        lanes &= lane_bits(shape->inside ? lane_less(bound, near.square)
                                         : lane_less(near.square, bound));
        if (!lanes) {
            return bone;
        }
        move = move_to(near.away, distance);
    }
    return lanes ? lane3_select(lane_mask_of(lanes), constrain(j, lane3_add(bone, move)), bone)
                 : bone;
}

LANE_INLINE lane3 collide_length(const joint *j, const lane_shape *shape, uint32_t lanes,
                                 lane3 bone)
{
    lane distance = shape->radius + fixed(j, j->tuning, SPRING_RADIUS);
    lane share = nearest_share(shape, j->origin, bone);
    lane3 away = away_from(shape, lane3_add_scaled(j->origin, bone, share));
    lane square = lane3_dot(away, away);
    lanes &= lane_bits(lane_less(lane_all(0.01f), share) &
                       lane_not(lane_at_most(distance * distance, square)));
    if (!lanes) {
        return bone;
    }
    /* A joint that is itself inside cannot get out, so its bone only has to go no deeper. */
    lane3 joint_away = away_from(shape, j->origin);
    distance = lane_min(distance, lane_sqrt(lane3_dot(joint_away, joint_away)));
    lanes &= lane_bits(lane_less(square, distance * distance));
    if (!lanes) {
        return bone;
    }
    return lane3_select(lane_mask_of(lanes),
                        constrain(j, lane3_add_scaled(bone, move_to(away, distance), 1 / share)),
                        bone);
}

LANE_INLINE lane3 collide_link(const joint *j, const lane_shape *shape, uint32_t lanes, lane3 link,
                               lane3 bone)
{
    lane distance = shape->radius + fixed(j, j->tuning, SPRING_RADIUS);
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

static __attribute__((noinline)) void collide_thoroughly(const joint *j, uint32_t collider,
                                                         uint32_t lanes, const lane3 *links,
                                                         lane3 *bone)
{
    lane_shape found, *shape = &found;
    find_shape(j->chains, collider, shape);
    if (lanes & j->chains->along_bones) {
        *bone = collide_length(j, shape, lanes & j->chains->along_bones, *bone);
    }
    for (int side = 0; side < 2; side++) {
        if (lanes & j->tier->linked[side]) {
            *bone = collide_link(j, shape, lanes & j->tier->linked[side], links[side], *bone);
        }
    }
}

/* ---- Sweeping: a bone that a collider skipped past goes back to its side. ---- */

/* A ball counts as a rod of no length beside lanes that had a rod, to the same bits. */
LANE_INLINE void recall_shape(const lane_chains *chains, const lane_shape *shape, lane_shape *last)
{
    lane4 span = load_last_shape(chains, shape->collider, 4);
    lane_mask is_rod = lane_less(lane_all(0), span.w);
    last->kind = lane_any(is_rod) ? SPRING_ROD : SPRING_BALL;
    last->start = lane4_vector(load_last_shape(chains, shape->collider, 0));
    last->span = lane3_select(is_rod, lane4_vector(span), lane3_all((sinew_vec3){0, 0, 0}));
    last->measure = lane3_scale(last->span, span.w);
}

/* Sweeps the tail; or in the lanes of whole, the bone's nearest point. Leaves in lanes those that
 * it moved. */
LANE_INLINE lane3 sweep_bone(const joint *j, const lane_shape *last, const lane_shape *shape,
                             lane_mask whole, uint32_t *lanes, lane3 bone)
{
    lane3 last_bone = lane3_sub(j->last_tail, j->last_origin);
    lane last_share = lane_all(1), share = lane_all(1);
    if (lane_bits(whole) & *lanes) {
        last_share = lane_select(whole, nearest_share(last, j->last_origin, last_bone), share);
        share = lane_select(whole, nearest_share(shape, j->origin, bone), share);
    }
    lane3 reach = lane3_scale(bone, share), now = away_from(shape, lane3_add(j->origin, reach));
    lane3 before = away_from(last, lane3_add_scaled(j->last_origin, last_bone, last_share));
    lane distance = shape->radius + fixed(j, j->tuning, SPRING_RADIUS);
    *lanes &= lane_bits(went_through(before, now, distance));
    if (!*lanes) {
        return bone;
    }
    lane3 entry = first_touch(before, now, distance);
    lane3 way =
        lean_on_ball(lane3_sub(reach, now), distance, j->length, lane3_cross(last_bone, entry));
    return lane3_select(lane_mask_of(*lanes), constrain(j, way), bone);
}

static lane3 sweep_link(const joint *j, const lane_shape *last, const lane_shape *shape,
                        uint32_t lanes, lane3 link, lane3 bone)
{
    lane3 tail = lane3_add(j->origin, bone);
    lane3 now = away_from(shape, lane3_add_scaled(tail, link, nearest_share(shape, tail, link)));
    lane distance = shape->radius + fixed(j, j->tuning, SPRING_RADIUS);
    /* What went through is still inside, or no farther off than it has moved. */
    lane near = lane_max(lane_sqrt(j->stride_square) + shape->moved, distance);
    lanes &= lane_bits(lane_less(lane3_dot(now, now), near * near));
    if (!lanes) {
        return bone;
    }
    lane last_share = nearest_share(last, j->last_tail, link);
    lane3 before = away_from(last, lane3_add_scaled(j->last_tail, link, last_share));
    lanes &= lane_bits(went_through(before, now, distance));
    if (!lanes) {
        return bone;
    }
    lane3 entry = first_touch(before, now, distance);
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
    if (j->tier->extended) {
        bone = lane3_select(lane_mask_of(j->tier->extended), lane3_resize(bone, j->length, bone),
                            bone);
    }
    return lane3_select(lane_mask_of(j->tier->swinging), lane3_sub(j->last_tail, bone), j->origin);
}

/* The lanes whose bones, and those whose links, are worth a sweep against one collider. */
typedef struct sweep_lanes {
    uint32_t bones, links;
} sweep_lanes;

/* A lane that is struck is swept whole from there down, since its lower joints would otherwise be
 * dragged through. */
static __attribute__((noinline)) void sweep(joint *j, uint32_t collider, const lane3 *links,
                                            sweep_lanes lanes, lane3 *bone)
{
    lane_shape found, *shape = &found;
    find_shape(j->chains, collider, shape);
    lane_shape last;
    recall_shape(j->chains, shape, &last);
    lane3 swept = *bone;
    uint32_t struck = lanes.bones;
    if (struck) {
        /* A collider that cannot fit between two tails must not be squeezed through there. */
        lane_mask too_thick =
            lane_less(j->length, 2 * (shape->radius + fixed(j, j->tuning, SPRING_RADIUS)));
        swept =
            sweep_bone(j, &last, shape, lane_mask_of(j->swept_whole) | too_thick, &struck, swept);
        j->swept_whole |= struck;
    }
    for (int side = 0; side < 2; side++) {
        uint32_t linked = lanes.links & ~struck & j->tier->linked[side];
        swept = linked ? sweep_link(j, &last, shape, linked, links[side], swept) : swept;
    }
    /* Going back is no speed of the tail's own, or a fast collider would fling it away. */
    j->tail = lane3_select(lane_mask_of(lanes.bones | lanes.links),
                           lane3_add(j->tail, lane3_sub(swept, *bone)), j->tail);
    *bone = swept;
}

/* A tail that moves against a collider by less than its radius cannot skip it, and so matters only
 * if it ends up deep inside. Links, and bones that are swept whole, have no such test. */
LANE_INLINE sweep_lanes needs_sweep(const joint *j, const lane_shape *shape, uint32_t lanes,
                                    uint32_t hasty, nearness now)
{
    lane distance = shape->radius + fixed(j, j->tuning, SPRING_RADIUS);
    lane bound = distance * distance;
    /* When a bone passes through the core, one of its ends is at least this deep. */
    lane depth = SPRING_CORE_SHARE * SPRING_CORE_SHARE * bound + 0.25f * j->length * j->length;
    uint32_t deep =
        lane_bits(lane_less(now.square, lane_min(depth, DEEP_SHARE * DEEP_SHARE * bound)));
    lanes &= (deep | hasty) & lane_bits(lane_at_most(lane_all(0), shape->moved));
    if (!lanes) {
        return (sweep_lanes){0, 0};
    }
    lane most = lane_sqrt(j->stride_square) + shape->moved, near = distance + most + j->extent;
    lanes &= lane_bits(lane_less(now.square, near * near) &
                       lane_less(SPRING_SWEPT_SHARE * distance, most));
    uint32_t whole = lanes & j->swept_whole;
    uint32_t linked = lanes & (j->tier->linked[0] | j->tier->linked[1]);
    lanes &= deep | lane_bits(lane_less(distance, most));
    if (!(lanes | linked)) {
        return (sweep_lanes){whole, 0};
    }
    lane_shape last;
    recall_shape(j->chains, shape, &last);
    lane3 way = lane3_sub(now.away, away_from(&last, j->last_tail));
    lane square = lane3_dot(way, way);
    uint32_t quick = lane_bits(lane_less(SPRING_SWEPT_SHARE * SPRING_SWEPT_SHARE * bound, square));
    return (sweep_lanes){whole | (lanes & ((deep & quick) | lane_bits(lane_less(bound, square)))),
                         linked & quick};
}

/* ---- All of a joint's colliders ---- */

LANE_INLINE lane stride_square_of(const joint *j, lane3 bone)
{
    lane3 head = lane3_sub(j->origin, j->last_origin);
    lane3 tail = lane3_sub(lane3_add(j->origin, bone), j->last_tail);
    return lane_max(lane3_dot(head, head), lane3_dot(tail, tail));
}

LANE_INLINE lane3 collide(const spring_bundle *bundle, joint *j, const lane3 *links, lane3 bone)
{
    const lane_chains *chains = j->chains;
    const spring_tier *tier = j->tier;
    uint32_t linked = tier->linked[0] | tier->linked[1], thorough = j->swept_whole | linked;
    lane radius = fixed(j, j->tuning, SPRING_RADIUS);
    j->stride_square = stride_square_of(j, bone);
    j->extent = j->length;
    for (int side = 0; linked && side < 2; side++) {
        lane longer = lane_max(lane_sqrt(lane3_dot(links[side], links[side])), j->extent);
        j->extent = lane_select(lane_mask_of(tier->linked[side]), longer, j->extent);
    }
    /* Most tails are slow, and can pass over every collider whose bounding ball they are not in. */
    lane margin = radius + chains->least_margin, range = radius;
    uint32_t hasty = thorough | lane_bits(lane_less(margin * lane_abs(margin), j->stride_square));
    if (hasty) {
        lane reach = radius + lane_sqrt(j->stride_square) + (j->extent + chains->most_moved);
        range = lane_select(lane_mask_of(hasty), reach, radius);
    }
    lane3 tail = lane3_add(j->origin, bone);
    const spring_contact *end = bundle->contacts + bundle->contact_count;
    for (const spring_contact *contact = bundle->contacts; contact < end; contact++) {
        uint32_t lanes = lanes_of(chains, contact->lanes) & tier->swinging;
        if (IS_CROWD && !lanes) {
            continue;
        }
        lane4 ball = load_bounding_ball(chains, contact->collider);
        lane3 offset = lane3_sub(tail, lane4_vector(ball));
        lane bound = range + ball.w, square = lane3_dot(offset, offset);
        lanes &= lane_bits(lane_less(square, bound * bound));
        lane_shape found, *shape = &found;
        if (!lanes || !find_shape(chains, contact->collider, shape)) {
            continue;
        }
        nearness near =
            shape->kind == SPRING_ROD ? nearness_of(shape, tail) : (nearness){offset, square};
        sweep_lanes swept = needs_sweep(j, shape, lanes, hasty, near);
        if (swept.bones | swept.links) {
            lane3 moved = bone;
            sweep(j, contact->collider, links, swept, &moved);
            bone = moved;
            near = nearness_of(shape, lane3_add(j->origin, bone));
        }
        bone = collide_tail(j, shape, near, lanes, bone);
        if (lanes & thorough && shape->is_bounded) {
            /* A hundredth more, against rounding. */
            lane reach = 1.01f * (shape->radius + radius + j->extent);
            lanes &= lane_bits(lane_not(lane_less(reach * reach, near.square)));
        }
        if (lanes & thorough && shape->is_bounded) {
            lane3 moved = bone;
            collide_thoroughly(j, contact->collider, lanes, links, &moved);
            bone = moved;
        }
        tail = lane3_add(j->origin, bone);
    }
    return bone;
}

#endif
