#include "worker/hosted_room.h"

#include "session/saved_room.h"
#include "worker/connection.h"

#include <math.h>
#include <string.h>

/* More than a room can spawn or let in within SINEW_UNSAVED_SECONDS. */
enum { MOST_LOST_IDS = 1000000 };

void sinew_hosted_room_open(sinew_hosted_room *self, const char *name,
                            const uint8_t home[SINEW_HOME_BYTES])
{
    snprintf(self->name, sizeof self->name, "%s", name);
    memcpy(self->home, home, sizeof self->home);
    self->lease.clock = sinew_now;
    sinew_list_init(&self->connections);
    sinew_list_init(&self->in_deferred);
}

static sinew_instant this_instant(void)
{
    return (sinew_instant){sinew_now(), sinew_calendar_time()};
}

static void report_time(sinew_hosted_room *self)
{
    self->driven_time = self->room && !self->room->is_live ? self->room->time : 0;
}

void sinew_hosted_rooms_report_times(sinew_worker *worker)
{
    for (const sinew_room *room = worker->rooms.first; room; room = room->next) {
        report_time(sinew_hosted_room_of(room->lease));
    }
}

/* The last owner went on after this save, and clients may hold ids that it gave out. */
static void skip_what_was_lost(sinew_hosted_room *self)
{
    sinew_room *room = self->room;
    if (!room->is_live) {
        room->time = fmax(room->time, self->driven_time);
    }
    room->last_member += MOST_LOST_IDS;
    room->last_character += MOST_LOST_IDS;
    room->last_player_character += MOST_LOST_IDS;
}

static void save(sinew_hosted_room *self, bool is_whole)
{
    double began = sinew_work_clock_read(&self->worker->clock);
    sinew_lease_note_copy(&self->lease, sinew_now());
    report_time(self);
    self->load = self->room ? self->room->characters.count + 1 : 0;
    if (self->room) {
        /* With room for a little more than the last time, it need not be measured first. */
        sinew_bytes_reserve(&self->saved, is_whole ? 0 : self->last_size + self->last_size / 8);
        self->error.status = sinew_room_save(self->room, is_whole, this_instant(), &self->saved,
                                             &self->bulks, &self->error);
        self->last_size = sinew_bytes_size(&self->saved);
    }
    self->seconds = sinew_work_clock_read(&self->worker->clock) - began;
}

static void receive(sinew_hosted_room *self)
{
    sinew_room_table *rooms = &self->worker->rooms;
    self->error.status = SINEW_OK;
    switch (self->operation) {
    case SINEW_ROOM_RESTORE:
        sinew_room_restore(rooms, self->name, &self->lease, self->given, this_instant(),
                           &self->was_whole, &self->error);
        if (self->room && !self->was_whole) {
            skip_what_was_lost(self);
        }
        save(self, false);
        break;
    case SINEW_ROOM_SAVE:
        save(self, false);
        break;
    case SINEW_ROOM_SAVE_WHOLE:
        self->lease.held_until = 0;
        save(self, true);
        break;
    case SINEW_ROOM_REDIRECT:
    case SINEW_ROOM_ABANDON:
        self->had_unsaved_edits = self->room && sinew_lease_oldest_edit(&self->lease) > 0;
        sinew_connections_evict(self);
        break;
    }
    sinew_task_queue_post(self->tasks, &self->task, self->on_return);
}

static bool has_to_wait(const sinew_hosted_room *self)
{
    return self->operation <= SINEW_ROOM_SAVE_WHOLE && self->room && self->room->step_job;
}

static void arrive(sinew_task *task, void *owner)
{
    sinew_hosted_room *self = SINEW_CONTAINER_OF(task, sinew_hosted_room, task);
    sinew_worker *worker = owner;
    if (has_to_wait(self)) {
        sinew_list_append(&worker->deferred, &self->in_deferred);
    } else {
        receive(self);
    }
}

void sinew_hosted_room_post(sinew_hosted_room *self, sinew_room_operation operation,
                            sinew_task_queue *tasks,
                            void (*on_return)(sinew_task *task, void *owner))
{
    self->operation = operation;
    self->tasks = tasks;
    self->on_return = on_return;
    sinew_task_queue_post(&self->worker->tasks, &self->task, arrive);
}

void sinew_hosted_rooms_run_deferred(sinew_worker *worker)
{
    for (sinew_linked_list *at = worker->deferred.next, *next; at != &worker->deferred; at = next) {
        next = at->next;
        sinew_hosted_room *self = SINEW_CONTAINER_OF(at, sinew_hosted_room, in_deferred);
        if (!has_to_wait(self)) {
            sinew_list_remove(at);
            receive(self);
        }
    }
}
