/* One character: its pose, its stack of modifiers, its variables and its place in time. */
#ifndef SINEW_CORE_CHARACTER_CHARACTER_H
#define SINEW_CORE_CHARACTER_CHARACTER_H

#include <sinew/world.h>

#include "character/change_queue.h"
#include "character/tick_context.h"
#include "rig/rig.h"

/* Where a character is in time, and how its root has moved since its last tick. */
typedef struct sinew_timeline {
    double time;     /* The last frame's, as given. */
    double position; /* The same in ticks, snapped. */
    sinew_placement root;

    /* The next tick's carry is the motion from here, after any from before a jump. */
    sinew_placement carry_origin;
    sinew_affine before_jump;
    bool jumped;
} sinew_timeline;

struct sinew_character {
    sinew_output output;
    const sinew_profile *profile;
    const sinew_rig *rig, *input_rig;

    bool untrusted;
    bool started; /* It has had a frame. */
    sinew_timeline timeline;
    sinew_transform *input; /* The last frame's bones, whole. */
    sinew_transform *pose;  /* output.bones. */
    bool *changed;          /* Which of those any modifier has written. It decides no pose. */

    sinew_stack stack;
    sinew_stack outgoing; /* The stack from before a swap, while cross_fade runs. */
    sinew_tween cross_fade;
    sinew_variables variables;
    sinew_change_queue queue;

    int32_t lod;
    uint32_t layers;
    uint64_t tag;
    sinew_history *history;      /* NULL until it has had hitboxes. */
    sinew_character_costs costs; /* As its world counts them. */

    /* For taking back a command: the variables before it, and the last batch with a frame for it.
     */
    size_t committed_variables;
    uint64_t batch;
    bool in_skeleton_space; /* That frame. */

    sinew_notice notices[SINEW_MAX_NOTICES];
    const sinew_modifier *notifiers[SINEW_MAX_NOTICES]; /* Keep the notices' names alive. */
};

/* In its rest pose, with an empty stack, and in no world. */
sinew_character *sinew_character_allocate(sinew_tick_context *context, sinew_character_id id,
                                          const sinew_profile *profile);
void sinew_character_destroy(sinew_tick_context *context, sinew_character *character);

/* A swap makes its two stacks trade places, so both need the same room. */
bool sinew_character_reserve_stacks(sinew_tick_context *context, sinew_character *character,
                                    size_t count);

/* Accepts or takes back what the present command has prepared. */
void sinew_character_commit(sinew_character *character);
void sinew_character_revert(sinew_tick_context *context, sinew_character *character);

/* The layers and the tag that its next tick will give it, with their date or else INT64_MAX; and
 * showing those to queries. */
sinew_labels sinew_character_next_labels(const sinew_character *character, int64_t *date);
void sinew_character_publish_labels(sinew_tick_context *context, const sinew_character *character);

void sinew_character_clear_notices(sinew_character *character);

/* Visits every instance that it has or is about to get. */
typedef void sinew_instance_visitor(const void *context, sinew_instance *instance);
void sinew_character_visit(sinew_character *character, sinew_instance_visitor *visit,
                           const void *context);

/* A bone of the output pose, in skeleton space. */
sinew_affine sinew_character_global(const sinew_character *character, sinew_bone bone);

#endif
