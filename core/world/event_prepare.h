/* Turns events into changes at the end of a character's queue. Whether or not these succeed, the
 * caller then commits or reverts the character. */
#ifndef SINEW_CORE_WORLD_EVENT_PREPARE_H
#define SINEW_CORE_WORLD_EVENT_PREPARE_H

#include "world/world.h"

/* Of going over a character's stacks and queue, to prepare an event or to estimate its costs. */
sinew_cost sinew_prepare_cost(const sinew_character *character);

/* An error's field begins with the event's index. */
sinew_status sinew_prepare_events(sinew_world *world, sinew_character *character,
                                  const sinew_event *events, size_t count,
                                  sinew_cost_budget *budget, sinew_error *error);

/* The same for events without a frame, which it commits or reverts itself. With budget NULL, no
 * limit refuses them. */
sinew_status sinew_send_events(sinew_world *world, sinew_character *character,
                               const sinew_event *events, size_t count, sinew_cost_budget *budget,
                               sinew_error *error);

/* A frame's variables, then its events. */
sinew_status sinew_prepare_frame(sinew_world *world, sinew_character *character,
                                 const sinew_frame *frame, sinew_error *error);

/* A new character's first stack. */
sinew_status sinew_prepare_profile(sinew_world *world, sinew_character *character,
                                   const sinew_profile *profile, sinew_error *error);

/* ---- Among the files that prepare ---- */

typedef struct sinew_preparer {
    sinew_world *world;
    sinew_character *character;
    sinew_error *error;
    sinew_cost_budget *budget;
    sinew_pending_stack pending; /* After all that is in the queue. */
} sinew_preparer;

/* Of comparing a name with one of a list. */
enum { SINEW_NAME_COST = 5 };

static inline sinew_status sinew_prepare_spend(sinew_preparer *p, sinew_cost cost)
{
    return sinew_cost_budget_spend(p->budget, cost, p->error);
}

/* Of allocating and filling a modifier's state or settings, whose size depends on the machine. */
static inline sinew_cost sinew_prepare_copy_cost(const sinew_modifier *modifier)
{
    return 400 + modifier->cost.tick / 4;
}

sinew_status sinew_prepare_push(sinew_preparer *p, const sinew_change *change);

/* A modifier's index in the pending stack, or -1 with the error set. */
static inline int sinew_prepare_find(sinew_preparer *p, const char *modifier)
{
    return sinew_stack_find(&p->pending.stack, modifier, p->error);
}

sinew_status sinew_prepare_set(sinew_preparer *p, const sinew_set_event *set);
sinew_status sinew_prepare_bind(sinew_preparer *p, const sinew_bind_event *bind);
sinew_status sinew_prepare_tween(sinew_preparer *p, const sinew_tween_event *tween);

sinew_status sinew_prepare_declarations(sinew_world *world, sinew_character *character,
                                        const sinew_profile *profile, sinew_error *error);
sinew_status sinew_prepare_swap(sinew_preparer *p, const sinew_profile *profile, double fade);
sinew_status sinew_prepare_insert(sinew_preparer *p, const sinew_insert_event *insert);

/* A new instance with its bindings, overrides and property set. had is the set of an instance that
 * it replaces, whose name may have been dropped since. */
sinew_status sinew_prepare_instance(sinew_preparer *p, const sinew_modifier *modifier,
                                    const sinew_property_set *had, sinew_instance **created);

/* A set that needs the modifier compiled again. */
sinew_status sinew_prepare_rebuild(sinew_preparer *p, int index, const sinew_set_event *set);

/* sinew_instance_control(), paid for. */
sinew_status sinew_prepare_control(sinew_preparer *p, sinew_instance *instance, const char *path,
                                   sinew_control **control);

/* Finds a live setting's control, and a variable that can drive it. */
sinew_status sinew_prepare_binding(sinew_preparer *p, sinew_instance *instance,
                                   sinew_binding binding, sinew_control **control, int *variable);

#endif
