/* Deep copies of the events that a profile keeps for its states. */

#include "base/check.h"
#include "definitions/event_types.h"
#include "definitions/profile.h"
#include "support/sized.h"

enum { MAX_STATE_EVENTS = 256 };

typedef struct copying {
    sinew_arena *arena;
    uint64_t *hash;
    sinew_cost_budget *budget;
    bool out_of_memory;
} copying;

static void keep_text(copying *c, const char **text)
{
    sinew_hash_text(c->hash, *text);
    if (*text) {
        *text = sinew_arena_text(c->arena, *text);
        c->out_of_memory |= !*text;
    }
}

static sinew_status keep_settings(copying *c, sinew_set_event *set, sinew_error *error)
{
    sinew_setting_list setting_list;
    sinew_status status =
        sinew_setting_list_make(&setting_list, c->arena, (sinew_setting_list){0}, set->settings,
                                set->setting_count, c->budget, error);
    if (status == SINEW_OK) {
        set->settings = setting_list.settings;
        sinew_hash_settings(c->hash, setting_list.settings, setting_list.count);
    }
    return status;
}

static sinew_status keep_event(copying *c, sinew_event *event, sinew_error *error)
{
    const sinew_event_type *type = sinew_event_type_of(event->kind);
    if (type->member_count == 0) {
        return sinew_fail(error, SINEW_INVALID, NULL,
                          "a state may only list set, bind, tween, reset and play events");
    }
    sinew_hash_integer(c->hash, event->kind);
    sinew_status status = SINEW_OK;
    for (size_t i = 0; status == SINEW_OK && i < type->member_count; i++) {
        void *member = (char *)event + type->members[i].offset;
        switch (type->members[i].kind) {
        case SINEW_MEMBER_TEXT:
            keep_text(c, member);
            break;
        case SINEW_MEMBER_SETTINGS:
            status = keep_settings(c, &event->set, error);
            break;
        case SINEW_MEMBER_DOUBLE:
            sinew_hash_double(c->hash, *(double *)member);
            break;
        case SINEW_MEMBER_CHOICE:
            sinew_hash_integer(c->hash, *(unsigned *)member);
            break;
        case SINEW_MEMBER_BOOL:
            sinew_hash_integer(c->hash, *(bool *)member);
            break;
        }
    }
    return status;
}

static sinew_status keep_events(copying *c, const sinew_event **events, size_t count,
                                const char *field, sinew_error *error)
{
    sinew_status status = sinew_check_count(count, *events, MAX_STATE_EVENTS, field, error);
    if (status != SINEW_OK) {
        return status;
    }
    sinew_event *copies = sinew_arena_allocate(c->arena, count, sizeof *copies);
    if (!copies) {
        return sinew_out_of_memory(error);
    }
    sinew_hash_integer(c->hash, count);
    for (size_t i = 0; i < count; i++) {
        status = SINEW_READ_SIZED(&copies[i], *events, i, error);
        if (status == SINEW_OK) {
            status = keep_event(c, &copies[i], error);
        }
        if (status != SINEW_OK) {
            return sinew_fail_within(error, status, "%s.%zu", field, i);
        }
    }
    *events = copies;
    return SINEW_OK;
}

sinew_status sinew_profile_state_copy(sinew_state_def *state, sinew_arena *arena, uint64_t *hash,
                                      sinew_cost_budget *budget, sinew_error *error)
{
    sinew_hash_integer(hash, state->enter_count + state->leave_count);
    copying c = {arena, hash, budget, false};
    keep_text(&c, &state->name);
    sinew_status status = keep_events(&c, &state->enter, state->enter_count, "enter", error);
    if (status == SINEW_OK) {
        status = keep_events(&c, &state->leave, state->leave_count, "leave", error);
    }
    return c.out_of_memory ? sinew_out_of_memory(error) : status;
}
