#include "publish/tick_writes.h"

#include "publish/pose_delivery.h"
#include "publish/pose_selection.h"

/* Senders that keep to the same clock send at nearly the same time. */
static const double GATHERING_SECONDS = 0.002;

static void write_to_watchers(sinew_room *room)
{
    sinew_write_schedule *writes = &room->writes;
    double tick = 1.0 / sinew_world_tick_rate(room->world);
    /* Half a tick may be made up for, so that a lone sender's jitter never makes its poses wait. */
    writes->allowed_at = fmax(fmin(writes->allowed_at, room->now), room->now - tick / 2) + tick;
    writes->room_tick = floor(sinew_world_tick_position(room->world, room->time));
    writes->had_several_steps = room->steps - writes->steps > 1;
    writes->steps = room->steps;
    writes->is_wanted = true;
    writes->deadline = HUGE_VAL;
    sinew_deliver_moved(room, (sinew_verdict_list){0});
    sinew_watcher_begin_charging(room);
    bool has_more = false;
    for (const sinew_watch_group *group = room->groups; group; group = group->next) {
        for (sinew_member *at = group->watchers; at; at = at->watcher.next) {
            sinew_selection_update(at);
            has_more |= at->watcher.selection && sinew_selection_send(at);
            if (at->outbox) {
                sinew_outbox_release(at->outbox);
            }
        }
    }
    writes->is_wanted = false;
    if (has_more) {
        sinew_room_want_write(room);
    }
}

void sinew_write_after_step(sinew_room *room)
{
    if (!room->groups) {
        return;
    }
    /* A driven room may tick faster than the wall clock. */
    bool is_new_tick = !room->is_live && floor(sinew_world_tick_position(room->world, room->time)) >
                                             room->writes.room_tick;
    sinew_write_schedule *writes = &room->writes;
    bool is_allowed = room->now >= writes->allowed_at;
    if (is_allowed ? !writes->had_several_steps : is_new_tick) {
        write_to_watchers(room);
        return;
    }
    sinew_room_want_write(room);
    if (is_allowed) {
        writes->deadline = fmin(writes->deadline, room->now + GATHERING_SECONDS);
        sinew_write_if_overdue(room);
    }
}

void sinew_write_if_overdue(sinew_room *room)
{
    if (room->writes.is_wanted && room->now >= room->writes.deadline) {
        write_to_watchers(room);
    } else if (room->writes.is_wanted) {
        sinew_room_want_write(room);
    }
}
