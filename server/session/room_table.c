#include "session/room_table.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

void sinew_room_table_open(sinew_room_table *rooms, const sinew_limits *limits,
                           const sinew_world_def *world, sinew_room_callbacks callbacks)
{
    sinew_arena arena = {world->allocator, sinew_unpacked_limit(limits->batch_bytes)};
    *rooms = (sinew_room_table){
        .context = {*limits, *world, callbacks, .packets = {&rooms->context.limits, arena},
                    .scratch = arena},
        .due = HUGE_VAL,
    };
    rooms->context.own_bulks = sinew_bulk_table_of(world->allocator);
    rooms->context.bulks = &rooms->context.own_bulks;
}

void sinew_room_table_add(sinew_room_table *rooms, sinew_room *room)
{
    const sinew_room_context *context = &rooms->context;
    sinew_record_start(&room->recording, context->recorder, context->world.allocator, room->name,
                       room->world);
    room->next = rooms->first;
    rooms->first = room;
    rooms->due = fmin(rooms->due, room->due);
}

void sinew_room_table_end(sinew_room_table *rooms, sinew_room *room)
{
    sinew_room **link = &rooms->first;
    while (*link != room) {
        link = &(*link)->next;
    }
    *link = room->next;
    sinew_room_destroy(room);
}

void sinew_room_table_close(sinew_room_table *rooms)
{
    while (rooms->first) {
        sinew_room_table_end(rooms, rooms->first);
    }
    sinew_packet_pool_close(&rooms->context.packets);
    sinew_arena_free(&rooms->context.scratch);
}

/* ---- Coming ---- */

sinew_room *sinew_room_table_find(const sinew_room_table *rooms, const char *name)
{
    sinew_room *room = *name ? rooms->first : NULL;
    while (room && strcmp(room->name, name) != 0) {
        room = room->next;
    }
    return room;
}

/* Whether an authority's hello must begin a room anew. No player decides the clock or the rate of
 * an authority's room, by coming first or by staying on from the last match. */
static bool must_replace(const sinew_room *room, const Sinew__V1__Hello *hello)
{
    enum { USUAL_TICK_RATE = 60 };
    for (const sinew_member *at = room->members; at; at = at->next) {
        if (sinew_is_authority(at)) {
            return false;
        }
    }
    bool is_live = hello->clock == SINEW__V1__CLOCK__CLOCK_LIVE;
    uint32_t tick_rate = hello->tick_rate ? hello->tick_rate : USUAL_TICK_RATE;
    return hello->role == SINEW__V1__ROLE__ROLE_AUTHORITY && tick_rate <= SINEW_MAX_TICK_RATE &&
           (((hello->tick_rate || room->is_provisional) &&
             tick_rate != sinew_world_tick_rate(room->world)) ||
            ((hello->clock || room->is_provisional) && is_live != room->is_live));
}

static void end_for_authority(sinew_room_table *rooms, sinew_room *room)
{
    for (const sinew_member *at = room->members; at; at = at->next) {
        if (at->outbox) {
            sinew_outbox_end(
                at->outbox, SINEW_CLOSED, "room",
                "an authority has begun it anew with another clock or tick rate; join again");
        }
    }
    sinew_room_table_end(rooms, room);
}

static sinew_status check_fit(const sinew_room *room, const Sinew__V1__Hello *hello,
                              const sinew_grant *grant, sinew_error *error)
{
    if (sinew_room_has_removed(room, grant->token.id)) {
        return sinew_fail(error, SINEW_DENIED, "token",
                          "an authority has removed its bearer from room \"%s\"", room->name);
    }
    uint32_t tick_rate = sinew_world_tick_rate(room->world);
    if (hello->tick_rate != 0 && hello->tick_rate != tick_rate) {
        return sinew_fail(error, SINEW_INVALID, "tick_rate",
                          "room \"%s\" runs at %" PRIu32 " ticks a second, not %" PRIu32,
                          room->name, tick_rate, hello->tick_rate);
    }
    if (hello->clock != SINEW__V1__CLOCK__CLOCK_UNSPECIFIED &&
        (hello->clock == SINEW__V1__CLOCK__CLOCK_LIVE) != room->is_live) {
        return sinew_fail(error, SINEW_INVALID, "clock", "room \"%s\" is %s", room->name,
                          room->is_live ? "live, not driven" : "driven, not live");
    }
    return SINEW_OK;
}

sinew_status sinew_fail_viewer(const char *room, sinew_error *error)
{
    return sinew_fail(error, SINEW_NOT_FOUND, "room",
                      "there is no room \"%s\", and a viewer cannot make one", room);
}

static sinew_status open_room(sinew_room_table *rooms, const Sinew__V1__Hello *hello,
                              sinew_lease_status *lease, double now, sinew_room **room,
                              sinew_error *error)
{
    if (hello->role == SINEW__V1__ROLE__ROLE_VIEWER) {
        return sinew_fail_viewer(sinew_or_empty(hello->room), error);
    }
    sinew_status status = sinew_room_create(&rooms->context, hello, lease, now, room, error);
    if (status == SINEW_OK) {
        sinew_room_table_add(rooms, *room);
    }
    return status;
}

