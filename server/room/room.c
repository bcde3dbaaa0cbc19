#include "room/room.h"

/* ---- Memory ---- */

static sinew_shortage shortage_of(const sinew_room *room, size_t size)
{
    const sinew_room_context *context = room->context;
    const sinew_command_usage *spent = &room->usage;
    return size > context->limits.room_bytes - room->bytes                    ? SINEW_ROOM_IS_FULL
           : size > spent->most_bytes - spent->bytes                          ? SINEW_PLAYER_IS_FULL
           : !context->callbacks.has_memory(context->callbacks.context, size) ? SINEW_SERVER_IS_FULL
                                                                              : SINEW_NO_SHORTAGE;
}

static void *allocate_within_limit(void *context, size_t size)
{
    sinew_room *room = context;
    sinew_shortage shortage = shortage_of(room, size);
    if (shortage != SINEW_NO_SHORTAGE) {
        room->usage.shortage = shortage;
        return NULL;
    }
    void *block = sinew_allocate(&room->context->world.allocator, 1, size);
    room->bytes += block ? size : 0;
    room->usage.bytes += block ? size : 0;
    return block;
}

static void release(void *context, void *block, size_t size)
{
    sinew_room *room = context;
    room->bytes -= size;
    sinew_release(&room->context->world.allocator, block, 1, size);
}

sinew_allocator sinew_room_allocator(sinew_room *room)
{
    return (sinew_allocator){allocate_within_limit, release, room};
}

/* ---- Members ---- */

sinew_member *sinew_room_member(const sinew_room *room, uint32_t id)
{
    sinew_member *member = room->members;
    while (member && member->id != id) {
        member = member->next;
    }
    return member;
}

sinew_member *sinew_room_claimant(const sinew_room *room, sinew_character_id id)
{
    for (sinew_member *member = room->members; member; member = member->next) {
        for (size_t i = 0; i < member->grant.given_count; i++) {
            if (member->grant.given[i] == id) {
                return member;
            }
        }
    }
    return NULL;
}

void sinew_room_wake_members(const sinew_room *room)
{
    for (const sinew_member *member = room->members; member; member = member->next) {
        if (member->outbox) {
            member->outbox->waker.wake(member->outbox->waker.context);
        }
    }
}

bool sinew_room_has_only_viewers(const sinew_room *room)
{
    const sinew_member *member = room->members;
    while (member && member->role == SINEW__V1__ROLE__ROLE_VIEWER) {
        member = member->next;
    }
    return !member;
}

/* ---- Time ---- */

void sinew_room_set_clock(sinew_room *room, double now)
{
    room->now = now;
    if (room->is_live) {
        room->time = now - room->began;
    }
}
