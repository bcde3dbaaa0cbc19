#include "worker/hosted_room.h"

#include "session/saved_room.h"
#include "worker/connection.h"

#include <string.h>

void sinew_lodging_open(sinew_lodging *self, const char *name, const uint8_t home[SINEW_HOME_BYTES])
{
    snprintf(self->name, sizeof self->name, "%s", name);
    memcpy(self->home, home, sizeof self->home);
    sinew_ring_init(&self->connections);
    sinew_ring_init(&self->in_visits);
}

static sinew_instant this_instant(void)
{
    return (sinew_instant){sinew_now(), sinew_calendar_time()};
}

static void save(sinew_lodging *self, bool is_whole)
{
    double began = sinew_work_clock_read(&self->worker->clock);
    self->tenure.has_changed = false;
    self->load = self->room ? self->room->cast.count + 1 : 0;
    if (self->room) {
        /* With room for a little more than the last time, it need not be measured first. */
        sinew_bytes_reserve(&self->saved, is_whole ? 0 : self->last_size + self->last_size / 8);
        self->error.status =
            sinew_room_save(self->room, is_whole, this_instant(), &self->saved, &self->error);
        self->last_size = sinew_bytes_size(&self->saved);
    }
    self->seconds = sinew_work_clock_read(&self->worker->clock) - began;
}

static void receive(sinew_lodging *self)
{
    sinew_lobby *lobby = &self->worker->lobby;
    self->error.status = SINEW_OK;
    switch (self->purpose) {
    case SINEW_TO_RESTORE:
        sinew_room_restore(lobby, self->name, &self->tenure, self->given, this_instant(),
                           &self->was_whole, &self->error);
        save(self, false);
        break;
    case SINEW_TO_SAVE:
        save(self, false);
        break;
    case SINEW_TO_PACK:
        self->tenure.held_until = 0;
        save(self, true);
        break;
    case SINEW_TO_SEE_OFF:
    case SINEW_TO_DISOWN:
        sinew_connections_evict(self);
        break;
    }
    sinew_inbox_post(self->inbox, &self->errand, self->on_return);
}

static bool has_to_wait(const sinew_lodging *self)
{
    return self->purpose <= SINEW_TO_PACK && self->room && self->room->stride;
}

static void arrive(sinew_errand *errand, void *owner)
{
    sinew_lodging *self = SINEW_OWNER(errand, sinew_lodging, errand);
    sinew_worker *worker = owner;
    if (has_to_wait(self)) {
        sinew_ring_append(&worker->visits, &self->in_visits);
    } else {
        receive(self);
    }
}

void sinew_lodging_visit(sinew_lodging *self, sinew_purpose purpose, sinew_inbox *inbox,
                         void (*on_return)(sinew_errand *errand, void *owner))
{
    self->purpose = purpose;
    self->inbox = inbox;
    self->on_return = on_return;
    sinew_inbox_post(&self->worker->inbox, &self->errand, arrive);
}

void sinew_lodgings_attend(sinew_worker *worker)
{
    for (sinew_ring *at = worker->visits.next, *next; at != &worker->visits; at = next) {
        next = at->next;
        sinew_lodging *self = SINEW_OWNER(at, sinew_lodging, in_visits);
        if (!has_to_wait(self)) {
            sinew_ring_remove(at);
            receive(self);
        }
    }
}
