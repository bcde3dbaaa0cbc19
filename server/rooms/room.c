#include "room.h"

#include "audience.h"
#include "commit.h"
#include "pace.h"

#include <math.h>
#include <stdio.h>

/* ---- Memory ---- */

static void *allocate_within_limit(void *context, size_t size)
{
    sinew_room *room = context;
    if (size > room->house->limits.room_bytes - room->bytes) {
        room->hit_memory_limit = true;
        return NULL;
    }
    void *block = sinew_allocate(&room->house->world.allocator, 1, size);
    room->bytes += block ? size : 0;
    return block;
}

static void release(void *context, void *block, size_t size)
{
    sinew_room *room = context;
    room->bytes -= size;
    sinew_release(&room->house->world.allocator, block, 1, size);
}

sinew_status sinew_room_explain_memory(sinew_room *room, sinew_status status, sinew_error *error)
{
    bool limited = status == SINEW_NO_MEMORY && room->hit_memory_limit;
    room->hit_memory_limit = false;
    return limited ? sinew_fail(error, SINEW_LIMIT, NULL,
                                "the room would be over its limit of %zu bytes of memory",
                                room->house->limits.room_bytes)
                   : status;
}

/* ---- Life ---- */

static void forget_definition(void *room, uint32_t id)
{
    sinew_audience_forget(room, id);
}

sinew_status sinew_room_create(sinew_house *house, const Sinew__V1__Hello *hello, double now,
                               sinew_room **room, sinew_error *error)
{
    *room = NULL;
    sinew_room *made = sinew_allocate(&house->world.allocator, 1, sizeof *made);
    if (!made) {
        return sinew_fail(error, SINEW_NO_MEMORY, NULL, "out of memory for a room");
    }
    sinew_allocator limited = {allocate_within_limit, release, made};
    *made = (sinew_room){
        .house = house,
        .is_live = hello->clock == SINEW__V1__CLOCK__CLOCK_LIVE,
        .began = now,
        .due = HUGE_VAL,
        .library = {limited, .forget = forget_definition, .context = made},
        .cast = {limited},
    };
    snprintf(made->name, sizeof made->name, "%s", sinew_or_empty(hello->room));

    sinew_world_def def = house->world;
    def.tick_rate = hello->tick_rate;
    def.allocator = limited;
    sinew_status status =
        sinew_room_explain_memory(made, sinew_world_create(&def, &made->world, error), error);
    if (status != SINEW_OK) {
        sinew_release(&house->world.allocator, made, 1, sizeof *made);
        return status;
    }
    sinew_journal_open(&made->journal, house->recorder, house->world.allocator, made->name,
                       made->world);
    *room = made;
    return SINEW_OK;
}

static void free_member(sinew_member *member)
{
    sinew_member **link = &member->room->members;
    while (*link != member) {
        link = &(*link)->next;
    }
    *link = member->next;
    sinew_audience_leave(member);
    if (member->mailbox) {
        member->mailbox->member = NULL;
    }
    sinew_packets_free(&member->kept);
    sinew_release(&member->room->house->world.allocator, member, 1, sizeof *member);
}

void sinew_room_destroy(sinew_room *room)
{
    while (room->members) {
        if (room->members->mailbox) {
            sinew_mailbox_end(room->members->mailbox, SINEW_CLOSED, "room", "has ended");
        }
        free_member(room->members);
    }
    sinew_journal_close(&room->journal);
    sinew_cast_close(&room->cast);
    sinew_library_close(&room->library);
    sinew_world_destroy(room->world);
    sinew_release(&room->house->world.allocator, room, 1, sizeof *room);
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

sinew_member *sinew_room_enter(sinew_room *room, Sinew__V1__Role role)
{
    sinew_allocator allocator = room->house->world.allocator;
    sinew_member *member = sinew_allocate(&allocator, 1, sizeof *member);
    if (!member) {
        return NULL;
    }
    do {
        room->last_member++;
    } while (room->last_member == 0 || sinew_room_member(room, room->last_member));
    *member = (sinew_member){room, room->members, room->last_member, role, .kept = {{allocator}}};
    room->members = member;
    return member;
}

static const sinew_definition *first_named_by(const sinew_room *room, const sinew_member *member)
{
    const sinew_definition *definition = room->library.first;
    while (definition && !(definition->is_named && definition->owner == member->id)) {
        definition = definition->next;
    }
    return definition;
}

void sinew_room_leave(sinew_member *member)
{
    sinew_room *room = member->room;
    sinew_audience_leave(member);
    /* The world never refuses to despawn or to drop what it has. */
    for (size_t i = room->cast.count; i > 0; i--) {
        const sinew_actor *actor = room->cast.actors[i - 1];
        if (actor->owner == member) {
            sinew_commit_despawn(member, actor->id, NULL);
        }
    }
    for (const sinew_definition *own = first_named_by(room, member); own;
         own = first_named_by(room, member)) {
        sinew_commit_drop(member, &(sinew_command){sinew_drop_for(own->kind), .drop = own->name},
                          NULL);
    }
    free_member(member);
}

bool sinew_room_is_deserted(const sinew_room *room)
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
    if (room->is_live) {
        room->time = now - room->began;
    }
}

void sinew_room_attend(sinew_room *room, double now)
{
    room->due = HUGE_VAL;
    for (sinew_member *member = room->members, *next; member; member = next) {
        next = member->next;
        if (!member->mailbox && member->away_until <= now) {
            sinew_room_leave(member);
        } else if (!member->mailbox) {
            room->due = fmin(room->due, member->away_until);
        }
    }
    sinew_batch stand_ins = sinew_pace_stand_ins(room, &room->house->scratch);
    if (stand_ins.frame_count > 0) {
        sinew_commit_step(room, NULL, &stand_ins, NULL, NULL);
    }
    sinew_arena_clear(&room->house->scratch);
}
