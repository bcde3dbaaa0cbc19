#include "cluster/room_lookup.h"

#include "session/room_table.h"

#include <string.h>

static sinew_petition *petition_at(sinew_ring *place)
{
    return SINEW_OWNER(place, sinew_petition, in_queue);
}

sinew_status sinew_petition_write(sinew_petition *self, const Sinew__V1__Hello *hello,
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

sinew_petition *sinew_petitions_take(sinew_ring *queue)
{
    if (sinew_ring_is_alone(queue)) {
        return NULL;
    }
    sinew_petition *oldest = petition_at(queue->next);
    sinew_ring_remove(&oldest->in_queue);
    return oldest;
}

bool sinew_petitions_may_make(const sinew_ring *queue)
{
    sinew_ring *at = queue->next;
    while (at != queue && !petition_at(at)->may_make) {
        at = at->next;
    }
    return at != queue;
}

size_t sinew_petitions_direct(sinew_ring *queue, sinew_direction direction)
{
    size_t count = 0;
    for (sinew_petition *petition; (petition = sinew_petitions_take(queue)); count++) {
        petition->on_direction(petition, &direction);
    }
    return count;
}

void sinew_petitions_put_off(sinew_ring *queue, const sinew_error *reason)
{
    for (sinew_petition *petition; (petition = sinew_petitions_take(queue));) {
        petition->on_direction(petition, &(sinew_direction){NULL, reason, "", petition->resumes});
    }
}

void sinew_petitions_refuse_finders(sinew_ring *queue)
{
    for (sinew_ring *at = queue->next, *next; at != queue; at = next) {
        next = at->next;
        sinew_petition *petition = petition_at(at);
        if (petition->may_make) {
            continue;
        }
        sinew_error reason;
        if (petition->resumes) {
            sinew_fail(&reason, SINEW_NOT_FOUND, "resume_key",
                       "cannot resume: the room has ended, or has been lost with its server");
        } else {
            sinew_fail_viewer(petition->name, &reason);
        }
        sinew_ring_remove(at);
        petition->on_direction(petition, &(sinew_direction){NULL, &reason, ""});
    }
}
