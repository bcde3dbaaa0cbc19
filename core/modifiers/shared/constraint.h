/* An entry of one of Godot's bone constraints: the bone that it drives, and what it reads. */
#ifndef SINEW_CORE_MODIFIERS_SHARED_CONSTRAINT_H
#define SINEW_CORE_MODIFIERS_SHARED_CONSTRAINT_H

#include "modifiers/shared/rows.h"

enum { SINEW_MAX_CONSTRAINTS = 256 };

/* The rows below expect this at the start of an entry. */
typedef struct sinew_constraint {
    sinew_bone apply_bone, reference_bone;
    sinew_anchor reference_node;
    float amount;
    bool relative, additive;
} sinew_constraint;

/* clang-format off */
#define SINEW_CONSTRAINT_ROWS(node_rows)                                                           \
    {SINEW_ROW(BONE, sinew_constraint, apply_bone), .required = true,                              \
     .meaning = "The bone that is driven."},                                                       \
    {SINEW_ROW(BONE, sinew_constraint, reference_bone), .meaning = "The bone that is read."},      \
    {SINEW_ROW(GROUP, sinew_constraint, reference_node), .rows = (node_rows),                      \
     .meaning = "A world transform that, while it is given, is read in place of reference_bone. "  \
                "With neither, the entry does nothing."},                                          \
    {SINEW_ROW(NUMBER, sinew_constraint, amount), .initial = {1}, .max = 1, .live = true,          \
     .meaning = "The influence of this entry."}

/* For the constraints that carry a local pose from one bone to another. */
#define SINEW_TRANSFER_ROWS                                                                        \
    {SINEW_ROW(BOOL, sinew_constraint, relative), .initial = {1}, .live = true,                    \
     .meaning = "Reads the reference bone as a change from its rest, and applies the result to "   \
                "the driven bone's rest. A node has no rest: it is read as a child of the driven " \
                "bone's parent, and its result replaces the pose."},                               \
    {SINEW_ROW(BOOL, sinew_constraint, additive), .live = true,                                    \
     .meaning = "Applies the result on top of the driven bone's animation."}
/* clang-format on */

/* The parts of a local transform, in the order of SINEW_CHANNEL_NAMES. */
enum { SINEW_CHANNEL_POSITION, SINEW_CHANNEL_ROTATION, SINEW_CHANNEL_SCALE, SINEW_CHANNELS };
#define SINEW_CHANNEL_NAMES "position rotation scale"

/* Of that many entries. */
static inline sinew_build_cost sinew_constraint_cost(size_t count)
{
    return (sinew_build_cost){.tick = 0.15 * (double)count, .climbs = 2 * count, .moves = count};
}

/* The reference's local pose, or its change from rest. */
typedef struct sinew_reading {
    sinew_transform value;
    bool has[SINEW_CHANNELS]; /* A node has only the channels that it was given. */
    sinew_bone parent;        /* Whose space it is in. */
} sinew_reading;

sinew_reading sinew_constraint_read(const sinew_step *step, sinew_pose *pose,
                                    const sinew_constraint *constraint);

/* A change, composed onto the driven bone's pose, onto its rest or onto nothing. */
sinew_transform sinew_constraint_compose(const sinew_step *step, const sinew_pose *pose,
                                         const sinew_constraint *constraint,
                                         const sinew_transform *change);

/* Moves one channel of the driven bone toward goal, by the entry's amount. */
void sinew_constraint_apply(sinew_pose *pose, const sinew_constraint *constraint, int channel,
                            const sinew_transform *goal);

/* The reference's origin in skeleton space. False if there is none. */
bool sinew_constraint_origin(const sinew_step *step, sinew_pose *pose,
                             const sinew_constraint *constraint, sinew_vec3 *origin);

/* Shows the reference of entry number index of the list "constraints". */
void sinew_constraint_draw(const sinew_step *step, sinew_pose *pose,
                           const sinew_constraint *constraint, size_t index);

/* The way from a bone to a skeleton-space point, in its parent's space. Zero if there is none. */
sinew_vec3 sinew_sight_in_parent(const sinew_step *step, sinew_pose *pose, sinew_bone bone,
                                 sinew_vec3 point);

/* Where one of a bone's six directions points before its rotation: a mirror turns it round. */
sinew_vec3 sinew_mirrored_direction(const sinew_pose *pose, sinew_bone bone, int32_t choice);

#endif
