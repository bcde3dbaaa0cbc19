#include "lobby.h"

#include "support/text.h"

#include <inttypes.h>
#include <string.h>

void sinew_lobby_open(sinew_lobby *lobby, const sinew_limits *limits, const sinew_world_def *world)
{
    /* Structs are larger than their bytes, and a request and its reply are held together. */
    sinew_arena scratch = {.allocator = world->allocator, .limit = 4 * limits->batch_bytes};
    *lobby = (sinew_lobby){.limits = *limits, .world = *world, .scratch = scratch};
}

void sinew_lobby_close(sinew_lobby *lobby)
{
    sinew_arena_free(&lobby->scratch);
}

/* The link that points at the room of that name, or the last one. */
static sinew_room **find(sinew_lobby *lobby, const char *name)
{
    sinew_room **link = &lobby->rooms;
    while (*link && strcmp((*link)->name, name) != 0) {
        link = &(*link)->next;
    }
    return link;
}

sinew_status sinew_lobby_join(sinew_lobby *lobby, const char *name, uint32_t tick_rate, double now,
                              sinew_member *member, sinew_error *error)
{
    sinew_status status = *name ? sinew_check_name(name, SINEW_MAX_NAME, "room", error) : SINEW_OK;
    if (status != SINEW_OK) {
        return status;
    }
    sinew_room *private_room = NULL;
    sinew_room **link = *name ? find(lobby, name) : &private_room;
    if (!*link) {
        sinew_world_def def = lobby->world;
        def.tick_rate = tick_rate;
        status = sinew_room_create(name, &def, &lobby->limits, now, link, error);
    } else if (tick_rate != 0 && tick_rate != sinew_world_tick_rate((*link)->world)) {
        status = sinew_fail(error, SINEW_INVALID, "tick_rate",
                            "room \"%s\" runs at %" PRIu32 " ticks a second, not %" PRIu32, name,
                            sinew_world_tick_rate((*link)->world), tick_rate);
    }
    if (status == SINEW_OK) {
        sinew_room_enter(*link, member);
    }
    return status;
}

void sinew_lobby_leave(sinew_lobby *lobby, sinew_member *member)
{
    sinew_room *room = member->room;
    if (!room) {
        return;
    }
    sinew_room_leave(member);
    if (room->member_count == 0) {
        if (room->name[0]) {
            *find(lobby, room->name) = room->next;
        }
        sinew_room_destroy(room);
    }
}
