#include "cluster/room_lookup.h"

#include "session/room_table.h"

#include <string.h>

static sinew_room_lookup *lookup_at(sinew_linked_list *place)
{
    return SINEW_CONTAINER_OF(place, sinew_room_lookup, in_queue);
}

sinew_status sinew_room_lookup_init(sinew_room_lookup *self, const Sinew__V1__Hello *hello,
                                    sinew_error *error)
{
    snprintf(self->name, sizeof self->name, "%s", hello->room);
    self->resumes = hello->has_resume_key;
    self->may_make =
        !self->resumes && (hello->waits || hello->role != SINEW__V1__ROLE__ROLE_VIEWER);
    if (hello->resume_key.len >= sizeof self->home) {
        memcpy(self->home, hello->resume_key.data, sizeof self->home);
    } else if (!self->resumes && !*hello->room &&
               uv_random(NULL, NULL, self->home, sizeof self->home, 0, NULL) != 0) {
        return sinew_fail(error, SINEW_IO, NULL,
                          "the server has no random bytes for a private room");
    }
    return SINEW_OK;
}

sinew_room_lookup *sinew_room_lookups_take(sinew_linked_list *queue)
{
    if (sinew_list_is_empty(queue)) {
        return NULL;
    }
    sinew_room_lookup *oldest = lookup_at(queue->next);
    sinew_list_remove(&oldest->in_queue);
    return oldest;
}

bool sinew_room_lookups_may_make(const sinew_linked_list *queue)
{
    sinew_linked_list *at = queue->next;
    while (at != queue && !lookup_at(at)->may_make) {
        at = at->next;
    }
    return at != queue;
}

size_t sinew_room_lookups_answer(sinew_linked_list *queue, sinew_lookup_result result)
{
    size_t count = 0;
    for (sinew_room_lookup *lookup; (lookup = sinew_room_lookups_take(queue)); count++) {
        lookup->on_result(lookup, &result);
    }
    return count;
}

void sinew_room_lookups_refuse_for_now(sinew_linked_list *queue, const sinew_error *reason)
{
    for (sinew_room_lookup *lookup; (lookup = sinew_room_lookups_take(queue));) {
        lookup->on_result(lookup, &(sinew_lookup_result){NULL, reason, "", lookup->resumes});
    }
}

void sinew_room_lookups_not_found(sinew_linked_list *queue)
{
    for (sinew_linked_list *at = queue->next, *next; at != queue; at = next) {
        next = at->next;
        sinew_room_lookup *lookup = lookup_at(at);
        if (lookup->may_make) {
            continue;
        }
        sinew_error reason;
        if (lookup->resumes) {
            sinew_fail(&reason, SINEW_NOT_FOUND, "resume_key",
                       "cannot resume: the room has ended, or has been lost with its server");
        } else {
            sinew_fail_viewer(lookup->name, &reason);
        }
        sinew_list_remove(at);
        lookup->on_result(lookup, &(sinew_lookup_result){NULL, &reason, ""});
    }
}
