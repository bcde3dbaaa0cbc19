#include "session/room_table.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

void sinew_lobby_open(sinew_lobby *lobby, const sinew_limits *limits, const sinew_world_def *world,
                      sinew_host host)
{
    sinew_arena arena = {world->allocator, sinew_unpacked_limit(limits->batch_bytes)};
    *lobby = (sinew_lobby){
        .house = {*limits, *world, host, .press = {&lobby->house.limits, arena}, .scratch = arena},
        .due = HUGE_VAL,
    };
}

void sinew_lobby_add(sinew_lobby *lobby, sinew_room *room)
{
    const sinew_house *house = &lobby->house;
    sinew_journal_open(&room->journal, house->recorder, house->world.allocator, room->name,
                       room->world);
    room->next = lobby->rooms;
    lobby->rooms = room;
    lobby->due = fmin(lobby->due, room->due);
}

void sinew_lobby_end(sinew_lobby *lobby, sinew_room *room)
{
    sinew_room **link = &lobby->rooms;
    while (*link != room) {
        link = &(*link)->next;
    }
    *link = room->next;
    sinew_room_destroy(room);
}

void sinew_lobby_close(sinew_lobby *lobby)
{
    while (lobby->rooms) {
        sinew_lobby_end(lobby, lobby->rooms);
    }
    sinew_press_close(&lobby->house.press);
    sinew_arena_free(&lobby->house.scratch);
}

/* ---- Coming ---- */

sinew_room *sinew_lobby_find(const sinew_lobby *lobby, const char *name)
{
    sinew_room *room = *name ? lobby->rooms : NULL;
    while (room && strcmp(room->name, name) != 0) {
        room = room->next;
    }
    return room;
}

static sinew_status check_fit(const sinew_room *room, const Sinew__V1__Hello *hello,
                              sinew_error *error)
{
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

static sinew_status open_room(sinew_lobby *lobby, const Sinew__V1__Hello *hello,
                              sinew_tenure *tenure, double now, sinew_room **room,
                              sinew_error *error)
{
    if (hello->role == SINEW__V1__ROLE__ROLE_VIEWER) {
        return sinew_fail_viewer(sinew_or_empty(hello->room), error);
    }
    sinew_status status = sinew_room_create(&lobby->house, hello, tenure, now, room, error);
    if (status == SINEW_OK) {
        sinew_lobby_add(lobby, *room);
    }
    return status;
}

static void end_if_deserted(sinew_lobby *lobby, sinew_room *room)
{
    if (sinew_room_is_deserted(room)) {
        sinew_lobby_end(lobby, room);
    }
}

sinew_status sinew_lobby_join(sinew_lobby *lobby, const Sinew__V1__Hello *hello,
                              const sinew_grant *grant, sinew_tenure *tenure, double now,
                              sinew_member **member, sinew_error *error)
{
    sinew_room *room = sinew_lobby_find(lobby, sinew_or_empty(hello->room));
    sinew_status status =
        room ? check_fit(room, hello, error) : open_room(lobby, hello, tenure, now, &room, error);
    if (status != SINEW_OK) {
        return status;
    }
    *member = sinew_room_enter(room, hello->role, grant);
    if (!*member) {
        end_if_deserted(lobby, room);
        return sinew_fail(error, SINEW_NO_MEMORY, NULL, "out of memory for a member");
    }
    (*member)->predicts = hello->predicts;
    (*member)->may_resume =
        !hello->no_resume && lobby->house.limits.grace_seconds > 0 &&
        lobby->house.host.make_key(lobby->house.host.context, room, (*member)->key);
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

sinew_member *sinew_lobby_find_member(const sinew_lobby *lobby, const Sinew__V1__Hello *hello)
{
    for (const sinew_room *room = lobby->rooms; room; room = room->next) {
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

static void set_aside(sinew_lobby *lobby, sinew_member *member, double until)
{
    member->mailbox->member = NULL;
    member->mailbox = NULL;
    member->away_until = until;
    member->room->due = fmin(member->room->due, until);
    lobby->due = fmin(lobby->due, until);
}

void sinew_lobby_leave(sinew_lobby *lobby, sinew_member *member)
{
    sinew_room *room = member->room;
    if (room->stride) {
        member->may_resume = false;
        set_aside(lobby, member, room->now);
    } else {
        sinew_room_leave(member);
        end_if_deserted(lobby, room);
    }
}

void sinew_lobby_lose(sinew_lobby *lobby, sinew_member *member, double now)
{
    if (member->may_resume) {
        set_aside(lobby, member, now + lobby->house.limits.grace_seconds);
    } else {
        sinew_lobby_leave(lobby, member);
    }
}

void sinew_lobby_see_off(sinew_lobby *lobby, sinew_room *room, double now)
{
    sinew_room_see_off(room, now);
    lobby->due = fmin(lobby->due, room->due);
    end_if_deserted(lobby, room);
}

/* ---- Time ---- */

void sinew_lobby_attend(sinew_lobby *lobby, double now)
{
    lobby->due = HUGE_VAL;
    for (sinew_room *room = lobby->rooms, *next; room; room = next) {
        next = room->next;
        if (sinew_room_is_busy(room) || sinew_tenure_has_lapsed(room->tenure, now)) {
            continue;
        }
        bool is_due = room->due <= now;
        if (is_due) {
            sinew_room_set_clock(room, now);
            sinew_room_attend(room, now);
        }
        lobby->due = fmin(lobby->due, room->due);
        if (is_due) {
            end_if_deserted(lobby, room);
        }
    }
}

static void renew_grace(const sinew_room *room, double now)
{
    for (sinew_member *member = room->members; member; member = member->next) {
        if (!member->mailbox && member->may_resume) {
            member->away_until = now + room->house->limits.grace_seconds;
        }
    }
}

void sinew_lobby_review(sinew_lobby *lobby, double now)
{
    for (sinew_room *room = lobby->rooms; room; room = room->next) {
        if (room->expected > 0 && now >= room->expects_until) {
            room->expected = 0;
            sinew_room_ring(room);
        }
        if (sinew_tenure_has_lapsed(room->tenure, now)) {
            renew_grace(room, now);
        } else if (!sinew_room_is_busy(room)) {
            lobby->due = fmin(lobby->due, room->due);
        }
    }
}