static void end_if_only_viewers(sinew_room_table *rooms, sinew_room *room)
{
    if (sinew_room_has_only_viewers(room)) {
        sinew_room_table_end(rooms, room);
    }
}

sinew_status sinew_room_table_join(sinew_room_table *rooms, const Sinew__V1__Hello *hello,
                                   const sinew_grant *grant, sinew_lease_status *lease, double now,
                                   sinew_member **member, sinew_error *error)
{
    sinew_room *room = sinew_room_table_find(rooms, sinew_or_empty(hello->room));
    if (room && must_replace(room, hello) && !sinew_room_has_removed(room, grant->token.id)) {
        end_for_authority(rooms, room);
        room = NULL;
    }
    sinew_status status = room ? check_fit(room, hello, grant, error)
                               : open_room(rooms, hello, lease, now, &room, error);
    if (status != SINEW_OK) {
        return status;
    }
    *member = sinew_room_enter(room, hello->role, grant);
    if (!*member) {
        end_if_only_viewers(rooms, room);
        return sinew_fail(error, SINEW_NO_MEMORY, NULL, "out of memory for a member");
    }
    room->is_provisional &= !sinew_is_authority(*member);
    (*member)->predicts = hello->predicts;
    (*member)->partial_steps = hello->partial_steps;
    (*member)->may_resume =
        !hello->no_resume && rooms->context.limits.grace_seconds > 0 &&
        rooms->context.callbacks.make_key(rooms->context.callbacks.context, room, (*member)->key);
    return SINEW_OK;
}

/* Takes as long for a near miss as for a far one. */
static bool is_key_of(const sinew_member *member, ProtobufCBinaryData key)
{
    unsigned difference = key.len != sizeof member->key;
    for (size_t i = 0; i < sizeof member->key && i < key.len; i++) {
        difference |= (unsigned)(member->key[i] ^ key.data[i]);
    }
    return difference == 0 && member->may_resume;
}

sinew_member *sinew_room_table_find_member(const sinew_room_table *rooms,
                                           const Sinew__V1__Hello *hello)
{
    for (const sinew_room *room = rooms->first; room; room = room->next) {
        bool is_named = strcmp(room->name, sinew_or_empty(hello->room)) == 0;
        for (sinew_member *member = room->members; is_named && member; member = member->next) {
            if (is_key_of(member, hello->resume_key)) {
                return member;
            }
        }
    }
    return NULL;
}

/* ---- Going ---- */

static void mark_away(sinew_room_table *rooms, sinew_member *member, double until)
{
    member->outbox->member = NULL;
    member->outbox = NULL;
    member->away_until = until;
    sinew_room_ask_for_save(member->room);
    member->room->due = fmin(member->room->due, until);
    rooms->due = fmin(rooms->due, until);
}

void sinew_room_table_leave(sinew_room_table *rooms, sinew_member *member)
{
    sinew_room *room = member->room;
    if (room->step_job) {
        member->may_resume = false;
        mark_away(rooms, member, room->now);
    } else {
        sinew_room_leave(member);
        rooms->due = fmin(rooms->due, room->due);
        end_if_only_viewers(rooms, room);
    }
}

void sinew_room_table_disconnect(sinew_room_table *rooms, sinew_member *member, double now)
{
    if (member->may_resume) {
        mark_away(rooms, member, now + rooms->context.limits.grace_seconds);
    } else {
        sinew_room_table_leave(rooms, member);
    }
}

void sinew_room_table_expire_members(sinew_room_table *rooms, sinew_room *room, double now)
{
    sinew_room_expire_members(room, now);
    rooms->due = fmin(rooms->due, room->due);
    end_if_only_viewers(rooms, room);
}

/* ---- Time ---- */

void sinew_room_table_run_timers(sinew_room_table *rooms, double now)
{
    rooms->due = HUGE_VAL;
    for (sinew_room *room = rooms->first, *next; room; room = next) {
        next = room->next;
        if (sinew_room_is_busy(room) || sinew_lease_has_lapsed(room->lease, now)) {
            continue;
        }
        bool is_due = room->due <= now;
        if (is_due) {
            sinew_room_set_clock(room, now);
            sinew_room_run_timers(room, now);
        }
        rooms->due = fmin(rooms->due, room->due);
        if (is_due) {
            end_if_only_viewers(rooms, room);
        }
    }
}

static void renew_grace(const sinew_room *room, double now)
{
    for (sinew_member *member = room->members; member; member = member->next) {
        /* A client cannot tell a paused room from a lost connection. */
        if (member->outbox || member->excused_until > now) {
            member->excused_until = now + room->context->limits.grace_seconds;
        }
        if (!member->outbox && member->may_resume) {
            member->away_until = now + room->context->limits.grace_seconds;
        }
    }
}

void sinew_room_table_check_leases(sinew_room_table *rooms, double now)
{
    for (sinew_room *room = rooms->first; room; room = room->next) {
        if (room->expected > 0 && now >= room->expects_until) {
            room->expected = 0;
            sinew_room_wake_members(room);
        }
        if (sinew_lease_has_lapsed(room->lease, now)) {
            renew_grace(room, now);
        } else if (!sinew_room_is_busy(room)) {
            rooms->due = fmin(rooms->due, room->due);
        }
    }
}
